//! Runs the commands that must pass, as the user would see them run.

use anyhow::{Result, ensure};

use super::gate::Stop;
use super::{Healer, lock_entries};
use crate::commands::shim::gate::Stage;
use crate::commands::shim::module_lock::install_locked;
use crate::config::{Announced, Manifest};
use crate::diagnostic::Diagnostic;
use crate::edit::PendingEdits;
use crate::engine::platforms::keep_platforms;
use crate::invocation::Invocation;
use crate::sys::interruption;
use crate::terraform::{Outcome, Output, Runner, run_users_command, supervise};

pub(super) enum RunOutcome {
    /// With what the plan destroys, if one was made.
    Passed(Vec<Diagnostic>),
    /// The errors of the first command that fails, and what it would destroy.
    Failed(Vec<Diagnostic>),
    Stopped(Stop),
    /// The module lock does not hold. That has been printed.
    StoppedByLock,
}

fn with_flag(command: &Invocation, flag: &str) -> Invocation {
    let mut arguments = command.arguments.clone();
    let after_its_name = arguments.len() - command.own_arguments().len() + 1;
    arguments.insert(after_its_name, flag.into());
    Invocation::parse(arguments)
}

impl Healer<'_> {
    pub(super) fn run_goals(&mut self) -> Result<RunOutcome> {
        let mut commands = self.goals.to_vec();
        if self.needs_init && commands[0].command != "init" {
            commands.insert(0, commands[0].matching_init());
        }
        if self.needs_init && self.reconfigures {
            commands[0] = with_flag(&commands[0], "-reconfigure");
        }
        let outcome = self.run_in_order(&commands)?;
        let goal = self.last_goal();
        match outcome {
            RunOutcome::Stopped(_) if goal.plans() => self.look_for_errors_without_planning(),
            RunOutcome::Passed(_) if self.goals[0].command == "init" => {
                let stop = self.stop_at(Stage::AfterInit, &self.goals[0]);
                Ok(stop.map_or(outcome, RunOutcome::Stopped))
            }
            outcome => Ok(outcome),
        }
    }

    /// The policy may stop a plan for the very break that a cure removes, and `validate` shows that too.
    fn look_for_errors_without_planning(&mut self) -> Result<RunOutcome> {
        let plan = self.last_goal();
        let outcome = self.run_in_order(&[plan.matching_init(), plan.matching_validate()])?;
        match outcome {
            // `init` may have been all that was missing.
            RunOutcome::Passed(_) => self.run_in_order(std::slice::from_ref(plan)),
            outcome => Ok(outcome),
        }
    }

    fn run_in_order(&mut self, commands: &[Invocation]) -> Result<RunOutcome> {
        let mut destructions = Vec::new();
        for command in commands {
            if let Some(stop) = self.stop_before(command) {
                return Ok(RunOutcome::Stopped(stop));
            }
            if command.command == "init" && !self.install_locked_modules(command)? {
                return Ok(RunOutcome::StoppedByLock);
            }
            match self.run_one(command)? {
                RunOutcome::Passed(found) => destructions = found,
                outcome => return Ok(outcome),
            }
            if command.command != "init" {
                continue;
            }
            let restored = lock_entries::restored_entries(&self.original, &self.project());
            if restored.is_empty() {
                self.needs_init = false;
                self.reconfigures = false;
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
            self.transaction.apply(&self.approve(pending)?)?;
            return self.run_in_order(commands);
        }
        Ok(RunOutcome::Passed(destructions))
    }

    /// Bare Terraform knows nothing of the module lock. Returns whether the run may go on.
    fn install_locked_modules(&self, init: &Invocation) -> Result<bool> {
        // Terragrunt has not made its copy yet, so it runs the shim for that.
        if self.terragrunt.is_some() {
            return Ok(true);
        }
        install_locked(self.binary, init, &self.policy, &self.project())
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
        self.transaction.apply(&self.approve(pending)?)
    }

    /// Only the output of `init` tells which release of a module it failed on, so that is read too.
    fn start(&self, command: &Invocation) -> std::io::Result<Outcome> {
        if let Some(terragrunt) = &self.terragrunt {
            return terragrunt.run(command);
        }
        if command.command == "init" {
            let init = self.binary.command(&command.arguments);
            return supervise(
                init,
                Output::Shown {
                    relays_stdout: true,
                },
            );
        }
        let runs_remotely = self.original.module().may_run_remotely();
        run_users_command(self.binary, command, runs_remotely)
    }

    fn run_one(&mut self, command: &Invocation) -> Result<RunOutcome> {
        let before = Manifest::read(&self.project().data_dir, &[]);
        let outcome = self.start(command);
        // Even an interrupted `init` may have written the lock file.
        self.transaction.track(&self.original.lock_path())?;
        let outcome = outcome?;
        ensure!(interruption().is_none(), "interrupted");
        if command.command == "init" {
            self.announced = Announced::all_in(&String::from_utf8_lossy(&outcome.stdout), &before);
        }
        let has_changes = outcome.status.code() == Some(2) && command.is_on("detailed-exitcode");
        if outcome.status.success() || has_changes {
            return Ok(RunOutcome::Passed(outcome.symptoms()));
        }
        self.has_failed_in_a_plan = command.plans();
        Ok(RunOutcome::Failed(outcome.symptoms()))
    }
}
