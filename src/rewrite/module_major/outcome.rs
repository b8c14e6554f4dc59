//! What was done to a call, and what could not be. `report` has the words.

use super::LostOutput;
use crate::hcl::Location;
use crate::plan::Change;

#[derive(Clone, Debug)]
pub struct Rewrite {
    /// As in `module.network`.
    pub call: String,
    /// The call's key in the tree.
    pub key: String,
    pub kind: RewriteKind,
}

/// An input is named by its dotted path, as in `pools.*.size`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RewriteKind {
    RenamedInput {
        from: String,
        to: String,
    },
    ConvertedInput(String),
    RemovedInput(String),
    /// It is now passed, with the value that keeps what the old release did.
    KeptDefault(String),
    RenamedOutput {
        from: String,
        to: String,
    },
    Moved {
        from: String,
        to: String,
    },
}

#[derive(Clone, Debug)]
pub struct Misfit {
    /// As in `module.network`.
    pub call: String,
    /// The new release.
    pub release: String,
    pub location: Location,
    pub kind: MisfitKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MisfitKind {
    /// The call sets it, and the new release has no place for it. The candidates feed some of the same arguments.
    DroppedInput {
        input: String,
        /// Otherwise it is dropped without a word.
        is_rejected: bool,
        candidates: Vec<String>,
    },
    RequiredInputs(Vec<String>),
    /// The value that the call passes does not have the input's new type.
    UnfitInput(String),
    /// The new release drops these, and only a run can tell whether the call sets them.
    MaybeDropped(Vec<String>),
    /// The new release requires these, and only Terragrunt can tell whether the unit sets them.
    MaybeMissing(Vec<String>),
    DroppedOutput {
        output: String,
        candidates: Vec<String>,
    },
    /// A unit's outputs that are gone, each with its new name if it has one. Other units may read them.
    UnitOutputs {
        lost: Vec<LostOutput>,
        /// The files of other units that were rewritten to read the new names too.
        followed_in: Vec<String>,
    },
    AmbiguousMove {
        from: String,
        candidates: Vec<String>,
    },
    /// The package no longer has the folder that was called, and the source now names its successor.
    OtherFolder {
        from: String,
        to: String,
    },
    /// A recipe's `manual` step or `note`.
    Advice(String),
    /// The recipe at this place fits the call, and its edit could not be made.
    RecipeFailed(String),
    /// The code of one of the releases is not at hand.
    NotCompared,
}

impl Misfit {
    pub fn may_change_the_plan(&self) -> bool {
        matches!(
            self.kind,
            MisfitKind::DroppedInput { .. }
                | MisfitKind::MaybeDropped(_)
                | MisfitKind::AmbiguousMove { .. }
        )
    }

    /// Whether any obstacle is hard to understand without it.
    pub fn explains_the_others(&self) -> bool {
        matches!(self.kind, MisfitKind::OtherFolder { .. })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Rewritten {
    pub rewrites: Vec<Rewrite>,
    /// Each blocks the move.
    pub misfits: Vec<Misfit>,
    pub remarks: Vec<Misfit>,
}

/// What a move does, as far as the two releases' code tells.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rehearsal {
    /// What a real plan is sure to show. An `update` may turn out to be a replacement.
    pub changes: Vec<Change>,
    /// The blocks of the resources that may change, each with the arguments in doubt.
    pub unaccounted: Vec<String>,
}
