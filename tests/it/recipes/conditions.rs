//! Recipes that depend on an argument's neighbours, and those that only concern its readers.

use super::{UPGRADE, assert_has, helm_root, refused, release, words};

#[test]
fn a_neighbour_decides_as_a_constant_and_as_an_expression() {
    let recipes = r#"convert "resource.helm_release.keyring" {
  to = { description = substr(resource.repository, 0, 3) == "oci" ? "registry ${value}" : value }
}
default "resource.helm_release.max_history" {
  value     = 5
  only_with = ["repository"]
}
delete "resource.helm_release.postrender" { when = tobool(self.lint) == true }"#;
    let code = [
        "variable \"on\" { default = true }\nvariable \"url\" { default = \"https://a\" }\n\n"
            .into(),
        release("known", "  repository = \"oci://a\"\n  keyring    = \"x\""),
        release("unknown", "  repository = var.url\n  keyring    = \"y\""),
        release("sometimes", "  repository = var.on ? \"oci://b\" : null"),
        release(
            "switched",
            "  lint = var.on\n\n  postrender {\n    binary_path = \"cat\"\n  }",
        ),
    ];
    let sandbox = helm_root(recipes, &code.concat());
    sandbox.tfguard(UPGRADE).passes();
    let code = words(&sandbox, "main.tf");
    assert_has(
        &code,
        &[
            r#"description = "registry x""#,
            r#"description = substr(var.url, 0, 3) == "oci" ? "registry y" : "y""#,
            "max_history = 5 ",
            "max_history = var.url != null ? 5 : null",
            "max_history = var.on ? 5 : null",
            r#"postrender = tobool(var.on) != true ? { binary_path = "cat" } : null"#,
        ],
    );
    assert_eq!(code.matches("max_history").count(), 3, "{code}");
    sandbox.terraform("fmt -check").passes();
}

#[test]
fn a_step_blocks_only_where_its_condition_is_known_to_hold() {
    let recipe = r#"manual "resource.helm_release.namespace" {
  when = value == "kube-system"
  step = "choose another"
}"#;
    let others =
        release("fine", "  namespace = \"web\"") + &release("open", "  namespace = var.ns");
    let code = format!("variable \"ns\" {{ default = \"web\" }}\n\n{others}");
    let bad = release("bad", "  namespace = \"kube-system\"");
    let sandbox = helm_root(recipe, &format!("{code}{bad}"));
    refused(&sandbox).prints("choose another");

    sandbox.write("main.tf", code);
    let run = sandbox.tfguard(UPGRADE).passes();
    assert_eq!(run.stdout.matches("choose another").count(), 1, "{run}");
}

#[test]
fn readers_follow_an_attribute_that_means_something_else() {
    let recipe = r#"read "resource.helm_release.id" { as = self.name }"#;
    let code = release("app", "  count = 2")
        + r#"locals {
  all = helm_release.app
}

output "names" {
  value = [helm_release.app[0].id, helm_release.app.*.id, [for it in local.all : it.id]]
}
"#;
    let sandbox = helm_root(recipe, &code);
    sandbox.tfguard(UPGRADE).passes();
    let expected =
        "[helm_release.app[0].name, helm_release.app.*.name, [for it in local.all : it.name]]";
    assert_has(&sandbox.read("main.tf"), &[expected]);
}
