//! The committed lock file is out of date, and this run may not change it.

use super::{Diagnosis, FailureContext, Step};
use crate::model::Diagnostic;
use crate::text;

pub const SUMMARY: &str = "Provider dependency changes detected";

pub fn diagnose(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let (project, lock) = error
        .says(SUMMARY)
        .then(|| (context.project, context.lock_name()))?;
    let missing: Vec<_> = project
        .tree
        .requirements
        .iter()
        .filter(|(address, _)| project.locked(address).is_none())
        .collect();
    let spare: Vec<_> = project
        .all_locked()
        .filter(|(address, _)| !project.tree.requirements.contains_key(address))
        .collect();
    let (cause, location) = match (missing.first(), spare.first()) {
        (Some((_, requirement)), _) => {
            let names =
                text::list(missing.iter().map(|(address, requirement)| {
                    format!("{address} ({})", requirement.first().item)
                }));
            (
                format!("{lock} has no entry for {names}, and this run may not add one"),
                requirement.first().item,
            )
        }
        (_, Some((_, locked))) => {
            let names = text::list(spare.iter().map(|(address, _)| address));
            (
                format!("{lock} lists {names}, which the code no longer needs"),
                &locked.location,
            )
        }
        _ => return None,
    };
    let steps = [
        context
            .commands
            .init()
            .with_note("once, where the lock file may change"),
        Step::by_hand(format!("commit {lock}")),
    ];
    Some(
        Diagnosis::new("read-only-lock", cause)
            .at(location)
            .with_steps(steps),
    )
}
