//! A bot moves a module call or a unit's source.

use super::start_branch;
use crate::sandbox::Sandbox;
use crate::sandbox::projects::{self, RANDOM, requiring};
use crate::sandbox::registry::{HOST, Registry};

const NOTE: &str = "acme/note/null";

/// A change of `generation` replaces the resource.
fn note(variable: &str, generation: u8) -> String {
    format!(
        "variable \"{variable}\" {{}}\n\nresource \"terraform_data\" \"it\" {{\n  input            = var.{variable}\n  triggers_replace = {generation}\n}}\n"
    )
}

fn call(version: &str) -> String {
    format!(
        "module \"note\" {{\n  source  = \"{HOST}/{NOTE}\"\n  version = \"{version}\"\n  text    = \"old\"\n}}\n"
    )
}

fn with_notes(sandbox: &Sandbox) -> Registry {
    let registry = sandbox.start_registry();
    for (version, code) in [
        ("1.0.0", note("text", 1)),
        ("1.1.0", note("text", 1) + "# a comment\n"),
        ("1.2.0", note("text", 2)),
        ("2.0.0", note("words", 2)),
    ] {
        registry.publish_module(NOTE, version, &[("main.tf", &code)]);
    }
    registry
}

#[test]
fn an_edit_beside_the_version_is_not_laid_to_the_move() {
    let sandbox = Sandbox::default();
    let _registry = with_notes(&sandbox);
    start_branch(sandbox.write("main.tf", call("1.0.0")).init().apply());

    sandbox.write("main.tf", call("1.1.0").replace("old", "new"));
    sandbox.tfguard("review").passes().prints("1.0.0 -> 1.1.0");

    sandbox.replace("main.tf", "1.1.0", "1.2.0");
    let review = sandbox.tfguard("review --format markdown").fails();
    review.prints("1.2.0").prints("module.note.terraform");
    sandbox.tfguard("review --accept module.note").passes();
}

#[test]
fn harm_shows_though_the_code_no_longer_runs_on_the_old_release() {
    let sandbox = Sandbox::default();
    let _registry = with_notes(&sandbox);
    start_branch(sandbox.write("main.tf", call("1.0.0")).init().apply());
    sandbox.write("main.tf", call("2.0.0").replace("text ", "words"));

    let review = sandbox
        .tfguard("review")
        .fails()
        .prints("module.note.terraform_data.it");
    review.prints("other edits count too");
}

#[test]
fn a_move_in_a_shared_module_reaches_each_root_and_its_lock() {
    let sandbox = Sandbox::default();
    let _registry = with_notes(&sandbox);
    sandbox.write("modules/wrap/main.tf", call("1.0.0"));
    for dir in ["a", "b"] {
        let code = "module \"wrap\" {\n  source = \"../modules/wrap\"\n}\n";
        sandbox.write(&format!("{dir}/main.tf"), code);
    }
    sandbox.tfguard("lock").passes();
    start_branch(&sandbox);
    sandbox.write("modules/wrap/main.tf", call("1.1.0"));

    let review = sandbox.tfguard("review").fails();
    review
        .prints("fail in 2 of 2 folders")
        .prints("a/.tfguard.lock.hcl");
    sandbox.tfguard("review --fix").passes();
    sandbox.tfguard("lock --check").passes();
    sandbox.tfguard("review").passes().prints("passes: a, b");
}

#[test]
fn a_move_that_only_the_module_lock_shows_is_judged() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    let inner_call = call("~> 1.0");
    let outer = [("main.tf", &*inner_call)];
    registry.publish_module("acme/outer/null", "1.0.0", &outer);
    registry.publish_module(NOTE, "1.0.0", &[("main.tf", &note("text", 1))]);
    let code = format!(
        "module \"outer\" {{\n  source  = \"{HOST}/acme/outer/null\"\n  version = \"1.0.0\"\n}}\n"
    );
    sandbox
        .write("main.tf", code)
        .init()
        .apply()
        .tfguard("lock")
        .passes();
    start_branch(&sandbox);
    registry.publish_module(NOTE, "1.2.0", &[("main.tf", &note("text", 2))]);
    sandbox.tfguard("init -upgrade").passes();

    let review = sandbox.tfguard("review").fails().prints("1.0.0 -> 1.2.0");
    review.prints("module.outer.module.note.terraform_data.it");
}

#[test]
fn a_units_source_is_followed_into_the_file_that_holds_its_tag() {
    let sandbox = Sandbox::default();
    let module = sandbox.git_module("app");
    module.release("v1.0.0", &[("main.tf", "")]);
    module.release(
        "v1.1.0",
        &[("main.tf", "output \"id\" {\n  value = var.gone\n}\n")],
    );
    let unit = format!(
        "locals {{\n  tags = read_terragrunt_config(\"../tags.hcl\")\n}}\nterraform {{\n  source = \"{}\"\n}}\n",
        module.source("${local.tags.locals.app}")
    );
    sandbox.write("live/terragrunt.hcl", unit);
    sandbox.write("tags.hcl", "locals {\n  app = \"v1.0.0\"\n}\n");
    start_branch(&sandbox);
    sandbox.replace("tags.hcl", "v1.0.0", "v1.1.0");

    let review = sandbox.tfguard("review").fails().prints("v1.0.0 -> v1.1.0");
    review.prints("undeclared input variable");
}

