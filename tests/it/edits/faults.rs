//! Whatever happens during a write, all files are new or all are old, and nothing stray is left.

use std::collections::BTreeSet;
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use rustix::process::Signal;

use crate::sandbox::projects::{PET, requiring};
use crate::sandbox::running::Running;
use crate::sandbox::{Run, Sandbox, TFGUARD, installed};

const OLD_MAIN: &str = "provider \"random\" {\n  version = \"~> 3.6\"\n}\n";
const NEW_MAIN: &str = "provider \"random\" {\n}\n";
const OLD_VERSIONS: &str = "terraform {\n}\n";
const COMMIT: &str =
    "git add -A && git -c user.name=test -c user.email=test@example.invalid commit -qm work";

/// The journal is renamed first, then versions.tf, and then main.tf.
const LAST_RENAME: usize = 3;

fn new_versions() -> String {
    requiring(&[("hashicorp/random", "~> 3.6")])
}

/// `fix` has two files to change: the constraint moves from one to the other.
fn with_a_move_to_make() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write("main.tf", OLD_MAIN);
    sandbox.write("versions.tf", OLD_VERSIONS);
    sandbox
}

/// Whether main.tf and versions.tf are new. Each must be whole.
#[track_caller]
fn written(sandbox: &Sandbox) -> [bool; 2] {
    let main = sandbox.read("main.tf");
    let versions = sandbox.read("versions.tf");
    assert!(main == OLD_MAIN || main == NEW_MAIN, "{main}");
    assert!(
        versions == OLD_VERSIONS || versions == new_versions(),
        "{versions}"
    );
    [main == NEW_MAIN, versions != OLD_VERSIONS]
}

/// Runs `fix` with one of its system calls made to fail or to raise a signal.
fn fix_with_fault(sandbox: &Sandbox, call: &str, fault: &str, nth: usize) -> Run {
    let arguments = format!("-o /dev/null -e inject={call}:{fault}:when={nth} {TFGUARD} fix");
    sandbox.run(installed("bin/strace"), &arguments)
}

/// Every call that a write makes, each time that it makes it.
fn steps_of_a_write() -> Vec<(&'static str, usize)> {
    let mut steps = Vec::new();
    for (call, times) in [("write", 6), ("fsync", 5), ("/^rename", LAST_RENAME)] {
        steps.extend((1..=times).map(|nth| (call, nth)));
    }
    steps
}

/// Stops `fix` while it holds the lock and has changed nothing yet.
fn stopped_fix(sandbox: &Sandbox) -> Running {
    let arguments = format!("-e trace=fsync -e inject=fsync:signal=STOP:when=1 {TFGUARD} fix");
    let fix = Running::on_pipes(sandbox.command_line(installed("bin/strace"), &arguments));
    fix.shows("stopped by SIGSTOP");
    fix
}

fn killed_between_two_files(sandbox: &Sandbox) {
    fix_with_fault(sandbox, "/^rename", "signal=KILL", LAST_RENAME);
    assert_eq!(written(sandbox), [false, true]);
}

#[test]
fn after_a_kill_at_any_step_the_next_run_does_the_work() {
    let mut steps = steps_of_a_write();
    steps.extend([("flock", 1), ("/^unlink", 1), ("/^unlink", 2)]);
    let mut endings = BTreeSet::new();
    for (call, nth) in steps {
        let sandbox = with_a_move_to_make();
        fix_with_fault(&sandbox, call, "signal=KILL", nth);
        endings.insert(written(&sandbox));

        sandbox
            .tfguard("fix")
            .passes()
            .prints("0 errors and 0 warnings");
        assert_eq!(written(&sandbox), [true, true], "{call} {nth}");
        assert_eq!(sandbox.files().len(), 2, "{call} {nth}");
    }
    // The constraint is in one of the files at every moment.
    assert_eq!(
        Vec::from_iter(endings),
        [[false, false], [false, true], [true, true]]
    );
}

#[test]
fn a_signal_at_any_step_leaves_all_files_or_none() {
    for signal in ["INT", "TERM", "HUP"] {
        let mut endings = BTreeSet::new();
        for (call, nth) in steps_of_a_write() {
            let sandbox = with_a_move_to_make();
            fix_with_fault(&sandbox, call, &format!("signal={signal}"), nth);
            endings.insert(written(&sandbox));
            assert_eq!(sandbox.files().len(), 2, "{signal} at {call} {nth}");
        }
        assert_eq!(
            Vec::from_iter(endings),
            [[false, false], [true, true]],
            "{signal}"
        );
    }
}

#[test]
fn a_full_disk_at_any_step_changes_nothing() {
    for (call, nth) in steps_of_a_write() {
        let sandbox = with_a_move_to_make();
        let files = sandbox.files();
        fix_with_fault(&sandbox, call, "error=ENOSPC", nth)
            .exits(2)
            .says("cannot write")
            .says("No space left");
        assert_eq!(sandbox.files(), files, "{call} {nth}");
    }
}

#[test]
fn a_killed_run_is_undone_before_the_next_reads() {
    let sandbox = with_a_move_to_make();
    sandbox.shell(&format!("git init -q && {COMMIT}")).passes();
    killed_between_two_files(&sandbox);
    let status = sandbox.shell("git status --porcelain").passes();
    assert_eq!(status.stdout, " M versions.tf\n");

    sandbox
        .tfguard("fix")
        .passes()
        .says("undid the edits of an earlier run");
    assert_eq!(written(&sandbox), [true, true]);
}

