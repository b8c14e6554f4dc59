//! The policy's `terraform` and `opentofu` blocks.

use super::places;
use crate::sandbox::{Sandbox, Tool, on_each_tool};

const RULE: &str = "outside-allowed-terraform";
const OUTPUT: &str = "output \"a\" {\n  value = 1\n}\n";

fn requiring(version: &str) -> String {
    format!("terraform {{\n  required_version = \"{version}\"\n}}\n")
}

#[test]
fn each_tool_runs_only_within_its_own_block() {
    on_each_tool(|sandbox| {
        let policy = "terraform { allow = \">= 1.9\" }\nopentofu { allow = \"~> 1.8.0\" }\n";
        // The binary counts, so a wide `required_version` stops no run.
        sandbox
            .write(".tfguard.hcl", policy)
            .write("main.tf", requiring(">= 1.0"));
        for command in ["init", "plan", "apply -auto-approve", "heal --yes"] {
            let run = sandbox.tfguard(command);
            match sandbox.tool {
                Tool::Tofu => run
                    .fails()
                    .says("OpenTofu 1.11.5, outside the allowed \"~> 1.8.0\""),
                Tool::Terraform1_5 => run.fails().says("Terraform 1.5.7, outside the allowed"),
                _ => run.passes().says_nothing(),
            };
        }
        assert_eq!(
            sandbox.has("terraform.tfstate"),
            sandbox.tool == Tool::Terraform1_15
        );
    });
}

#[test]
fn a_denied_tool_is_stopped_unless_it_is_waived_or_only_warned_of() {
    let mut sandbox = Sandbox::default();
    let denial = "terraform {\n  deny   = true\n  reason = \"We moved.\"\n}\n";
    sandbox
        .write(".tfguard.hcl", denial)
        .write("main.tf", OUTPUT);
    sandbox
        .tfguard("plan")
        .fails()
        .says("which the policy denies: We moved.")
        .says("run OpenTofu");
    sandbox.tfguard("check").passes();

    let waiver =
        format!("waiver \"{RULE}\" {{\n  until  = \"2999-01-01\"\n  reason = \"Last.\"\n}}\n");
    sandbox.write(".tfguard.hcl", denial.to_owned() + &waiver);
    sandbox.tfguard("plan").passes().says_nothing();
    // `check` cannot see which binary runs, so it cannot call the waiver unused.
    assert_eq!(sandbox.rules_found(), [""; 0]);

    sandbox.write(".tfguard.hcl", denial);
    sandbox
        .set("TFGUARD_MODE", "warn")
        .tfguard("plan")
        .passes()
        .says("warning");
}

#[test]
fn the_binary_is_asked_for_its_version_only_if_the_policy_limits_it() {
    // A script would be asked which tool it is, so the calls are counted in the debug log.
    let mut sandbox = Sandbox::default();
    sandbox.set("TFGUARD_LOG", "debug").write("main.tf", OUTPUT);
    for (policy, expected) in [("opentofu", 0), ("terraform", 1)] {
        sandbox.write(
            ".tfguard.hcl",
            format!("{policy} {{ allow = \">= 1.0\" }}\n"),
        );
        let log = sandbox.tfguard("init").passes().stderr;
        assert_eq!(
            log.matches("asked the binary for its version").count(),
            expected
        );
    }
}

#[test]
fn check_reads_required_version() {
    let sandbox = Sandbox::default();
    sandbox.write(".tfguard.hcl", "terraform { allow = \">= 1.9, < 2.0\" }\n");
    for (dir, version) in [
        ("fits", "~> 1.9"),
        ("modules/old", "< 1.0"),
        ("modules/wide", ">= 0.13"),
        ("old", "~> 1.5.0"),
        ("wide", ">= 1.0"),
    ] {
        sandbox.write(&format!("{dir}/main.tf"), requiring(version));
    }
    sandbox.write("silent/main.tf", OUTPUT);
    assert_eq!(
        places(&sandbox, RULE),
        ["modules/old/main.tf:2", "old/main.tf:2", "wide/main.tf:2"]
    );

    sandbox.tfguard("fix --unsafe wide").passes();
    assert_eq!(sandbox.read("wide/main.tf"), requiring(">= 1.9, < 2.0"));
}
