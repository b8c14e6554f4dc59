//! What a policy's `module` block tells of a major.

use super::{Major, call, moved, resource, variable};
use crate::sandbox::{REPOSITORY, Sandbox};

impl Major {
    fn with_recipes(&self, recipes: &str) -> &Self {
        let policy = format!("module \"{}\" {{\n{recipes}\n}}\n", self.source);
        self.write(".tfguard.hcl", &policy)
    }
}

#[test]
fn the_recipes_of_each_major_that_is_entered_do_what_cannot_be_derived() {
    let old = variable("days", "")
        + &variable("legacy", "")
        + &resource("key", "input = var.days * 24")
        + "output \"title\" { value = \"a\" }\n";
    let new = variable("hours", "")
        + &variable("zone", "")
        + &resource("vault", "input = var.hours")
        + "output \"name\" { value = lower(base64decode(\"QQ==\")) }\n";
    let recipes = r#"
        recipes "1" {
          manual { step = "This major is behind." }
        }
        recipes "2" {
          convert "variable.days" { to = { hours = value * 24 } }
          delete "variable.legacy" {}
          default "variable.zone" { value = "east" }
          rename "output.title" { to = "name" }
          note "variable.hours" { text = "Hours count from midnight." }
          manual "variable.unset" { step = "Nobody sets this." }
          moved {
            from = terraform_data.key
            to   = terraform_data.vault
          }
        }"#;
    let reader = |name: &str| format!("\noutput \"it\" {{\n  value = module.it.{name}\n}}\n");
    let major = Major::new(&old, &new);
    major
        .with_recipes(recipes)
        .applied(&(call("  days   = 1 + 1\n  legacy = true\n") + &reader("title")));
    major
        .upgrade("")
        .passes()
        .prints("Hours count from midnight.");

    let inputs = "  hours  = 48\n\n  # These keep what release 1.0.0 did.\n  zone = \"east\"\n";
    let block = moved(
        "module.it.terraform_data.key",
        "module.it.terraform_data.vault",
    );
    major.has("main.tf", &(call(inputs) + &block + &reader("name")));
    major.plans_nothing_in(".");
}

#[test]
fn a_manual_step_blocks_the_move() {
    Major::new("", "")
        .with_recipes("recipes \"2\" {\nmanual { step = \"Take a backup first.\" }\n}")
        .write("main.tf", &call(""))
        .is_blocked()
        .prints("module.it: Take a backup first.");
}

#[test]
fn a_malformed_recipe_is_refused_with_its_line() {
    let sandbox = Sandbox::default();
    for (recipe, cause) in [
        ("rename \"size\" { to = \"a\" }", "expected a label like"),
        (
            "rename \"variable.a.*\" { to = \"b\" }",
            "expected names joined by dots",
        ),
        (
            "default \"variable.a\" { value = var.b }",
            "a recipe cannot read `var`",
        ),
        ("convert \"variable.a\" { to = {} }", "expected an object"),
        (
            "moved { from = a }",
            "expected an address inside the module",
        ),
        ("delete \"variable.a\" { to = \"b\" }", "\"to\""),
    ] {
        let policy =
            format!("module \"acme/a/null\" {{\n  recipes \"2\" {{\n    {recipe}\n  }}\n}}\n");
        let run = sandbox.write(".tfguard.hcl", policy).tfguard("policy show");
        run.exits(2).says(".tfguard.hcl:3").says(cause);
    }
}

#[test]
fn the_manuals_recipes_load() {
    let page = std::fs::read_to_string(format!("{REPOSITORY}/docs/recipes.md")).unwrap();
    let (_, section) = page.split_once("## For a module").unwrap();
    let policy = section
        .split("```")
        .nth(1)
        .unwrap()
        .trim_start_matches("hcl");
    Sandbox::default()
        .write(".tfguard.hcl", policy)
        .tfguard("policy show")
        .passes()
        .prints("recipes \"3\": 4 recipes");
}
