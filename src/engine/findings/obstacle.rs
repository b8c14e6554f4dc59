//! What keeps a root from a release.

use std::path::PathBuf;
use std::sync::Arc;

use crate::config::{ProviderAddress, Tool, Wanted};
use crate::diagnostic::Diagnostic;
use crate::edit::Refusal;
use crate::engine::checks::mocks::MockObstacle;
use crate::engine::core_version::{CoreObstacle, CoreTarget};
use crate::engine::real_plans::{NotPlanned, PlanFailure};
use crate::engine::{Dependency, ModuleCall, Move, Place, module_lock};
use crate::hcl::Location;
use crate::plan;
use crate::policy::{Setting, Terms};
use crate::rewrite::migration;
use crate::rewrite::module_major::Misfit;
use crate::version::{Constraint, Release, Version};

/// Something that stands between a root and a release.
#[derive(Clone)]
pub struct Obstacle {
    pub place: Option<Place>,
    pub cause: Cause,
    /// What became of the search for a companion that would clear it.
    pub companion: Option<Companion>,
}

#[derive(Clone)]
pub enum Cause {
    /// `is_brought` if only a module's new release asks for the dependency.
    Policy {
        name: String,
        breach: Breach,
        is_brought: bool,
    },
    /// A constraint that stays shuts out the provider's release.
    Needs {
        provider: ProviderAddress,
        range: Constraint,
        asked_by: String,
        /// What the folder has, if the provider does not move.
        in_use: Option<InUse>,
    },
    NoRelease(Constraint),
    /// A release is listed and cannot be had. These are its source's words.
    Unavailable(Dependency, Release, String),
    /// Without the release in use, a move might go back.
    UnknownRelease(ModuleCall, Wanted),
    /// The call takes its release from an expression.
    Computed(ModuleCall, Release),
    /// `init` or `validate` rejects the code.
    Invalid(Box<Diagnostic>),
    /// The rewrite for a provider's release leaves something to a person.
    Rewrite(Destination, migration::Problem),
    Terraform(Arc<CoreTarget>, CoreObstacle),
    /// A call does not fit its module's new release.
    ModuleCall(Box<Misfit>),
    Mocks(MockObstacle),
    State(Destination, StateObstacle),
    /// The move would do this to something that exists.
    PlanChanges(plan::Change),
    /// With the move to make and apply first, if the release cannot read the state.
    PlanFails(PlanFailure, Option<Box<Move>>),
    /// A real plan was asked for, and cannot be made.
    NotPlanned(NotPlanned),
    /// The module lock does not hold, in this folder.
    ModuleLock(PathBuf, Box<module_lock::Problem>),
    Refused(Refusal),
    /// Generated code must change in a line that is computed.
    Generated(Location),
    /// A file must change, and another folder that runs it does not go along.
    Shared {
        file: PathBuf,
        other: PathBuf,
        standing: Standing,
    },
    NoConsent(Vec<PathBuf>),
    /// With the part of the unit that only Terragrunt can evaluate.
    UnknownUnit(Option<String>),
    ForeignLock(Tool),
    /// It fails `init` or `validate` before any move.
    BrokenAlready,
    /// The folder cannot be read, or Terraform cannot be asked.
    Failed(String),
}

/// A provider's release that the code moves to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Destination {
    pub address: ProviderAddress,
    pub version: Version,
}

#[derive(Clone, Debug)]
pub enum Breach {
    Denied(Option<Rule>),
    Allows(Constraint, Rule),
    Pins(Constraint, Rule),
}

/// Where a policy says something, and why.
#[derive(Clone, Debug)]
pub struct Rule {
    pub origin: String,
    pub reason: Option<String>,
}

#[derive(Clone, Debug)]
pub enum InUse {
    Locked(Version),
    Asked(Constraint),
}

#[derive(Clone, Debug)]
pub enum StateObstacle {
    /// The state holds this resource, and the release lacks its type.
    Stranded(String),
    /// A newer release wrote this resource in a format that the release cannot read.
    TooNew(String),
    /// The state could not be read, and the move goes down.
    Unread,
}

/// How another folder stands to a change in a file that it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Blocked,
    AlreadyThere,
    NeedsAnotherChange,
    NotNamed,
}

#[derive(Clone, Debug)]
pub enum Companion {
    NoneFits(Box<ModuleCall>, Box<Destination>),
    /// It would cross a major, and the command names none.
    OutOfReach(Box<Move>),
}

impl From<Cause> for Obstacle {
    fn from(cause: Cause) -> Self {
        Self {
            place: None,
            cause,
            companion: None,
        }
    }
}

impl Cause {
    pub fn at(self, place: Place) -> Obstacle {
        Obstacle {
            place: Some(place),
            ..self.into()
        }
    }

    pub fn failed(error: &anyhow::Error) -> Self {
        Self::Failed(format!("{error:#}"))
    }

    /// Whether no move of any dependency would be free of it.
    pub fn concerns_the_whole_root(&self) -> bool {
        matches!(
            self,
            Self::NotPlanned(_) | Self::ModuleLock(..) | Self::ForeignLock(_) | Self::BrokenAlready
        )
    }

    /// Whether it is more than a reason to leave a move out.
    pub fn needs_the_user(&self) -> bool {
        let is_to_be_expected = matches!(
            self,
            Self::Shared { .. } | Self::UnknownUnit(_) | Self::Computed(..) | Self::Generated(_)
        );
        !self.depends_on_the_release() && !is_to_be_expected
    }

    /// Whether another release might be free of it. Otherwise there is no use in a search.
    pub fn depends_on_the_release(&self) -> bool {
        match self {
            Self::Policy { is_brought, .. } => *is_brought,
            Self::Needs { .. }
            | Self::Unavailable(..)
            | Self::Invalid(_)
            | Self::Rewrite(..)
            | Self::ModuleCall(_)
            | Self::PlanChanges(_)
            | Self::PlanFails(..)
            | Self::Terraform(..)
            | Self::Mocks(_) => true,
            Self::State(_, obstacle) => !matches!(obstacle, StateObstacle::Unread),
            Self::NoRelease(_)
            | Self::UnknownRelease(..)
            | Self::Computed(..)
            | Self::Refused(_)
            | Self::NotPlanned(_)
            | Self::ModuleLock(..)
            | Self::Generated(_)
            | Self::Shared { .. }
            | Self::NoConsent(_)
            | Self::UnknownUnit(_)
            | Self::ForeignLock(_)
            | Self::BrokenAlready
            | Self::Failed(_) => false,
        }
    }
}

impl Rule {
    pub(in crate::engine) fn of<'a, T>(terms: Terms<'a>, setting: &'a Setting<T>) -> Self {
        Self {
            origin: setting.origin.to_string(),
            reason: terms.reason(setting),
        }
    }
}
