//! What each mode writes, and what it stops.

use crate::sandbox::projects::{PET, call};
use crate::sandbox::{LOCK, Sandbox};

const DENIAL: &str = "provider \"hashicorp/random\" {\n  deny   = true\n  reason = \"Names come from the CMDB.\"\n}\n";

fn in_mode(mode: &str) -> Sandbox {
    let mut sandbox = Sandbox::default();
    sandbox.set("TFGUARD_MODE", mode).write("main.tf", PET);
    sandbox
}

#[test]
fn enforce_stops_on_a_missing_pin_and_writes_nothing() {
    let sandbox = in_mode("enforce");
    sandbox
        .tfguard("init")
        .fails()
        .says("hashicorp/random is not pinned")
        .says("the mode is enforce (TFGUARD_MODE)");
    assert!(!sandbox.has(LOCK) && !sandbox.has("versions.tf"));
    sandbox
        .init()
        .tfguard("plan -detailed-exitcode")
        .fails()
        .never_prints("Plan:");
    sandbox.tfguard("apply -auto-approve").fails();
    assert!(!sandbox.has("terraform.tfstate"));
}

#[test]
fn fix_stops_on_any_other_error_and_gives_the_teams_reason() {
    let sandbox = in_mode("fix");
    sandbox
        .write(".tfguard.hcl", DENIAL)
        .tfguard("init")
        .fails()
        .says("Names come from the CMDB.");
    assert!(!sandbox.has(LOCK));
}

#[test]
fn a_denied_provider_inside_a_download_is_never_installed() {
    let sandbox = Sandbox::default();
    sandbox
        .write("../pet/main.tf", PET)
        .write("main.tf", call("pet", &sandbox.publish("../pet")));
    sandbox
        .write(".tfguard.hcl", DENIAL)
        .tfguard("init")
        .fails()
        .says("main.tf:1: the policy denies hashicorp/random");
    assert!(!sandbox.has(".terraform/providers"));
}

#[test]
fn warn_never_stops_or_writes() {
    let sandbox = in_mode("warn");
    sandbox
        .tfguard("init")
        .passes()
        .says("warning: main.tf:1: hashicorp/random is not pinned");
    sandbox
        .write(".tfguard.hcl", DENIAL)
        .tfguard("plan")
        .passes()
        .says("the policy denies");
    assert!(!sandbox.has("versions.tf"));
}

#[test]
fn off_says_nothing_even_of_a_failure() {
    let sandbox = in_mode("off");
    sandbox
        .write_helm_story()
        .tfguard("init")
        .passes()
        .says_nothing();
    sandbox.tfguard("plan").fails().says_nothing();
}

#[test]
fn the_policy_sets_the_mode_and_the_variable_overrules_it() {
    let mut sandbox = Sandbox::default();
    sandbox
        .write("main.tf", PET)
        .write(".tfguard.hcl", "mode = \"enforce\"\n");
    sandbox.tfguard("init").fails().says("(.tfguard.hcl:1)");
    sandbox
        .set("TFGUARD_MODE", "fix")
        .tfguard("init")
        .passes()
        .says("pinned");
}

#[test]
fn a_misspelt_mode_stops_the_run() {
    in_mode("enforec")
        .tfguard("init")
        .fails()
        .says("did you mean \"enforce\"?");
}

#[test]
fn ways_out_of_trouble_are_never_stopped() {
    let sandbox = in_mode("enforce");
    sandbox.apply().terraform("plan -out=tfplan").passes();
    for command in [
        "validate",
        "apply tfplan",
        "state list",
        "apply -destroy -auto-approve",
        "destroy -auto-approve",
    ] {
        sandbox.tfguard(command).passes().says_nothing();
    }
}

#[test]
fn an_unreadable_file_is_terraforms_to_report_unless_enforced() {
    for (mode, is_stopped) in [("fix", false), ("enforce", true)] {
        let run = in_mode(mode)
            .write("broken.tf", "\nresource \"a_b\" \"c\" {\n")
            .tfguard("init")
            .fails();
        assert_eq!(
            run.own().contains("broken.tf:2: this `{` is never closed"),
            is_stopped,
            "{run}"
        );
        assert_eq!(
            run.stderr.contains("Unclosed configuration block"),
            !is_stopped,
            "{run}"
        );
    }
}

#[test]
fn warnings_are_few_and_then_counted() {
    let sandbox = in_mode("warn");
    let quoted: String = (0..9)
        .map(|index| format!("output \"o{index}\" {{\n  value = \"var.a\"\n}}\n"))
        .collect();
    let plan = sandbox
        .write("main.tf", quoted + "variable \"a\" {\n  default = 1\n}\n")
        .tfguard("plan")
        .passes();
    assert_eq!(plan.says("and 5 more").own().lines().count(), 5);
}
