//! The other roots and units that run a file which a cure edits. They are judged with it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Healer;
use super::releases::Case;
use crate::edit::{PendingEdits, Refusal};
use crate::engine::Move;
use crate::engine::cure::{BrokenRoot, Cure};
use crate::engine::real_plans::PlanOptions;
use crate::report::{console, heal as wording};
use crate::repository::Role;
use crate::text;

impl Healer<'_> {
    /// The cure's edits with those of the folders that must go along, or else why one cannot.
    pub(super) fn with_the_others(
        &self,
        case: &Case,
        cure: &Cure,
    ) -> Result<Result<PendingEdits, String>> {
        let mut pending = cure.decision.edits.clone();
        let mut waiting = reached_by_a_modules_move(case, cure);
        let mut judged = BTreeSet::from([self.dir.clone()]);
        loop {
            let refusals = pending.refusals(&self.scope()).into_iter();
            waiting.extend(refusals.filter_map(|refusal| match refusal {
                Refusal::Harm(harm) => Some(harm.dir),
                _ => None,
            }));
            let Some(dir) = waiting.difference(&judged).next().cloned() else {
                return Ok(Ok(pending));
            };
            let plans = PlanOptions {
                plan: self.session.choices.plan,
                no_plan: self.session.choices.no_plan,
                ..PlanOptions::default()
            };
            let take_along = |other: &BrokenRoot| take_along(case, cure, other, &mut pending);
            if let Err(why) = self.session.with_root(&dir, plans, None, take_along)? {
                return Ok(Err(why));
            }
            judged.insert(dir);
        }
    }
}

/// A lock file holds a provider where it is. Nothing holds a module, so all that call it move too.
fn reached_by_a_modules_move(case: &Case, cure: &Cure) -> BTreeSet<PathBuf> {
    if cure
        .decision
        .moves
        .iter()
        .all(|moved| moved.module().is_none())
    {
        return BTreeSet::new();
    }
    let graph = &case.broken.root.engine.repository.graph;
    let edits = &cure.decision.edits;
    let changes = edits.changes();
    let reached = changes.flat_map(|change| graph.reached_by_edit(&edits.loader, change.path()));
    reached.map(Path::to_path_buf).collect()
}

fn take_along(
    case: &Case,
    cure: &Cure,
    other: &BrokenRoot,
    pending: &mut PendingEdits,
) -> Result<Result<(), String>> {
    let folder = other.root.dir;
    let name = text::folder(&folder.dir);
    if folder.role() != Role::Root || !other.shares(cure) {
        return Ok(Ok(()));
    }
    // A call that floats has no release of its own to keep.
    let floats = |moved: &Move| {
        let request = moved
            .module()
            .and_then(|call| call.request_in(case.project));
        request.is_some_and(|request| request.wanted.can_move())
    };
    if !cure.decision.moves.iter().all(floats) && other.works()? {
        return Ok(Err(format!(
            "it would also take {} in {name}, which works as it is; make the edit by hand to move both",
            wording::moves(cure)
        )));
    }
    let decision = match other.follow(cure)? {
        Ok(decision) => decision,
        Err(fault) => {
            return Ok(Err(format!(
                "{name} shares the edit, and there {}",
                wording::fault(&fault)
            )));
        }
    };
    console::print_status(&format!("{name} shares the edit, and passes with it"));
    Ok(pending
        .merge(&decision.edits)
        .map_err(|refusal| refusal.to_string()))
}
