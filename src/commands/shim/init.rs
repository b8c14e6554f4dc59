//! A guarded `init`: its modules first, then the rules, then the real run.

use anyhow::{Result, ensure};

use super::download_lines::{self, is_on_one_screen};
use super::gate::{self, Stage};
use super::module_lock::LockGuard;
use super::preflight::Verdict;
use super::run::{Ending, GuardedRun};
use super::state_move::may_move_state;
use crate::config::{Announced, Loader, Manifest};
use crate::repository::Project;
use crate::sys::interruption;
use crate::terraform::locked_modules::Settled;
use crate::terraform::{Outcome, Output, Runner, supervise};

impl GuardedRun<'_> {
    pub(super) fn init(&mut self) -> Result<Ending> {
        let project = self.preflight.project();
        let mut lock = None;
        match LockGuard::find(self.binary, self.invocation, self.policy, &project)? {
            Some(guard) if self.may_fetch_modules(&project) => {
                let settled = self.get_locked_modules(&guard, &project)?;
                if guard.judge(&settled, "before") == Verdict::Stop {
                    return Ok(Ending::StoppedByLock);
                }
                // In `warn` mode, a run goes on as if there were no lock.
                lock = settled.problems.is_empty().then_some((guard, settled));
            }
            _ if self.has_modules_to_fetch(&project) && self.may_fetch_modules(&project) => {
                self.get(&project)?;
            }
            _ => {}
        }
        if self.preflight.check_and_pin(Stage::BeforeInit)? == Verdict::Stop {
            return Ok(Ending::Stopped);
        }
        if may_move_state(&project, self.invocation) {
            ensure!(interruption().is_none(), "interrupted");
            if let Some((guard, settled)) = &lock {
                guard.write(settled)?;
            }
            if !self.invocation.is_on("json") {
                self.download_lines.print_now();
            }
            return Ok(Ending::Exec);
        }
        let mut outcome = self.run_init()?;
        if !outcome.status.success()
            && self.preflight.withdraws_pins(&outcome.errors())
            && self.preflight.check_and_pin(Stage::BeforeInit)? == Verdict::GoOn
        {
            outcome = self.run_init()?;
        }
        if !outcome.status.success() {
            return Ok(Ending::Ran(outcome));
        }
        if let Some((guard, settled)) = lock
            && self.conclude_lock(&guard, settled, &project)? == Verdict::Stop
        {
            return Ok(Ending::StoppedByLock);
        }
        self.preflight.just_fetched |= !self.invocation.is_off("get");
        match self.preflight.check_and_pin(Stage::AfterInit)? {
            Verdict::GoOn => Ok(Ending::Ran(outcome)),
            Verdict::Stop => Ok(Ending::Stopped),
        }
    }

    fn run_init(&mut self) -> std::io::Result<Outcome> {
        let mut lines = std::mem::take(&mut self.download_lines);
        if is_on_one_screen() && !self.invocation.is_on("json") {
            lines.print_now();
        }
        if lines.is_empty() {
            return self.terraform();
        }
        lines.run(self.binary.command(&self.invocation.arguments))
    }

    fn updates_modules(&self) -> bool {
        self.invocation.is_on("upgrade") && !self.invocation.is_off("get")
    }

    fn has_modules_to_fetch(&self, project: &Project) -> bool {
        if self.invocation.is_off("get") {
            return false;
        }
        let has_downloads = project.tree.nodes.iter().any(|node| node.is_downloaded);
        !project.tree.missing.is_empty() || self.updates_modules() && has_downloads
    }

    fn may_fetch_modules(&self, project: &Project) -> bool {
        !self.preflight.forbids_the_binary(project) && !gate::denies_a_module(project, self.policy)
    }

    /// The rules must see the modules before `init` installs their providers. A failure is left
    /// for `init` to report.
    fn get(&mut self, project: &Project) -> Result<Outcome> {
        let mut arguments = vec!["get", "-no-color"];
        // `init -upgrade` fetches every module again, and says so itself.
        let is_repeated = self.updates_modules();
        if is_repeated {
            arguments.push("-update");
        }
        let is_shown = !is_repeated && is_on_one_screen() && !self.invocation.is_on("json");
        let output = if is_shown {
            Output::Progress
        } else {
            Output::Captured
        };
        let before = Manifest::read(&project.data_dir, &[]);
        let get = Runner::for_command(self.binary, project, self.invocation).command(&arguments);
        let outcome = supervise(get, output)?;
        self.preflight.just_fetched = outcome.status.success();

        let printed = String::from_utf8_lossy(&outcome.stdout);
        self.announced.extend(Announced::all_in(&printed, &before));
        if !is_repeated && !is_shown {
            let recorded = Manifest::read(&project.data_dir, &[]);
            self.download_lines.add(&printed, &recorded);
        }
        Ok(outcome)
    }

    fn get_locked_modules(&mut self, guard: &LockGuard, project: &Project) -> Result<Settled> {
        if self.invocation.is_off("get") {
            return guard.verify(&Loader::default());
        }
        if self.updates_modules() {
            if !self.get(project)?.status.success() {
                return Ok(Settled::nothing_yet());
            }
            return guard.take_updates(self.announced.iter().map(|it| it.key.clone()).collect());
        }
        let before = Manifest::read(&project.data_dir, &[]);
        let settled = guard.install(|| self.get(project))?;
        let lines = download_lines::describe(&settled.installed, self.binary.tool);
        let recorded = Manifest::read(&project.data_dir, &[]);
        self.download_lines.add(&lines, &recorded);
        self.announced.extend(Announced::all_in(&lines, &before));
        Ok(settled)
    }

    /// `init` may have fetched modules itself: all under `-upgrade`, those that `get` could not,
    /// and any whose record it does not take for its own.
    fn conclude_lock(
        &mut self,
        guard: &LockGuard,
        mut settled: Settled,
        project: &Project,
    ) -> Result<Verdict> {
        if self.invocation.is_off("get") {
            return Ok(Verdict::GoOn);
        }
        if !settled.is_whole() || self.updates_modules() || !settled.installed.is_empty() {
            if !settled.is_whole() {
                settled = self.get_locked_modules(guard, project)?;
            } else {
                settled = guard.verify_against(&settled.entries, &Loader::default())?;
            }
            if guard.judge(&settled, "after") == Verdict::Stop {
                return Ok(Verdict::Stop);
            }
        }
        guard.write(&settled)?;
        Ok(Verdict::GoOn)
    }
}
