//! Whatever happens during an edit, each file is whole, old or new, and nothing stray is left to load.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use crate::sandbox::projects::{PET, requiring};
use crate::sandbox::running::Running;
use crate::sandbox::{Run, Sandbox, TFGUARD, installed};

const LEGACY: &str = "provider \"random\" {\n  version = \"~> 3.6\"\n}\n";

/// `fix` has two files to change: the constraint moves from one to the other.
fn with_a_move_to_make() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox
        .write("main.tf", LEGACY)
        .write("versions.tf", "terraform {\n}\n");
    sandbox
}

/// Runs `fix` with one of its system calls made to fail or to be its last.
fn fix_with_fault(sandbox: &Sandbox, call: &str, fault: &str, nth: usize) -> Run {
    sandbox.run(
        installed("bin/strace"),
        &format!("-f -o /dev/null -e inject={call}:{fault}:when={nth} {TFGUARD} fix"),
    )
}

#[test]
fn killed_at_any_step_of_the_write() {
    let mut endings = std::collections::BTreeSet::new();
    for call in ["flock", "fchown", "fchmod", "write", "fsync", "/^rename"] {
        for nth in 1..=2 {
            let sandbox = with_a_move_to_make();
            fix_with_fault(&sandbox, call, "signal=KILL", nth);
            let (main, versions) = (sandbox.read("main.tf"), sandbox.read("versions.tf"));
            let is_written = [main != LEGACY, versions != "terraform {\n}\n"];
            assert!(!is_written[0] || main == "provider \"random\" {\n}\n");
            assert!(!is_written[1] || versions == requiring(&[("hashicorp/random", "~> 3.6")]));
            endings.insert(is_written);
            sandbox
                .init()
                .tfguard("fix")
                .passes()
                .prints("0 errors and 0 warnings");
            assert_eq!(
                (sandbox.files().len(), sandbox.read("versions.tf")),
                (3, requiring(&[("hashicorp/random", "~> 3.6")]))
            );
        }
    }
    // The constraint is in one of the files at every moment.
    assert_eq!(
        Vec::from_iter(endings),
        [[false, false], [false, true], [true, true]]
    );
}

#[test]
fn a_full_disk() {
    for call in ["write", "fsync", "/^rename"] {
        let sandbox = with_a_move_to_make();
        let files = sandbox.files();
        fix_with_fault(&sandbox, call, "error=ENOSPC", 1)
            .exits(2)
            .says("cannot write versions.tf: No space left");
        assert_eq!(sandbox.files(), files);
    }
}

#[test]
fn a_pin_that_cannot_be_written_does_not_stop_the_plan() {
    let sandbox = Sandbox::default();
    let files = sandbox.write("main.tf", PET).init().files();
    let plan = sandbox.run(
        installed("bin/strace"),
        &format!("-o /dev/null -e inject=fsync:error=ENOSPC {TFGUARD} plan"),
    );
    plan.passes()
        .says("wrote no pin")
        .says("pin it to \"~> 3.7\"");
    assert_eq!(sandbox.files(), files);
}

#[test]
fn a_read_only_folder() {
    let sandbox = with_a_move_to_make();
    let files = sandbox.files();
    std::fs::set_permissions(sandbox.path(""), Permissions::from_mode(0o555)).unwrap();
    sandbox
        .tfguard("fix")
        .passes()
        .prints("not fixed: the folder is read-only");
    assert_eq!(sandbox.files(), files);
}

#[test]
fn eight_at_once() {
    for command in ["fix", "plan -lock=false"] {
        let sandbox = Sandbox::default();
        sandbox
            .write("main.tf", PET.to_owned() + "provider \"null\" {}\n")
            .init();
        let start = |_| {
            sandbox
                .command_line(TFGUARD, command)
                .stdout(Stdio::null())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap()
        };
        let runs = Vec::from_iter((0..8).map(start))
            .into_iter()
            .map(|child| Run::from(child.wait_with_output().unwrap()).passes());
        assert_eq!(
            runs.map(|run| run.own().matches("tfguard: ").count())
                .sum::<usize>(),
            2
        );
        assert_eq!(
            sandbox.read("versions.tf"),
            requiring(&[("hashicorp/null", "~> 3.2"), ("hashicorp/random", "~> 3.7")])
        );
        assert_eq!(sandbox.files().len(), 3);
    }
}

#[test]
fn a_file_that_changes_between_read_and_write_keeps_the_change() {
    let sandbox = with_a_move_to_make();
    let stopping = format!("-e trace=fsync -e inject=fsync:signal=STOP:when=1 {TFGUARD} fix");
    let mut fix = Running::on_pipes(sandbox.command_line(installed("bin/strace"), &stopping));
    fix.shows("stopped by SIGSTOP");
    sandbox.write("versions.tf", "# saved meanwhile\nterraform {\n}\n");
    fix.signal_group(rustix::process::Signal::CONT);
    assert!(fix.finish().success());
    assert_eq!(
        sandbox.read("versions.tf"),
        "# saved meanwhile\n".to_owned() + &requiring(&[("hashicorp/random", "~> 3.6")])
    );
}
