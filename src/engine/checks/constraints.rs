//! Every constraint must allow the release that its provider will have. This needs no Terraform.

use anyhow::Result;

use super::Trial;
use crate::config::{InModule, ProviderAddress, ProviderRequirement, WrittenConstraint};
use crate::engine::{Cause, Dependency, Findings, InUse, Proposal};
use crate::version::Constraint;

pub(super) fn check(trial: &Trial, findings: &mut Findings) -> Result<()> {
    let proposal = trial.proposal;
    let project = &proposal.project;
    for error in project.tree.errors().chain(&project.lock_error) {
        findings.block(Cause::Failed(error.to_string()));
    }
    for (address, requirement) in &project.tree.requirements {
        let moved = proposal.move_of(&Dependency::Provider(address.clone()));
        let (selected, in_use) = match (moved, project.locked(address)) {
            (Some(moved), _) => (Constraint::exactly(&moved.to.version), None),
            (None, Some(locked)) => {
                let version = locked.version.clone();
                (Constraint::exactly(&version), Some(InUse::Locked(version)))
            }
            (None, None) => {
                let asked = asked_by_the_rest(proposal, requirement);
                (asked.clone(), Some(InUse::Asked(asked)))
            }
        };
        let constraints = requirement.constraints.iter();
        for written in constraints.filter(|it| !it.constraint.overlaps(&selected)) {
            block(proposal, address, written, in_use.clone(), findings);
        }
        let foreign = project
            .lock
            .as_ref()
            .and_then(|it| it.foreign_entry(address, project.tool));
        if moved.is_some() && foreign.is_some() {
            findings.block(Cause::ForeignLock(project.tool.other()));
        }
    }
    Ok(())
}

/// What the code asks for outside the modules that move.
fn asked_by_the_rest(proposal: &Proposal, requirement: &ProviderRequirement) -> Constraint {
    let stays = |written: &&InModule<WrittenConstraint>| {
        let place = proposal.place_of(&written.location);
        let mut calls = proposal.moves.iter().filter_map(|moved| moved.module());
        !calls.any(|call| place.is_inside(&call.name()))
    };
    let staying = requirement.constraints.iter().filter(stays);
    let asked = Constraint::all_of(staying.map(|written| &written.constraint));
    // Those are in conflict whatever moves, and `init` says so.
    if !asked.is_satisfiable() {
        return Constraint::default();
    }
    asked
}

fn block(
    proposal: &Proposal,
    address: &ProviderAddress,
    written: &InModule<WrittenConstraint>,
    in_use: Option<InUse>,
    findings: &mut Findings,
) {
    let place = proposal.place_of(&written.location);
    let module = proposal.project.tree[written.module].name();
    let cause = Cause::Needs {
        provider: address.clone(),
        range: written.constraint.clone(),
        asked_by: place.module.clone().unwrap_or(module),
        in_use,
    };
    findings.block_at(place, cause);
}
