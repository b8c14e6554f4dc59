//! `heal` tries other releases of a provider that no catalog knows.

use crate::sandbox::projects::{PASSWORD, TLS_3_CODE, call, requiring};
use crate::sandbox::{Sandbox, on_each_tool};

const TLS: &str = "examplecorp/tls";

#[test]
fn old_code_goes_down_to_the_nearest_major_that_works() {
    on_each_tool(|sandbox| {
        sandbox
            .write_unknown_major()
            .offer(TLS, "2.0.0", ("tls", "3.1.0"));
        sandbox
            .tfguard("heal --yes -- plan")
            .passes()
            .says("trying examplecorp/tls 3.1.0");
        assert_eq!(
            (sandbox.read("versions.tf"), sandbox.locked(TLS)),
            (requiring(&[(TLS, "~> 3.1")]), "3.1.0".into())
        );
        assert_eq!(sandbox.root.join("tmp").read_dir().unwrap().count(), 0);
    });
}

#[test]
fn newer_state_goes_up() {
    on_each_tool(|sandbox| {
        let random = "examplecorp/random";
        sandbox.offer(random, "1.0.0", ("random", "2.3.0")).offer(
            random,
            "3.0.0",
            ("random", "3.7.2"),
        );
        sandbox
            .write("versions.tf", requiring(&[(random, "~> 3.0")]))
            .write("main.tf", PASSWORD)
            .apply();
        sandbox
            .replace("versions.tf", "3.0", "1.0")
            .terraform("init -upgrade")
            .passes();
        sandbox.follow_with(
            "--yes",
            &sandbox
                .tfguard("plan")
                .fails()
                .says("a newer release of examplecorp/random"),
        );
        assert_eq!(sandbox.locked(random), "3.0.0");
    });
}

#[test]
fn relative_and_downloaded_modules_work_in_the_copy() {
    let sandbox = Sandbox::default();
    let module = requiring(&[(TLS, "")]) + TLS_3_CODE;
    sandbox
        .write_unknown_major()
        .write("../far/main.tf", &module)
        .write("lib/near/main.tf", &module)
        .remove("main.tf");
    let calls = call("near", "../../lib/near") + &call("far", &sandbox.publish("../far"));
    sandbox.write("envs/prod/main.tf", requiring(&[(TLS, "~> 4.1")]) + &calls);
    sandbox.tfguard("-chdir=envs/prod heal --yes").passes();
    assert_eq!(sandbox.locked_in("envs/prod", TLS).unwrap(), "3.1.0");
    assert_eq!(sandbox.read("lib/near/main.tf"), module);
}

#[test]
fn nothing_is_downloaded_without_consent() {
    let sandbox = Sandbox::default();
    sandbox
        .write_unknown_major()
        .tfguard("heal")
        .fails()
        .says("run again with --yes")
        .never_says("trying");
}

#[test]
fn if_no_major_helps_the_version_is_not_the_cause() {
    let sandbox = Sandbox::default();
    let files = sandbox
        .write_unknown_major()
        .replace("main.tf", "key_algorithm  ", "colour")
        .files();
    sandbox
        .tfguard("heal --yes")
        .fails()
        .says("the version of examplecorp/tls is not the cause");
    assert_eq!(sandbox.files(), files);
}

#[test]
fn a_mistake_is_called_that_after_a_few_trials() {
    let sandbox = Sandbox::default();
    sandbox.write_unknown_major().withdraw(TLS, "3.1.0");
    for major in 5..15 {
        sandbox.offer(TLS, &format!("{major}.0.0"), ("tls", "4.1.0"));
    }
    let heal = sandbox.tfguard("heal --yes").fails();
    let heal = heal.says("look for a mistake");
    assert_eq!(heal.own().matches("trying").count(), 3);
}

#[test]
fn a_mistake_that_the_catalog_knows_takes_no_trial() {
    let sandbox = Sandbox::default();
    let code = "resource \"random_pet\" \"a\" {\n  colour = \"red\"\n}\n";
    let files = sandbox.write_pinned_pet().write("main.tf", code).files();
    let heal = sandbox.tfguard("heal --yes").fails();
    heal.says("this is a mistake in the code")
        .never_says("trying");
    assert_eq!(sandbox.files(), files);
}

#[test]
fn the_last_good_release_is_found_by_bisection() {
    let sandbox = Sandbox::default();
    for minor in 0..12 {
        let build = if minor <= 8 { "3.1.0" } else { "4.1.0" };
        sandbox.offer(TLS, &format!("1.{minor}.0"), ("tls", build));
    }
    sandbox
        .write("versions.tf", requiring(&[(TLS, "~> 1.0")]))
        .write("main.tf", TLS_3_CODE)
        .init();
    let heal = sandbox.tfguard("heal --yes").passes();
    assert_eq!(sandbox.locked(TLS), "1.8.0");
    assert!(heal.own().matches("trying").count() <= 5, "{heal}");
}

#[test]
fn a_break_is_laid_to_the_major_that_brought_it() {
    let sandbox = Sandbox::default();
    sandbox
        .write_unknown_major()
        .offer(TLS, "5.0.0", ("tls", "4.1.0"))
        .write("versions.tf", requiring(&[(TLS, ">= 3.0")]));
    sandbox.terraform("init -upgrade").passes();
    let heal = sandbox.tfguard("heal --yes").passes();
    heal.says("which tls 4 made read-only");
}

#[test]
fn two_providers_that_broke_together_are_both_cured() {
    let sandbox = Sandbox::default();
    let random = "examplecorp/random";
    let read = "resource \"random_id\" \"a\" {\n  byte_length = 4\n}\n\noutput \"id\" {\n  value = random_id.a.b64\n}\n";
    sandbox
        .write_unknown_major()
        .offer(random, "2.3.0", ("random", "2.3.0"))
        .offer(random, "3.7.2", ("random", "3.7.2"))
        .write("versions.tf", requiring(&[(random, ""), (TLS, "~> 4.1")]))
        .write("id.tf", read)
        .init();
    sandbox.tfguard("heal --yes").passes();
    assert_eq!(sandbox.locked(TLS), "3.1.0");
    assert_eq!(sandbox.locked(random), "2.3.0");
}

#[test]
fn a_release_that_cannot_read_the_state_does_not_pass() {
    let sandbox = Sandbox::default();
    sandbox
        .write_unknown_major()
        .write("main.tf", TLS_3_CODE.split("\n\n").next().unwrap())
        .apply();
    let files = sandbox.write("main.tf", TLS_3_CODE).files();
    let heal = sandbox.tfguard("heal --yes").fails();
    heal.says("3.1.0 fails too")
        .says("tls_private_key.site")
        .never_says("mistake");
    assert_eq!(sandbox.files(), files);
}
