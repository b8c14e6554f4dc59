//! What `check` and `fix` do about a module that can move.

use super::{BUCKET, NAME, bucket, call, places, registry_with_buckets};
use crate::sandbox::{Sandbox, on_each_tool};

#[test]
fn every_kind_of_floating_source_is_reported() {
    let sources = [
        ("acme/vpc/aws", true),
        ("github.com/acme/vpc", true),
        ("github.com/acme/vpc//modules/a?ref=v1.2.0", false),
        ("bitbucket.org/acme/vpc?ref=develop", true),
        ("git@code.invalid:acme/vpc.git", true),
        ("git://code.invalid/vpc.git?ref=main", true),
        (
            "git::ssh://git@code.invalid/vpc.git?depth=1&ref=release-1.x",
            true,
        ),
        (
            "git::https://code.invalid/vpc.git?ref=feature/v2-subnets",
            true,
        ),
        (
            "git::https://code.invalid/vpc.git?ref=51d462976d84fdea54b47d80dcabbf680badcdb8",
            false,
        ),
        ("hg::https://code.invalid/vpc", true),
        ("hg::https://code.invalid/vpc?ref=v1.2.0", true),
        ("hg::https://code.invalid/vpc?rev=v1.2.0", false),
        ("oci://images.invalid/acme/vpc?tag=latest", true),
        (
            "oci://images.invalid/acme/vpc?digest=sha256:0123456789abcdef",
            false,
        ),
        ("https://files.invalid/vpc.zip", false),
    ];
    let sandbox = Sandbox::default();
    let mut expected = Vec::new();
    for (index, (source, floats)) in sources.into_iter().enumerate() {
        let path = format!("{index:02}/main.tf");
        sandbox.write(&path, call(source, ""));
        if floats {
            expected.push(format!("{path}:2"));
        }
    }
    assert_eq!(places(&sandbox, "unpinned-module"), expected);
}

#[test]
fn a_lower_bound_alone_is_reported_by_the_rules_for_modules() {
    let sandbox = Sandbox::default();
    for (dir, version) in [
        ("a", ">= 1.0"),
        ("b", "~> 1"),
        ("c", "~> 1.0"),
        ("d", ">= v1, < 2"),
    ] {
        sandbox.write(&format!("{dir}/main.tf"), bucket(version));
    }
    assert_eq!(
        places(&sandbox, "unbounded-module"),
        ["a/main.tf:3", "b/main.tf:3"]
    );
    // A policy that was written before the rule fails on nothing new.
    let strict =
        "extends = [\"builtin:strict\"]\nrule \"unpinned-terraform\" { level = \"off\" }\n";
    sandbox
        .write(".tfguard.hcl", strict)
        .tfguard("check")
        .passes();
}

#[test]
fn an_upper_bound_keeps_a_fresh_checkout_in_the_downloaded_major() {
    on_each_tool(|sandbox| {
        let registry = registry_with_buckets(&sandbox);
        sandbox.write("main.tf", bucket(">= 1.0")).init();
        registry.publish_module(BUCKET, "4.0.0", &[("main.tf", "")]);

        sandbox.tfguard("fix").passes();
        assert_eq!(sandbox.read("main.tf"), bucket(">= 1.0"));
        sandbox.tfguard("fix --unsafe").passes();
        assert_eq!(sandbox.read("main.tf"), bucket(">= 1.0, < 3.0"));
        sandbox
            .remove(".terraform")
            .terraform("init")
            .passes()
            .prints("2.1.0 for bucket");
    });
}

#[test]
fn resolve_downloads_what_a_fresh_checkout_lacks() {
    let sandbox = Sandbox::default();
    let _registry = registry_with_buckets(&sandbox);
    sandbox.write("main.tf", bucket(">= 1.0"));
    sandbox.tfguard("fix --unsafe --resolve").passes();
    assert_eq!(sandbox.read("main.tf"), bucket(">= 1.0, < 3.0"));
    assert!(!sandbox.has(".terraform"));
}

#[test]
fn a_branch_becomes_the_tag_or_commit_in_use() {
    on_each_tool(|sandbox| {
        let module = sandbox.git_module("bucket");
        module.release("v1.0.0", &[("main.tf", NAME)]);
        sandbox.write("tagged/main.tf", call(&module.source("main"), ""));
        sandbox.terraform("-chdir=tagged get").passes();
        let commit = module.commit(&[("main.tf", NAME), ("README", "")]);
        let shallow = module.source("main&depth=1");
        sandbox.write("untagged/main.tf", call(&shallow, ""));
        sandbox.terraform("-chdir=untagged get").passes();
        module.release("v2.0.0", &[("main.tf", "")]);

        sandbox.tfguard("fix --unsafe").passes();
        assert_eq!(
            sandbox.read("tagged/main.tf"),
            call(&module.source("v1.0.0"), "")
        );
        assert_eq!(
            sandbox.read("untagged/main.tf"),
            call(&module.source(&commit), "")
        );
        for dir in ["tagged", "untagged"] {
            sandbox.terraform(&format!("-chdir={dir} init")).passes();
            sandbox
                .terraform(&format!("-chdir={dir} validate"))
                .passes();
        }
    });
}

#[test]
fn a_mercurial_branch_becomes_the_commit_in_use() {
    let source = "hg::https://code.invalid/bucket";
    let record = format!(
        r#"{{"Modules": [{{"Key": "bucket", "Source": "{source}", "Dir": ".terraform/modules/bucket"}}]}}"#
    );
    for format_name in ["", "dirstate-v2\n"] {
        let sandbox = Sandbox::default();
        let state = [format_name.as_bytes(), &[0x0a; 20], &[0; 44]].concat();
        sandbox
            .write("main.tf", call(source, ""))
            .write(".terraform/modules/modules.json", &record)
            .write(".terraform/modules/bucket/main.tf", NAME)
            .write(".terraform/modules/bucket/.hg/dirstate", state);
        sandbox.tfguard("fix --unsafe").passes();
        let pinned = format!("{source}?rev={}", "0a".repeat(20));
        assert_eq!(sandbox.read("main.tf"), call(&pinned, ""));
    }
}
