//! Moves for which no real plan can be made.

use super::{Major, call, moved, resource, variable};

/// It is never set up, so nothing reaches it.
const BACKEND: &str = "terraform {\n  backend \"http\" {}\n}\n";

#[test]
fn without_the_state_the_same_edits_are_written_and_no_provisioner_runs() {
    let release = |name: &str, size: u8| {
        let provisioner = "provisioner \"local-exec\" { command = \"touch $HOME/ran\" }";
        variable("zone", "")
            + &variable("size", &format!("default = {size}"))
            + &resource(
                name,
                &format!("input = [var.zone, var.size]\n{provisioner}"),
            )
    };
    let major = Major::new(&release("a", 1), &release("b", 2));
    let code = |more: &str| variable("zone", "") + &call(&format!("  zone   = var.zone\n{more}"));
    major
        .write("backend.tf", BACKEND)
        .write("main.tf", &code(""));
    major
        .upgrade("")
        .passes()
        .prints("--plan")
        .never_prints("does not tell");

    let kept = code("\n  # These keep what release 1.0.0 did.\n  size = 1\n");
    let block = moved("module.it.terraform_data.a", "module.it.terraform_data.b");
    major.has("main.tf", &(kept + &block));
    major.sandbox.shell("test ! -e \"$HOME/ran\"").passes();
}

#[test]
fn what_is_sure_to_change_blocks_and_what_may_change_is_named() {
    let old = resource("gone", "input = 1")
        + &resource("changed", "input = \"a\"")
        + &resource("doubtful", "input = md5(terraform.workspace)");
    let new = resource("changed", "input = \"b\"")
        + &resource("doubtful", "input = sha1(terraform.workspace)");
    let major = Major::new(&old, &new);
    major
        .write("backend.tf", BACKEND)
        .write("main.tf", &call(""));
    major
        .is_blocked()
        .prints("deletes module.it.terraform_data.gone")
        .prints("updates module.it.terraform_data.changed (input)");
    major
        .upgrade("--accept '*.gone' --accept '*.changed'")
        .passes()
        .prints("read them in the first plan: module.it.terraform_data.doubtful (input)");
}

#[test]
fn code_that_manages_nothing_moves_and_is_told_what_a_state_would_lose() {
    let major = Major::new(&resource("gone", ""), "");
    major
        .write("main.tf", &call(""))
        .upgrade("")
        .passes()
        .prints("has been applied, the move deletes module.it.terraform_data.gone");
}
