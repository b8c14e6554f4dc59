//! Whole estates: versions in constants, Terragrunt's language, Terraform Stacks, and the scheduled jobs.

mod constants;
mod differential;
mod jobs;
mod outdated;
mod stacks;
mod units;

use serde_json::Value;

use crate::sandbox::{LOCK, Run, Sandbox, installed};

const INCLUDE: &str =
    "include \"root\" {\n  path   = find_in_parent_folders(\"root.hcl\")\n  expose = true\n}\n";

fn repository() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write(".gitignore", ".terraform/\n.terragrunt-cache/\n");
    sandbox.shell("git init -q -b main").passes();
    sandbox
}

fn unit(source: &str) -> String {
    format!("terraform {{\n  source = \"{source}\"\n}}\n")
}

fn terragrunt(sandbox: &Sandbox, dir: &str, command: &str) -> Run {
    let flags = "--tf-path terraform --no-color --non-interactive";
    let line = format!("{command} --working-dir {dir} {flags}");
    sandbox.run(installed("bin/terragrunt"), &line)
}

/// An entry without checksums, which a real `init` accepts and completes.
fn lock(sandbox: &Sandbox, dir: &str, provider: &str, version: &str) {
    let address = format!("registry.terraform.io/hashicorp/{provider}");
    let entry = format!("provider \"{address}\" {{\n  version = \"{version}\"\n}}\n");
    sandbox.write(&format!("{dir}/{LOCK}"), entry);
}

#[track_caller]
fn listed(sandbox: &Sandbox, dir: &str) -> Value {
    let list = sandbox.tfguard("list --format json").passes().json();
    let mut folders = list["folders"].as_array().unwrap().iter();
    let found = folders.find(|folder| folder["path"] == dir);
    found
        .unwrap_or_else(|| panic!("no {dir} in {list:#}"))
        .clone()
}
