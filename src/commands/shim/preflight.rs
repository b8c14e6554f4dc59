//! Applies the policy to the module that a command runs in, and writes its pins.

use std::path::Path;

use anyhow::Result;

use crate::analysis::pin::RootProvider;
use crate::analysis::rules::{
    self, Context, Finding, incompatible_major, lock_mismatch, missing_lock_file,
    outside_allowed_versions, unpinned_provider, unreadable_file,
};
use crate::commands::write;
use crate::edit::{Fix, PendingEdits};
use crate::model::{Diagnostic, Invocation, Loader, Project, ProviderAddress, Tool};
use crate::policy::{Level, Mode, Policy, Word};
use crate::report::{Edited, console};
use crate::sys::environment;
use crate::text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    BeforeInit,
    AfterInit,
    /// Before a `plan` or an `apply`.
    Plan,
}

pub struct Preflight<'a> {
    invocation: &'a Invocation,
    policy: &'a Policy,
    dir: &'a Path,
    tool: Tool,
    stage: Stage,
    pub just_fetched: bool,
    pub findings: Vec<Finding>,
    pub edits: Vec<Edited>,
    written: PendingEdits,
    /// Providers whose pin no release met.
    withdrawn: Vec<ProviderAddress>,
}

impl<'a> Preflight<'a> {
    pub fn new(invocation: &'a Invocation, policy: &'a Policy, dir: &'a Path, tool: Tool) -> Self {
        let (findings, edits, written, withdrawn) = Default::default();
        Self {
            invocation,
            policy,
            dir,
            tool,
            stage: Stage::Plan,
            just_fetched: false,
            findings,
            edits,
            written,
            withdrawn,
        }
    }

    pub fn project(&self) -> Project {
        Project::load(&Loader::default(), self.dir, self.tool, self.just_fetched)
    }

    fn judge(&self, loader: &Loader) -> (Project, Vec<Finding>) {
        let mut project = Project::load(loader, self.dir, self.tool, self.just_fetched);
        if self.stage == Stage::BeforeInit && self.invocation.is_on("upgrade") {
            project.lock.iter_mut().for_each(|lock| {
                lock.providers
                    .retain(|address, _| address.host.as_deref() == Some(self.tool.other().host()))
            });
        }
        let role = self
            .policy
            .role_of(&project, self.invocation.plans(), false);
        let mut findings = Context::new(&project, self.policy, role, &[]).findings();
        findings.retain(|finding| {
            self.stage != Stage::BeforeInit || !is_settled_by_init(&project, finding)
        });
        rules::sort_and_merge(&mut findings);
        (project, findings)
    }

