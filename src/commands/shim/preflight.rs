//! Applies the policy to the module that a command runs in, and writes its pins.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::gate::{self, Stage};
use crate::analysis::pin::RootProvider;
use crate::analysis::rules::{
    Finding, incompatible_major, lock_mismatch, unpinned_provider, unreadable_file,
};
use crate::commands::{state, write};
use crate::edit::{Fix, FixOutcome, PendingEdits};
use crate::model::{
    Diagnostic, ErrorKind, Graph, Invocation, LOCK_FILE, LazyState, Loader, Project,
    ProviderAddress, Role, RoleReason, Tool, Usage, is_terragrunt_copy,
};
use crate::policy::{Level, Mode, Policy};
use crate::report::{Edited, console};
use crate::sys::{environment, git};
use crate::terraform::Binary;
use crate::text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    GoOn,
    Stop,
}

/// The project at one moment, and what the rules find in it.
struct Review {
    project: Project,
    findings: Vec<Finding>,
}

pub struct Preflight<'a> {
    invocation: &'a Invocation,
    policy: &'a Policy,
    dir: &'a Path,
    tool: Tool,
    state: LazyState,
    /// Known once the code has been checked.
    pub runs_remotely: bool,
    stage: Stage,
    /// `None` until the graph has been asked. A run with nothing to write or to stop never asks.
    usage: Option<Usage>,
    pub just_fetched: bool,
    pub findings: Vec<Finding>,
    pub edits: Vec<Edited>,
    written: PendingEdits,
    /// Providers whose pin no release met.
    withdrawn: Vec<ProviderAddress>,
    /// Why a provider's pin was not written.
    declined: BTreeMap<ProviderAddress, String>,
}

impl<'a> Preflight<'a> {
    pub fn new(
        invocation: &'a Invocation,
        policy: &'a Policy,
        dir: &'a Path,
        binary: &Binary,
    ) -> Self {
        Self {
            invocation,
            policy,
            dir,
            tool: binary.tool,
            state: state::of_command(binary, invocation, dir),
            runs_remotely: false,
            stage: Stage::Plan,
            usage: is_terragrunt_copy(dir).then_some(Usage::Unit),
            just_fetched: false,
            findings: Vec::new(),
            edits: Vec::new(),
            written: PendingEdits::default(),
            withdrawn: Vec::new(),
            declined: BTreeMap::new(),
        }
    }

    fn load(&self, loader: &Loader) -> Project {
        Project::for_command(
            loader,
            self.dir,
            self.tool,
            self.invocation,
            self.just_fetched,
        )
        .with_state(&self.state)
    }

    pub fn project(&self) -> Project {
        let project = self.load(&Loader::default());
        match &self.usage {
            Some(usage) => project.with_usage(usage.clone()),
            None => project,
        }
    }

    /// Writes the pins that are due, and says whether the run may go on.
    pub fn check_and_pin(&mut self, stage: Stage) -> Verdict {
        self.stage = stage;
        if self.may_write()
            && let Err(error) = write::recover_from_kills([self.dir])
        {
            console::print_status(&format!("{error:#}"));
        }
        let mut review = self.review(&Loader::default());
        self.runs_remotely = review.project.module().may_run_remotely();
        if self.needs_graph(&review) {
            review = write::retrying(|| self.pin_within_graph()).unwrap_or_else(|error| {
                console::print_status(&format!("wrote no pin: {error:#}"));
                self.review(&Loader::default())
            });
        }
        // `init` drops the other tool's lock entries, so only the first look sees them.
        let mut earlier = std::mem::replace(&mut self.findings, review.findings);
        earlier.retain(|finding| finding.is(&lock_mismatch::RULE));
        self.findings.extend(earlier);

        if gate::stopping(&self.findings, self.policy).is_empty() {
            Verdict::GoOn
        } else {
            Verdict::Stop
        }
    }

    fn review(&self, loader: &Loader) -> Review {
        let mut project = self.load(loader);
        if self.stage == Stage::BeforeInit
            && self.invocation.is_on("upgrade")
            && let Some(lock) = &mut project.lock
        {
            // Terraform is about to select afresh, and to drop the other tool's entries unseen.
            let other_host = self.tool.other().host();
            lock.providers
                .retain(|address, _| address.host.as_deref() == Some(other_host));
        }
        let findings = gate::findings(
            &project,
            self.policy,
            self.role(loader, &project),
            self.stage,
        );
        Review { project, findings }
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
        let lacks_pin = review
            .findings
            .iter()
            .any(|finding| finding.is(&unpinned_provider::RULE));
        let will_speak = lacks_pin && self.stage != Stage::BeforeInit;
        self.usage.is_none()
            && (will_speak || !gate::stopping(&review.findings, self.policy).is_empty())
    }

