//! Runs Terraform to its end, and reads the errors in what it printed.

use std::io::Result;
use std::process::{Command, ExitStatus};

use super::Binary;
use crate::diagnostic::{Diagnostic, errors_in, with_destructions};
use crate::invocation::Invocation;
use crate::sys::{self, Output};

pub struct Outcome {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// The wrapper of setup-terraform mixes lines for the CI service into Terraform's output.
fn without_workflow_commands(stdout: Vec<u8>) -> Vec<u8> {
    let is_for_ci = |line: &[u8]| line.starts_with(b"::") || line.starts_with(b"[command]");
    let lines = stdout.split_inclusive(|&byte| byte == b'\n');
    if !lines.clone().any(is_for_ci) {
        return stdout;
    }
    let own_lines: Vec<&[u8]> = lines.filter(|line| !is_for_ci(line)).collect();
    own_lines.concat()
}

pub fn supervise(command: Command, output: Output) -> Result<Outcome> {
    let finished = sys::run_supervised(command, output)?;
    Ok(Outcome {
        status: finished.status,
        stdout: without_workflow_commands(finished.stdout),
        stderr: finished.stderr,
    })
}

/// Runs the user's own command in their sight. With `-json`, and in a remote run, errors come on
/// stdout. So does what a plan destroys.
pub fn run_users_command(
    binary: &Binary,
    invocation: &Invocation,
    runs_remotely: bool,
) -> Result<Outcome> {
    let relays_stdout = invocation.is_on("json")
        || invocation.command == "plan"
        || runs_remotely && invocation.plans();
    let command = binary.command(&invocation.arguments);
    supervise(command, Output::Shown { relays_stdout })
}

impl Outcome {
    pub fn errors(&self) -> Vec<Diagnostic> {
        let mut errors = errors_in(&String::from_utf8_lossy(&self.stdout));
        errors.extend(errors_in(&String::from_utf8_lossy(&self.stderr)));
        errors
    }

    /// What may be worth a diagnosis after the user's own command: its errors, and what its plan destroys.
    pub fn symptoms(&self) -> Vec<Diagnostic> {
        let errors = match self.status.code() {
            Some(1) => self.errors(),
            // Under `-detailed-exitcode`, 2 stands for a plan with changes.
            Some(0 | 2) => Vec::new(),
            _ => return Vec::new(),
        };
        with_destructions(errors, &String::from_utf8_lossy(&self.stdout))
    }

    /// The first error, in a line.
    pub fn complaint(&self) -> String {
        if let Some(error) = self.errors().first() {
            return error.brief();
        }
        match String::from_utf8_lossy(&self.stderr).trim().lines().last() {
            Some(last_line) => last_line.into(),
            None => self.status.to_string(),
        }
    }
}
