//! The real plan must stay what it was, but for what the user has accepted by name.

use anyhow::{Result, ensure};

use super::Trial;
use crate::edit::{Fix, PendingEdits};
use crate::engine::real_plans::{PlanFault, PlanVerdict};
use crate::engine::{Cause, ConsentReason, Findings, Move, Proof, Root, SetUp};
use crate::repository::Role;
use crate::rewrite::requirements::replace_version;
use crate::terraform::Replacement;
use crate::version::{Constraint, Release, next_breaking};

pub(super) fn check(trial: &Trial, findings: &mut Findings) -> Result<()> {
    let Some(verdict) = trial.plan()? else {
        return Ok(());
    };
    match verdict {
        PlanVerdict::NotPlanned {
            reason,
            blocks: true,
        } => findings.block(Cause::NotPlanned(reason.clone())),
        PlanVerdict::NotPlanned { .. } => {}
        PlanVerdict::Fails(failure) => {
            let mut through = None;
            if matches!(failure.fault, PlanFault::UnreadableState(_)) {
                through = step_between(trial.proposal.root, &trial.proposal.moves);
            }
            findings.block(Cause::PlanFails(failure.clone(), through.map(Box::new)));
        }
        PlanVerdict::Compared(comparison) => {
            let harms = comparison.difference.blocking().cloned();
            findings
                .obstacles
                .extend(harms.map(|harm| Cause::PlanChanges(harm).into()));
        }
    }
    if verdict.is_same_plan() {
        findings.proof = Some(Proof::SamePlan);
    }
    if verdict.needs_consent() {
        findings.ask_consent(ConsentReason::ChangesThePlan);
    }
    findings.plan = Some(verdict.clone());
    Ok(())
}

impl Trial<'_> {
    /// `None` for a reusable module, which has no state.
    pub(super) fn plan(&self) -> Result<Option<&PlanVerdict>> {
        let root = self.proposal.root;
        if root.dir.role() != Role::Root {
            return Ok(None);
        }
        let judge = || {
            let after = &self.copy()?.copy;
            let set_up_before = || {
                let before = root.set_up_as_it_ran(&[])?;
                ensure!(before.is_ready(), "init fails before the move");
                Ok(before.copy)
            };
            root.plans
                .judge(after, self.proposal.is_rewritten, &set_up_before)
        };
        self.verdict.get_or_try_init(judge).map(Some)
    }
}

impl Root<'_> {
    /// The code as it is, on its locked providers or on those of `back`. A pin that has moved ahead
    /// of them is taken back in the copy.
    pub(super) fn set_up_as_it_ran(&self, back: &[Move]) -> Result<SetUp> {
        let mut fixes = Vec::new();
        for (address, requirement) in &self.project.tree.requirements {
            let named = back.iter().find(|moved| moved.provider() == Some(address));
            let locked = self.project.locked(address).map(|locked| &locked.version);
            let Some(release) = named.map(|moved| &moved.to.version).or(locked) else {
                continue;
            };
            for written in &requirement.constraints {
                if !written.constraint.allows(release) {
                    let edit = replace_version(written, &release.to_string());
                    fixes.push(Fix::safe("took a pin back", vec![edit]));
                }
            }
        }
        let mut edits = PendingEdits::default();
        edits.apply(&fixes)?;
        let changes = edits.changes();
        let replaced: Vec<Replacement> = changes
            .map(|it| (it.path().into(), it.after.bytes.clone()))
            .collect();
        self.set_up(&self.project, &self.edits.loader, back, &replaced)
    }
}

/// The last release of a major writes the state in the form that the next major reads.
fn step_between(root: &Root, moves: &[Move]) -> Option<Move> {
    let crosses =
        |moved: &&Move| moved.provider().is_some() && moved.crosses_a_major() && !moved.goes_down();
    let moved = moves.iter().find(crosses)?;
    let from = moved.old_version()?;
    let major = Constraint::below(&next_breaking(from));
    let last = root
        .engine
        .releases
        .newest_within(&root.project, &moved.dependency, &major);
    let last: Release = last.ok()?.filter(|last| last.version > *from)?;
    Some(moved.instead_to(last))
}
