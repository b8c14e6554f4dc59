//! `review`: the verdict on moves that somebody else has made.

mod modules;
mod providers;

use crate::sandbox::Sandbox;

const GIT: &str = "git -c user.name=test -c user.email=test@example.invalid";

fn commit(sandbox: &Sandbox) {
    let script = format!("git add -A && {GIT} commit -qm work --allow-empty");
    sandbox.shell(&script).passes();
}

/// Commits what there is to `main`, and starts the bot's branch.
fn start_branch(sandbox: &Sandbox) {
    sandbox.write(".gitignore", ".terraform/\n*.tfstate*\n");
    sandbox.shell("git init -q -b main").passes();
    commit(sandbox);
    sandbox.shell("git switch -q -c bump").passes();
}

#[test]
fn a_ref_that_git_lacks_is_named() {
    let sandbox = Sandbox::default();
    sandbox.write("main.tf", "");
    sandbox
        .tfguard("review")
        .exits(2)
        .says("in no git repository");
    start_branch(&sandbox);
    sandbox
        .tfguard("review --base=--all")
        .exits(2)
        .says("git knows no commit");
    sandbox
        .tfguard("review")
        .passes()
        .prints("No provider or module has moved");
}