    fn pin_within_graph(&mut self) -> Result<Review> {
        let graph = Arc::new(Graph::around([self.dir]));
        self.usage = Some(graph.usage(self.dir));
        let mut pending = PendingEdits::in_graph(&graph);
        let mut edits = Vec::new();
        let mut applied = std::collections::HashSet::new();
        let review = loop {
            let review = self.review(&pending.loader);
            let Some((provider, fix)) = self.next_pin(&review) else {
                break review;
            };
            ensure!(applied.insert(fix.identity()), "the edit has no effect");
            match pending.apply_harmless(&[fix]).remove(0) {
                FixOutcome::Declined(reason) => {
                    _ = self.declined.insert(provider.clone(), reason.to_string())
                }
                _ => edits.push(Edited::new(fix, Some(provider))),
            }
        };
        write::commit(&pending)?;

        edits.iter().for_each(console::edited);
        let is_pipeline = ["CI", "TF_IN_AUTOMATION"]
            .into_iter()
            .find_map(environment::variable)
            .is_some();
        if is_pipeline && !edits.is_empty() {
            console::print_status("a pin protects nothing until it is committed");
        }
        self.edits.extend(edits);
        self.written = pending;
        Ok(review)
    }

    fn may_write(&self) -> bool {
        self.policy.mode().value == Mode::Fix
            && self.invocation.command != "apply"
            && !self.invocation.has_read_only_lock()
    }

    /// New pins come before upper bounds, and each kind in the order of the providers' names.
    fn next_pin<'r>(&self, review: &'r Review) -> Option<(&'r ProviderAddress, &'r Fix)> {
        if !self.may_write() {
            return None;
        }
        let due = review
            .findings
            .iter()
            .filter(|finding| self.is_due(&review.project, finding));
        let first =
            due.min_by_key(|finding| (finding.is(&incompatible_major::RULE), &finding.provider))?;
        first.provider.as_ref().zip(first.fix.as_ref())
    }

    /// Whether a finding calls for a pin or an upper bound that may be written now.
    fn is_due(&self, project: &Project, finding: &Finding) -> bool {
        let is_about_a_pin =
            finding.is(&unpinned_provider::RULE) || finding.is(&incompatible_major::RULE);
        let (Some(fix), Some(address)) = (&finding.fix, &finding.provider) else {
            return false;
        };
        if !is_about_a_pin || !project.tree.is_complete() || fix.refusal().is_some() {
            return false;
        }
        if self.withdrawn.contains(address) || self.declined.contains_key(address) {
            return false;
        }
        let Some(provider) = RootProvider::new(project, self.policy, address) else {
            return false;
        };
        match provider.selected() {
            Some(locked) if provider.runs_on(locked) => finding.is(&unpinned_provider::RULE),
            // Excluding the locked version now would fail an init that passes without tfguard.
            Some(_) => self.stage != Stage::BeforeInit,
            None => true,
        }
    }

    /// Takes this run's pins back if the source offers no release for one of them.
    pub fn withdraws_pins(&mut self, errors: &[Diagnostic]) -> bool {
        let is_from_catalog = |address: &ProviderAddress| {
            let terms = self.policy.provider(address, self.tool);
            let was_pinned = self
                .edits
                .iter()
                .any(|edit| edit.provider.as_ref() == Some(address));
            was_pinned && terms.pin().is_none() && terms.allowed().is_open()
        };
        self.withdrawn = errors
            .iter()
            .filter(|error| matches!(error.kind, ErrorKind::NoMatchingRelease { .. }))
            .flat_map(|error| error.providers(self.tool))
            .filter(is_from_catalog)
            .collect();
        if self.withdrawn.is_empty() || write::take_back(&self.written).is_err() {
            return false;
        }
        console::print_status(&format!(
            "took back the pin of {}, as its source offers no such release",
            text::list(&self.withdrawn)
        ));
        self.edits.clear();
        self.check_and_pin(Stage::BeforeInit) == Verdict::GoOn
    }

    pub fn show_stop(&self) {
        gate::show_stop(
            &self.findings,
            self.policy,
            self.stage,
            &self.invocation.command,
        );
    }

    /// Beside a diagnosis, only a pin that could not be written is worth a line.
    pub fn show_warnings(&self, is_diagnosed: bool) {
        let is_shown = |finding: &&Finding| {
            if is_diagnosed {
                return finding.is(&unpinned_provider::RULE) && finding.fix.is_some();
            }
            let is_left_to_terraform =
                finding.is(&unreadable_file::RULE) && self.policy.mode().value == Mode::Fix;
            !is_left_to_terraform
        };
        let mut warnings: Vec<Finding> = self
            .findings
            .iter()
            .filter(is_shown)
            .map(|finding| self.as_warning(finding))
            .collect();
        warnings.sort_by_key(|finding| !finding.is(&unpinned_provider::RULE));
        console::warnings(&warnings);
    }

    /// A warning has one line, so an unwritten pin goes into its message.
    fn as_warning(&self, finding: &Finding) -> Finding {
        let mut warning = Finding {
            level: Level::Warning,
            ..finding.clone()
        };
        if !finding.is(&unpinned_provider::RULE) {
            return warning;
        }
        let way_out = match finding.fix {
            Some(_) => finding.help.as_ref(),
            None => finding.notes.first(),
        };
        if let Some(way_out) = way_out {
            warning.message += &format!("; {way_out}");
        }
        if let Some(reason) = self.reason_not_written(finding) {
            warning.message += &format!(" (not written: {reason})");
        }
        warning
    }

    fn reason_not_written(&self, finding: &Finding) -> Option<String> {
        match finding.fix.as_ref()?.refusal() {
            Some(refusal) => Some(refusal.to_string()),
            None => self.declined.get(finding.provider.as_ref()?).cloned(),
        }
    }
}
