//! The policy's `module` blocks.

use super::{BUCKET, NAME, bucket, bucket_source, call, limit, places, registry_with_buckets};
use crate::sandbox::registry::HOST;
use crate::sandbox::{Sandbox, on_each_tool};

const OUTSIDE: &str = "outside-allowed-modules";
const MAJOR_1: &str = "allow = \">= 1.0, < 2.0\"";

#[test]
fn allow_holds_for_every_release_that_a_call_can_get() {
    let git = |revision: &str| call(&format!("github.com/acme/bucket?ref={revision}"), "");
    let commit =
        |comment: &str| git("51d4629").replace("51d4629\"", &format!("51d4629\"{comment}"));
    let calls = [
        (bucket("~> 1.4"), true),
        (bucket("1.4.0"), true),
        (bucket("~> 1"), false),
        (bucket("2.1.0"), false),
        (bucket(""), false),
        (git("v1.4.0"), true),
        (git("v2.0.0"), false),
        (git("main"), false),
        (commit(" # v1.4.0"), true),
        (commit(" # v2.0.0"), false),
        (commit(""), false),
        (call("acme/other/null", "2.0.0"), true),
    ];
    let sandbox = Sandbox::default();
    sandbox.write(
        ".tfguard.hcl",
        limit(BUCKET, MAJOR_1) + &limit("github.com/acme/*", MAJOR_1),
    );
    let mut expected = Vec::new();
    for (index, (code, is_allowed)) in calls.iter().enumerate() {
        sandbox.write(&format!("{index:02}/main.tf"), code);
        if !is_allowed {
            expected.push(format!("{index:02}"));
        }
    }
    let dirs: Vec<String> = places(&sandbox, OUTSIDE)
        .iter()
        .map(|place| place[..2].into())
        .collect();
    assert_eq!(dirs, expected);
}

#[test]
fn a_denied_source_is_never_contacted() {
    on_each_tool(|sandbox| {
        let registry = registry_with_buckets(&sandbox);
        let denial = limit("acme/*", "deny = true\n  reason = \"Use ours.\"");
        sandbox
            .write(".tfguard.hcl", denial)
            .write("main.tf", bucket("1.4.0"));
        for command in ["init", "heal --yes"] {
            sandbox
                .tfguard(command)
                .fails()
                .says("which the policy denies: Use ours.");
        }
        sandbox.tfguard("list --outdated").passes();
        assert_eq!(registry.take_requests(), [""; 0]);
    });
}

#[test]
fn a_call_inside_a_download_is_reported_at_the_users_call() {
    let sandbox = Sandbox::default();
    let registry = registry_with_buckets(&sandbox);
    let wrapper = NAME.to_owned() + &bucket(">= 1.0");
    registry.publish_module("acme/site/null", "1.0.0", &[("main.tf", &wrapper)]);
    sandbox.write("main.tf", call(&format!("{HOST}/acme/site/null"), "1.0.0"));

    sandbox.write(".tfguard.hcl", limit(BUCKET, "allow = \"~> 2.0\""));
    sandbox.tfguard("init").passes().says_nothing();
    sandbox.write(".tfguard.hcl", limit(BUCKET, MAJOR_1));
    sandbox
        .tfguard("plan")
        .fails()
        .says("main.tf:3: module.bucket.module.bucket gets")
        .says("2.1.0");
    sandbox.write(".tfguard.hcl", limit(BUCKET, "deny = true"));
    assert_eq!(places(&sandbox, "denied-module"), ["main.tf:3"]);

    // The denial does not keep out the release that drops the call.
    sandbox.replace("main.tf", "1.0.0", "~> 1.0");
    registry.publish_module("acme/site/null", "1.1.0", &[("main.tf", NAME)]);
    sandbox.tfguard("init -upgrade").passes();
}

