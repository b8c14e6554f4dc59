//! `heal` tries other majors of a provider that no catalog knows.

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
            .says("trying examplecorp/tls \"< 4.0\" in a scratch copy");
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
fn the_number_of_trials_is_bounded() {
    let sandbox = Sandbox::default();
    sandbox.write_unknown_major().withdraw(TLS, "3.1.0");
    for major in 5..15 {
        sandbox.offer(TLS, &format!("{major}.0.0"), ("tls", "4.1.0"));
    }
    assert_eq!(
        sandbox
            .tfguard("heal --yes")
            .fails()
            .own()
            .matches("fails too")
            .count(),
        5
    );
}

#[test]
fn a_pin_that_validates_but_cannot_plan_is_not_kept() {
    let sandbox = Sandbox::default();
    sandbox
        .write_unknown_major()
        .write("main.tf", TLS_3_CODE.split("\n\n").next().unwrap())
        .apply();
    let files = sandbox.write("main.tf", TLS_3_CODE).files();
    let heal = sandbox
        .tfguard("heal --yes -- plan")
        .says("3.1.0 accepts the code");
    assert!(!heal.status.success(), "{heal}");
    assert_eq!(sandbox.files(), files);
}
