//! Where no real plan shows what a module's move does, the code of its two releases is compared.

use anyhow::Result;

use super::Trial;
use crate::engine::real_plans::{NotPlanned, PlanVerdict};
use crate::engine::{Cause, ConsentReason, Findings, Note, Proof, Root, module_majors};
use crate::plan::Change;
use crate::repository::Role;

pub(super) fn check(trial: &Trial, findings: &mut Findings) -> Result<()> {
    let proposal = trial.proposal;
    if !proposal.moves_a_module() || findings.proof == Some(Proof::SamePlan) {
        return Ok(());
    }
    trial.tell("rehearsing");
    let mut rehearsal = module_majors::rehearse(proposal)?;
    for change in &mut rehearsal.changes {
        change.accept(proposal.root.engine.plans.accepted());
    }
    if has_nothing_to_lose(proposal.root, findings.plan.as_ref()) {
        let harms = rehearsal.changes.iter().filter(|change| change.blocks());
        let harms: Vec<Change> = harms.cloned().collect();
        if !harms.is_empty() {
            findings.note(Note::HarmWhereApplied(harms));
        }
    } else {
        for change in &rehearsal.changes {
            if change.blocks() {
                findings.block(Cause::PlanChanges(change.clone()));
            } else if change.needs_consent() {
                findings.ask_consent(ConsentReason::ChangesThePlan);
            }
        }
        findings.rehearsed.clone_from(&rehearsal.changes);
    }
    if !rehearsal.unaccounted.is_empty() {
        findings.note(Note::Unaccounted(rehearsal.unaccounted.clone()));
    }
    findings.rehearsal = Some(rehearsal);
    Ok(())
}

/// Whether it is known that the folder manages nothing.
fn has_nothing_to_lose(root: &Root, plan: Option<&PlanVerdict>) -> bool {
    let project = &root.project;
    let has_no_backend = project.module().backend_block().is_none();
    match plan {
        _ if root.dir.role() != Role::Root => true,
        _ if project.is_stack() => false,
        Some(PlanVerdict::Compared(_)) => true,
        // The file of a `local` backend that was never set up here may lie on another machine.
        Some(PlanVerdict::NotPlanned {
            reason: NotPlanned::NothingExists { other_workspaces },
            ..
        }) => {
            let is_set_up = project.data_dir.join("terraform.tfstate").exists();
            other_workspaces.is_empty() && (has_no_backend || is_set_up || project.unit.is_some())
        }
        _ => {
            has_no_backend
                && project
                    .local_state()
                    .is_some_and(|it| it.resources.is_empty())
        }
    }
}