#[test]
fn a_source_that_is_an_expression_counts_by_what_was_downloaded() {
    let sandbox = Sandbox::with(crate::sandbox::Tool::Tofu);
    let module = sandbox.git_module("bucket");
    module.release("v2.0.0", &[("main.tf", NAME)]);
    let locals = format!(
        "locals {{\n  source = \"{}\"\n}}\n",
        module.source("v2.0.0")
    );
    sandbox
        .write("main.tf", call("${local.source}", "") + &locals)
        .init();
    for body in [MAJOR_1, "deny = true"] {
        sandbox.write(".tfguard.hcl", limit(&module.source(""), body));
        sandbox
            .tfguard("plan")
            .fails()
            .says("stopped before plan by 1 error");
    }
}

#[test]
fn an_enforced_run_names_a_module_that_it_could_not_read() {
    let sandbox = Sandbox::default();
    let module = sandbox.git_module("bucket");
    module.release("v1.0.0", &[("main.tf", NAME)]);
    sandbox.write(".tfguard.hcl", "mode = \"enforce\"\n");
    sandbox.write("main.tf", call(&module.source("v1.0.0"), ""));
    sandbox.tfguard("init").passes().says_nothing();
    // Terraform would reject the folder too, so only a stand-in passes here.
    let mut sandbox = sandbox;
    let passing = sandbox.write_script("../passing/terraform", "exit 0");
    sandbox.remove(".terraform/modules/bucket");
    sandbox.set("TFGUARD_TERRAFORM", passing);
    sandbox
        .tfguard("plan")
        .passes()
        .says("module.bucket was not read");
}

#[test]
fn fix_narrows_a_version_and_needs_unsafe_to_leave_the_download() {
    let sandbox = Sandbox::default();
    let _registry = registry_with_buckets(&sandbox);
    sandbox.write("main.tf", bucket(">= 1.4")).init();
    sandbox.write(".tfguard.hcl", limit(BUCKET, "allow = \"< 3.0\""));
    sandbox.tfguard("fix").passes();
    assert_eq!(sandbox.read("main.tf"), bucket(">= 1.4, < 3.0"));

    sandbox.write(".tfguard.hcl", limit(BUCKET, MAJOR_1));
    sandbox.tfguard("fix").fails();
    sandbox.tfguard("fix --unsafe").passes();
    sandbox.tfguard("init").passes().prints("1.10.0 for bucket");
}

#[test]
fn a_first_init_pins_only_a_release_that_is_allowed() {
    let sandbox = Sandbox::default();
    let _registry = registry_with_buckets(&sandbox);
    sandbox.write("main.tf", bucket(""));
    sandbox.write(".tfguard.hcl", limit(BUCKET, MAJOR_1));
    sandbox
        .tfguard("init")
        .fails()
        .says("write version = \">= 1.0, < 2.0\"");
    assert_eq!(sandbox.read("main.tf"), bucket(""));

    sandbox.write(".tfguard.hcl", limit(BUCKET, "allow = \"< 2.5\""));
    sandbox.tfguard("init").passes();
    assert_eq!(sandbox.read("main.tf"), bucket("~> 2.1, < 2.5"));
}

#[test]
fn the_advice_for_a_call_that_is_behind_works() {
    let sandbox = Sandbox::default();
    let _registry = registry_with_buckets(&sandbox);
    sandbox.write("main.tf", bucket("~> 1.4"));
    sandbox.write(".tfguard.hcl", limit(BUCKET, "allow = \"~> 2.0\""));
    let findings = sandbox.findings();
    let command = findings[0]["help"]
        .as_str()
        .unwrap()
        .split('`')
        .nth(1)
        .unwrap();
    sandbox.shell(command).passes();
    sandbox.tfguard("check").passes();
}

