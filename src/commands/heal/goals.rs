//! Runs the commands that must pass, as the user would see them run.

use anyhow::{Result, ensure};

use super::{Healer, limits};
use crate::commands::lock::keep_platforms;
use crate::edit::PendingEdits;
use crate::model::{Diagnostic, Invocation};
use crate::sys::interruption;
use crate::terraform::{Runner, run_users_command};

pub(super) enum RunOutcome {
    Passed,
    /// The errors of the first command that fails.
    Failed(Vec<Diagnostic>),
}

impl Healer<'_> {
    pub(super) fn run_goals(&mut self) -> Result<RunOutcome> {
        let mut commands = self.goals.to_vec();
        if self.needs_init && commands[0].command != "init" {
            commands.insert(0, commands[0].matching_init());
        }
        for command in &commands {
            if let RunOutcome::Failed(errors) = self.run_one(command)? {
                return Ok(RunOutcome::Failed(errors));
            }
            if command.command != "init" {
                continue;
            }
            let restored = limits::restored_entries(&self.original, &self.project());
            if restored.is_empty() {
                self.needs_init = false;
                // Before any plan, as a saved one is tied to the lock file's checksums.
                self.keep_platforms()?;
                continue;
            }
            ensure!(
                !self.has_restored_entries,
                "init replaces the checksums of a locked version, which is a person's decision"
            );
            tracing::debug!(
                "init selected a locked version again, so its old checksums go back in"
            );
            self.has_restored_entries = true;
            let mut pending = PendingEdits::default();
            pending.apply(&restored)?;
            self.transaction.write(&pending)?;
            return self.run_goals();
        }
        Ok(RunOutcome::Passed)
    }

    fn keep_platforms(&mut self) -> Result<()> {
        let project = self.project();
        let runner = Runner::for_command(self.binary, &project, &self.goals[0]);
        let mut pending = PendingEdits::default();
        self.lost_platforms = keep_platforms(
            &self.packages,
            &runner,
            &self.policy,
            &self.original,
            &project,
            &mut pending,
        )?;
        self.transaction.write(&pending)
    }

    fn run_one(&mut self, command: &Invocation) -> Result<RunOutcome> {
        let runs_remotely = self.original.module().may_run_remotely();
        let outcome = run_users_command(self.binary, command, runs_remotely);
        // Even an interrupted `init` may have written the lock file.
        self.transaction.track(&self.original.lock_path())?;
        let outcome = outcome?;
        ensure!(interruption().is_none(), "interrupted");
        let has_changes = outcome.status.code() == Some(2) && command.is_on("detailed-exitcode");
        if outcome.status.success() || has_changes {
            return Ok(RunOutcome::Passed);
        }
        Ok(RunOutcome::Failed(outcome.errors()))
    }
}
