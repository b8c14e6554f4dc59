//! A plan or an apply fails right after a move.

use super::commit;
use crate::sandbox::projects::{RANDOM, requiring};
use crate::sandbox::{LOCK, Sandbox};

const INCONSISTENT: &str = r#"Error: Provider produced inconsistent result after apply

When applying changes to random_pet.this, provider
"provider[\"registry.terraform.io/hashicorp/random\"]" produced an unexpected
new value: .length: was 2, but now 3.
"#;

const CRASH: &str = "Error: The terraform-provider-random_v3.7.2_x5 plugin crashed!\n";

fn in_the_pet(summary: &str) -> String {
    format!(
        "Error: {summary}\n\n  with random_pet.this,\n  on main.tf line 1, in resource \"random_pet\" \"this\":\n"
    )
}

/// Committed on random 3.6.3.
fn before_the_move() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write("versions.tf", requiring(&[(RANDOM, "~> 3.6")]));
    sandbox.write(
        "main.tf",
        "resource \"random_pet\" \"this\" {\n  length = 2\n}\n",
    );
    commit(sandbox.init_at(&[(RANDOM, "3.6.3")]));
    sandbox
}

fn explained(sandbox: &Sandbox, log: &str) -> String {
    let run = sandbox
        .write("../saved.log", log)
        .tfguard("explain ../saved.log");
    run.fails().stdout
}

#[test]
fn an_apply_error_names_the_move_and_its_advice_keeps_out_only_that_release() {
    let sandbox = before_the_move();
    assert_eq!(explained(&sandbox, INCONSISTENT), "");
    sandbox.terraform("init -upgrade").passes();
    let advice = explained(commit(&sandbox), INCONSISTENT);
    assert!(
        advice.contains("moved from 3.6.3 to 3.7.2 in commit"),
        "{advice}"
    );
    assert!(
        advice.contains("write version = \"~> 3.6, != 3.7.2\""),
        "{advice}"
    );
    sandbox.replace("versions.tf", "~> 3.6", "~> 3.6, != 3.7.2");
    sandbox.terraform("init -upgrade").passes();
    assert_eq!(sandbox.locked(RANDOM), "3.6.3");
}

#[test]
fn credentials_and_an_edit_of_the_block_are_not_laid_to_a_move() {
    let sandbox = before_the_move();
    sandbox.terraform("init -upgrade").passes();
    let unsupported = in_the_pet("the service does not support this");
    assert!(explained(&sandbox, &unsupported).contains("moved from 3.6.3 to 3.7.2"));
    assert_eq!(
        explained(&sandbox, &in_the_pet("the token has expired")),
        ""
    );
    sandbox.replace("main.tf", "2", "3");
    assert_eq!(explained(&sandbox, &unsupported), "");
}

#[test]
fn a_move_that_many_commits_have_followed_is_not_named_but_a_crash_is() {
    let sandbox = before_the_move();
    sandbox.terraform("init -upgrade").passes();
    for number in 0..7 {
        commit(sandbox.write("notes.txt", number.to_string()));
    }
    assert!(sandbox.read(LOCK).contains("3.7.2"));
    assert_eq!(explained(&sandbox, INCONSISTENT), "");
    assert!(explained(&sandbox, CRASH).contains("hashicorp/random 3.7.2 crashed"));
}

#[test]
fn explain_shows_the_page_of_a_kind() {
    let sandbox = Sandbox::default();
    let page = sandbox.tfguard("explain failure-after-move").passes();
    page.prints("## failure-after-move")
        .never_prints("lock-behind");
    sandbox
        .tfguard("explain lock-behnd")
        .exits(2)
        .says("did you mean lock-behind?");
}