#[test]
fn a_new_address_fails_until_its_moved_block_is_written() {
    for has_state in [true, false] {
        let sandbox = Sandbox::default();
        let registry = with_notes(&sandbox);
        let renamed = note("text", 1).replace("\"it\"", "\"this\"");
        registry.publish_module(NOTE, "3.0.0", &[("main.tf", &renamed)]);
        sandbox.write("main.tf", call("1.0.0")).init().apply();
        start_branch(&sandbox);
        if !has_state {
            sandbox.write("backend.tf", "terraform {\n  backend \"http\" {}\n}\n");
            sandbox.remove(".terraform").remove("terraform.tfstate");
        }
        sandbox.write("main.tf", call("3.0.0"));

        sandbox.tfguard("review").fails().prints("mends this");
        sandbox.tfguard("review --fix --yes").passes();
        let code: String = sandbox.files().into_values().collect();
        assert!(code.contains("from = module.note.terraform_data.it"));
        sandbox.tfguard("review").passes();
    }
}

#[test]
fn fix_brings_the_provider_that_a_modules_release_needs() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    for (version, random) in [("1.0.0", ">= 3.0"), ("1.1.0", ">= 3.7")] {
        let code = requiring(&[(RANDOM, random)]) + &note("text", 1);
        registry.publish_module(NOTE, version, &[("main.tf", &code)]);
    }
    sandbox.write("main.tf", call("1.0.0"));
    start_branch(sandbox.init_at(&[(RANDOM, "3.6.3")]));
    sandbox.write("main.tf", call("1.1.0"));

    sandbox
        .tfguard("review")
        .fails()
        .prints("the lock file holds 3.6.3");
    sandbox.tfguard("review --fix --yes").passes();
    assert_eq!(sandbox.locked(RANDOM), "3.7.2");
    sandbox.terraform("init").passes();
}

#[test]
fn the_policy_judges_the_new_source_and_no_branch_is_within_a_limit() {
    let sandbox = Sandbox::default();
    let (own, fork) = (sandbox.git_module("own"), sandbox.git_module("fork"));
    own.release("v1.0.0", &[("main.tf", "")]);
    fork.release("v1.0.0", &[("main.tf", "")]);
    let (own_label, fork_label) = (own.source(""), fork.source(""));
    let policy = format!(
        "module \"{own_label}\" {{\n  allow = \"< 2.0\"\n}}\nmodule \"{fork_label}\" {{\n  deny = true\n}}\n"
    );
    let review_of = |source: String| {
        sandbox.write("main.tf", projects::call("m", &source));
        sandbox.tfguard("review")
    };
    review_of(own.source("v1.0.0"));
    start_branch(sandbox.write(".tfguard.hcl", policy));
    review_of(own.source("main")).fails().prints("< 2.0");
    review_of(fork.source("v1.0.0")).fails().prints("denies");
}

#[test]
fn a_version_in_a_variable_file_is_judged() {
    let sandbox = Sandbox::default();
    let _registry = with_notes(&sandbox);
    let code = call("1.0.0").replace("\"1.0.0\"", "var.release");
    sandbox.write(
        "main.tf",
        code + "variable \"release\" {\n  const = true\n}\n",
    );
    sandbox.write("terraform.tfvars", "release = \"1.0.0\"\n");
    start_branch(sandbox.init().apply());
    sandbox.write("terraform.tfvars", "release = \"1.2.0\"\n");
    let review = sandbox.tfguard("review").fails().prints("1.0.0 -> 1.2.0");
    review.prints("module.note.terraform_data.it");

    sandbox.write("terraform.tfvars", "release = \"1.0.0\"\n");
    sandbox.tfguard("upgrade --all --yes").passes();
    assert_eq!(sandbox.read("terraform.tfvars"), "release = \"1.1.0\"\n");
}

#[test]
fn a_units_branch_is_judged_at_the_commits_that_the_lock_holds() {
    let sandbox = Sandbox::default();
    let module = sandbox.git_module("app");
    module.commit(&[("main.tf", "")]);
    let unit = format!(
        "terraform {{\n  source = \"{}\"\n}}\n",
        module.source("main")
    );
    sandbox.write("live/terragrunt.hcl", unit);
    sandbox.tfguard("lock").passes();
    start_branch(&sandbox);
    module.commit(&[("main.tf", "output \"id\" {\n  value = var.gone\n}\n")]);
    sandbox.tfguard("lock --accept unit").passes();
    module.commit(&[("main.tf", "# mended\n")]);

    let review = sandbox.tfguard("review").fails();
    review.prints("undeclared input variable");
}
