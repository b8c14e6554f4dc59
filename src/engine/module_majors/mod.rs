//! Takes a caller across a module's major: rewrites the call, mends what its plan shows, and
//! rehearses the move where no real plan can be made.

pub(super) mod dependents;
pub(super) mod subfolders;
mod variables;

use std::path::PathBuf;

use anyhow::Result;

use super::place::file_in;
use super::real_plans::PlanVerdict;
use super::{Cause, Findings, Move, Note, Place, Proposal};
use crate::edit::{Change, PendingEdits};
use crate::hcl::File;
use crate::rewrite::generated;
use crate::rewrite::module_major::{
    CallMove, ModuleMajor, RealPlan, Rehearsal, Rewrite, STACK_BYTES, Side,
};

/// Adds the edits that the new releases need in any case: recipes, inputs, outputs and `moved` blocks.
pub(super) fn rewrite(proposal: &mut Proposal, findings: &mut Findings) -> Result<()> {
    let (edits, rewritten) = work_out(proposal, |major| major.rewrite())?;
    for misfit in rewritten.misfits {
        let place = Place::of(&proposal.root.project, &misfit.location);
        findings.block_at(place, Cause::ModuleCall(misfit.into()));
    }
    for remark in rewritten.remarks {
        let place = Place::of(&proposal.root.project, &remark.location);
        findings.note_at(place, Note::ModuleCall(remark.into()));
    }
    take(proposal, &edits, rewritten.rewrites, findings)
}

/// Adds the old defaults and `moved` blocks that a trial has shown to be missing. Returns whether there were any.
pub(super) fn mend(
    proposal: &mut Proposal,
    tried: &Findings,
    findings: &mut Findings,
) -> Result<bool> {
    let real = match (&tried.plan, &tried.rehearsal) {
        _ if !proposal.moves_a_module() => return Ok(false),
        (_, Some(rehearsal)) if *rehearsal != Rehearsal::default() => None,
        // A plan that fails, as under `prevent_destroy`, does not show all that it would change.
        (Some(PlanVerdict::Fails(_)), _) => None,
        (Some(PlanVerdict::Compared(it)), None) if !it.difference.changes.is_empty() => {
            Some(RealPlan {
                plan: &it.after,
                difference: &it.difference,
            })
        }
        _ => return Ok(false),
    };
    if real.is_some_and(|real| !real.changes_a_resource()) {
        return Ok(false);
    }
    let (edits, rewrites) = work_out(proposal, |major| major.mend(real))?;
    let is_mended = !rewrites.is_empty();
    take(proposal, &edits, rewrites, findings)?;
    Ok(is_mended)
}

pub(super) fn rehearse(proposal: &Proposal) -> Result<Rehearsal> {
    work_out(proposal, |major| major.rehearse())
}

/// A move that is blocked shows no notes, and these may be why it is blocked.
pub(super) fn explain_harm(findings: &mut Findings) {
    let is_of_the_plan =
        |cause: &Cause| matches!(cause, Cause::PlanChanges(_) | Cause::PlanFails(..));
    let mut obstacles = findings.obstacles.iter();
    let is_harmful = obstacles.any(|it| is_of_the_plan(&it.cause));
    for remark in findings.remarks.clone() {
        if let (Note::ModuleCall(misfit), Some(place)) = (remark.note, remark.place)
            && (is_harmful && misfit.may_change_the_plan()
                || findings.is_blocked() && misfit.explains_the_others())
        {
            findings.block_at(place, Cause::ModuleCall(misfit));
        }
    }
}

fn take(
    proposal: &mut Proposal,
    edits: &PendingEdits,
    rewrites: Vec<Rewrite>,
    findings: &mut Findings,
) -> Result<()> {
    if rewrites.is_empty() {
        return Ok(());
    }
    let mut written = Vec::new();
    for change in edits.changes() {
        written.extend(write(proposal, change, findings)?);
    }
    proposal.is_rewritten = true;
    for moved in proposal.moves.clone() {
        let is_its = |rewrite: &&Rewrite| key_of(&moved).is_some_and(|key| key == rewrite.key);
        let own: Vec<Rewrite> = rewrites.iter().filter(is_its).cloned().collect();
        if own.is_empty() {
            continue;
        }
        for path in &written {
            proposal.note_edit(&moved.dependency, path);
        }
        findings.note(Note::ModuleRewrites(own));
    }
    proposal.read_again()
}

/// Generated code is changed where its text is written. Returns the files that change.
fn write(
    proposal: &mut Proposal,
    change: &Change,
    findings: &mut Findings,
) -> Result<Vec<PathBuf>> {
    let known = file_in(&proposal.project, change.path()).map(|(_, file)| file.clone());
    let Some((file, origin)) = known.and_then(|it| Some((it.clone(), it.generated_at.clone()?)))
    else {
        let before = File::unparsed(change.path(), change.before.clone().unwrap_or_default());
        proposal.edits.replace_file(&before, change.after.clone());
        return Ok(vec![change.path().into()]);
    };
    let Some(edits) = generated::carry_back(&file, &change.after.bytes) else {
        findings.block(Cause::Generated(origin));
        return Ok(Vec::new());
    };
    let paths = edits.iter().map(|edit| edit.path().into()).collect();
    proposal.edits.apply_edits(edits)?;
    Ok(paths)
}

/// That of a unit's source is empty.
fn key_of(moved: &Move) -> Option<String> {
    Some(moved.module()?.key.clone().unwrap_or_default())
}

/// Modules nest their expressions deeper than a worker's stack allows.
fn work_out<T: Send>(
    proposal: &Proposal,
    work: impl FnOnce(&ModuleMajor) -> T + Send,
) -> Result<T> {
    let root = proposal.root;
    let code = |project, loader| Side {
        project,
        unit_files: variables::unit_files(project, loader),
    };
    let moves = proposal.moves.iter();
    let major = ModuleMajor {
        before: code(&root.project, &root.edits.loader),
        after: code(&proposal.project, &proposal.edits.loader),
        calls: moves.filter_map(|it| call_move(proposal, it)).collect(),
        assignments: variables::assignments(root),
    };
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
        let finished = builder.spawn_scoped(scope, || work(&major))?.join();
        Ok(finished.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

fn call_move(proposal: &Proposal, moved: &Move) -> Option<CallMove> {
    let (root, call) = (proposal.root, moved.module()?);
    let (from, to) = (moved.old_version()?, &moved.to.version);
    let terms = root.dir.policy.module(&call.source, root.project.tool);
    Some(CallMove {
        key: key_of(moved)?,
        location: call.request_in(&root.project)?.location.clone(),
        recipes: terms.module_recipes(from, to),
        from: from.clone(),
        to: to.clone(),
        crosses_a_major: moved.crosses_a_major(),
    })
}
