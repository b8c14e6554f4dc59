//! One guarded command: the checks before it, the real binary, and the advice after it.

use std::path::Path;

use anyhow::{Result, ensure};

use super::gate::{self, Stage};
use super::preflight::{Preflight, Verdict};
use super::state_move::may_move_state;
use crate::analysis::diagnose::{self, Diagnosis, FailureContext};
use crate::config::{Announced, Manifest, ProviderAddress, RemoteSource};
use crate::diagnostic::Diagnostic;
use crate::invocation::Invocation;
use crate::policy::Policy;
use crate::report::{Report, console};
use crate::repository::Project;
use crate::sys::interruption;
use crate::terraform::{
    Binary, ModuleReleases, Outcome, Output, Runner, run_users_command, supervise, validate,
};

pub enum Ending {
    /// The real binary takes this process's place.
    Exec,
    Stopped,
    Ran(Outcome),
}

pub struct GuardedRun<'a> {
    binary: &'a Binary,
    invocation: &'a Invocation,
    policy: &'a Policy,
    preflight: Preflight<'a>,
    /// The modules that were downloaded in this run.
    announced: Vec<Announced>,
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

    fn terraform(&self) -> std::io::Result<Outcome> {
        run_users_command(self.binary, self.invocation, self.preflight.runs_remotely)
    }

    fn plan_or_apply(&mut self) -> Result<Ending> {
        if self.preflight.check_and_pin(Stage::Plan)? == Verdict::Stop {
            return Ok(Ending::Stopped);
        }
        if self.invocation.command == "apply" {
            return Ok(Ending::Exec);
        }
        Ok(Ending::Ran(self.terraform()?))
    }

    fn init(&mut self) -> Result<Ending> {
        let project = self.preflight.project();
        if self.has_modules_to_fetch(&project) && self.may_fetch_modules(&project) {
            self.fetch_modules(&project)?;
        }
        if self.preflight.check_and_pin(Stage::BeforeInit)? == Verdict::Stop {
            return Ok(Ending::Stopped);
        }
        if may_move_state(&project, self.invocation) {
            ensure!(interruption().is_none(), "interrupted");
            return Ok(Ending::Exec);
        }
        let mut outcome = self.terraform()?;
        if !outcome.status.success()
            && self.preflight.withdraws_pins(&outcome.errors())
            && self.preflight.check_and_pin(Stage::BeforeInit)? == Verdict::GoOn
        {
            outcome = self.terraform()?;
        }
        if !outcome.status.success() {
            return Ok(Ending::Ran(outcome));
        }
        self.preflight.just_fetched |= !self.invocation.is_off("get");
        match self.preflight.check_and_pin(Stage::AfterInit)? {
            Verdict::GoOn => Ok(Ending::Ran(outcome)),
            Verdict::Stop => Ok(Ending::Stopped),
        }
    }

    fn updates_modules(&self, project: &Project) -> bool {
        let mut nodes = project.tree.nodes.iter();
        self.invocation.is_on("upgrade") && nodes.any(|node| node.is_downloaded)
    }

    fn has_modules_to_fetch(&self, project: &Project) -> bool {
        if self.invocation.is_off("get") {
            return false;
        }
        !project.tree.missing.is_empty() || self.updates_modules(project)
    }

    fn may_fetch_modules(&self, project: &Project) -> bool {
        !self.preflight.forbids_the_binary(project) && !gate::denies_a_module(project, self.policy)
    }

    /// The rules must see the modules before `init` installs their providers. A failure is left
    /// for `init` to report.
    fn fetch_modules(&mut self, project: &Project) -> Result<()> {
        let mut arguments = vec!["get", "-no-color"];
        if self.updates_modules(project) {
            arguments.push("-update");
        }
        let before = Manifest::read(&project.data_dir, &[]);
        let get = Runner::for_command(self.binary, project, self.invocation).command(&arguments);
        let outcome = supervise(get, Output::Progress)?;
        self.preflight.just_fetched = outcome.status.success();
        self.announced = Announced::all_in(&String::from_utf8_lossy(&outcome.stdout), &before);
        Ok(())
    }

    fn conclude(mut self, ending: &Ending) {
        self.preflight.name_files_as_written();
        let mut diagnoses = Vec::new();
        match ending {
            Ending::Stopped => self.preflight.show_stop(),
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

    /// Why the run failed, or why the next one will after the pins that this one wrote.
    fn diagnoses(&self, outcome: &Outcome) -> Vec<Diagnosis> {
        let mut errors: Vec<Diagnostic> = Vec::new();
        let mut just_pinned: Vec<&ProviderAddress> = Vec::new();
        if outcome.status.success() {
            let edits = self.preflight.pins.edits.iter();
            just_pinned.extend(edits.filter_map(|edit| edit.provider.as_ref()));
        } else if outcome.status.code() == Some(1) && interruption().is_none() {
            errors = outcome.errors();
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
