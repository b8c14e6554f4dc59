//! What tfguard knows of a move, and what it says that it does not know.

use super::{UPGRADE, assert_has, helm_root, release, words};
use crate::sandbox::Sandbox;

const UNKNOWN: &str = "tfguard does not know which defaults";
const PET: &str = "resource \"random_pet\" \"name\" {}\n";

#[test]
fn a_major_without_recipes_is_named_unless_a_real_plan_speaks_for_it() {
    let sandbox = Sandbox::default();
    sandbox
        .write("main.tf", PET)
        .init_at(&[("hashicorp/random", "2.3.0")]);
    let upgrade = "upgrade random --to 3 --diff";
    let run = sandbox.tfguard(upgrade).passes();
    run.prints(&format!("{UNKNOWN} random 3 changed"));

    sandbox.apply();
    sandbox.tfguard(upgrade).passes().never_prints(UNKNOWN);

    let known = helm_root("", &release("app", "  atomic = true"));
    known.tfguard(UPGRADE).passes().never_prints(UNKNOWN);
}

#[test]
fn a_recipe_of_a_minor_release_holds_only_for_a_move_across_that() {
    let policy = r#"provider "hashicorp/random" {
  recipes "3" {
    default "resource.random_pet.separator" {
      since = "3.7.0"
      value = "_"
    }
    default "resource.random_pet.length" {
      since = "3.6.3"
      value = 9
    }
    default "resource.random_pet.prefix" { value = "old" }
  }
}
"#;
    let sandbox = Sandbox::default();
    sandbox
        .write(".tfguard.hcl", policy)
        .write("main.tf", PET)
        .init_at(&[("hashicorp/random", "3.6.3")]);
    sandbox.tfguard("upgrade random --to 3.7.2 --yes").passes();
    let pet = r#"resource "random_pet" "name" { separator = "_" }"#;
    assert_has(&words(&sandbox, "main.tf"), &[pet]);
}
