//! `heal` carries out cures with consent, and leaves everything as it was if it cannot.

use std::os::unix::process::ExitStatusExt;

use crate::sandbox::backend::HttpBackend;
use crate::sandbox::projects::{RANDOM, TLS_3_CODE, requiring};
use crate::sandbox::running::Running;
use crate::sandbox::{LOCK, Sandbox, TFGUARD, on_each_tool};
use rustix::process::Signal;

#[test]
fn only_the_provider_at_fault_moves() {
    on_each_tool(|sandbox| {
        sandbox
            .write_lock_behind()
            .tfguard("heal --yes")
            .passes()
            .says("healed: validate passes");
        assert_eq!(
            [sandbox.locked(RANDOM), sandbox.locked("hashicorp/tls")],
            ["3.7.2", "3.1.0"]
        );
        let files = sandbox.files();
        sandbox.tfguard("heal").passes().says_nothing();
        assert_eq!(sandbox.files(), files);
    });
}

#[test]
fn without_a_terminal_or_yes_it_only_shows() {
    let sandbox = Sandbox::default();
    let files = sandbox.write_lock_behind().files();
    sandbox
        .tfguard("heal")
        .fails()
        .prints("-  version     = \"3.6.3\"")
        .says("run again with --yes");
    assert_eq!(sandbox.files(), files);
}

#[test]
fn on_a_terminal_it_asks() {
    let sandbox = Sandbox::default();
    sandbox.write_lock_behind();
    for (answer, code, version) in [("\n", 1, "3.6.3"), ("y\n", 0, "3.7.2")] {
        let mut heal = Running::on_terminal(sandbox.command_line(TFGUARD, "heal"), 100);
        heal.shows("Apply this? [y/N]").press(answer);
        assert_eq!(
            (heal.finish().code(), sandbox.locked(RANDOM)),
            (Some(code), version.into())
        );
    }
}

#[test]
fn it_cures_one_fault_after_another() {
    let sandbox = Sandbox::default();
    sandbox.write_lock_behind().write(
        "old.tf",
        "variable \"a\" {\n  type    = \"map\"\n  default = {}\n}\n",
    );
    sandbox
        .write("out.tf", "output \"a\" {\n  value = list(1)\n}\n")
        .tfguard("heal --yes -- plan")
        .passes();
    sandbox.terraform("plan").passes();
}

#[test]
fn the_files_go_back_if_the_command_still_fails() {
    on_each_tool(|sandbox| {
        let files = sandbox
            .write_lock_behind()
            .write(
                "typo.tf",
                "resource \"random_pet\" \"a\" {\n  lenght = 1\n}\n",
            )
            .files();
        sandbox
            .tfguard("heal --yes")
            .fails()
            .says("the files are back as they were");
        assert_eq!(sandbox.files(), files);
    });
}

#[test]
fn state_changes_only_with_consent_and_after_a_backup_that_restores_it() {
    on_each_tool(|sandbox| {
        let backend = HttpBackend::start();
        sandbox.write("backend.tf", backend.block());
        sandbox.write_template_story().tfguard("heal").fails();
        assert!(backend.state().contains("template_file"));
        let heal = sandbox.tfguard("heal --yes").passes();
        assert!(!backend.state().contains("template_file"));
        assert!(backend.state().contains("random_pet"));
        sandbox.tfguard("plan -detailed-exitcode").passes();
        let commands = heal.says("saved the state as").commands();
        let restore = commands.iter().find(|line| line.contains("state push"));
        sandbox.shell(restore.unwrap()).passes();
        assert!(backend.state().contains("template_file"));
    });
}

#[test]
fn a_local_state_is_cured_in_the_current_workspace() {
    on_each_tool(|sandbox| {
        sandbox.terraform("workspace new staging").passes();
        sandbox
            .write_template_story()
            .write(".terraform/environment", "staging")
            .tfguard("heal --yes")
            .passes();
        assert_eq!(sandbox.terraform("state list").stdout, "random_pet.this\n");
    });
}