#[test]
fn recovery_keeps_what_a_person_has_changed_since() {
    let sandbox = with_a_move_to_make();
    killed_between_two_files(&sandbox);
    let edited = new_versions() + "# by hand\n";
    sandbox.write("versions.tf", &edited);

    sandbox
        .tfguard("fix")
        .passes()
        .says("changed or committed since");
    assert_eq!(sandbox.read("versions.tf"), edited);
}

#[test]
fn recovery_keeps_what_a_person_has_committed_since() {
    let sandbox = with_a_move_to_make();
    killed_between_two_files(&sandbox);
    sandbox.shell(&format!("git init -q && {COMMIT}")).passes();

    sandbox
        .tfguard("fix")
        .passes()
        .says("changed or committed since")
        .never_says("undid");
    assert_eq!(sandbox.read("versions.tf"), new_versions());
}

#[test]
fn a_wait_for_another_run_is_announced_and_ends_with_that_run() {
    let sandbox = with_a_move_to_make();
    let mut first = stopped_fix(&sandbox);
    let mut second = Running::on_pipes(sandbox.command_line(TFGUARD, "fix"));
    second.shows("waiting up to 10 s for another tfguard");

    first.signal_group(Signal::CONT);
    assert!(first.finish().success());
    assert!(second.finish().success(), "{}", second.output());
    assert_eq!(written(&sandbox), [true, true]);
}

#[test]
fn a_wait_for_another_run_can_be_interrupted_and_is_bounded() {
    let sandbox = with_a_move_to_make();
    let _holder = stopped_fix(&sandbox);
    let mut interrupted = Running::on_pipes(sandbox.command_line(TFGUARD, "fix"));
    interrupted.shows("waiting up to").signal(Signal::INT);
    assert!(!interrupted.finish().success());
    assert!(!interrupted.output().contains("still changing"));

    sandbox
        .tfguard("fix")
        .exits(2)
        .says("another tfguard is still changing files");
    assert_eq!(written(&sandbox), [false, false]);
}

#[test]
fn the_users_own_lock_on_the_folder_is_not_waited_for() {
    let sandbox = with_a_move_to_make();
    sandbox
        .shell("flock . tfguard fix")
        .passes()
        .never_says("waiting");
    assert_eq!(written(&sandbox), [true, true]);
}

#[test]
fn a_pin_that_cannot_be_written_does_not_stop_the_plan() {
    let sandbox = Sandbox::default();
    let files = sandbox.write("main.tf", PET).init().files();
    let arguments = format!("-o /dev/null -e inject=fsync:error=ENOSPC {TFGUARD} plan");
    sandbox
        .run(installed("bin/strace"), &arguments)
        .passes()
        .says("wrote no pin")
        .says("pin it to \"~> 3.7\"");
    assert_eq!(sandbox.files(), files);
}

#[test]
fn a_fix_that_cannot_be_made_is_reported_and_stops_no_other() {
    let sandbox = with_a_move_to_make();
    sandbox.write("sealed/main.tf", OLD_MAIN);
    std::fs::set_permissions(sandbox.path("sealed"), Permissions::from_mode(0o555)).unwrap();
    sandbox.tfguard("check").prints("`tfguard fix` fixes 1\n");

    sandbox
        .tfguard("fix")
        .passes()
        .prints("not fixed: the folder is read-only (sealed/main.tf:2)");
    assert_eq!(written(&sandbox), [true, true]);
    assert_eq!(sandbox.read("sealed/main.tf"), OLD_MAIN);
    std::fs::set_permissions(sandbox.path("sealed"), Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn eight_at_once_write_each_pin_once() {
    for arguments in ["fix", "plan -lock=false"] {
        let sandbox = Sandbox::default();
        sandbox
            .write("main.tf", PET.to_owned() + "provider \"null\" {}\n")
            .init();
        let mut children = Vec::new();
        for _ in 0..8 {
            let mut command = sandbox.command_line(TFGUARD, arguments);
            command.stdout(Stdio::null()).stderr(Stdio::piped());
            children.push(command.spawn().unwrap());
        }
        let mut messages = String::new();
        for child in children {
            messages += &Run::from(child.wait_with_output().unwrap()).passes().own();
        }

        assert_eq!(messages.matches("tfguard: pinned").count(), 2, "{messages}");
        assert_eq!(
            sandbox.read("versions.tf"),
            requiring(&[("hashicorp/null", "~> 3.2"), ("hashicorp/random", "~> 3.7")])
        );
        assert_eq!(sandbox.files().len(), 3);
    }
}

#[test]
fn a_file_that_is_saved_between_read_and_write_keeps_the_change() {
    let sandbox = with_a_move_to_make();
    let mut fix = stopped_fix(&sandbox);
    sandbox.write("versions.tf", format!("# saved meanwhile\n{OLD_VERSIONS}"));
    fix.signal_group(Signal::CONT);

    assert!(fix.finish().success());
    assert_eq!(
        sandbox.read("versions.tf"),
        format!("# saved meanwhile\n{}", new_versions())
    );
}
