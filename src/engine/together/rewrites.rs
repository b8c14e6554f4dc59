//! Roots that share a call may each need other defaults and `moved` blocks in it. The call gets them all.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use super::{Together, variants};
use crate::edit::PendingEdits;
use crate::engine::{Checking, Decision, Note, Outcome, Rewriting, Root};
use crate::hcl::File;

/// One turn gathers the edits, and one tries them all. A third is for a root that mends another's edit.
const MAX_TURNS: usize = 3;

/// Some folders, and the files that they rewrite in different ways.
#[derive(Default)]
struct Dispute {
    members: BTreeSet<usize>,
    files: BTreeSet<PathBuf>,
}

impl Together<'_> {
    /// Judges such folders in turn, each from the text that the one before it left.
    pub(in crate::engine) fn agree_on_rewrites(&self, outcomes: &mut [Outcome]) -> Result<()> {
        for dispute in disputes(outcomes) {
            let mut agreed = PendingEdits::in_graph(&self.engine.repository.graph);
            let turns = (0..MAX_TURNS).flat_map(|_| &dispute.members);
            for (turn, &member) in turns.enumerate() {
                let outcome = &mut outcomes[member];
                if turn > 0 && !dispute.has_same_text(&outcome.decision.edits, &agreed) {
                    self.judge_again(outcome, &agreed)?;
                }
                if !outcome.moves() {
                    break;
                }
                dispute.take_over(&outcome.decision.edits, &mut agreed);
            }
        }
        Ok(())
    }

    fn judge_again(&self, outcome: &mut Outcome, start: &PendingEdits) -> Result<()> {
        let mut dirs = self.engine.repository.dirs.iter();
        let Some(dir) = dirs.find(|dir| dir.dir == outcome.dir) else {
            return Ok(());
        };
        let root = Root::load(self.engine, dir)?;
        let moves = &outcome.decision.moves;
        let mut decision = root.judge_from(start.clone(), moves, Rewriting::Code, Checking::All)?;
        decision.tried = None;
        // What it found already done is still a part of its move.
        let mut earlier = std::mem::take(&mut outcome.decision);
        let is_a_rewrite = |note: &Note| matches!(note, Note::ModuleRewrites(_));
        earlier.findings.remarks.retain(|it| is_a_rewrite(&it.note));
        decision.findings.add(earlier.findings);
        decision.edited.extend(earlier.edited);
        outcome.decision = decision;
        Ok(())
    }
}

impl Dispute {
    fn has_same_text(&self, first: &PendingEdits, second: &PendingEdits) -> bool {
        self.files.iter().all(|file| {
            let [first, second] = [first, second].map(|edits| edits.change_of(file));
            first.map(|it| &it.after.bytes) == second.map(|it| &it.after.bytes)
        })
    }

    fn take_over(&self, edits: &PendingEdits, agreed: &mut PendingEdits) {
        for change in self.files.iter().filter_map(|file| edits.change_of(file)) {
            let before = File::unparsed(change.path(), change.before.clone().unwrap_or_default());
            agreed.replace_file(&before, change.after.clone());
        }
    }
}

/// A file is left out if a provider's move edits it, as that rewrite must not run twice.
fn disputes(outcomes: &[Outcome]) -> Vec<Dispute> {
    let mut disputes: Vec<Dispute> = Vec::new();
    for (file, variants) in variants(outcomes) {
        let members: BTreeSet<usize> = variants.iter().flat_map(|it| it.members.clone()).collect();
        let decisions = || members.iter().map(|&member| &outcomes[member].decision);
        let moves = || decisions().flat_map(|decision| decision.moves_that_edit(file));
        let is_of_calls = moves().all(|moved| moved.module().is_some());
        if variants.len() < 2 || !is_of_calls || !decisions().any(rewrites_a_call) {
            continue;
        }
        let mut dispute = Dispute {
            members: members.clone(),
            files: [file.into()].into(),
        };
        for other in disputes.extract_if(.., |it| !it.members.is_disjoint(&members)) {
            dispute.members.extend(other.members);
            dispute.files.extend(other.files);
        }
        disputes.push(dispute);
    }
    disputes
}

fn rewrites_a_call(decision: &Decision) -> bool {
    let mut remarks = decision.findings.remarks.iter();
    remarks.any(|remark| matches!(remark.note, Note::ModuleRewrites(_)))
}