#[test]
fn a_state_lock_is_never_broken() {
    let (sandbox, backend) = (Sandbox::default(), HttpBackend::start());
    let (files, state) = (
        sandbox
            .write("backend.tf", backend.block())
            .write_template_story()
            .files(),
        backend.state(),
    );
    let holder = Some(r#"{"ID": "theirs", "Who": "a colleague"}"#.to_owned());
    backend.stored.lock().unwrap().lock.clone_from(&holder);
    sandbox.tfguard("heal --yes").exits(2).says("state lock");
    assert_eq!(
        (backend.state(), backend.stored.lock().unwrap().lock.clone()),
        (state, holder)
    );
    assert_eq!(sandbox.read(LOCK), files[&sandbox.path(LOCK)]);
}

#[test]
fn it_runs_nothing_that_changes_infrastructure() {
    let sandbox = Sandbox::default();
    sandbox.write_pinned_pet();
    for command in [
        "apply -auto-approve",
        "destroy",
        "state rm x",
        "init -migrate-state",
    ] {
        sandbox
            .tfguard(&format!("heal --yes -- {command}"))
            .exits(2);
    }
    assert!(!sandbox.has("terraform.tfstate"));
}

#[test]
fn other_bytes_for_a_locked_version_are_never_accepted() {
    let sandbox = Sandbox::default();
    let files = sandbox.write_pinned_pet().remove(".terraform").files();
    sandbox
        .withdraw(RANDOM, "3.7.2")
        .offer(RANDOM, "3.7.2", ("random", "3.6.3"))
        .tfguard("heal --yes")
        .fails();
    sandbox.tfguard("heal --yes -- init -upgrade").fails();
    assert_eq!(sandbox.files(), files);
}

#[test]
fn it_never_goes_against_the_policy() {
    let sandbox = Sandbox::default();
    sandbox
        .write("versions.tf", requiring(&[("hashicorp/tls", "~> 4.0")]))
        .write("main.tf", TLS_3_CODE)
        .init();
    let files = sandbox
        .write(
            ".tfguard.hcl",
            "provider \"hashicorp/tls\" {\n  allow = \">= 4.0\"\n}\n",
        )
        .files();
    sandbox
        .tfguard("heal --yes")
        .fails()
        .says("the policy ask for \">= 4.0\"");
    assert_eq!(sandbox.files(), files);
    sandbox
        .remove(".tfguard.hcl")
        .tfguard("heal --yes")
        .passes();
}

/// A `heal` that has made its edits and waits inside the `plan` that is to prove them.
fn heal_in_its_last_plan(sandbox: &Sandbox) -> (Running, std::fs::File) {
    let heal = Running::on_pipes(sandbox.command_line(TFGUARD, "heal --yes -- plan"));
    let gate = sandbox.hold_gate();
    assert_eq!(sandbox.locked(RANDOM), "3.7.2");
    (heal, gate)
}

#[test]
fn an_interrupted_heal_puts_the_files_back() {
    let sandbox = Sandbox::default();
    let files = sandbox.write_held_plan().write_lock_behind().files();
    let (mut heal, gate) = heal_in_its_last_plan(&sandbox);
    heal.signal(Signal::INT).shows("Interrupt received");
    drop(gate);
    assert_eq!(heal.finish().signal(), Some(libc::SIGINT));
    assert_eq!(sandbox.files(), files);
}

#[test]
fn a_killed_heal_is_undone_by_the_next_one() {
    let sandbox = Sandbox::default();
    let lock = sandbox.write_held_plan().write_lock_behind().read(LOCK);
    let (mut heal, _gate) = heal_in_its_last_plan(&sandbox);
    heal.signal_group(Signal::KILL);
    heal.finish();
    sandbox
        .tfguard("heal")
        .fails()
        .says("undid the edits of an earlier heal");
    assert_eq!(sandbox.read(LOCK), lock);
    sandbox
        .tfguard("heal --yes")
        .passes()
        .never_says("earlier heal");
}

#[test]
fn the_report_carries_diagnoses_as_data() {
    let mut sandbox = Sandbox::default();
    sandbox
        .set("TFGUARD_REPORT", "../report.json")
        .write_lock_behind();
    for command in ["init", "heal --yes"] {
        sandbox.tfguard(command);
        let report: serde_json::Value =
            serde_json::from_str(&sandbox.read("../report.json")).unwrap();
        let diagnosis = &report["diagnoses"][0];
        assert_eq!(
            [
                &diagnosis["kind"],
                &diagnosis["provider"],
                &diagnosis["path"]
            ],
            ["lock-behind", RANDOM, "pet/versions.tf"]
        );
        assert_eq!(diagnosis["steps"][0]["run"], "terraform init -upgrade");
    }
}
