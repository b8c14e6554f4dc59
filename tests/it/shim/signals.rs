//! After any interruption, the state, its lock and the exit code are as they are without tfguard.

use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::ExitStatus;

use crate::sandbox::backend::HttpBackend;
use crate::sandbox::projects::{PET, requiring};
use crate::sandbox::running::{Running, wait_until};
use crate::sandbox::{Sandbox, TFGUARD};
use rustix::process::{Pid, Signal, kill_process};

const CTRL_C: &str = "\x03";
const CTRL_Z: &str = "\x1a";
const ONE: &str = "Interrupt received";
const TWO: &str = "Two interrupts received";

/// A `plan` or an `apply` that can be caught in the middle, while it holds the state's lock.
struct Stage {
    sandbox: Sandbox,
    backend: HttpBackend,
    program: PathBuf,
    command: &'static str,
}

#[derive(Debug, PartialEq)]
struct Ending {
    status: ExitStatus,
    is_locked: bool,
    has_pet: bool,
    interrupts: [usize; 2],
}

impl Stage {
    fn new(is_guarded: bool, command: &'static str) -> Self {
        let (sandbox, backend) = (Sandbox::default(), HttpBackend::start());
        let sleep = "resource \"time_sleep\" \"wait\" {\n  create_duration = \"4s\"\n  depends_on = [random_pet.this]\n}\n";
        let mut pins = vec![
            ("hashicorp/random", "~> 3.7"),
            ("hashicorp/time", "~> 0.13.1"),
        ];
        if command.starts_with("plan") {
            pins.push(("hashicorp/local", "~> 2.5"));
            sandbox.write_held_plan();
        }
        sandbox
            .write(
                "main.tf",
                [PET, sleep, &requiring(&pins), &backend.block()].concat(),
            )
            .init();
        let program = if is_guarded {
            TFGUARD.into()
        } else {
            sandbox.tool.path()
        };
        Self {
            sandbox,
            backend,
            program,
            command,
        }
    }

    /// Dropping the result lets a `plan` go on.
    fn reach_the_middle(&self, running: &Running) -> Option<std::fs::File> {
        let gate = self
            .command
            .starts_with("plan")
            .then(|| self.sandbox.hold_gate());
        running.shows(if gate.is_some() {
            "gate: Reading"
        } else {
            "time_sleep.wait: Creating"
        });
        gate
    }

    fn on_terminal(&self) -> Running {
        Running::on_terminal(self.sandbox.command_line(&self.program, self.command), 100)
    }

    fn on_pipes(&self) -> Running {
        Running::on_pipes(self.sandbox.command_line(&self.program, self.command))
    }

    fn ending(&self, mut running: Running) -> Ending {
        let status = running.finish();
        let is_locked = self.backend.stored.lock().unwrap().lock.is_some();
        let interrupts = [ONE, TWO].map(|text| running.output().matches(text).count());
        Ending {
            status,
            is_locked,
            has_pet: self.backend.state().contains("random_pet"),
            interrupts,
        }
    }
}

/// Plays a scene with and without tfguard, and returns the endings of `plan` and of `apply`.
#[track_caller]
fn ends_alike(scene: impl Fn(&Stage) -> Ending) -> [Ending; 2] {
    ["plan", "apply -auto-approve"].map(|command| {
        let [plain, guarded] =
            [false, true].map(|is_guarded| scene(&Stage::new(is_guarded, command)));
        assert_eq!(guarded, plain, "{command}");
        guarded
    })
}

#[track_caller]
fn stops_in_order(start: fn(&Stage) -> Running, interrupt: impl Fn(&Running) -> &Running) {
    let endings = ends_alike(|stage| {
        let running = start(stage);
        let gate = stage.reach_the_middle(&running);
        interrupt(&running).shows(ONE);
        // Longer than tfguard takes to decide on passing a signal on, so a second one would arrive.
        std::thread::sleep(std::time::Duration::from_millis(600));
        drop(gate);
        stage.ending(running)
    });
    for ending in &endings {
        assert_eq!(
            (ending.status.code(), ending.is_locked, ending.interrupts),
            (Some(1), false, [1, 0])
        );
    }
    assert!(endings[1].has_pet);
}

#[test]
fn ctrl_c_once() {
    stops_in_order(Stage::on_terminal, |running| running.press(CTRL_C));
}

#[test]
fn sigint_to_the_pid() {
    stops_in_order(Stage::on_pipes, |running| running.signal(Signal::INT));
    stops_in_order(Stage::on_terminal, |running| running.signal(Signal::INT));
}

#[test]
fn sigterm_to_the_pid() {
    stops_in_order(Stage::on_pipes, |running| running.signal(Signal::TERM));
}

#[test]
fn sigint_to_the_group() {
    stops_in_order(Stage::on_pipes, |running| running.signal_group(Signal::INT));
}

#[test]
fn sighup_ends_a_plan_at_once() {
    for hang_up in [Running::signal, Running::signal_group] {
        let [plain, guarded] = [false, true].map(|is_guarded| {
            let stage = Stage::new(is_guarded, "plan");
            let running = stage.on_pipes();
            let _gate = stage.reach_the_middle(&running);
            hang_up(&running, Signal::HUP);
            stage.ending(running)
        });
        assert_eq!(guarded, plain);
        assert_eq!(guarded.status.signal(), Some(libc::SIGHUP));
    }
}

