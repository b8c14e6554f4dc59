//! A waiver from `policy waive` covers today's finding, and no new root, source or major.

use super::{DENY_RANDOM, POLICY, checkout, write_lock};
use crate::sandbox::projects::{KEY, PET, TLS, call, requiring};
use crate::sandbox::{LOCK, Run, Sandbox};

fn waive(sandbox: &Sandbox) {
    sandbox.tfguard("policy waive --until 2999-01-31").passes();
    sandbox
        .tfguard("check")
        .passes()
        .never_prints("unused-waiver");
}

#[test]
fn a_new_root_or_unit_that_runs_waived_code_fails() {
    let sandbox = checkout();
    let unit = "terraform {\n  source = \"../modules/pet\"\n}\n";
    sandbox
        .write(POLICY, DENY_RANDOM)
        .write("modules/pet/main.tf", PET);
    sandbox.write("root/main.tf", call("pet", "../modules/pet"));
    waive(sandbox.write("unit/terragrunt.hcl", unit));
    for (name, code) in [
        ("main.tf", &*call("pet", "../modules/pet")),
        ("terragrunt.hcl", unit),
    ] {
        sandbox.write(&format!("new/{name}"), code);
        sandbox.tfguard("check").fails().prints("denied-provider");
        sandbox.remove("new");
    }
}

#[test]
fn a_waiver_holds_within_a_providers_major() {
    let sandbox = checkout();
    let only_4 = "provider \"hashicorp/tls\" {\n  allow = \"~> 4.0\"\n}\n";
    sandbox.write(POLICY, only_4);
    let check_with = |constraint, locked| {
        sandbox.write("main.tf", requiring(&[(TLS, constraint)]) + KEY);
        write_lock(&sandbox, ".", TLS, locked);
        sandbox.tfguard("check")
    };
    check_with("3.1.0", "3.1.0").fails();
    waive(&sandbox);
    check_with("~> 3.4", "3.4.0").passes();
    check_with("5.0.0", "5.0.0").fails();
    check_with(">= 3.1", "3.1.0").fails();

    // A wide constraint excuses no later entry in the lock file.
    waive(sandbox.write(POLICY, only_4));
    check_with(">= 3.1", "5.0.0")
        .fails()
        .prints("the lock file holds");
}

fn check_a_call(sandbox: &Sandbox, source: &str, version: &str) -> Run {
    let code =
        format!("module \"m\" {{\n  source  = \"{source}\"\n  version = \"{version}\"\n}}\n");
    sandbox.write("main.tf", code).tfguard("check")
}

#[test]
fn a_waiver_holds_for_one_module_and_its_major() {
    let sandbox = checkout();
    sandbox.write(POLICY, "module \"acme/*\" {\n  allow = \"~> 5.0\"\n}\n");
    let check_with = |source, version| check_a_call(&sandbox, source, version);
    check_with("acme/vpc/aws", "4.1.0").fails();
    waive(&sandbox);
    check_with("acme/vpc/aws", "4.2.0").passes();
    check_with("acme/vpc/aws", "6.0.0").fails();
    check_with("acme/dns/aws", "4.1.0").fails();
}

#[test]
fn a_denied_providers_waiver_holds_for_its_host_and_its_major() {
    let mut sandbox = checkout();
    let policy = "provider \"hashicorp/tls\" {\n  deny = true\n}\n";
    let code = requiring(&[(TLS, ">= 3.1, < 6.0")]) + KEY;
    sandbox.write(POLICY, policy).write("main.tf", &code);
    write_lock(&sandbox, ".", TLS, "3.1.0");
    waive(&sandbox);
    write_lock(&sandbox, ".", TLS, "3.4.0");
    sandbox.tfguard("check").passes();
    write_lock(&sandbox, ".", TLS, "4.1.0");
    sandbox.tfguard("check").fails().prints("denied-provider");

    sandbox.set("TFGUARD_TERRAFORM", "tofu").remove(LOCK);
    let check_with = |source: &str| {
        sandbox.write(
            "main.tf",
            requiring(&[(TLS, "3.1.0")]).replace(TLS, source) + KEY,
        );
        sandbox.tfguard("check")
    };
    check_with(TLS).passes();
    check_with("other.example.test/hashicorp/tls").fails();
}

#[test]
fn a_denied_modules_waiver_holds_for_its_host_and_its_major() {
    let sandbox = checkout();
    sandbox.write(POLICY, "module \"acme/*\" {\n  deny = true\n}\n");
    let check_with = |source, version| check_a_call(&sandbox, source, version);
    check_with("acme/vpc/aws", "4.1.0").fails();
    waive(&sandbox);
    check_with("acme/vpc/aws", "4.2.0").passes();
    check_with("acme/vpc/aws", "5.0.0").fails();
    check_with("other.example.test/acme/vpc/aws", "4.1.0").fails();
}

#[test]
fn a_waiver_for_terraform_holds_for_its_minor_and_for_that_binary() {
    let sandbox = checkout();
    sandbox.write(POLICY, "terraform {\n  allow = \"~> 1.9.0\"\n}\n");
    let requiring = |version| format!("terraform {{\n  required_version = \"{version}\"\n}}\n");
    waive(sandbox.write("main.tf", requiring("1.15.5")));
    sandbox.tfguard("init").passes().says_nothing();
    sandbox.write("main.tf", requiring("~> 1.15.2"));
    sandbox.tfguard("check").passes();
    sandbox.write("main.tf", requiring("1.3.0"));
    sandbox.tfguard("check").fails();
}
