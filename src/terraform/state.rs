//! Reads and changes the state that the user's command names, through Terraform, even when `init` fails.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};

use super::state_location::{self, StateLocation};
use super::{Outcome, Output, Runner, ScratchCopy, scratch_dir, supervise};
use crate::config::State;
use crate::repository::Project;
use crate::text;

/// How long one command that only reads may take.
const PATIENCE: Duration = Duration::from_secs(300);

pub struct StateAccess {
    runner: Runner,
    /// Where state commands work. `None` is the user's folder.
    scratch: Option<ScratchCopy>,
    pub location: StateLocation,
    /// The state in plain text, as it was last read.
    pub bytes: Vec<u8>,
}

/// A backend's error may quote its address, with the password.
pub(super) fn failure(outcome: &Outcome) -> anyhow::Error {
    anyhow::anyhow!("{}", text::without_secrets(&outcome.complaint()))
}

fn stdout_of(outcome: Outcome) -> Result<Vec<u8>> {
    if !outcome.status.success() {
        return Err(failure(&outcome));
    }
    Ok(outcome.stdout)
}

/// Runs a command that holds no lock, so that it can be given up.
pub(super) fn read_only(command: Command) -> Result<Outcome> {
    Ok(supervise(command, Output::CapturedWithin(PATIENCE))?)
}

/// The state that the user's command works on. A plain local file is read without Terraform.
pub fn read_state(runner: &Runner, project: &Project) -> Result<State> {
    if let Some(file) = state_location::apparent_file(runner, project) {
        let bytes = State::bytes_at(&file)?;
        if let Some(state) = State::parse(&bytes, project.tool, &project.tree) {
            return Ok(state);
        }
        tracing::debug!("the state's file is encrypted or old, so Terraform must read it");
    }
    StateAccess::open(runner, project)?.state(project)
}

impl StateAccess {
    /// Takes no lock and changes nothing. It fails unless it is sure which state the command names.
    pub fn open(runner: &Runner, project: &Project) -> Result<Self> {
        Runner::ensure_may_start_in(project)?;
        state_location::ensure_backend_is_on(runner, project)?;
        if let Some(location) = state_location::in_users_folder(runner, project) {
            match Self::read(runner, None, location) {
                Ok(access) => return Ok(access),
                // It timed out or was interrupted, so another try would only double the wait.
                Err(error) if error.is::<std::io::Error>() => return Err(error),
                Err(_) => tracing::debug!("state pull fails in the user's folder"),
            }
        }
        let (scratch, location) = state_location::in_scratch_folder(runner, project)?;
        Self::read(runner, Some(scratch), location)
    }

    fn read(
        runner: &Runner,
        scratch: Option<ScratchCopy>,
        location: StateLocation,
    ) -> Result<Self> {
        tracing::debug!(%location, in_scratch_folder = scratch.is_some(), "reading the state");
        let mut access = Self {
            runner: runner.clone(),
            scratch,
            location,
            bytes: Vec::new(),
        };
        access.refresh()?;
        Ok(access)
    }

    fn command(&self, arguments: &[impl AsRef<OsStr>]) -> Command {
        match &self.scratch {
            Some(scratch) => scratch.command(arguments),
            None => self.runner.command(arguments),
        }
    }

    /// Reads the state again.
    pub fn refresh(&mut self) -> Result<()> {
        self.bytes = stdout_of(read_only(self.command(&["state", "pull"]))?)?;
        Ok(())
    }

    pub fn state(&self, project: &Project) -> Result<State> {
        State::parse(&self.bytes, project.tool, &project.tree).context("its format is unknown")
    }

    /// Runs `state SUBCOMMAND`, which takes the state's lock and waits for it as the user's flags say.
    pub fn change(&self, subcommand: &str, arguments: &[String]) -> Result<()> {
        // Terraform's own backup would be readable by everybody.
        let private = scratch_dir()?;
        let mut backup = OsString::from("-backup=");
        backup.push(private.path().join("backup"));
        let mut line = vec!["state".into(), subcommand.into(), backup];
        line.extend(arguments.iter().map(OsString::from));
        stdout_of(supervise(self.command(&line), Output::Captured)?)?;
        Ok(())
    }

    /// The state as it is stored, or for a remote one, as OpenTofu would store it in a file.
    /// The plain text goes through a pipe and reaches no disk.
    pub fn stored_bytes(&self, project: &Project) -> Result<Vec<u8>> {
        if let Some(file) = &self.location.file {
            return Ok(State::bytes_at(file)?);
        }
        self.encrypted(project, self.bytes.clone())
    }

    /// A state in plain text, as OpenTofu would store it in a file under the root's keys.
    pub fn encrypted(&self, project: &Project, plain: Vec<u8>) -> Result<Vec<u8>> {
        let scratch = state_location::with_keys(&self.runner, project, &[])?;
        let (reader, mut writer) = std::io::pipe()?;
        let mut push = scratch.command(&["state", "push", "-"]);
        push.stdin(reader);
        std::thread::spawn(move || writer.write_all(&plain));
        stdout_of(supervise(push, Output::Captured)?)?;
        Ok(fs_err::read(scratch.dir.join("terraform.tfstate"))?)
    }
}