#[test]
fn the_most_exact_pattern_wins_and_final_cannot_be_loosened() {
    let sandbox = Sandbox::default();
    let organisation =
        limit("*", "deny = true") + &limit("acme/*", &format!("deny = false\n  {MAJOR_1}"));
    sandbox.write(".tfguard.hcl", &organisation);
    sandbox.write("app/main.tf", bucket("2.1.0"));
    sandbox.write("web/main.tf", call("other/bucket/null", "1.0.0"));
    assert_eq!(places(&sandbox, OUTSIDE), ["app/main.tf:3"]);
    assert_eq!(places(&sandbox, "denied-module"), ["web/main.tf:2"]);

    for dir in ["app", "web"] {
        sandbox.write(
            &format!("{dir}/.tfguard.hcl"),
            limit("*", "deny = false\n  allow = \"< 9\""),
        );
    }
    sandbox.tfguard("check").passes();
    sandbox.write(".tfguard.hcl", format!("final = true\n{organisation}"));
    sandbox.tfguard("check").fails().prints("2 errors");
    let listing = sandbox.tfguard("policy show app").passes();
    listing
        .prints("module \"*\" deny = true")
        .prints("module \"acme/*\" allow = \">= 1.0, < 2.0\"");
}

#[test]
fn waive_covers_todays_modules_and_no_other() {
    let sandbox = Sandbox::default();
    let secret = "git::https://s3cret@code.invalid/old/dns.git?ref=v1.0.0";
    sandbox.write(".tfguard.hcl", limit("code.invalid/old/*", "deny = true"));
    sandbox.write("main.tf", call(secret, ""));
    for format in ["text", "json", "sarif", "github", "gitlab", "markdown"] {
        sandbox
            .tfguard(&format!("check --format {format}"))
            .fails()
            .never_prints("s3cret");
    }
    sandbox.tfguard("policy waive --until 2999-01-01").passes();
    assert!(
        sandbox
            .read(".tfguard.hcl")
            .contains("modules  = [\"code.invalid/old/dns\"]")
    );
    sandbox.tfguard("check").passes();

    sandbox.replace("main.tf", "old/dns", "old/vpc");
    assert_eq!(sandbox.rules_found(), ["unused-waiver", "denied-module"]);
}

#[test]
fn a_label_that_names_no_remote_module_is_refused() {
    for (policy, cause) in [
        (limit("vpc", "deny = true"), "is not a remote module"),
        (
            limit("./modules/vpc", "deny = true"),
            "is not a remote module",
        ),
        (
            limit("github.com/a/b?sshkey=s3cret", "deny = true"),
            "has a query",
        ),
        (limit(BUCKET, "pin = \"1.0.0\""), "unknown key \"pin\""),
        ("terraform \"x\" {}\n".into(), "takes no label"),
        (
            "opentofu { allow = \"> 2, < 1\" }\n".into(),
            "no version fits",
        ),
    ] {
        let sandbox = Sandbox::default();
        let run = sandbox
            .write(".tfguard.hcl", policy)
            .tfguard("policy show")
            .exits(2);
        run.says(".tfguard.hcl:").says(cause).never_prints("s3cret");
    }
}

#[test]
fn init_drafts_limits_that_todays_code_meets() {
    let sandbox = Sandbox::default();
    let requiring =
        |version: &str| format!("terraform {{\n  required_version = \"{version}\"\n}}\n");
    let git = |revision: &str| call(&format!("git@code.invalid:acme/dns.git?ref={revision}"), "");
    sandbox.write("a/main.tf", bucket("~> 1.4") + &requiring("~> 1.9"));
    sandbox.write("b/main.tf", bucket("2.1.0") + &requiring("~> 1.5.7"));
    sandbox.write("c/main.tf", git("v0.3.1") + &requiring("1.15.5"));
    sandbox.write(
        "d/main.tf",
        call("acme/open/null", ">= 1.0") + &requiring("~> 1.9"),
    );
    sandbox.tfguard("policy init").passes();
    sandbox.tfguard("check").passes();

    let listing = sandbox.tfguard("policy show").passes();
    listing
        .prints(&format!(
            "module \"{}\" allow = \">= 1.0, < 3.0\"",
            bucket_source()
        ))
        .prints("module \"code.invalid/acme/dns\" allow = \">= 0.3, < 0.4\"")
        .prints("terraform allow = \">= 1.5, < 2.0\"")
        .never_prints("acme/open");
    // Nothing tells which Terraform runs this root module.
    sandbox.write("e/main.tf", bucket("2.1.0"));
    sandbox
        .tfguard("policy init --print")
        .passes()
        .never_prints("terraform {");
}
