//! Writes the pins that a root module lacks, for providers and for registry modules alike.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::gate::Stage;
use super::preflight::{Preflight, Review};
use super::proof::{Claim, Objection, Proof};
use crate::analysis::diagnose::Commands;
use crate::analysis::pin::RootProvider;
use crate::analysis::rules::{Finding, incompatible_major, unpinned_module, unpinned_provider};
use crate::commands::write;
use crate::config::ProviderAddress;
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::edit::{Fix, FixOutcome, PendingEdits, WriteScope};
use crate::policy::Mode;
use crate::report::{Edited, console};
use crate::repository::{Graph, Project};
use crate::sys::environment;
use crate::terraform::Runner;
use crate::text;

/// What a pin holds in place.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Pinned {
    Provider(ProviderAddress),
    /// The first of the root module's calls of one source, as in `module.vpc`.
    Module(String),
}

impl Pinned {
    /// `None` if the finding does not call for a pin or an upper bound.
    pub fn from_finding(finding: &Finding) -> Option<Self> {
        if finding.is(&unpinned_module::RULE) {
            return finding.block().map(Self::Module);
        }
        if finding.is(&unpinned_provider::RULE) || finding.is(&incompatible_major::RULE) {
            return finding.provider.clone().map(Self::Provider);
        }
        None
    }
}

/// Why a pin that was due is not there.
pub(super) enum Unwritten {
    /// It was taken back, as no release met it.
    Withdrawn,
    /// The edit cannot be made, or would harm another folder.
    Declined(String),
    Unproven(Objection),
}

/// What this run has done about pins so far.
#[derive(Default)]
pub struct Pins {
    pub edits: Vec<Edited>,
    written: PendingEdits,
    unwritten: BTreeMap<Pinned, Unwritten>,
}

impl Pins {
    pub(super) fn why_unwritten(&self, finding: &Finding) -> Option<&Unwritten> {
        self.unwritten.get(&Pinned::from_finding(finding)?)
    }
}

pub(super) struct DuePin<'r> {
    pinned: Pinned,
    finding: &'r Finding,
    fix: &'r Fix,
    /// `None` if it does not rest on the release that is installed.
    claim: Option<Claim>,
}