#[test]
fn under_nohup_a_plan_outlives_sighup() {
    let stage = Stage::new(true, "plan");
    let mut command = stage.sandbox.command("nohup");
    command.args([TFGUARD, "plan"]);
    let running = Running::on_pipes(command);
    let gate = stage.reach_the_middle(&running);
    running.signal(Signal::HUP);
    kill_process(terraform_below(&running), Signal::HUP).unwrap();
    drop(gate);
    assert!(stage.ending(running).status.success());
}

/// An interrupted `time_sleep` ends at once, so here the `apply` too waits for the FIFO.
#[test]
fn ctrl_c_twice() {
    for command in ["plan", "apply -auto-approve"] {
        let [plain, guarded] = [false, true].map(|is_guarded| {
            let stage = Stage {
                command,
                ..Stage::new(is_guarded, "plan")
            };
            let (running, _gate) = (stage.on_terminal(), stage.sandbox.hold_gate());
            running.press(CTRL_C).shows(ONE).press(CTRL_C).shows(TWO);
            let ending = stage.ending(running);
            // Whether Terraform unlocks in time here is a race of its own.
            (ending.status, ending.has_pet, ending.interrupts)
        });
        assert_eq!((guarded, guarded.2), (plain, [1, 1]));
    }
}

#[test]
fn ctrl_z_and_fg() {
    let endings = ends_alike(|stage| {
        let shell = Running::on_terminal(stage.sandbox.command_line("bash", "--norc -i"), 100);
        shell.press(&format!("{} {}\n", stage.program.display(), stage.command));
        let gate = stage.reach_the_middle(&shell);
        shell.press(CTRL_Z).shows("Stopped").press("fg; exit\n");
        drop(gate);
        stage.ending(shell)
    });
    assert!(
        endings
            .iter()
            .all(|ending| ending.status.success() && !ending.is_locked)
    );
}

#[test]
fn a_closed_stderr() {
    let endings = ends_alike(|stage| {
        let mut command = stage.sandbox.command("sh");
        command.args([
            "-c",
            &format!("exec {} {} 2>&-", stage.program.display(), stage.command),
        ]);
        let running = Running::on_pipes(command);
        drop(stage.reach_the_middle(&running));
        stage.ending(running)
    });
    assert!(
        endings
            .iter()
            .all(|ending| ending.status.success() && !ending.is_locked)
    );
}

#[test]
fn a_reader_of_stderr_that_went_away() {
    let sandbox = Sandbox::default();
    sandbox
        .write_pinned_pet()
        .write("out.tf", "output \"a\" {\n  value = var.missing\n}\n");
    let [plain, guarded] = [sandbox.tool.path(), TFGUARD.into()].map(|program| {
        let writer = std::io::pipe().unwrap().1;
        sandbox
            .command_line(program, "validate")
            .stderr(writer)
            .output()
            .unwrap()
            .status
    });
    assert_eq!(guarded, plain);
}

fn terraform_below(running: &Running) -> Pid {
    let pid = running.pid().as_raw_nonzero();
    let children = std::fs::read_to_string(format!("/proc/{pid}/task/{pid}/children")).unwrap();
    let is_terraform = |child: &&str| {
        std::fs::read_to_string(format!("/proc/{child}/comm")).unwrap() == "terraform\n"
    };
    Pid::from_raw(
        children
            .split_whitespace()
            .find(is_terraform)
            .unwrap()
            .parse()
            .unwrap(),
    )
    .unwrap()
}

#[test]
fn terraforms_death_by_a_signal_shows_to_the_caller() {
    let stage = Stage::new(true, "plan");
    let running = stage.on_pipes();
    let gate = stage.reach_the_middle(&running);
    kill_process(terraform_below(&running), Signal::KILL).unwrap();
    drop(gate);
    assert_eq!(stage.ending(running).status.signal(), Some(libc::SIGKILL));
}

#[test]
fn if_tfguard_alone_is_killed_terraform_stops_and_unlocks() {
    for (command, was_interrupted) in [("plan", false), ("plan -json", false), ("plan", true)] {
        let mut stage = Stage::new(true, command);
        stage.sandbox.set("TF_LOG", "debug");
        let (running, gate) = (stage.on_pipes(), stage.sandbox.hold_gate());
        if was_interrupted {
            running.signal(Signal::INT).shows(ONE);
        }
        running.signal(Signal::KILL).shows(ONE);
        std::thread::sleep(std::time::Duration::from_millis(300));
        drop(gate);
        let ending = stage.ending(running);
        assert_eq!((ending.is_locked, ending.interrupts), (false, [1, 0]));
    }
}

#[test]
fn tfguard_is_gone_during_an_apply_and_an_init_that_moves_state() {
    let is_terraform = |running: &Running| {
        let name = || {
            std::fs::read_to_string(format!("/proc/{}/comm", running.pid().as_raw_nonzero()))
                .unwrap()
        };
        wait_until(name, || name() == "terraform\n");
    };
    let (sandbox, backend) = (Sandbox::default(), HttpBackend::start());
    let mut apply = Running::on_terminal(
        sandbox.write_pinned_pet().command_line(TFGUARD, "apply"),
        100,
    );
    is_terraform(apply.shows("Enter a value"));
    apply.press("yes\n");
    assert!(apply.finish().success());
    let mut init = Running::on_terminal(
        sandbox
            .write("backend.tf", backend.block())
            .command_line(TFGUARD, "init"),
        100,
    );
    is_terraform(init.shows("Enter a value"));
    init.press("yes\n");
    assert!(init.finish().success() && backend.state().contains("random_pet"));
    let back = Running::on_terminal(
        sandbox
            .remove("backend.tf")
            .command_line(TFGUARD, "init -migrate-state"),
        100,
    );
    is_terraform(back.shows("Enter a value"));
}
