//! Takes the units along that read a moved unit's renamed outputs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::edit::PendingEdits;
use crate::engine::together::merged;
use crate::engine::{ConsentReason, Engine, Note, Outcome};
use crate::hcl::File;
use crate::rewrite::module_major::{LostOutput, MisfitKind, follow_dependency};
use crate::text;

/// It comes after all trials, as a read that tries both names gives what it gave before.
pub(in crate::engine) fn follow(engine: &Engine, outcomes: &mut [Outcome]) -> Result<()> {
    for moved in 0..outcomes.len() {
        let Some((lost, _)) = lost_outputs(&mut outcomes[moved]) else {
            continue;
        };
        let lost = lost.to_vec();
        let dir = outcomes[moved].dir.clone();
        let mut followed = BTreeSet::new();
        for (unit, label) in engine.repository.graph.dependents(&dir) {
            let is_terragrunts = |path: &&PathBuf| path.extension().is_some_and(|it| it == "hcl");
            for path in unit.read_files.iter().filter(is_terragrunts) {
                if engine.scope.refusal_of(path).is_none()
                    && follow_in(outcomes, moved, path, label, &lost)?
                {
                    followed.insert(text::path(path));
                }
            }
        }
        let outcome = &mut outcomes[moved];
        if !followed.is_empty() {
            let findings = &mut outcome.decision.findings;
            findings.ask_consent(ConsentReason::RewritesCode);
        }
        if let Some((_, followed_in)) = lost_outputs(outcome) {
            followed_in.extend(followed);
        }
    }
    Ok(())
}

/// Those of a unit that moves, and the list of the files that follow them.
fn lost_outputs(outcome: &mut Outcome) -> Option<(&[LostOutput], &mut Vec<String>)> {
    if !outcome.moves() {
        return None;
    }
    let mut remarks = outcome.decision.findings.remarks.iter_mut();
    remarks.find_map(|remark| match &mut remark.note {
        Note::ModuleCall(misfit) => match &mut misfit.kind {
            MisfitKind::UnitOutputs { lost, followed_in } => Some((&lost[..], followed_in)),
            _ => None,
        },
        _ => None,
    })
}

/// All that change the file get one text of it, so they are written together. Returns whether it changed.
fn follow_in(
    outcomes: &mut [Outcome],
    moved: usize,
    path: &Path,
    label: &str,
    lost: &[LostOutput],
) -> Result<bool> {
    let changes_it = |it: &Outcome| it.moves() && it.decision.edits.change_of(path).is_some();
    let mut editors: Vec<usize> = (0..outcomes.len())
        .filter(|&index| changes_it(&outcomes[index]))
        .collect();
    let changes = editors.iter().map(|&it| &outcomes[it].decision.edits);
    let changes = changes.filter_map(|edits| edits.change_of(path));
    let (before, now) = match merged(changes) {
        Some(all) => (all.before, all.after),
        None => {
            let Ok(file) = outcomes[moved].decision.edits.loader.file(path) else {
                return Ok(false);
            };
            (File::unparsed(path, file.bytes.clone()), file)
        }
    };
    let mut followed = PendingEdits::default();
    followed.apply_edits(follow_dependency(&now, label, lost))?;
    let Some(change) = followed.change_of(path) else {
        return Ok(false);
    };
    editors.push(moved);
    for editor in editors {
        let edits = &mut outcomes[editor].decision.edits;
        edits.replace_file(&before, change.after.clone());
    }
    Ok(true)
}
