//! What must fail a pipeline does, also in a fresh clone.

use super::{DENY_RANDOM, repository, unit};
use crate::sandbox::projects::{PET, TLS_3_CODE, call, requiring};

#[test]
fn code_that_the_locked_major_rejects_fails_check() {
    let sandbox = repository();
    sandbox.write("main.tf", TLS_3_CODE);
    sandbox.write(
        "versions.tf",
        requiring(&[("hashicorp/tls", ">= 3.1, < 5.0")]),
    );
    sandbox.init_at(&[("hashicorp/tls", "3.1.0")]);
    sandbox
        .tfguard("check")
        .passes()
        .prints("incompatible-major");

    sandbox.terraform("init -upgrade").passes();
    sandbox.terraform("validate").fails();
    sandbox
        .tfguard("check")
        .fails()
        .prints("incompatible-major");
}

#[test]
fn constraints_that_no_version_meets_fail_check() {
    let sandbox = repository();
    sandbox.write(
        "pet/main.tf",
        requiring(&[("hashicorp/random", ">= 3.0")]) + PET,
    );
    sandbox.write(
        "main.tf",
        requiring(&[("hashicorp/random", "~> 2.3")]) + &call("pet", "./pet"),
    );
    sandbox.terraform("init").fails();
    sandbox
        .tfguard("check")
        .fails()
        .prints("conflicting-constraints");
}

#[test]
fn a_denied_provider_that_only_the_lock_file_shows_fails_check() {
    let sandbox = repository();
    sandbox.write("../pet/main.tf", PET);
    sandbox.write("main.tf", call("pet", &sandbox.publish("../pet")));
    sandbox.init().remove(".terraform");
    sandbox.tfguard("check").passes();

    sandbox.write(".tfguard.hcl", DENY_RANDOM);
    assert_eq!(
        sandbox.found_by_check(""),
        [".terraform.lock.hcl:4 denied-provider"]
    );
}

#[test]
fn a_repository_of_units_alone_is_held_to_the_policy() {
    let sandbox = repository();
    sandbox.write(
        "live/terragrunt.hcl",
        unit("git::https://example.test/pet.git?ref=v1.0.0"),
    );
    sandbox.lock_random_in("live", "2.3.0");
    sandbox
        .tfguard("check")
        .passes()
        .prints("the source of 1 unit is not on disk");

    sandbox.write(
        ".tfguard.hcl",
        "provider \"hashicorp/random\" {\n  allow = \">= 3.0\"\n}\n",
    );
    assert_eq!(
        sandbox.found_by_check(""),
        ["live/.terraform.lock.hcl:1 outside-allowed-versions"]
    );
}

#[test]
fn a_drafted_policy_admits_what_units_run() {
    let sandbox = repository();
    for (dir, version) in [("old", "2.3.0"), ("new", "3.7.2")] {
        sandbox.write(
            &format!("{dir}/terragrunt.hcl"),
            unit("tfr:///acme/pet/random?version=1.0.0"),
        );
        sandbox.lock_random_in(dir, version);
    }
    sandbox.tfguard("policy init").passes();
    assert!(sandbox.read(".tfguard.hcl").contains("hashicorp/random"));
    sandbox.tfguard("check").passes();
}

#[test]
fn heal_is_no_way_round_a_denial() {
    let sandbox = repository();
    sandbox
        .write("main.tf", PET)
        .write(".tfguard.hcl", DENY_RANDOM);
    let files = sandbox.files();
    sandbox.tfguard("heal --yes").fails().says("denied");
    assert_eq!(sandbox.files(), files);
    assert!(!sandbox.has(".terraform/providers"));
}
