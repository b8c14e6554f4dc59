//! Runs Terraform to its end, and reads the errors in what it printed.

use std::io::Result;
use std::process::{Command, ExitStatus};

use crate::model::{Diagnostic, errors_in};
use crate::sys::{self, Finished, Output};

pub struct Outcome {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

pub fn supervise(command: Command, output: Output) -> Result<Outcome> {
    let Finished {
        status,
        stdout,
        stderr,
    } = sys::run_supervised(command, output)?;
    Ok(Outcome {
        status,
        stdout,
        stderr,
    })
}

impl Outcome {
    pub fn errors(&self) -> Vec<Diagnostic> {
        let mut errors = errors_in(&String::from_utf8_lossy(&self.stdout));
        errors.extend(errors_in(&String::from_utf8_lossy(&self.stderr)));
        errors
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
