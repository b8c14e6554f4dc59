//! Stands in for the real binary: decides whether a command is guarded, and ends as it ends.

mod download_lines;
pub(super) mod gate;
mod init;
pub(super) mod module_lock;
mod pins;
mod preflight;
mod proof;
mod run;
mod state_move;
mod warnings;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use run::{Ending, GuardedRun};

use crate::config::{Folder, Tool};
use crate::invocation::Invocation;
use crate::policy::{Mode, Policy, PolicyStore};
use crate::report::console;
use crate::sys::{die_by, environment, exit_like, interruption};
use crate::terraform::{Binary, run_users_command};
use crate::text;

/// `heal` sets it for Terragrunt. It has applied the policy and reads the failures itself, so only
/// the module lock is left to the shim.
pub(super) const HEALING_VARIABLE: &str = "TFGUARD_HEALING";

/// Never 2, which `-detailed-exitcode` owns.
const STOPPED: u8 = 1;
const CANNOT_EXECUTE: u8 = 126;
const NO_BINARY: u8 = 127;

/// The tool that tfguard stands in for, if it was called through a link of that name.
pub fn called_as(program: &OsStr) -> Option<Tool> {
    [Tool::Terraform, Tool::Tofu]
        .into_iter()
        .find(|tool| Path::new(program).ends_with(tool.command()))
}

pub fn run(arguments: Vec<OsString>, link: Option<Tool>) -> ExitCode {
    let binary = match Binary::locate(link) {
        Ok(binary) => binary,
        Err(error) => return fail(NO_BINARY, &error.to_string()),
    };
    let invocation = Invocation::parse(arguments).run_by(&binary.path);
    let ending =
        if !binary.is_reentered && (is_guarded(&invocation) || runs_locked_modules(&invocation)) {
            let kept = invocation.keep_pipes();
            kept.and_then(|()| guard(&binary.identified(), &invocation))
        } else {
            Ok(Ending::Exec)
        };
    match ending {
        Ok(Ending::Exec) => cannot_run(&binary, &binary.exec(&invocation.arguments)),
        Ok(Ending::Stopped | Ending::StoppedByLock) => ExitCode::from(STOPPED),
        Ok(Ending::Ran(outcome)) => exit_like(outcome.status),
        Err(error) => end_with_error(&binary, &error),
    }
}

/// For a command line to which the real binary only prints something, or objects.
pub fn run_and_then_say(arguments: Vec<OsString>, last_line: &str) -> ExitCode {
    let code = match Binary::locate(None) {
        Ok(binary) => match run_users_command(&binary, &Invocation::parse(arguments), false) {
            Ok(outcome) => exit_like(outcome.status),
            Err(error) => cannot_run(&binary, &error),
        },
        Err(error) => fail(NO_BINARY, &error.to_string()),
    };
    console::print_status(last_line);
    code
}

fn fail(code: u8, message: &str) -> ExitCode {
    console::print_status(message);
    ExitCode::from(code)
}

fn cannot_run(binary: &Binary, error: &std::io::Error) -> ExitCode {
    let message = format!("cannot run {}: {error}", binary.path.display());
    fail(CANNOT_EXECUTE, &message)
}

fn end_with_error(binary: &Binary, error: &anyhow::Error) -> ExitCode {
    if let Some(signal) = interruption() {
        return die_by(signal);
    }
    match error.downcast_ref() {
        Some(error) => cannot_run(binary, error),
        None => fail(STOPPED, &format!("{error:#}")),
    }
}

/// Whether a shell asks for completions.
pub fn is_completing() -> bool {
    environment::variable("COMP_LINE").is_some()
}

fn is_guarded(invocation: &Invocation) -> bool {
    // An operand is a saved plan, or the folder of an old Terraform.
    let is_plain = !is_completing() && invocation.operands.is_empty();
    match invocation.command.as_str() {
        "init" | "plan" | "validate" => is_plain,
        "apply" => is_plain && !invocation.is_on("destroy"),
        _ => false,
    }
}

/// No rule stops these commands, but they get the modules' code as `init` does, or run it as a plan does.
fn runs_locked_modules(invocation: &Invocation) -> bool {
    let runs_modules = match invocation.command.as_str() {
        "apply" | "destroy" | "import" | "query" | "refresh" | "test" => true,
        "get" => !invocation.is_on("update"),
        _ => false,
    };
    let has_lock = |dir: PathBuf| module_lock::lock_dir_for(&dir).is_some();
    runs_modules && !is_completing() && invocation.dir().is_ok_and(has_lock)
}

/// `None` if tfguard is to stay out of the run.
fn policy_for(dir: &Path) -> Result<Option<Policy>> {
    let mut store = PolicyStore::default();
    let error = match store.policy_for(dir) {
        Ok(policy) if policy.mode().value == Mode::Off => return Ok(None),
        Ok(policy) => return Ok(Some(policy)),
        Err(error) => error,
    };
    // `TFGUARD_MODE` gets a user past a broken policy, unless that policy may forbid it.
    let mode = PolicyStore::mode_variable();
    let is_lenient = matches!(mode, Ok(Some(Mode::Off | Mode::Warn)));
    if store.may_be_final || !is_lenient {
        return Err(error);
    }
    console::print_status(&format!("{error:#}"));
    Ok(None)
}

fn guard(binary: &Binary, invocation: &Invocation) -> Result<Ending> {
    let Ok(dir) = invocation.dir() else {
        return Ok(Ending::Exec);
    };
    if !Folder::list(&dir).is_ok_and(|folder| folder.holds_a_module(binary.tool)) {
        return Ok(Ending::Exec);
    }
    if let Some(start_dir) = invocation.terragrunts_start_dir() {
        text::show_paths_from(start_dir);
    }
    let Some(policy) = policy_for(&dir)? else {
        return Ok(Ending::Exec);
    };
    let run = GuardedRun::new(binary, invocation, &policy, &dir);
    if !is_guarded(invocation) || environment::variable(HEALING_VARIABLE).is_some() {
        return run.hold_to_the_lock();
    }
    run.carry_out()
}
