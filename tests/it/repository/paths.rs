//! What the paths on a command line stand for.

use super::{repository, unit};
use crate::sandbox::Sandbox;
use crate::sandbox::projects::{PET, call};

/// `direct` calls `inner`, `nested` calls it through `outer`, and `unit` runs `outer`.
fn with_shared_modules() -> Sandbox {
    let sandbox = repository();
    sandbox.write("modules/inner/main.tf", PET);
    sandbox.write("modules/inner/old.tf", "");
    sandbox.write("modules/outer/main.tf", call("inner", "../inner"));
    sandbox.write("direct/main.tf", call("inner", "../modules/inner"));
    sandbox.write("nested/main.tf", call("outer", "../modules/outer"));
    sandbox.write(
        "unit/terragrunt.hcl",
        "include {\n  path = \"../shared.hcl\"\n}\n",
    );
    sandbox.write("shared.hcl", unit("../modules//outer"));
    sandbox.write("apart/main.tf", PET);
    sandbox.write("README.md", "");
    sandbox.commit_everything();
    sandbox
}

#[track_caller]
fn reached_by(sandbox: &Sandbox, paths: &str) -> Vec<String> {
    let list = sandbox
        .tfguard(&format!("list --format json {paths}"))
        .passes()
        .json();
    let folders = list["folders"].as_array().unwrap().iter();
    folders
        .map(|folder| folder["path"].as_str().unwrap().into())
        .collect()
}

#[test]
fn a_file_stands_for_its_module_and_all_that_use_it() {
    let sandbox = with_shared_modules();
    assert_eq!(
        reached_by(&sandbox, "modules/outer/main.tf"),
        ["modules/outer", "nested", "unit"]
    );
    assert_eq!(reached_by(&sandbox, "shared.hcl"), ["unit"]);
    assert_eq!(reached_by(&sandbox, "modules/outer"), ["modules/outer"]);
}

#[test]
fn a_linked_file_stands_for_the_folders_that_link_to_it() {
    let sandbox = with_shared_modules();
    sandbox
        .shell("ln -s ../apart/main.tf direct/linked.tf")
        .passes();
    assert_eq!(reached_by(&sandbox, "apart/main.tf"), ["apart", "direct"]);
}

#[test]
fn deleted_and_unrelated_files_may_be_in_the_list() {
    let sandbox = with_shared_modules();
    sandbox.remove("modules/inner/old.tf").remove("apart");
    assert_eq!(
        reached_by(&sandbox, "README.md apart/main.tf modules/inner/old.tf"),
        ["direct", "modules/inner", "modules/outer", "nested", "unit"]
    );
    sandbox.tfguard("check README.md apart/main.tf").passes();
}

#[test]
fn a_deleted_module_leads_to_those_that_still_call_it() {
    let sandbox = with_shared_modules();
    sandbox.remove("modules/outer");
    assert_eq!(
        reached_by(&sandbox, "modules/outer/main.tf"),
        ["nested", "unit"]
    );
}

#[test]
fn a_git_submodule_is_judged_with_its_repository_and_edited_only_if_named() {
    let sandbox = repository();
    sandbox.write("../pet/main.tf", PET).publish("../pet");
    sandbox
        .shell("git -c protocol.file.allow=always submodule -q add \"$PWD/../pet\" vendor/pet")
        .passes();
    sandbox.write("live/main.tf", call("pet", "../vendor/pet"));
    sandbox.lock_random_in("live", "3.6.3");
    assert_eq!(sandbox.listed_folder("vendor/pet")["why"], "live calls it");

    sandbox
        .tfguard("fix")
        .passes()
        .prints("vendor/pet is a git submodule");
    assert!(sandbox.has("live/versions.tf"));
    assert!(!sandbox.has("vendor/pet/versions.tf"));

    sandbox.tfguard("fix vendor/pet").passes();
    assert!(
        sandbox
            .read("vendor/pet/versions.tf")
            .contains("\">= 2.1\"")
    );
}
