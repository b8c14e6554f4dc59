//! The module lock: what `lock` writes, and what a guarded run then gets.

mod contents;
mod format;
mod releases;
mod units;

use crate::sandbox::Sandbox;
use crate::sandbox::registry::{HOST, Registry};

const MODULE_LOCK: &str = ".tfguard.lock.hcl";

fn call(name: &str, module: &str, version: &str) -> String {
    format!(
        "module \"{name}\" {{\n  source  = \"{HOST}/acme/{module}/null\"\n  version = \"{version}\"\n}}\n"
    )
}

/// Code whose plan shows this text.
fn saying(text: &str) -> String {
    format!("resource \"terraform_data\" \"it\" {{\n  input = \"{text}\"\n}}\n")
}

fn publish(registry: &Registry, module: &str, version: &str, more_code: &str) {
    let code = saying(&format!("{module} {version}")) + more_code;
    registry.publish_module(
        &format!("acme/{module}/null"),
        version,
        &[("main.tf", &code)],
    );
}

/// A root that has locked `note` 1.0.0 under a range, and has downloaded nothing.
fn with_a_locked_note(sandbox: &Sandbox) -> Registry {
    let registry = sandbox.start_registry();
    publish(&registry, "note", "1.0.0", "");
    sandbox.write("main.tf", call("note", "note", "~> 1.0"));
    sandbox.tfguard("lock").passes();
    registry
}