impl Preflight<'_> {
    pub(super) fn may_write(&self) -> bool {
        self.policy.mode().value == Mode::Fix
            && self.invocation.command != "apply"
            && !self.invocation.has_read_only_lock()
    }

    pub(super) fn scope(&self) -> WriteScope {
        WriteScope::for_unasked_edits(self.dir)
    }

    /// New pins come before upper bounds, and providers before modules, each in the order of their names.
    pub(super) fn next_pin<'r>(&self, review: &'r Review) -> Option<DuePin<'r>> {
        let project = &review.project;
        if !self.may_write() || !project.tree.is_complete() || self.forbids_the_binary(project) {
            return None;
        }
        let findings = review.findings.iter();
        let due = findings.filter_map(|finding| self.due_pin(project, finding));
        due.min_by_key(|due| {
            (
                due.finding.is(&incompatible_major::RULE),
                due.pinned.clone(),
            )
        })
    }

    /// The pin that a finding calls for, if it may be written at this stage.
    fn due_pin<'r>(&self, project: &Project, finding: &'r Finding) -> Option<DuePin<'r>> {
        let fix = finding.fix.as_ref()?;
        let pinned = Pinned::from_finding(finding)?;
        let is_refused = || self.scope().refusal_of_fix(fix).is_some();
        if !fix.is_safe || self.pins.unwritten.contains_key(&pinned) || is_refused() {
            return None;
        }
        let claim = match &pinned {
            Pinned::Module(name) => Some(Claim::ModulePasses(name.clone())),
            Pinned::Provider(address) => {
                let provider = RootProvider::new(project, self.policy, address)?;
                let works = provider.working().is_some();
                if works && finding.is(&incompatible_major::RULE) {
                    // The lock file holds a release that works, so the upper bound is only advice.
                    return None;
                }
                self.claim_about(&provider)
            }
        };
        // `validate` needs an `init`. Also, excluding the locked version now would fail an `init`
        // that passes without tfguard.
        if claim.is_some() && self.stage == Stage::BeforeInit {
            return None;
        }
        Some(DuePin {
            pinned,
            finding,
            fix,
            claim,
        })
    }

    fn claim_about(&self, provider: &RootProvider) -> Option<Claim> {
        let address = provider.address.clone();
        if !provider.runs_on(provider.selected()?) {
            return Some(Claim::ProviderFails(address));
        }
        // Without a pin, an older OpenTofu would select afresh what Terraform had locked.
        let locked = provider.project.locked(&address);
        let is_carried_over = locked.is_some_and(|locked| locked.is_carried_over);
        if is_carried_over || provider.terms().pin().is_some() {
            return None;
        }
        Some(Claim::ProviderPasses(address))
    }

    /// Writes every pin that is due, proven and harmless, in one transaction.
    pub(super) fn pin_within_graph(&mut self) -> Result<Review> {
        let graph = Arc::new(Graph::around([self.dir]));
        self.usage = Some(graph.usage(self.dir));
        let on_disk = self.project();
        let runner = Runner::for_command(self.binary, &on_disk, self.invocation);
        let proof = Proof::new(&runner, &on_disk);

        let mut pending = PendingEdits::in_graph(&graph);
        let scope = self.scope();
        let mut edits = Vec::new();
        let mut tried = HashSet::new();
        let mut review = self.review(&pending.loader);
        while let Some(due) = self.next_pin(&review) {
            ensure!(tried.insert(due.fix.identity()), "the edit has no effect");
            match with_pin(&pending, &scope, &due, &proof) {
                Ok(with_pin) => {
                    pending = with_pin;
                    edits.push(Edited::new(due.fix, due.finding.provider.as_ref()));
                    review = self.review(&pending.loader);
                }
                Err(unwritten) => {
                    self.pins.unwritten.insert(due.pinned, unwritten);
                }
            }
        }
        write::approve_and_save(pending.clone(), &scope)?;

        edits.iter().for_each(console::edited);
        if !edits.is_empty() && is_in_a_pipeline() {
            console::print_status("a pin protects nothing until it is committed");
        }
        self.pins.edits.extend(edits);
        self.pins.written = pending;
        Ok(review)
    }

    /// A finding must not advise the pin that `validate` has just rejected.
    pub(super) fn note_rejected_pins(&self, review: &mut Review) {
        let commands = Commands {
            tool: self.binary.tool,
            invocation: self.invocation,
        };
        for finding in &mut review.findings {
            let unwritten = self.pins.why_unwritten(finding);
            if let Some(Unwritten::Unproven(Objection::Rejected(reason))) = unwritten {
                let heal = commands.heal();
                finding.fix = None;
                finding.help = None;
                finding.notes = vec![format!(
                    "{reason}, so no pin was written; `{}` looks for a release that runs the code",
                    heal.text()
                )];
            }
        }
    }

    /// Takes this run's pins back if the source offers no release for one of them.
    pub fn withdraws_pins(&mut self, errors: &[Diagnostic]) -> bool {
        let mut unmet = Vec::new();
        for error in errors {
            if matches!(error.kind, ErrorKind::NoMatchingRelease { .. }) {
                unmet.extend(error.providers(self.binary.tool));
            }
        }
        unmet.retain(|address| self.has_pin_from_catalog(address));
        if unmet.is_empty() || write::take_back(&self.pins.written).is_err() {
            return false;
        }
        console::print_status(&format!(
            "took back the pin of {}, as its source offers no such release",
            text::list(&unmet)
        ));
        self.pins.edits.clear();
        for address in unmet {
            let pinned = Pinned::Provider(address);
            self.pins.unwritten.insert(pinned, Unwritten::Withdrawn);
        }
        true
    }

    fn has_pin_from_catalog(&self, address: &ProviderAddress) -> bool {
        let mut edits = self.pins.edits.iter();
        let was_pinned = edits.any(|edit| edit.provider.as_ref() == Some(address));
        let terms = self.policy.provider(address, self.binary.tool);
        was_pinned && terms.pin().is_none() && terms.allowed().is_open()
    }
}

/// The proof comes last, so that `validate` runs only for a pin that can be written.
fn with_pin(
    pending: &PendingEdits,
    scope: &WriteScope,
    due: &DuePin,
    proof: &Proof,
) -> Result<PendingEdits, Unwritten> {
    let mut with_pin = pending.clone();
    if let FixOutcome::Declined(reason) = with_pin.apply_within(scope, &[due.fix]).remove(0) {
        return Err(Unwritten::Declined(reason.to_string()));
    }
    if let Some(claim) = &due.claim
        && let Some(objection) = proof.objection_to(claim)
    {
        tracing::debug!(pinned = ?due.pinned, ?objection, "no pin");
        return Err(Unwritten::Unproven(objection));
    }
    Ok(with_pin)
}

fn is_in_a_pipeline() -> bool {
    let names = ["CI", "TF_IN_AUTOMATION"];
    names.into_iter().find_map(environment::variable).is_some()
}
