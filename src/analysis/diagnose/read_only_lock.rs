//! The committed lock file is out of date, and this run may not change it.

use super::{Diagnosis, Scene, Step};
use crate::model::Diagnostic;
use crate::text;

pub const SUMMARY: &str = "Provider dependency changes detected";

pub fn diagnose(scene: &Scene, error: &Diagnostic) -> Option<Diagnosis> {
    let (project, lock) = error
        .says(SUMMARY)
        .then(|| (scene.project, scene.lock_name()))?;
    let missing: Vec<_> = project
        .tree
        .needs
        .iter()
        .filter(|(address, _)| project.locked(address).is_none())
        .collect();
    let spare: Vec<_> = project
        .all_locked()
        .filter(|(address, _)| !project.tree.needs.contains_key(address))
        .collect();
    let (cause, place) = match (missing.first(), spare.first()) {
        (Some((_, need)), _) => {
            let names = text::list(
                missing
                    .iter()
                    .map(|(address, need)| format!("{address} ({})", need.first().1)),
            );
            (
                format!("{lock} has no entry for {names}, and this run may not add one"),
                need.first().1,
            )
        }
        (_, Some((_, locked))) => {
            let names = text::list(spare.iter().map(|(address, _)| address));
            (
                format!("{lock} lists {names}, which the code no longer needs"),
                &locked.place,
            )
        }
        _ => return None,
    };
    let steps = [
        scene
            .commands
            .init()
            .noting("once, where the lock file may change"),
        Step::by_hand(format!("commit {lock}")),
    ];
    Some(
        Diagnosis::new("read-only-lock", cause)
            .at(place)
            .then(steps),
    )
}
