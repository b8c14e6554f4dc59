//! No value is lost where the old name and the new one are both set.

use super::{UPGRADE, assert_has, helm_root, refused, release, words};

const VARIABLES: &str =
    "variable \"old\" { default = null }\nvariable \"new\" { default = null }\n\n";

#[test]
fn two_values_block_the_move_unless_the_recipe_knows_what_the_provider_did() {
    let recipe = r#"rename "resource.helm_release.keyring" { to = "description" }"#;
    let both = release("app", "  keyring     = var.old\n  description = var.new");
    let sandbox = helm_root(recipe, &format!("{VARIABLES}{both}"));
    refused(&sandbox).prints("`helm_release.keyring` becomes `description`, which is set too");
}

#[test]
fn values_are_merged_as_the_provider_merged_them() {
    let recipes = r#"convert "resource.helm_release.keyring" {
  to    = { values = compact([value]) }
  merge = concat(coalesce(new, []), old)
}
convert "resource.helm_release.repository_username" {
  to        = { description = value }
  exclusive = true
}"#;
    let merged = release("merged", "  keyring = \"b: 2\"\n  values  = [\"a: 1\"]");
    let either = release(
        "either",
        "  repository_username = var.old\n  description         = var.new",
    );
    let sandbox = helm_root(recipes, &format!("{VARIABLES}{merged}{either}"));
    sandbox.tfguard(UPGRADE).passes();
    assert_has(
        &words(&sandbox, "main.tf"),
        &[
            r#"values = concat(["a: 1"], compact(["b: 2"]))"#,
            "description = var.new != null ? var.new : var.old",
        ],
    );
}