    /// The pin or cap that a finding calls for now.
    fn pin_for<'f>(&self, project: &Project, finding: &'f Finding) -> Option<&'f Fix> {
        let is_about_a_pin =
            finding.is(&unpinned_provider::RULE) || finding.is(&incompatible_major::RULE);
        let fix = finding
            .fix
            .as_ref()
            .filter(|_| is_about_a_pin && project.tree.is_complete())?;
        let provider = RootProvider::new(project, self.policy, finding.provider.as_ref()?)?;
        let is_due = match provider.selected() {
            Some(locked) if provider.runs_on(locked) => finding.is(&unpinned_provider::RULE),
            // Excluding the locked version now would fail an init that passes without tfguard.
            // Terraform never reads a provider block that no resource uses, so such a root runs as it is.
            Some(_) => {
                self.stage != Stage::BeforeInit && project.tree.has_resources_of(provider.address)
            }
            None => true,
        };
        (is_due && !self.withdrawn.contains(provider.address)).then_some(fix)
    }

    fn may_write(&self) -> bool {
        self.policy.mode().value == Mode::Fix
            && self.invocation.command != "apply"
            && !self.invocation.has_read_only_lock()
    }

    fn next_pin<'f>(
        &self,
        project: &Project,
        findings: &'f [Finding],
    ) -> Option<(&'f Finding, &'f Fix)> {
        let pins = findings
            .iter()
            .filter(|_| self.may_write())
            .filter_map(|finding| Some((finding, self.pin_for(project, finding)?)));
        pins.filter(|(_, fix)| fix.refusal().is_none())
            .min_by_key(|(finding, _)| (finding.is(&incompatible_major::RULE), &finding.provider))
    }

    fn write_pins(&mut self) -> Result<Vec<Finding>> {
        let (mut pending, mut edits) = (PendingEdits::default(), Vec::<Edited>::new());
        let findings = loop {
            let (project, findings) = self.judge(&pending.loader);
            let Some((finding, fix)) = self.next_pin(&project, &findings) else {
                break findings;
            };
            anyhow::ensure!(
                edits.iter().all(|edit| edit.summary != fix.summary),
                "the edit has no effect"
            );
            pending.apply([fix])?;
            edits.push(Edited::new(fix, finding.provider.as_ref()));
        };
        write::commit(&pending)?;
        edits.iter().for_each(console::edited);
        if !edits.is_empty()
            && ["CI", "TF_IN_AUTOMATION"]
                .into_iter()
                .find_map(environment::variable)
                .is_some()
        {
            console::print_status("a pin protects nothing until it is committed");
        }
        self.edits.extend(edits);
        self.written = pending;
        Ok(findings)
    }

    /// Writes the pins that are due, and says whether the run may go on.
    pub fn check_and_pin(&mut self, stage: Stage) -> bool {
        // `init` drops the other tool's lock entries, so only the first look sees them.
        let earlier = std::mem::take(&mut self.findings)
            .into_iter()
            .filter(|finding| finding.is(&lock_mismatch::RULE));
        self.stage = stage;
        let (project, findings) = self.judge(&Loader::default());
        let written = self
            .next_pin(&project, &findings)
            .is_some()
            .then(|| write::retrying(|| self.write_pins()));
        let written = written.and_then(|written| {
            written
                .inspect_err(|error| console::print_status(&format!("wrote no pin: {error:#}")))
                .ok()
        });
        self.findings = written.unwrap_or(findings);
        self.findings.extend(earlier);
        self.blocking().is_empty()
    }

    /// Takes this run's pins back if the source offers no release for one of them.
    pub fn withdraws_pins(&mut self, errors: &[Diagnostic]) -> bool {
        let unmet = errors
            .iter()
            .filter(|error| error.says("no available releases match"))
            .flat_map(|error| error.providers(self.tool));
        let is_by_catalog = |address: &ProviderAddress| {
            self.edits
                .iter()
                .any(|edit| edit.provider.as_ref() == Some(address))
                && self.policy.provider(address, self.tool).pin().is_none()
                && self.policy.provider(address, self.tool).allowed().is_open()
        };
        self.withdrawn = unmet.filter(is_by_catalog).collect();
        if self.withdrawn.is_empty() || write::take_back(&self.written).is_err() {
            return false;
        }
        console::print_status(&format!(
            "took back the pin of {}, as its source offers no such release",
            text::list(&self.withdrawn)
        ));
        self.edits.clear();
        self.check_and_pin(Stage::BeforeInit)
    }

    fn blocking(&self) -> Vec<&Finding> {
        let stops = |finding: &&Finding| match self.policy.mode().value {
            Mode::Enforce => true,
            Mode::Fix => {
                !finding.is(&unpinned_provider::RULE) && !finding.is(&unreadable_file::RULE)
            }
            Mode::Warn | Mode::Off => false,
        };
        self.findings
            .iter()
            .filter(|finding| finding.level == Level::Error)
            .filter(stops)
            .collect()
    }

    pub fn show_stop(&self) {
        let (errors, mode) = (self.blocking(), self.policy.mode());
        console::errors(&errors);
        let moment = if self.stage == Stage::AfterInit {
            "after"
        } else {
            "before"
        };
        let count = text::count(errors.len(), "error");
        console::print_status(&format!(
            "stopped {moment} {} by {count}; the mode is {} ({})",
            self.invocation.command,
            mode.value.word(),
            mode.origin
        ));
    }

    /// Beside a diagnosis, only a pin that could not be written is worth a line.
    pub fn show_warnings(&self, is_diagnosed: bool) {
        let is_terraforms = |finding: &Finding| {
            finding.is(&unreadable_file::RULE) && self.policy.mode().value == Mode::Fix
        };
        let is_shown = |finding: &&Finding| match is_diagnosed {
            true => finding.is(&unpinned_provider::RULE) && finding.fix.is_some(),
            false => !is_terraforms(finding),
        };
        let mut warnings: Vec<Finding> = self
            .findings
            .iter()
            .filter(is_shown)
            .map(as_warning)
            .collect();
        warnings.sort_by_key(|finding| !finding.is(&unpinned_provider::RULE));
        console::warnings(&warnings);
    }
}

/// A warning has one line, so an unwritten pin goes into its message.
fn as_warning(finding: &Finding) -> Finding {
    let mut warning = Finding {
        level: Level::Warning,
        ..finding.clone()
    };
    if finding.is(&unpinned_provider::RULE) {
        let way = if finding.fix.is_some() {
            finding.help.as_ref()
        } else {
            finding.notes.first()
        };
        warning.message.extend(way.map(|way| format!("; {way}")));
        warning.message.extend(
            finding
                .fix
                .as_ref()
                .and_then(Fix::refusal)
                .map(|why| format!(" (not written: {why})")),
        );
    }
    warning
}

/// Whether `init` may change what a finding is about. The look after it decides.
fn is_settled_by_init(project: &Project, finding: &Finding) -> bool {
    let provider = finding.provider.as_ref();
    let is_foreign = || {
        provider
            .zip(project.lock.as_ref())
            .is_some_and(|(address, lock)| lock.foreign_entry(address, project.tool).is_some())
    };
    let awaits_pin = || {
        provider
            .and_then(|address| project.tree.requirements.get(address))
            .is_some_and(|requirement| !requirement.is_pinned())
    };
    finding.is(&missing_lock_file::RULE)
        || finding.is(&lock_mismatch::RULE) && !is_foreign()
        || finding.is(&outside_allowed_versions::RULE)
            && awaits_pin()
            && finding.path != project.lock_path()
}
