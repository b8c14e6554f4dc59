//! The order of steps in each command.

pub mod about;
mod catalog;
pub mod check;
mod consent;
pub mod explain;
pub mod fix;
pub mod heal;
pub mod list;
pub mod lock;
mod manual;
pub mod policy;
mod repository;
pub mod review;
pub mod rules;
pub mod shim;
pub mod upgrade;
mod write;

use std::ffi::OsString;
use std::io::{ErrorKind, IsTerminal, Write};
use std::process::ExitCode;

use anstream::AutoStream;
use anyhow::{Context, Result};

use crate::invocation::Invocation;
pub use crate::invocation::keep_pipes_of_environment;
use crate::report::console;
use crate::sys::{self, environment};
use crate::text;

/// How one of tfguard's own commands ended, when it could do its job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExitStatus {
    Success,
    /// It found errors, or something is still blocked.
    Failure,
}

impl ExitStatus {
    fn failure_if(has_failed: bool) -> Self {
        if has_failed {
            Self::Failure
        } else {
            Self::Success
        }
    }
}

pub fn print(text: &str) -> Result<()> {
    // Straight on stdout, taking the colours out would write each line by itself.
    let mut shown = AutoStream::new(Vec::new(), AutoStream::choice(&std::io::stdout()));
    shown.write_all(text.as_bytes())?;
    finish_printing(std::io::stdout().write_all(&shown.into_inner()))
}

/// A patch must keep every byte, also those that look like a colour. But a terminal would obey them.
fn print_patch(patch: &[u8]) -> Result<()> {
    if std::io::stdout().is_terminal() {
        let shown = text::escape_controls_in_lines(&String::from_utf8_lossy(patch)).to_string();
        return finish_printing(std::io::stdout().write_all(shown.as_bytes()));
    }
    finish_printing(std::io::stdout().write_all(patch))
}

/// A reader that has seen enough, as `head` does, is no failure.
fn finish_printing(written: std::io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the output"),
    }
}

/// Follows the `-chdir` among the arguments that came before a command.
pub fn change_dir(global_arguments: &[OsString]) -> Result<()> {
    let Some(dir) = Invocation::parse(global_arguments.to_vec()).chdir else {
        return Ok(());
    };
    environment::change_dir(&dir).with_context(|| format!("cannot change to {}", dir.display()))
}

pub fn log_filter() -> Option<String> {
    environment::variable("TFGUARD_LOG")?.into_string().ok()
}

/// Ends a command that could not do its job. After a signal, tfguard dies by that signal.
pub fn exit_after(error: &anyhow::Error, code: u8) -> ExitCode {
    if let Some(signal) = sys::interruption() {
        return sys::die_by(signal);
    }
    console::print_status(&format!("{error:#}"));
    ExitCode::from(code)
}
