//! A module brings the provider that it needs, and the reverse.

use super::{call, module_needing_tls};
use crate::sandbox::Sandbox;
use crate::sandbox::projects::{KEY, PET, RANDOM, TLS, requiring};
use crate::sandbox::registry::{HOST, Registry};

/// Two modules whose major 1 stops at tls 3, and whose later releases start at tls 4.
fn root_on_tls_3(sandbox: &Sandbox) -> Registry {
    let registry = sandbox.start_registry();
    for name in ["signer", "gate"] {
        for (version, tls) in [
            ("1.0.0", "~> 3.0"),
            ("2.0.0", ">= 4.0"),
            ("2.1.0", ">= 4.5"),
            ("3.0.0", ">= 4.0"),
        ] {
            let module = format!("acme/{name}/any");
            registry.publish_module(&module, version, &[("main.tf", &module_needing_tls(tls))]);
        }
    }
    sandbox.write("versions.tf", requiring(&[(TLS, "~> 3.1")]));
    sandbox.write("main.tf", call("signer", "1.0.0") + &call("gate", "1.0.0"));
    sandbox.init();
    registry
}

#[test]
fn a_provider_takes_each_module_to_the_nearest_major_that_fits_and_asks_first() {
    let sandbox = Sandbox::default();
    let _registry = root_on_tls_3(&sandbox);
    let before = sandbox.files();
    sandbox
        .tfguard("upgrade tls --to 4")
        .exits(1)
        .prints("needs --yes");
    assert_eq!(sandbox.files(), before);

    let report = sandbox
        .tfguard("upgrade tls --to 4 --yes --format json")
        .passes()
        .json();
    let folder = &report["folders"][0];
    assert_eq!([&folder["from"], &folder["to"]], ["3.1.0", "4.1.0"]);
    assert_eq!(folder["moves"].as_array().unwrap().len(), 3);
    assert_eq!(
        sandbox.read("main.tf"),
        call("signer", "2.0.0") + &call("gate", "2.0.0")
    );
    sandbox.terraform("init -lockfile=readonly").passes();
    sandbox.terraform("validate").passes();
}

#[test]
fn a_module_brings_its_provider_and_that_brings_the_other_module() {
    let sandbox = Sandbox::default();
    let _registry = root_on_tls_3(&sandbox);
    sandbox
        .tfguard(&format!(
            "upgrade --module {HOST}/acme/signer/any --to 3 --yes"
        ))
        .passes();
    assert_eq!(
        sandbox.read("main.tf"),
        call("signer", "3.0.0") + &call("gate", "2.0.0")
    );
    assert_eq!(sandbox.locked(TLS), "4.1.0");
    sandbox.terraform("init -lockfile=readonly").passes();
}

#[test]
fn a_command_that_names_no_major_takes_no_companion_across_one() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    for (version, tls) in [
        ("1.0.0", ">= 3.0"),
        ("1.1.0", ">= 3.0"),
        ("1.2.0", ">= 4.0"),
    ] {
        registry.publish_module(
            "acme/signer/any",
            version,
            &[("main.tf", &module_needing_tls(tls))],
        );
    }
    sandbox.write(
        "main.tf",
        requiring(&[(TLS, "~> 3.1")]) + &call("signer", "1.0.0"),
    );
    sandbox.init();
    sandbox
        .tfguard("upgrade --module acme/signer/any --yes")
        .passes()
        .prints("tfguard upgrade hashicorp/tls --to 4");
    assert!(sandbox.read("main.tf").contains(&call("signer", "1.1.0")));
    assert_eq!(sandbox.locked(TLS), "3.1.0");
}

#[test]
fn no_root_goes_down_to_a_release_that_cannot_read_its_state() {
    let sandbox = Sandbox::default();
    sandbox.offer("acme/tls", "1.1.0", ("tls", "3.1.0")).offer(
        "acme/tls",
        "1.2.0",
        ("tls", "4.1.0"),
    );
    sandbox.write("main.tf", requiring(&[("acme/tls", "1.2.0")]) + KEY);
    sandbox.init().apply().replace("main.tf", "1.2.0", "1.1.0");
    sandbox
        .tfguard("upgrade acme/tls --yes --no-plan")
        .exits(1)
        .prints("cannot read the state of tls_private_key");
    assert_eq!(sandbox.locked("acme/tls"), "1.2.0");
}

#[test]
fn a_pre_release_moves_like_any_release() {
    let sandbox = Sandbox::default();
    sandbox
        .offer(RANDOM, "4.0.0-beta1", ("random", "3.7.2"))
        .offer(RANDOM, "4.0.0", ("random", "3.7.2"));
    sandbox
        .write("main.tf", requiring(&[(RANDOM, "~> 3.6")]) + PET)
        .init();
    sandbox.tfguard("upgrade random --to 4.0.0-beta1").passes();
    assert_eq!(sandbox.locked(RANDOM), "4.0.0-beta1");
    sandbox.terraform("init -lockfile=readonly").passes();
    sandbox.tfguard("upgrade random --to 4").passes();
    assert_eq!(sandbox.locked(RANDOM), "4.0.0");
}
