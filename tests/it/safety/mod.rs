//! Safe by default: strangers' code, pipes, links, ignore files and killed runs.

mod gate;
mod leftovers;
mod pipes;
mod required_check;
mod states;
mod strangers;
mod waivers;

use std::os::unix::fs::symlink;

use crate::sandbox::{LOCK, Sandbox};

const POLICY: &str = ".tfguard.hcl";
const DENY_RANDOM: &str = "provider \"hashicorp/random\" {\n  deny = true\n}\n";
const GIT: &str = "git -c user.name=test -c user.email=test@example.invalid";
/// `fix` and `heal` take the quotes away.
const QUOTED_TYPE: &str = "variable \"name\" {\n  type    = \"string\"\n  default = \"a\"\n}\n";

/// A sandbox whose project is a git repository.
fn checkout() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write(".gitignore", ".terraform/\n");
    sandbox.shell("git init -q").passes();
    sandbox
}

/// Commits every file, ignored or not.
fn commit_all(sandbox: &Sandbox) {
    let script = format!("git add --all --force && {GIT} commit -qm work");
    sandbox.shell(&script).passes();
}

fn link(sandbox: &Sandbox, link: &str, destination: &str) {
    let link = sandbox.path(link);
    std::fs::create_dir_all(link.parent().unwrap()).unwrap();
    symlink(destination, link).unwrap();
}

/// An entry without checksums, which a real `init` accepts and completes.
fn write_lock(sandbox: &Sandbox, dir: &str, provider: &str, version: &str) {
    let address = format!("{}/{provider}", sandbox.tool.host());
    let entry = format!("provider \"{address}\" {{\n  version = \"{version}\"\n}}\n");
    sandbox.write(&format!("{dir}/{LOCK}"), entry);
}

/// From now on, the shell commands run once, just before tfguard first runs `validate`.
fn before_first_validate(sandbox: &mut Sandbox, commands: &str) {
    let once = sandbox.root.join("once");
    let terraform = sandbox.tool.path();
    let script = format!(
        "case \" $* \" in *' validate '*) mkdir {once:?} 2>/dev/null && {{ {commands}; }} ;; esac\n\
         exec {terraform:?} \"$@\""
    );
    let wrapper = sandbox.write_script("../wrapper/terraform", &script);
    sandbox.set("TFGUARD_TERRAFORM", wrapper);
}
