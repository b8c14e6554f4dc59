//! A bot moves Terraform's own version, or a part of a stack.

use std::os::unix::fs::symlink;

use super::start_branch;
use crate::sandbox::{Sandbox, Tool};

fn requiring(version: &str) -> String {
    format!(
        "terraform {{\n  required_version = \"{version}\"\n}}\n\nresource \"terraform_data\" \"a\" {{}}\n"
    )
}

/// The team runs 1.5.7, and tfenv has 1.15.5.
fn on_terraform_1_5() -> Sandbox {
    let sandbox = Sandbox::with(Tool::Terraform1_5);
    let shelf = sandbox.root.join("home/.tfenv/versions/1.15.5");
    std::fs::create_dir_all(&shelf).unwrap();
    symlink(Tool::Terraform1_15.path(), shelf.join("terraform")).unwrap();
    sandbox.write(".terraform-version", "1.5.7\n");
    start_branch(sandbox.write("main.tf", requiring("~> 1.5.0")).apply());
    sandbox
}

#[test]
fn half_a_move_of_terraform_fails_until_it_is_finished() {
    for (file, from, to, behind) in [
        (".terraform-version", "1.5.7", "1.15.5", "main.tf:2"),
        ("main.tf", "1.5.0", "1.15.0", ".terraform-version:1"),
    ] {
        let sandbox = on_terraform_1_5();
        let review = sandbox.replace(file, from, to).tfguard("review").fails();
        let review = review.prints("terraform 1.5.7 -> 1.15.5");
        review.prints(&format!("{behind} still asks"));
        sandbox.tfguard("review --fix --yes").passes();
        assert_eq!(sandbox.read(".terraform-version"), "1.15.5\n");
        assert_eq!(sandbox.read("main.tf"), requiring("~> 1.15.0"));
        let review = sandbox.tfguard("review").passes();
        review.prints("the plan on the real state is the same");
    }
}

#[test]
fn what_cannot_be_proved_of_terraform_is_said() {
    let sandbox = on_terraform_1_5();
    sandbox.write("main.tf", requiring(">= 1.5.2"));
    let review = sandbox.tfguard("review --format markdown").passes();
    review.prints("no other release follows");

    sandbox.write(".terraform-version", "1.9.8\n");
    let review = sandbox.tfguard("review").passes();
    review
        .prints("1.9.8 is not installed")
        .never_prints("validate passes");
    sandbox.write(".tfguard.hcl", "terraform {\n  allow = \"< 1.6\"\n}\n");
    sandbox.tfguard("review").fails().prints("< 1.6");
}

#[test]
fn a_stacks_component_is_judged_and_its_remote_parts_are_named() {
    let sandbox = Sandbox::default();
    let module = sandbox.git_module("app");
    module.release("v1.0.0", &[("main.tf", "")]);
    module.release("v1.1.0", &[("main.tf", "variable \"needed\" {}\n")]);
    let block = |kind: &str| {
        let source = module.source("v1.0.0");
        format!("{kind} \"app\" {{\n  source = \"{source}\"\n  path = \"app\"\n}}\n")
    };
    let files = ["stack/a.tfcomponent.hcl", "live/terragrunt.stack.hcl"];
    sandbox.write(files[0], block("component"));
    start_branch(sandbox.write(files[1], block("unit")));
    for file in files {
        sandbox.replace(file, "v1.0.0", "v1.1.0");
    }
    let review = sandbox.tfguard("review").fails();
    let review = review.prints("fails: stack").prints("needed");
    review.prints("did not judge live");
}
