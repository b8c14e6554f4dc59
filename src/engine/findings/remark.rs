//! What a user should know of a move that nothing blocks.

use std::sync::Arc;

use super::Destination;
use crate::config::{ProviderAddress, Tool, Wanted};
use crate::engine::core_version::CoreTarget;
use crate::engine::{ModuleCall, Place};
use crate::plan;
use crate::rewrite::migration;
use crate::rewrite::module_major::{Misfit, Rewrite};
use crate::schema::Mismatch;
use crate::version::{Constraint, Release};

/// Something that the user should know, though the root can move.
#[derive(Clone)]
pub struct Remark {
    pub place: Option<Place>,
    pub note: Note,
}

#[derive(Clone)]
pub enum Note {
    Rewrite(Destination, migration::Note),
    /// A default changes in code that tfguard does not edit.
    UnwrittenDefault {
        destination: Destination,
        key: String,
        value: String,
    },
    /// A recipe of the policy's does not fit the schemas.
    Recipe(Destination, String, Mismatch),
    /// These majors are crossed, and no recipes tell of their defaults. A real plan makes up for that.
    UnknownDefaults(Destination, Vec<u64>),
    OtherToolsFilesNotRewritten(Tool),
    /// What was done to one call for its module's new release.
    ModuleRewrites(Vec<Rewrite>),
    ModuleCall(Box<Misfit>),
    /// The resources of which a rehearsal cannot tell whether they change.
    Unaccounted(Vec<String>),
    /// The folder has no state, and a rehearsal shows what the move does to one.
    HarmWhereApplied(Vec<plan::Change>),
    NoLockFile,
    /// The new release of Terraform is not on this machine.
    NotInstalled(Arc<CoreTarget>),
    NeedsReconfigure(Tool),
    /// A pipeline still names this release of Terraform.
    PipelineBehind(String),
    NewProvider(ProviderAddress),
    /// The constraint in the call's own style would select a later release.
    NarrowedPin {
        written: Constraint,
        in_its_style: Constraint,
        release: Release,
    },
    /// Under `--all`, a call whose release cannot be told.
    NotFollowed(ModuleCall, Wanted),
}
