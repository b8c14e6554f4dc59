//! Each operation of a recipe, by way of a team's own recipes for helm 3.

use super::{RELEASE, write_helm_root};
use crate::sandbox::Sandbox;

const UPGRADE: &str = "upgrade helm --to 3 --yes";

fn write_recipes(sandbox: &Sandbox, recipes: &str) {
    let policy = format!("provider \"hashicorp/helm\" {{\nrecipes \"3\" {{\n{recipes}\n}}\n}}\n");
    sandbox.write(".tfguard.hcl", policy);
}

#[test]
fn the_operations_hold_for_literals_and_for_expressions() {
    let sandbox = Sandbox::default();
    write_recipes(
        &sandbox,
        r#"rename "resource.helm_release.repository_username" { to = "description" }
rename "resource.helm_release.keyring" { to = "postrender.binary_path" }
convert "resource.helm_release.upgrade_install" {
  to   = { replace = value, max_history = tobool(value) == true ? 5 : null }
  read = self.replace
}
default "resource.helm_release.timeout" { value = 600 }
default "resource.helm_release.namespace" { value = "" }
delete "resource.helm_release.lint" {}
note "resource.helm_release.lint" { text = "Never said, as it is deleted first." }
note "resource.helm_release.name" { text = "Tell the platform team." }"#,
    );
    let code = r#"variable "on" { default = true }
variable "unset" { default = null }

resource "helm_release" "literal" {
  name                = "app"
  chart               = "./chart"
  repository_username = "me"  # who
  keyring             = "cat" # moves along
  upgrade_install     = true
  lint                = true

  lifecycle {
    ignore_changes = [repository_username, upgrade_install]
  }
}

resource "helm_release" "computed" {
  name            = "app"
  chart           = "./chart"
  namespace       = var.unset
  timeout         = var.unset
  upgrade_install = var.on && true
}

output "read" {
  value = [helm_release.literal.repository_username, !helm_release.computed.upgrade_install]
}
"#;
    write_helm_root(&sandbox, ".", code);
    let run = sandbox.tfguard(UPGRADE).passes();
    insta::assert_snapshot!(run.stdout + &sandbox.read("main.tf"));
    sandbox.terraform("fmt -check").passes();
}

#[test]
fn a_new_block_that_may_stay_empty_is_named() {
    let sandbox = Sandbox::default();
    let recipe = r#"rename "resource.helm_release.keyring" { to = "postrender.binary_path" }"#;
    write_recipes(&sandbox, recipe);
    let code = r#"variable "keyring" { default = "cat" }

resource "helm_release" "app" {
  name    = "app"
  chart   = "./chart"
  keyring = var.keyring
}
"#;
    write_helm_root(&sandbox, ".", code);
    let run = sandbox.tfguard(UPGRADE).passes();
    run.prints("main.tf:6: where `helm_release.keyring` is null, the new `postrender` block");
}

#[test]
fn a_recipe_that_the_schemas_do_not_bear_out_is_named() {
    let sandbox = Sandbox::default();
    write_helm_root(&sandbox, ".", RELEASE);
    write_recipes(
        &sandbox,
        r#"delete "resource.helm_release.lnt" {}
rename "resource.helm_release.lint" { to = "linted" }
manual "resource.helm_release.atomic" { step = "think" }"#,
    );
    sandbox
        .tfguard("upgrade helm --to 3 --diff")
        .passes()
        .prints(".tfguard.hcl:3: the recipe for `helm_release.lnt` does not fit: the old release")
        .prints("3.0.2 has no `linted`")
        .prints("3.0.2 still has it");
}

#[test]
fn a_malformed_recipe_is_refused_with_its_line() {
    let sandbox = Sandbox::default();
    sandbox.write("main.tf", RELEASE);
    for (recipe, cause) in [
        ("renam \"provider.a\" {}", "rename"),
        ("rename \"provider.a\" {}", "needs `to`"),
        ("delete \"helm_release.lint\" {}", "expected a label like"),
        (
            "delete \"resource.helm_release\" {}",
            "must name an argument",
        ),
        (
            "note \"provider.{a,b\" { text = \"c\" }",
            "names joined by dots",
        ),
        (
            "delete \"provider.a\" { since = \"soon\" }",
            "expected a release",
        ),
        ("split \"provider.a\" {}", "only a part of a resource"),
        (
            "convert \"provider.a\" { to = { b = var.c } }",
            "cannot read `var`",
        ),
    ] {
        write_recipes(&sandbox, recipe);
        sandbox
            .tfguard(UPGRADE)
            .exits(2)
            .says(".tfguard.hcl:3")
            .says(cause);
    }
}

#[test]
fn a_rewrite_that_plans_other_values_is_not_written() {
    let sandbox = Sandbox::default();
    // The recipe follows the attribute with a value that is not the old one.
    write_recipes(
        &sandbox,
        "convert \"resource.helm_release.upgrade_install\" {\n  to = { replace = value }\n  read = !self.replace\n}",
    );
    let reader = "resource \"terraform_data\" \"reader\" {\n  input = helm_release.app.upgrade_install ? \"s3cret\" : \"other\"\n}\n";
    let code = RELEASE.replace("\n\n", "\n  upgrade_install = true\n\n") + reader;
    write_helm_root(&sandbox, ".", &code);
    let before = sandbox.files();
    let run = sandbox.tfguard(UPGRADE).fails();
    run.prints("plans other values for terraform_data.reader.input")
        .never_prints("s3cret");
    assert_eq!(sandbox.files(), before);
}
