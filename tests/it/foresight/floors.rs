//! A lower bound is the lowest release that the code is known to run on, and a pin one that passes.

use super::assert_found;
use crate::sandbox::Sandbox;
use crate::sandbox::projects::{KEY, RANDOM, TLS_3_CODE, call, requiring};

const OWN_TLS: &str = "examplecorp/tls";
/// random 3.7 brought this resource.
const NEW_RANDOM: &str = "ephemeral \"random_password\" \"a\" {\n  length = 8\n}\n";
/// time 0.9 lacks this function.
const FUNCTION: &str = "output \"year\" {\n  value = provider::time::rfc3339_parse(\"2020-01-01T00:00:00Z\").year\n}\n";

#[test]
fn schemas_give_the_floor_whatever_a_caller_has_locked() {
    let sandbox = Sandbox::default();
    sandbox
        .write("main.tf", call("key", "./key"))
        .write("key/main.tf", KEY)
        .init();
    sandbox.tfguard("fix").passes();
    assert!(sandbox.read("key/versions.tf").contains("\">= 2.0\""));
}

#[test]
fn an_attribute_that_is_only_read_raises_the_floor() {
    let sandbox = Sandbox::default();
    let code = "data \"http\" \"a\" {\n  url = \"https://example.test\"\n}\n";
    let read = "output \"a\" {\n  value = data.http.a.ca_cert_pem\n}\n";
    sandbox.write("modules/a/main.tf", code.to_owned() + read);
    sandbox.tfguard("fix").passes();
    assert!(sandbox.read("modules/a/versions.tf").contains("\">= 3.2\""));
}

#[test]
fn a_lock_that_fails_gives_no_floor_and_under_resolve_no_pin() {
    let sandbox = Sandbox::default();
    sandbox
        .offer(OWN_TLS, "3.1.0", ("tls", "3.1.0"))
        .offer(OWN_TLS, "4.1.0", ("tls", "4.1.0"));
    let module = requiring(&[(OWN_TLS, "")]) + TLS_3_CODE;
    sandbox
        .write("main.tf", call("site", "./site"))
        .write("site/main.tf", &module)
        .init();
    sandbox.tfguard("fix --diff").never_prints(">= 4");

    sandbox
        .tfguard("fix --resolve")
        .fails()
        .prints("validate fails");
    assert!(!sandbox.has("versions.tf"));
    assert!(sandbox.read("site/main.tf").contains("\">= 3.1\""));
    sandbox.tfguard("heal --yes").passes();
    sandbox.terraform("validate").passes();
}

#[test]
fn resolve_finds_the_floor_by_trial_and_pins_below_a_major_that_fails() {
    let sandbox = Sandbox::default();
    let time = "hashicorp/time";
    sandbox
        .offer(time, "0.11.2", ("time", "0.13.1"))
        .offer(time, "30.1.0", ("time", "0.9.2"));
    sandbox
        .write("main.tf", call("clock", "./clock"))
        .write("clock/main.tf", requiring(&[(time, "")]) + FUNCTION);
    sandbox.tfguard("fix --resolve").passes();
    assert!(sandbox.read("clock/main.tf").contains("\">= 0.11.2\""));
    assert!(sandbox.read("versions.tf").contains("\"~> 0.13.1\""));
    sandbox.init().terraform("validate").passes();
}

#[test]
fn an_outgrown_floor_is_found_and_raised() {
    let sandbox = Sandbox::default();
    sandbox.write(
        "modules/a/main.tf",
        requiring(&[(RANDOM, ">= 3.0")]) + NEW_RANDOM,
    );
    assert_found(
        &sandbox,
        "outgrown-provider",
        &["warning modules/a/main.tf:5"],
    );
    sandbox.tfguard("fix --unsafe").passes();
    assert!(sandbox.read("modules/a/main.tf").contains("\">= 3.7.2\""));
    // The catalog has not measured this one, so it may well be true.
    sandbox.replace("modules/a/main.tf", "3.7.2", "3.7");
    assert_found(&sandbox, "outgrown-provider", &[]);
}

#[test]
fn what_an_override_file_sets_or_unsets_decides_the_pin() {
    let overriding = |value: &str| {
        format!("resource \"tls_cert_request\" \"site\" {{\n  key_algorithm = {value}\n}}\n")
    };
    let unset = TLS_3_CODE.replace("key_algorithm   = \"ECDSA\"", "key_algorithm   = null");
    for (code, value, version) in [
        (TLS_3_CODE, "null", "4.1.0"),
        (&unset, "\"ECDSA\"", "3.1.0"),
    ] {
        let sandbox = Sandbox::default();
        sandbox
            .write("main.tf", code)
            .write("a_override.tf", overriding(value));
        sandbox.tfguard("init").passes();
        sandbox.terraform("validate").passes();
        assert_eq!(sandbox.locked("hashicorp/tls"), version);
    }
}
