//! Makes some moves of one root into a proposal, and runs the checks on it. Nothing is written.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::SetUp;
use super::checks::{self, Trial};
use super::kinds;
use super::platforms::LostPlatforms;
use super::real_plans::PlanVerdict;
use super::{Cause, ConsentReason, Dependency, Findings, Move, Note, Pin, Proof, Proposal, Root};
use crate::edit::PendingEdits;
use crate::rewrite::migration;

/// How often a proposal is mended and tried again.
const MAX_MENDS: usize = 3;

/// What came of a proposal. It has its edits even if it is blocked.
#[derive(Default)]
pub struct Decision {
    pub moves: Vec<Move>,
    pub edits: PendingEdits,
    pub findings: Findings,
    pub lost_platforms: Vec<LostPlatforms>,
    /// The copy that was tried. It goes when this is taken or dropped.
    pub tried: Option<SetUp>,
    /// The files that each dependency's move changes.
    pub(super) edited: Vec<(Dependency, PathBuf)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rewriting {
    /// The edits that the proposal starts from are all that there are.
    Nothing,
    /// Pins, calls and lock entries.
    Versions,
    /// The code too, for each major that is crossed.
    Code,
    /// The same, but what the new release still takes is not split off into resources of its own.
    NeededCode,
    /// The same as `Code`, for code that was written for an earlier major than the one that is pinned.
    OlderCode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checking {
    All,
    /// For a root that is broken, and so has no plan from before.
    WithoutPlans,
}

impl Rewriting {
    pub(super) fn is_of_code(self) -> bool {
        matches!(self, Self::Code | Self::NeededCode | Self::OlderCode)
    }
}

impl Decision {
    pub fn blocked_by(cause: Cause) -> Self {
        let mut decision = Self::default();
        decision.findings.block(cause);
        decision
    }

    pub fn passes(&self) -> bool {
        !self.findings.is_blocked()
    }

    pub fn changes_files(&self) -> bool {
        self.edits.changes().next().is_some()
    }

    pub fn changed_files(&self) -> Vec<PathBuf> {
        self.edits.changes().map(|it| it.path().into()).collect()
    }

    /// `target` is the file itself, and no link to it.
    pub(super) fn moves_that_edit(&self, target: &Path) -> Vec<&Move> {
        let is_the_file = |path: &Path| {
            self.edits
                .change_of(path)
                .is_some_and(|it| it.target == target)
        };
        let edits_it = |moved: &&Move| {
            self.edited
                .iter()
                .any(|(of, path)| *of == moved.dependency && is_the_file(path))
        };
        self.moves.iter().filter(edits_it).collect()
    }

    fn splits_off_by_choice(&self) -> bool {
        self.findings.remarks.iter().any(|remark| {
            matches!(
                remark.note,
                Note::Rewrite(
                    _,
                    migration::Note::SplitOff {
                        is_optional: true,
                        ..
                    }
                )
            )
        })
    }

    pub fn is_invalid(&self) -> bool {
        let mut obstacles = self.findings.obstacles.iter();
        obstacles.any(|obstacle| matches!(obstacle.cause, Cause::Invalid(_)))
    }
}

impl Root<'_> {
    /// With every rewrite and every check.
    pub fn judge(&self, moves: &[Move]) -> Result<Decision> {
        let judge =
            |rewriting| self.judge_from(self.edits.clone(), moves, rewriting, Checking::All);
        let decision = judge(Rewriting::Code)?;
        if !decision.passes() && decision.splits_off_by_choice() {
            drop(decision);
            return judge(Rewriting::NeededCode);
        }
        let may_be_ahead = |moved: &Move| {
            moved.provider().is_some() && moved.pin != Pin::Stays && !moved.crosses_a_major()
        };
        if !decision.is_invalid() || !moves.iter().any(may_be_ahead) {
            return Ok(decision);
        }
        if moves.iter().all(|moved| moved.from.is_some()) && self.is_valid() {
            return Ok(decision);
        }
        tracing::debug!("the pin or the lock file may have moved ahead of the code");
        drop(decision);
        judge(Rewriting::OlderCode)
    }

    /// `start` are edits to the work tree, to which the rewriters add theirs.
    pub fn judge_from(
        &self,
        start: PendingEdits,
        moves: &[Move],
        rewriting: Rewriting,
        checking: Checking,
    ) -> Result<Decision> {
        let mut proposal = Proposal::new(self, moves, start)?;
        let mut rewritten = Findings::default();
        kinds::rewrite(&mut proposal, rewriting, &mut rewritten)?;
        let mut mends_left = if rewriting.is_of_code() { MAX_MENDS } else { 0 };
        loop {
            let mut findings = rewritten.clone();
            let trial = Trial::new(&proposal, checking);
            checks::run(&trial, &mut findings)?;
            let tried = trial.into_copy();
            if mends_left == 0 || !kinds::mend(&mut proposal, &findings, &mut rewritten)? {
                return decide(proposal, rewriting, checking, findings, tried);
            }
            mends_left -= 1;
        }
    }
}

fn decide(
    mut proposal: Proposal,
    rewriting: Rewriting,
    checking: Checking,
    mut findings: Findings,
    tried: Option<SetUp>,
) -> Result<Decision> {
    let mut lost_platforms = Vec::new();
    if let Some(tried) = tried.as_ref().filter(|tried| tried.is_ready())
        && rewriting != Rewriting::Nothing
    {
        lost_platforms = kinds::lock(&mut proposal, tried, checking, &mut findings)?;
    }
    // A plan holds values, and takes room.
    if let Some(PlanVerdict::Compared(comparison)) = &mut findings.plan {
        comparison.after = Default::default();
    }
    if findings.proof == Some(Proof::SamePlan) {
        findings
            .remarks
            .retain(|it| !matches!(it.note, Note::UnknownDefaults(..)));
    }
    super::module_majors::explain_harm(&mut findings);
    checks::writable::check(&proposal, &mut findings);
    if proposal.is_rewritten {
        findings.ask_consent(ConsentReason::RewritesCode);
    }
    Ok(Decision {
        moves: proposal.moves,
        edits: proposal.edits,
        findings,
        lost_platforms,
        tried,
        edited: proposal.edited,
    })
}
