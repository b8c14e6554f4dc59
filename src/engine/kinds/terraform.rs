//! Terraform or OpenTofu itself as a dependency. `core_version` knows its files and its language.

use std::sync::Arc;

use anyhow::Result;

use crate::engine::core_version::CoreTarget;
use crate::engine::{
    Aim, Cause, Choice, ConsentReason, Dependency, Findings, Goal, Move, Note, Pin, Proposal, Root,
    Stay, Subject, Want,
};
use crate::version::{Constraint, Release};

pub(super) fn dependency(goal: &Goal) -> Option<Dependency> {
    match &goal.subject {
        Subject::Terraform(target) => Some(Dependency::Terraform(target.clone())),
        _ => None,
    }
}

pub(super) fn in_use(root: &Root, target: &CoreTarget) -> Option<Release> {
    target
        .in_use(&root.edits.loader, &root.project)
        .map(Release::in_registry)
}

/// No source lists its releases, so the user names one.
pub(super) fn choose(root: &Root, target: &Arc<CoreTarget>) -> Choice {
    let to = Release::in_registry(target.release.clone());
    let from = in_use(root, target);
    if let Some(from) = from.clone().filter(|from| from.version > to.version) {
        return Choice::Stays(Stay::AheadOfRelease(from, to));
    }
    Choice::Moves(Want {
        range: Constraint::exactly(&to.version),
        newest: Move {
            dependency: Dependency::Terraform(target.clone()),
            from,
            to,
            pin: Pin::GivesWay,
        },
        aim: Aim::Named,
    })
}

pub(super) fn rewrite(proposal: &mut Proposal, findings: &mut Findings) -> Result<()> {
    let Some(target) = proposal.moves.iter().find_map(Move::terraform).cloned() else {
        return Ok(());
    };
    let (root, downloads) = (proposal.root, proposal.downloads.clone());
    let read = |loader: &_| root.read(loader, downloads.as_deref());
    let rewritten = target.rewrite(&mut proposal.edits, &read)?;
    proposal.is_rewritten |= rewritten.changes_code;
    proposal.read_again()?;

    for (place, obstacle) in rewritten.obstacles {
        findings.block_at(place, Cause::Terraform(target.clone(), obstacle));
    }
    if rewritten.moves_a_called_module {
        findings.ask_consent(ConsentReason::MovesACalledModule);
    }
    if rewritten.needs_reconfigure {
        findings.note(Note::NeedsReconfigure(target.tool));
    }
    if target.binary.is_none() {
        findings.note(Note::NotInstalled(target));
    }
    Ok(())
}
