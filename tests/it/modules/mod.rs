//! Modules and the version of Terraform: rules, policy and upgrades.

mod core_version;
mod outdated;
mod pins;
mod policy;
mod units;
mod upgrade;

use crate::sandbox::registry::{HOST, Registry};
use crate::sandbox::{Run, Sandbox, installed};

/// Its address within the registry.
const BUCKET: &str = "acme/bucket/null";
const NAME: &str = "variable \"name\" {}\n";
const NAME_AND_ACL: &str = "variable \"name\" {}\nvariable \"acl\" {\n  default = \"\"\n}\n";

fn bucket_source() -> String {
    format!("{HOST}/{BUCKET}")
}

/// A formatted call. Its version, if it has one, is on line 3.
fn call(source: &str, version: &str) -> String {
    if version.is_empty() {
        return format!("module \"bucket\" {{\n  source = \"{source}\"\n  name   = \"a\"\n}}\n");
    }
    format!(
        "module \"bucket\" {{\n  source  = \"{source}\"\n  version = \"{version}\"\n  name    = \"a\"\n}}\n"
    )
}

fn bucket(version: &str) -> String {
    call(&bucket_source(), version)
}

/// The releases of major 1 take an `acl`, and those of major 2 do not.
fn registry_with_buckets(sandbox: &Sandbox) -> Registry {
    let registry = sandbox.start_registry();
    for (version, code) in [
        ("1.4.0", NAME_AND_ACL),
        ("1.10.0", NAME_AND_ACL),
        ("2.1.0", NAME),
        ("3.0.0-rc1", NAME),
    ] {
        registry.publish_module(BUCKET, version, &[("main.tf", code)]);
    }
    registry
}

fn limit(pattern: &str, body: &str) -> String {
    format!("module \"{pattern}\" {{\n  {body}\n}}\n")
}

fn unit(source: &str) -> String {
    format!("terraform {{\n  source = \"{source}\"\n}}\n")
}

fn terragrunt(sandbox: &Sandbox, dir: &str, binary: &str, command: &str) -> Run {
    let line =
        format!("{command} --working-dir {dir} --tf-path {binary} --no-color --non-interactive");
    sandbox.run(installed("bin/terragrunt"), &line)
}

/// The findings of one rule, each as `path:line`.
#[track_caller]
fn places(sandbox: &Sandbox, rule: &str) -> Vec<String> {
    let mut places = Vec::new();
    for finding in sandbox.findings() {
        if finding["rule"] == rule {
            places.push(format!(
                "{}:{}",
                finding["path"].as_str().unwrap(),
                finding["line"]
            ));
        }
    }
    places
}
