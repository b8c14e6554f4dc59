//! `list --outdated` for modules.

use super::{NAME, bucket, call, registry_with_buckets, unit};
use crate::sandbox::{Sandbox, on_each_tool};

fn newest(sandbox: &Sandbox) -> Vec<String> {
    let list = sandbox
        .tfguard("list --outdated --format json")
        .passes()
        .json();
    let folders = list["folders"].as_array().unwrap().iter();
    let newest = folders.map(|folder| folder["modules"][0]["newest"].as_str().unwrap_or("none"));
    newest.map(String::from).collect()
}

#[test]
fn a_registry_is_asked_once_and_nothing_is_downloaded() {
    on_each_tool(|sandbox| {
        let registry = registry_with_buckets(&sandbox);
        sandbox
            .write("a/main.tf", bucket("1.4.0"))
            .write("b/main.tf", bucket("~> 2.0"));
        assert_eq!(newest(&sandbox), ["2.1.0", "2.1.0"]);
        assert_eq!(
            registry.take_requests(),
            ["GET /modules/acme/bucket/null/versions"]
        );
    });
}

#[test]
fn each_module_of_a_repository_has_its_own_tags() {
    let sandbox = Sandbox::default();
    let module = sandbox.git_module("all");
    for tag in [
        "dns-v1.0.0",
        "dns-v1.10.0",
        "dns-v1.9.0",
        "v3.0.0",
        "v4.0.0-rc1",
    ] {
        module.release(tag, &[("main.tf", NAME)]);
    }
    let template = format!(
        "unit \"a\" {{\n  source = \"{}\"\n  path = \"a\"\n}}\n",
        module.source("v3.0.0")
    );
    sandbox.write("a/main.tf", call(&module.source("dns-v1.0.0"), ""));
    sandbox.write("b/terragrunt.stack.hcl", template);
    sandbox.write("c/terragrunt.hcl", unit(&module.source("main")));
    assert_eq!(newest(&sandbox), ["dns-v1.10.0", "v3.0.0", "v3.0.0"]);
}

#[test]
fn a_source_that_fails_is_named_without_its_token() {
    let sandbox = Sandbox::default();
    let registry = registry_with_buckets(&sandbox);
    let source = format!(
        "git::http://me:s3cret@{}/gone.git?ref=v1.0.0",
        registry.address()
    );
    sandbox
        .write("a/main.tf", call(&source, ""))
        .write("b/main.tf", bucket("1.4.0"));
    for format in ["text", "json", "csv", "markdown"] {
        let run = sandbox
            .tfguard(&format!("list --outdated --format {format}"))
            .exits(2);
        run.prints("cannot list the releases")
            .prints("2.1.0")
            .never_prints("s3cret");
    }
    let mut sandbox = sandbox;
    let upgrade = sandbox
        .set("TFGUARD_LOG", "trace")
        .tfguard(&format!("upgrade --module '{source}'"));
    upgrade
        .fails()
        .prints("cannot list the releases")
        .never_prints("s3cret");
}
