//! What git tracks is checked, or the check fails.

use super::{DENY_RANDOM, POLICY, checkout, commit_all, link};
use crate::sandbox::Sandbox;
use crate::sandbox::projects::PET;

fn denying_random() -> Sandbox {
    let sandbox = checkout();
    sandbox
        .write(POLICY, DENY_RANDOM)
        .write("web/main.tf", "locals {}\n");
    sandbox
}

#[test]
fn committed_code_is_checked_whatever_its_name_or_its_neighbours() {
    let manifest = r#"{"Modules":[]}"#;
    let reader = "locals {\n  text = file(\"../jobs/main.tf\")\n}\n";
    for (dir, neighbour, text) in [
        (".live", "README", ""),
        (".terraform-live", "README", ""),
        ("web/.terraform/jobs", "README", ""),
        (".terragrunt-cache/jobs", "README", ""),
        ("modules/jobs", "modules/modules.json", manifest),
        ("jobs", "jobs/.terragrunt-source-manifest", ""),
        ("jobs", "unit/terragrunt.hcl", reader),
        ("jobs", ".gitignore", "jobs\n"),
        ("jobs", "jobs/.gitignore", "*.tf\n"),
        ("jobs", "../.gitignore", "jobs\n"),
        ("jobs", ".ignore", "jobs\n"),
    ] {
        let sandbox = denying_random();
        sandbox
            .write(&format!("{dir}/main.tf"), PET)
            .write(neighbour, text);
        commit_all(&sandbox);
        println!("{dir} beside {neighbour}");
        sandbox
            .tfguard("check")
            .fails()
            .prints(&format!("{dir}/main.tf"));
    }
}

#[test]
fn what_was_never_committed_may_be_left_out() {
    let sandbox = denying_random();
    sandbox
        .write(".gitignore", "build\n")
        .write(".ignore", "drafts\n");
    sandbox.write("data/modules/modules.json", r#"{"Modules":[]}"#);
    for dir in [
        "build",
        "drafts",
        ".hidden",
        "web/.terraform/x",
        "data/modules/x",
    ] {
        sandbox.write(&format!("{dir}/main.tf"), PET);
    }
    sandbox
        .tfguard("check")
        .passes()
        .prints("left out 2 folders");
}

#[test]
fn tfguards_own_ignore_file_holds_unless_the_policy_is_final() {
    let sandbox = denying_random();
    sandbox
        .write("jobs/main.tf", PET)
        .write(".tfguardignore", "jobs\n");
    commit_all(&sandbox);
    sandbox
        .tfguard("check")
        .passes()
        .prints("jobs (listed in .tfguardignore)");
    sandbox.write(POLICY, format!("final = true\n{DENY_RANDOM}"));
    sandbox.tfguard("check").fails().prints("jobs/main.tf");
    // Without git's data, as in an archive of the commit.
    sandbox.remove(".git").write(".gitignore", "jobs\n");
    sandbox.tfguard("check").fails().prints("jobs/main.tf");
}

#[test]
fn without_git_ignored_code_is_taken_to_be_committed() {
    let mut sandbox = denying_random();
    sandbox
        .write("jobs/main.tf", PET)
        .write(".gitignore", "jobs\n");
    sandbox.write("web/.terraform/modules/x/main.tf", PET);
    commit_all(&sandbox);
    let run = sandbox.set("PATH", "/nowhere").tfguard("check");
    run.fails()
        .prints("jobs/main.tf")
        .never_prints(".terraform");
}

#[test]
fn code_that_cannot_be_read_fails_the_check() {
    for (mode, path) in [
        ("000", "jobs"),
        ("444", "jobs"),
        ("111", "jobs"),
        ("000", "jobs/main.tf"),
    ] {
        let sandbox = denying_random();
        sandbox.write("jobs/main.tf", PET);
        commit_all(&sandbox);
        // In a namespace of its own, not even the superuser gets past a file's mode.
        let run = sandbox.shell(&format!(
            "chmod {mode} {path}; unshare --user tfguard check; code=$?; chmod 755 {path}; exit $code"
        ));
        assert!(!run.status.success(), "{mode} {path}\n{run}");
        run.prints("jobs").prints("Permission denied");
    }
}

#[test]
fn an_ignore_file_without_an_end_excludes_nothing() {
    let sandbox = denying_random();
    sandbox.write("jobs/main.tf", PET).remove(".gitignore");
    for name in [".gitignore", ".ignore", ".tfguardignore"] {
        link(&sandbox, name, "/dev/zero");
    }
    let check = "ulimit -v 8000000; timeout 60 tfguard fix";
    sandbox.shell(check).fails().prints("jobs/main.tf");
}
