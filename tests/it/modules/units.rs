//! The sources of Terragrunt units and stacks count as calls.

use super::{BUCKET, NAME, NAME_AND_ACL, limit, places, registry_with_buckets, terragrunt, unit};
use crate::sandbox::Sandbox;
use crate::sandbox::registry::HOST;

const INPUTS: &str = "inputs = {\n  name = \"a\"\n}\n";

#[test]
fn a_stacks_templates_are_checked() {
    let sandbox = Sandbox::default();
    let template = |name: &str, source: &str| {
        format!("unit \"{name}\" {{\n  source = \"{source}\"\n  path   = \"{name}\"\n}}\n")
    };
    let stack = template("a", "github.com/acme/units//a?ref=main")
        + &template("b", "github.com/old/units//b?ref=v1.0.0");
    sandbox.write("live/terragrunt.stack.hcl", stack);
    sandbox.write(".tfguard.hcl", limit("github.com/old/*", "deny = true"));
    assert_eq!(
        places(&sandbox, "unpinned-module"),
        ["live/terragrunt.stack.hcl:2"]
    );
    assert_eq!(
        places(&sandbox, "denied-module"),
        ["live/terragrunt.stack.hcl:6"]
    );
}

#[test]
fn a_units_branch_becomes_the_tag_that_terragrunt_fetched() {
    let sandbox = Sandbox::default();
    let module = sandbox.git_module("all");
    module.release("v1.0.0", &[("bucket/main.tf", NAME)]);
    let at =
        |revision: &str| unit(&format!("{}//bucket?ref={revision}", module.source(""))) + INPUTS;
    sandbox.write("app/terragrunt.hcl", at("main"));
    terragrunt(&sandbox, "app", "terraform", "plan").passes();
    module.release("v2.0.0", &[("bucket/main.tf", "")]);

    sandbox.tfguard("fix --unsafe").passes();
    assert_eq!(sandbox.read("app/terragrunt.hcl"), at("v1.0.0"));
    terragrunt(&sandbox, "app", "terraform", "plan").passes();
}

#[test]
fn the_shim_stops_a_unit_whose_source_is_denied() {
    let sandbox = Sandbox::default();
    let module = sandbox.git_module("bucket");
    module.release("v1.0.0", &[("main.tf", NAME)]);
    sandbox.write(
        "app/terragrunt.hcl",
        unit(&module.source("v1.0.0")) + INPUTS,
    );
    sandbox.write(".tfguard.hcl", limit(&module.source(""), "deny = true"));
    terragrunt(&sandbox, "app", "tfguard", "plan")
        .fails()
        .prints("which the policy denies");
    sandbox.write(
        ".tfguard.hcl",
        limit(&module.source(""), "allow = \"~> 1.0\""),
    );
    terragrunt(&sandbox, "app", "tfguard", "plan").passes();
}

#[test]
fn a_unit_moves_unless_its_inputs_no_longer_fit() {
    let sandbox = Sandbox::default();
    let module = sandbox.git_module("all");
    module.release(
        "v1.0.0",
        &[("bucket/main.tf", NAME_AND_ACL), ("gone/main.tf", NAME)],
    );
    module.release(
        "v2.0.0",
        &[("bucket/main.tf", &format!("{NAME}variable \"zone\" {{}}\n"))],
    );
    let code = |folder: &str, tag: &str, inputs: &str| {
        let locals = format!("locals {{\n  base = \"{}\"\n}}\n", module.source(""));
        let source = unit(&format!("${{local.base}}//{folder}?ref={tag}"));
        format!("{locals}{source}inputs = {{ name = \"a\", {inputs} }}\n")
    };
    sandbox.write("fits/terragrunt.hcl", code("bucket", "v1.0.0", "zone = 1"));
    sandbox.write("gone/terragrunt.hcl", code("gone", "v1.0.0", ""));
    sandbox.write("stale/terragrunt.hcl", code("bucket", "v1.0.0", "acl = 1"));
    let mut expected = sandbox.files();

    let run = sandbox.tfguard(&format!("upgrade --module {} --to 2", module.source("")));
    run.fails()
        .prints("takes no input \"acl\"")
        .prints("requires zone")
        .prints("has no folder gone");
    expected.insert(
        sandbox.path("fits/terragrunt.hcl"),
        code("bucket", "v2.0.0", "zone = 1"),
    );
    assert_eq!(sandbox.files(), expected);
    terragrunt(&sandbox, "fits", "terraform", "plan").passes();
}

#[test]
fn units_that_include_one_registry_source_move_together() {
    let sandbox = Sandbox::default();
    let _registry = registry_with_buckets(&sandbox);
    let at = |version: &str| unit(&format!("tfr://{HOST}/{BUCKET}?version={version}")) + INPUTS;
    let include = "include \"root\" {\n  path = find_in_parent_folders(\"root.hcl\")\n}\n";
    sandbox
        .write("root.hcl", at("1.4.0"))
        .write("a/terragrunt.hcl", include);
    sandbox.write(
        "b/terragrunt.hcl",
        format!("{include}inputs = {{ acl = 1 }}\n"),
    );

    let command = format!("upgrade --module {BUCKET} --to 2");
    sandbox
        .tfguard(&command)
        .fails()
        .prints("b, which also reads it, is blocked");
    assert_eq!(sandbox.read("root.hcl"), at("1.4.0"));
    sandbox
        .write("b/terragrunt.hcl", include)
        .tfguard(&command)
        .passes();
    assert_eq!(sandbox.read("root.hcl"), at("2.1.0"));
}

#[test]
fn a_stacks_unit_moves_before_terragrunt_has_generated_it() {
    let sandbox = Sandbox::default();
    let _registry = registry_with_buckets(&sandbox);
    let at = |version: &str| unit(&format!("tfr://{HOST}/{BUCKET}?version={version}")) + INPUTS;
    sandbox.write("template/terragrunt.hcl", at("1.4.0"));
    sandbox.write(
        "live/terragrunt.stack.hcl",
        "unit \"a\" {\n  source = \"../template\"\n  path   = \"a\"\n}\n",
    );
    sandbox
        .tfguard("list --outdated")
        .passes()
        .prints("the newest is 2.1.0");
    sandbox
        .tfguard(&format!("upgrade --module {BUCKET} --to 2"))
        .passes();
    assert_eq!(sandbox.read("template/terragrunt.hcl"), at("2.1.0"));
}
