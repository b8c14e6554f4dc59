//! `review`: the verdict on moves that somebody else has made.

mod modules;
mod providers;
mod terraform;

use crate::sandbox::Sandbox;
use crate::sandbox::projects::{KEY, TLS, requiring};

const GIT: &str = "git -c user.name=test -c user.email=test@example.invalid";

pub fn commit(sandbox: &Sandbox) {
    let script = format!("git add -A && {GIT} commit -qm work --allow-empty");
    sandbox.shell(&script).passes();
}

/// Commits what there is to `main`, and starts the bot's branch.
pub fn start_branch(sandbox: &Sandbox) {
    sandbox.write(".gitignore", ".terraform/\n*.tfstate*\n");
    sandbox.shell("git init -q -b main").passes();
    commit(sandbox);
    sandbox.shell("git switch -q -c bump").passes();
}

/// tls 4.2.0 replaces each certificate that 4.1.0 made.
pub fn stage_a_bump_of_tls(sandbox: &Sandbox) -> &Sandbox {
    let certificate = "resource \"tls_self_signed_cert\" \"site\" {\n  private_key_pem       = tls_private_key.this.private_key_pem\n  validity_period_hours = 8760\n  allowed_uses          = [\"server_auth\"]\n}\n";
    sandbox.write("main.tf", format!("{KEY}\n{certificate}"));
    sandbox.write("versions.tf", requiring(&[(TLS, "~> 4.1")]));
    start_branch(sandbox.init().apply());
    sandbox.offer(TLS, "4.2.0", ("tls", "4.2.0"));
    sandbox.terraform("init -upgrade").passes();
    sandbox
}

#[test]
fn a_release_that_replaces_something_fails() {
    let sandbox = Sandbox::default();
    let review = stage_a_bump_of_tls(&sandbox).tfguard("review").fails();
    println!("{review}");
    review
        .prints("hashicorp/tls 4.1.0 -> 4.2.0")
        .prints("tls_self_signed_cert.site");
    sandbox.tfguard("review --fix --yes").fails();
    sandbox
        .tfguard("review --no-plan")
        .passes()
        .prints("no real plan");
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
