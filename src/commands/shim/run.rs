//! One guarded command: the checks before it, the real binary, and the advice after it.

use std::path::Path;

use anyhow::Result;

use super::download_lines::DownloadLines;
use super::gate::Stage;
use super::module_lock::{LockGuard, install_locked, lock_dir_for};
use super::preflight::{Preflight, Verdict};
use crate::analysis::diagnose::{self, Diagnosis, FailureContext};
use crate::config::{Announced, Loader, ProviderAddress, RemoteSource};
use crate::diagnostic::Diagnostic;
use crate::invocation::Invocation;
use crate::policy::Policy;
use crate::report::{Report, console};
use crate::sys::interruption;
use crate::terraform::{Binary, ModuleReleases, Outcome, Runner, run_users_command, validate};

pub enum Ending {
    /// The real binary takes this process's place.
    Exec,
    Stopped,
    /// It has said why.
    StoppedByLock,
    Ran(Outcome),
}

pub struct GuardedRun<'a> {
    pub(super) binary: &'a Binary,
    pub(super) invocation: &'a Invocation,
    pub(super) policy: &'a Policy,
    pub(super) preflight: Preflight<'a>,
    /// The modules that were downloaded in this run.
    pub(super) announced: Vec<Announced>,
    pub(super) download_lines: DownloadLines,
}

impl<'a> GuardedRun<'a> {
    pub fn new(
        binary: &'a Binary,
        invocation: &'a Invocation,
        policy: &'a Policy,
        dir: &'a Path,
    ) -> Self {
        Self {
            binary,
            invocation,
            policy,
            preflight: Preflight::new(binary, invocation, policy, dir),
            announced: Vec::new(),
            download_lines: DownloadLines::default(),
        }
    }

    pub fn carry_out(mut self) -> Result<Ending> {
        let ending = match self.invocation.command.as_str() {
            "init" => self.init()?,
            "validate" => Ending::Ran(self.terraform()?),
            _ => self.plan_or_apply()?,
        };
        self.conclude(&ending);
        Ok(ending)
    }

    /// For a command that gets or runs the modules, but that no rule may stop.
    pub fn hold_to_the_lock(self) -> Result<Ending> {
        let may_go_on = if matches!(&*self.invocation.command, "init" | "get") {
            let project = self.preflight.project();
            install_locked(self.binary, self.invocation, self.policy, &project)?
        } else {
            self.check_the_lock(&Loader::default())? == Verdict::GoOn
        };
        Ok(match may_go_on {
            true => Ending::Exec,
            false => Ending::StoppedByLock,
        })
    }

    fn check_the_lock(&self, loader: &Loader) -> Result<Verdict> {
        if lock_dir_for(self.preflight.dir).is_none() {
            return Ok(Verdict::GoOn);
        }
        let project = self.preflight.load(loader);
        match LockGuard::find(self.binary, self.invocation, self.policy, &project)? {
            Some(guard) => Ok(guard.judge(&guard.verify(loader)?, "before")),
            None => Ok(Verdict::GoOn),
        }
    }

    pub(super) fn terraform(&self) -> std::io::Result<Outcome> {
        run_users_command(self.binary, self.invocation, self.preflight.runs_remotely)
    }

    fn plan_or_apply(&mut self) -> Result<Ending> {
        let loader = Loader::default();
        if self.check_the_lock(&loader)? == Verdict::Stop {
            return Ok(Ending::StoppedByLock);
        }
        if self.preflight.check_and_pin_with(Stage::Plan, loader)? == Verdict::Stop {
            return Ok(Ending::Stopped);
        }
        if self.invocation.command == "apply" {
            return Ok(Ending::Exec);
        }
        Ok(Ending::Ran(self.terraform()?))
    }

    fn conclude(mut self, ending: &Ending) {
        self.preflight.name_files_as_written();
        let mut diagnoses = Vec::new();
        match ending {
            Ending::Stopped => self.preflight.show_stop(),
            Ending::StoppedByLock => {}
            Ending::Exec => self.preflight.show_warnings(&[]),
            Ending::Ran(outcome) => {
                diagnoses = self.diagnoses(outcome);
                self.preflight.show_warnings(&diagnoses);
            }
        }
        console::advise(&diagnoses);
        let report = Report {
            findings: self.preflight.findings,
            edits: self.preflight.pins.edits,
            diagnoses,
            ..Report::default()
        };
        report.save_if_asked();
    }

    /// Why the run failed or destroys something, or why the next one will after the pins that this one wrote.
    fn diagnoses(&self, outcome: &Outcome) -> Vec<Diagnosis> {
        let mut errors: Vec<Diagnostic> = Vec::new();
        let mut just_pinned: Vec<&ProviderAddress> = Vec::new();
        if outcome.status.success() {
            let edits = self.preflight.pins.edits.iter();
            just_pinned.extend(edits.filter_map(|edit| edit.provider.as_ref()));
        }
        if interruption().is_none() {
            errors = outcome.symptoms();
        }
        if errors.is_empty() && just_pinned.is_empty() {
            return Vec::new();
        }

        let project = self.preflight.project();
        let runner = Runner::for_command(self.binary, &project, self.invocation);
        let run_validate = || validate(&runner).unwrap_or_default();
        let list_refs = |source: &RemoteSource| ModuleReleases::refs_of(&runner, source);
        let project = project.into_written().with_announced(&self.announced);
        let invocation = self.invocation.for_unit(project.unit.as_deref());
        let context = FailureContext::new(&project, self.policy, &invocation)
            .with_validate(&run_validate)
            .with_git(&list_refs);

        let mut diagnoses = diagnose::diagnose(&context, &errors);
        diagnoses.extend(diagnose::diagnose_pins(&context, &just_pinned));
        diagnose::for_people(diagnoses, &context.commands)
    }
}
