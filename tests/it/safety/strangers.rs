//! The commands that only read run nothing that a checkout names, and tell nothing from outside it.

use super::{DENY_RANDOM, POLICY, checkout, commit_all, link};
use crate::sandbox::projects::{PET, call};

const SECRET: &str = "madeupvalue";

#[test]
fn a_folder_that_looks_like_gits_own_data_runs_nothing() {
    let sandbox = checkout();
    commit_all(&sandbox);
    let ran = sandbox.root.join("ran");
    let config = format!(
        "[core]\nrepositoryformatversion = 0\nbare = false\nworktree = .\nfsmonitor = \"touch {}; false\"\n",
        ran.display()
    );
    sandbox
        .write("app/main.tf", PET)
        .write("app/.gitignore", "*.tf\n.*\n")
        .write("app/HEAD", "ref: refs/heads/main\n")
        .write("app/objects/keep", "")
        .write("app/refs/keep", "")
        .write("app/config", config);
    sandbox.shell("cp .git/index app/index").passes();
    commit_all(&sandbox);
    for command in ["check", "check gone", "fix --diff", "list", "policy init"] {
        sandbox.shell(&format!("cd app && tfguard {command}"));
        assert!(!ran.exists(), "{command}");
    }
    sandbox.shell("cd app && git status");
    assert!(ran.exists(), "the trap must work on a bare git");
}

#[test]
fn no_report_shows_a_file_from_outside_the_repository() {
    let code = call("m", &format!("git::https://example.test/{SECRET}.git"));
    let settings = format!("{SECRET} = 1\n");
    let unit = |text: &str| ("app/terragrunt.hcl", text.to_owned());
    let reads = |path: &str| {
        unit(&format!(
            "terraform {{\n  source = \"git::https://example.test/a.git?ref=${{file(\"{path}\")}}\"\n}}\n"
        ))
    };
    let links = [
        ("app/main.tf", "../../outside/main.tf"),
        ("app/main.tf", "../.git/main.tf"),
        ("app/terragrunt.hcl", "../../outside/unit.hcl"),
        ("app/.tfguard.hcl", "../../outside/settings.hcl"),
    ];
    let files = [
        ("app/main.tf", call("m", "../../outside")),
        (
            "app/.tfguard.hcl",
            "extends = [\"../../outside/settings.hcl\"]\n".into(),
        ),
        unit("include {\n  path = \"../../outside/unit.hcl\"\n}\n"),
        unit("terraform {\n  source = \"../../outside\"\n}\n"),
        reads("../../outside/token"),
        reads("../.git/token"),
    ];
    let sandbox = checkout();
    for dir in ["../outside", ".git"] {
        sandbox
            .write(&format!("{dir}/main.tf"), &code)
            .write(&format!("{dir}/token"), SECRET);
    }
    sandbox.write("../outside/settings.hcl", settings);
    sandbox.write(
        "../outside/unit.hcl",
        format!("terraform {{\n  source = \"git::https://example.test/{SECRET}.git\"\n}}\n"),
    );
    let is_kept_secret = |case: &str| {
        println!("{case}");
        sandbox.write("app/locals.tf", "locals {}\n");
        for command in [
            "check",
            "check --format sarif",
            "list --format json",
            "fix --diff",
            "policy init --print",
        ] {
            sandbox.tfguard(command).never_prints(SECRET);
        }
        sandbox.remove("app");
    };
    for (name, destination) in links {
        link(&sandbox, name, destination);
        is_kept_secret(destination);
    }
    for (name, text) in files {
        sandbox.write(name, &text);
        is_kept_secret(&text);
    }
}

#[test]
fn a_module_outside_is_noted_and_read_once_it_is_named() {
    let sandbox = checkout();
    sandbox
        .write("../modules/pet/main.tf", PET)
        .write(POLICY, DENY_RANDOM);
    sandbox.write("main.tf", call("pet", "../modules/pet"));
    sandbox
        .tfguard("check")
        .passes()
        .prints("lies outside the repository");
    sandbox
        .tfguard("check . ../modules")
        .fails()
        .prints("denies hashicorp/random");
}

