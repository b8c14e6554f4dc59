//! What the real plans say of a move.

use std::sync::Arc;

use super::{NotPlanned, PlanFailure, PlanFault};
use crate::diagnostic::Diagnostic;
use crate::plan::{Change, Difference, Plan};

/// How one plan ended.
#[derive(Clone, Debug)]
pub enum PlanOutcome {
    Planned {
        plan: Arc<Plan>,
        warnings: Vec<Diagnostic>,
    },
    Failed(PlanFailure),
    NotPlanned(NotPlanned),
}

#[derive(Clone, Debug)]
pub enum PlanVerdict {
    NotPlanned {
        reason: NotPlanned,
        /// It does under `--plan`.
        blocks: bool,
    },
    /// With the errors that are new after the move.
    Fails(PlanFailure),
    Compared(Comparison),
}

#[derive(Clone, Debug, Default)]
pub struct Comparison {
    pub difference: Difference,
    /// Those that are new after the move.
    pub warnings: Vec<Diagnostic>,
    /// The plan after the move. It has no instances if it changes nothing.
    pub after: Arc<Plan>,
    /// Of the state. With none, the plans show only that nothing fails.
    pub resource_count: usize,
    /// The root does not plan as it is, so all that the new plan does is laid to the move.
    pub lacks_before: bool,
    /// The user's arguments leave a part of the root out.
    pub is_targeted: bool,
    /// They share the root's code and lock file, and were not planned.
    pub other_workspaces: Vec<String>,
}

impl PlanVerdict {
    pub fn blocks(&self) -> bool {
        match self {
            Self::NotPlanned { blocks, .. } => *blocks,
            Self::Fails(_) => true,
            Self::Compared(comparison) => comparison.difference.blocks(),
        }
    }

    pub fn needs_consent(&self) -> bool {
        self.comparison()
            .is_some_and(|it| it.difference.needs_consent())
    }

    /// Whether a real state shows that the plan stays as it was, but for what is listed.
    pub fn is_same_plan(&self) -> bool {
        !self.blocks() && self.comparison().is_some_and(|it| it.resource_count > 0)
    }

    pub fn comparison(&self) -> Option<&Comparison> {
        match self {
            Self::Compared(comparison) => Some(comparison),
            _ => None,
        }
    }

    pub fn changes(&self) -> &[Change] {
        self.comparison().map_or(&[], |it| &it.difference.changes)
    }
}

/// A rewrite shifts lines, so the place does not count.
fn is_same(first: &Diagnostic, second: &Diagnostic) -> bool {
    first.summary == second.summary
        && first.context == second.context
        && first.argument == second.argument
}

/// Each is given once, however many instances it is about.
pub(super) fn new_among(after: &[Diagnostic], before: &[Diagnostic]) -> Vec<Diagnostic> {
    let mut new = Vec::new();
    for diagnostic in after {
        if !before
            .iter()
            .chain(&new)
            .any(|known| is_same(known, diagnostic))
        {
            new.push(diagnostic.clone());
        }
    }
    new
}

/// What the move adds to the failure of a root that does not plan as it is. Each release words a lack
/// of credentials in its own way, so another error in the place of the old one shows nothing.
pub(super) fn added_failure(
    before: Option<&PlanFailure>,
    after: &PlanFailure,
) -> Option<PlanFailure> {
    let old_errors = before.map_or(&[][..], |failure| &failure.errors);
    let new_errors = new_among(&after.errors, old_errors);
    let keeps_the_old = before.is_some() && new_among(old_errors, &after.errors).is_empty();
    let added = PlanFailure::new(new_errors);
    let is_the_moves = keeps_the_old || added.fault != PlanFault::Error;
    (is_the_moves && !added.errors.is_empty()).then_some(added)
}
