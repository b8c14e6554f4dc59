//! A release breaks a root or would destroy what it made. The shim names it, and `heal` finds the way out.

mod failing_plans;
mod majors;
mod many_roots;
mod modules;
mod replacements;

pub use replacements::certificate_after_a_move;

use crate::sandbox::Sandbox;
use crate::sandbox::registry::Registry;

const ARCHIVE: &str = "registry.example.test/acme/archive/any";

/// Commits all but what Terraform keeps for itself. The first call makes the repository.
fn commit(sandbox: &Sandbox) -> &Sandbox {
    sandbox.write(
        ".gitignore",
        ".terraform/\n*.tfstate*\n.terragrunt-cache/\n",
    );
    let git = "git -c user.name=test -c user.email=test@example.invalid";
    let script = format!("git init -q && git add -A && {git} commit -q --allow-empty -m step");
    sandbox.shell(&script).passes();
    sandbox
}

/// A release of the archive module, with one variable and one resource.
fn publish_archive(registry: &Registry, version: &str, variable: &str, resource: &str) {
    let code = format!(
        "variable \"{variable}\" {{\n  default = 1\n}}\n\nresource \"terraform_data\" \"{resource}\" {{\n  count = var.{variable}\n}}\n"
    );
    registry.publish_module("acme/archive/any", version, &[("main.tf", &code)]);
}

fn archive_call(version: &str, arguments: &str) -> String {
    format!(
        "module \"archive\" {{\n  source  = \"{ARCHIVE}\"\n  version = \"{version}\"\n{arguments}}}\n"
    )
}