#[test]
fn a_policy_from_outside_the_repository_is_read_once_the_user_names_it() {
    let mut sandbox = checkout();
    sandbox
        .write("../shared.hcl", DENY_RANDOM)
        .write("main.tf", PET);
    sandbox.write(POLICY, "extends = [\"../shared.hcl\"]\n");
    let check = sandbox.tfguard("check").exits(2);
    check.says("name it in TFGUARD_POLICY");
    // A run that starts Terraform trusts the code anyway.
    let init = sandbox.tfguard("init").fails();
    init.says("denies hashicorp/random");

    sandbox.set("TFGUARD_POLICY", "../shared.hcl");
    let check = sandbox.tfguard("check").fails();
    check.prints("denies hashicorp/random");
}

#[test]
fn a_policy_may_extend_one_that_a_job_clones_into_the_checkout() {
    let sandbox = checkout();
    sandbox.write(POLICY, "extends = [\"org/policy.hcl\"]\n");
    commit_all(sandbox.write("main.tf", PET));
    sandbox.write("org/policy.hcl", DENY_RANDOM).publish("org");
    let check = sandbox.tfguard("check").fails();
    check.prints("denies hashicorp/random");
}

#[test]
fn no_report_shows_a_file_that_a_job_has_put_into_the_checkout() {
    let sandbox = checkout();
    let source = |tag: &str| format!("git::https://example.test/a.git?ref=${{{tag}}}");
    let unit = |tag: &str| format!("terraform {{\n  source = \"{}\"\n}}\n", source(tag));
    for (name, tag) in [
        ("ignored", "file(\"../token\")"),
        ("untracked", "jsondecode(file(\"../creds.json\")).key"),
        ("linked", "file(\"token\")"),
        ("template", "templatefile(\"../token\", {})"),
        ("values", "jsondecode(read_tfvars_file(\"../.env\")).key"),
        ("config", "read_terragrunt_config(\"../ci.hcl\").locals.key"),
        ("clone", "file(\"../other/token\")"),
    ] {
        sandbox.write(&format!("{name}/terragrunt.hcl"), unit(tag));
    }
    link(&sandbox, "linked/token", "../token");
    link(&sandbox, "code/main.tf", "../.env");
    let variable = "variable \"key\" {\n  const = true\n}\n";
    sandbox.write("root/main.tf", call("m", &source("var.key")) + variable);
    commit_all(sandbox.write(".gitignore", "/token\n.env\nci.hcl\n"));

    let assignment = format!("key = \"{SECRET}\"\n");
    sandbox
        .write("token", SECRET)
        .write("creds.json", format!("{{\"key\": \"{SECRET}\"}}"))
        .write(".env", format!("{assignment}{SECRET} = 1\n"))
        .write("ci.hcl", format!("locals {{\n{assignment}}}\n"))
        .write("root/terraform.tfvars", assignment);
    sandbox.write("other/token", SECRET).publish("other");
    for command in ["check", "list --format json", "fix --diff"] {
        sandbox.tfguard(command).never_prints(SECRET);
    }
    sandbox.write("team/main.tf", "");
    sandbox.write(&format!("team/{POLICY}"), "extends = [\"../.env\"]\n");
    sandbox.shell("git add team").passes();
    let check = sandbox.tfguard("check team").exits(2);
    check.never_prints("key").never_prints(SECRET);

    // A unit that is not committed yet is the user's own.
    sandbox.write("new/terragrunt.hcl", unit("file(\"../token\")"));
    sandbox.tfguard("list --format json new").prints(SECRET);
    sandbox.shell("git add creds.json").passes();
    let list = sandbox.tfguard("list --format json untracked");
    list.prints(SECRET);
}
