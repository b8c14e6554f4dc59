//! A bot moves a provider.

use super::{commit, start_branch};
use crate::sandbox::Sandbox;
use crate::sandbox::projects::{RANDOM, requiring};

const TWO_WORDS: &str = "resource \"random_pet\" \"name\" {\n  length = 2\n}\n";

fn write_root(sandbox: &Sandbox, dir: &str, version: &str) {
    sandbox.write(&format!("{dir}/main.tf"), TWO_WORDS);
    sandbox.write(
        &format!("{dir}/versions.tf"),
        requiring(&[(RANDOM, version)]),
    );
    sandbox
        .terraform(&format!("-chdir={dir} init -upgrade"))
        .passes();
}

#[test]
fn only_the_moves_of_the_branch_are_judged() {
    let sandbox = Sandbox::default();
    write_root(&sandbox, "shop", "3.6.3");
    write_root(&sandbox, "other", "3.6.3");
    sandbox
        .terraform("-chdir=shop apply -auto-approve")
        .passes();
    start_branch(&sandbox);
    sandbox.shell("git switch -q main").passes();
    write_root(&sandbox, "other", "3.7.2");
    commit(&sandbox);
    sandbox.shell("git switch -q bump").passes();

    write_root(&sandbox, "shop", "3.7.2");
    // This replaces the pet, and is no doing of the move.
    sandbox.replace("shop/main.tf", "length = 2", "length = 3");
    let before = sandbox.files();
    let report = sandbox
        .tfguard("review --base main --format json")
        .passes()
        .json();
    let [folder] = &report["folders"].as_array().unwrap()[..] else {
        panic!("{report}");
    };
    assert_eq!(folder["path"], "shop");
    assert_eq!(folder["moves"][0]["from"], "3.6.3");
    assert_eq!(folder["moves"][0]["to"], "3.7.2");
    assert_eq!(folder["proof"]["level"], "same-plan");
    assert_eq!(sandbox.files(), before);
}

#[test]
fn a_lock_file_that_was_left_behind_fails_until_it_is_fixed() {
    let sandbox = Sandbox::default();
    write_root(&sandbox, ".", "3.6.3");
    start_branch(&sandbox);
    sandbox.replace("versions.tf", "3.6.3", "3.7.2");

    let review = sandbox
        .tfguard("review")
        .fails()
        .prints("the lock file holds 3.6.3");
    review.prints("`tfguard review --base HEAD --fix` mends this");
    sandbox.tfguard("review --fix").passes();
    assert_eq!(sandbox.locked(RANDOM), "3.7.2");
    sandbox.tfguard("review").passes();
}

#[test]
fn code_that_the_new_major_rejects_is_rewritten() {
    let sandbox = Sandbox::default();
    let code = "resource \"helm_release\" \"web\" {\n  name  = \"web\"\n  chart = \"./chart\"\n\n  set {\n    name  = \"tier\"\n    value = \"edge\"\n  }\n}\n";
    sandbox.write("main.tf", code);
    sandbox.write("versions.tf", requiring(&[("hashicorp/helm", "~> 2.12")]));
    start_branch(sandbox.init());
    sandbox.replace("versions.tf", "~> 2.12", "~> 3.0");
    sandbox.terraform("init -upgrade").passes();

    sandbox
        .tfguard("review")
        .fails()
        .prints("main.tf:5")
        .prints("mends this");
    sandbox.tfguard("review --fix").fails().prints("--yes");
    assert_eq!(sandbox.read("main.tf"), code);
    sandbox
        .tfguard("review --fix --yes")
        .passes()
        .prints("fixed: main.tf");
    sandbox.terraform("validate").passes();
    sandbox.tfguard("review").passes();
}
