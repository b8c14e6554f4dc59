//! Applies the policy to the module that a command runs in.

use std::cell::OnceCell;
use std::path::Path;

use anyhow::{Result, ensure};

use super::gate::{self, Stage};
use super::pins::Pins;
use crate::analysis::rules::{Finding, lock_mismatch, unpinned_provider};
use crate::commands::write;
use crate::config::{LOCK_FILE, LazyState, Loader};
use crate::edit::Recovery;
use crate::engine::state;
use crate::git;
use crate::invocation::Invocation;
use crate::policy::Policy;
use crate::report::console;
use crate::repository::{Project, Role, RoleReason, Usage};
use crate::sys::interruption;
use crate::terraform::Binary;
use crate::terragrunt::is_terragrunt_copy;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    GoOn,
    Stop,
}

/// The project at one moment, and what the rules find in it.
pub(super) struct Review {
    pub project: Project,
    pub findings: Vec<Finding>,
}

pub struct Preflight<'a> {
    pub(super) binary: &'a Binary,
    pub(super) invocation: &'a Invocation,
    pub(super) policy: &'a Policy,
    pub(super) dir: &'a Path,
    pub(super) stage: Stage,
    /// `None` until the graph has been asked. A run with nothing to write or to stop never asks.
    pub(super) usage: Option<Usage>,
    state: LazyState,
    /// The binary is asked for its version at most once.
    binary_findings: OnceCell<Vec<Finding>>,
    /// Known once the code has been checked.
    pub runs_remotely: bool,
    pub just_fetched: bool,
    pub findings: Vec<Finding>,
    pub pins: Pins,
}

impl<'a> Preflight<'a> {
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
            dir,
            stage: Stage::Plan,
            usage: is_terragrunt_copy(dir).then_some(Usage::Unit),
            state: state::of_command(binary, invocation, dir),
            binary_findings: OnceCell::new(),
            runs_remotely: false,
            just_fetched: false,
            findings: Vec::new(),
            pins: Pins::default(),
        }
    }

    pub(super) fn load(&self, loader: &Loader) -> Project {
        let tool = self.binary.tool;
        Project::for_command(loader, self.dir, tool, self.invocation, self.just_fetched)
            .with_state(&self.state)
    }

    /// The project as it is on disk now.
    pub fn project(&self) -> Project {
        let project = self.load(&Loader::default());
        match &self.usage {
            Some(usage) => project.with_usage(usage.clone()),
            None => project,
        }
    }

    /// Writes the pins that are due, and says whether the run may go on.
    pub fn check_and_pin(&mut self, stage: Stage) -> Result<Verdict> {
        self.check_and_pin_with(stage, Loader::default())
    }

    /// `loader` may have read the project already.
    pub fn check_and_pin_with(&mut self, stage: Stage, mut loader: Loader) -> Result<Verdict> {
        self.stage = stage;
        if self.may_write() {
            match write::recover_from_kills([self.dir]) {
                Ok(Recovery::FilesRestored) => loader = Loader::default(),
                Ok(_) => {}
                Err(error) => console::print_status(&format!("{error:#}")),
            }
        }
        let mut review = self.review(&loader);
        self.runs_remotely = review.project.module().may_run_remotely();
        if self.needs_graph(&review) {
            let pinned = write::retrying(|| self.pin_within_graph());
            ensure!(interruption().is_none(), "interrupted");
            review = pinned.unwrap_or_else(|error| {
                console::print_status(&format!("wrote no pin: {error:#}"));
                self.review(&Loader::default())
            });
        }
        self.note_rejected_pins(&mut review);

        // `init` drops the other tool's lock entries, so only the first look sees them.
        let mut earlier = std::mem::replace(&mut self.findings, review.findings);
        earlier.retain(|finding| finding.is(&lock_mismatch::RULE));
        self.findings.extend(earlier);

        if gate::stopping(&self.findings, self.policy).is_empty() {
            return Ok(Verdict::GoOn);
        }
        Ok(Verdict::Stop)
    }

    pub(super) fn review(&self, loader: &Loader) -> Review {
        let mut project = self.load(loader);
        if self.stage == Stage::BeforeInit
            && self.invocation.is_on("upgrade")
            && let Some(lock) = &mut project.lock
        {
            // Terraform is about to select afresh, and to drop the other tool's entries unseen.
            let other_host = self.binary.tool.other().host();
            lock.providers
                .retain(|address, _| address.host.as_deref() == Some(other_host));
        }
        let role = self.role(loader, &project);
        let mut findings = gate::findings(&project, self.policy, role, self.stage);
        findings.extend_from_slice(self.binary_findings(&project));
        Review { project, findings }
    }

    fn binary_findings(&self, project: &Project) -> &[Finding] {
        let ask = || gate::binary_findings(self.binary, self.invocation, project, self.policy);
        self.binary_findings.get_or_init(ask)
    }

    /// Such a binary fetches nothing, and its selection is no ground for a pin.
    pub fn forbids_the_binary(&self, project: &Project) -> bool {
        !gate::stopping(self.binary_findings(project), self.policy).is_empty()
    }

    /// The graph can only turn a root into a reusable module, so without it this errs towards a root.
    fn role(&self, loader: &Loader, project: &Project) -> Role {
        if let Some(role) = self.policy.named_role(&project.governed_dir()) {
            return role;
        }
        let usage = self.usage.clone().unwrap_or(Usage::Uncalled);
        let reason = RoleReason::find(loader, project.module(), usage, self.invocation.plans());
        // An `init` writes a lock file wherever it runs, also in a module that others call from afar.
        if reason == RoleReason::HasLockFile && !git::is_tracked(&self.dir.join(LOCK_FILE)) {
            tracing::debug!("reusable, because only an uncommitted lock file speaks for a root");
            return Role::Reusable;
        }
        tracing::debug!(role = ?reason.role(), "because {reason}");
        reason.role()
    }

    /// Whether the run is about to write, to stop, or to say that a root lacks a pin.
    fn needs_graph(&self, review: &Review) -> bool {
        if self.next_pin(review).is_some() {
            return true;
        }
        if self.usage.is_some() {
            return false;
        }
        let mut findings = review.findings.iter();
        let lacks_pin = findings.any(|finding| finding.is(&unpinned_provider::RULE));
        let will_speak = lacks_pin && self.stage != Stage::BeforeInit;
        will_speak || !gate::stopping(&review.findings, self.policy).is_empty()
    }

    pub fn show_stop(&self) {
        let command = &self.invocation.command;
        gate::show_stop(&self.findings, self.policy, self.stage, command);
    }
}
