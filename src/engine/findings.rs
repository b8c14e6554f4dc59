//! What the rewriters and the checks find, as data. Only `report` puts it into words.

use std::path::PathBuf;
use std::sync::Arc;

use super::checks::mocks::{Inputs, MockObstacle, NotCompared};
use super::core_version::{CoreObstacle, CoreTarget};
use super::real_plans::{NotPlanned, PlanFailure, PlanVerdict};
use super::{Dependency, ModuleCall, Move, Place, module_lock};
use crate::config::{ProviderAddress, Tool, Wanted};
use crate::diagnostic::Diagnostic;
use crate::edit::Refusal;
use crate::hcl::Location;
use crate::plan;
use crate::policy::{Setting, Terms};
use crate::rewrite::migration;
use crate::rewrite::module_major::{Misfit, Rehearsal, Rewrite};
use crate::schema::Mismatch;
use crate::version::{Constraint, Release, Version};

#[derive(Clone, Default)]
pub struct Findings {
    pub obstacles: Vec<Obstacle>,
    pub remarks: Vec<Remark>,
    /// `None` until a check has passed. One that did not run proves nothing.
    pub proof: Option<Proof>,
    pub consent_for: Vec<ConsentReason>,
    /// What the real plans say. `None` if the proposal did not get that far.
    pub plan: Option<PlanVerdict>,
    /// What the code of a module's releases says, where no real plan was made.
    pub rehearsal: Option<Rehearsal>,
    /// The changes of the rehearsal, if there is something for them to change.
    pub rehearsed: Vec<plan::Change>,
}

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

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Proof {
    /// `validate` passes, and no code was rewritten.
    Validated,
    /// Besides, the rewritten code has all of the old.
    NothingLost(NotCompared),
    /// Besides, mock providers plan the provider's resources with the same values.
    EqualPlans {
        resource_count: usize,
        inputs: Inputs,
    },
    /// The plan against the real state is what it was, but for what is listed.
    SamePlan,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ConsentReason {
    RewritesCode,
    /// The constraints of a module that others call change.
    MovesACalledModule,
    ChangesADownloadsDefault,
    TakesACompanionAcrossAMajor,
    /// The plan creates something, or changes an output.
    ChangesThePlan,
}

impl Findings {
    pub fn block(&mut self, cause: Cause) {
        self.obstacles.push(cause.into());
    }

    pub fn block_at(&mut self, place: Place, cause: Cause) {
        self.obstacles.push(cause.at(place));
    }

    pub fn note(&mut self, note: Note) {
        self.remarks.push(Remark { place: None, note });
    }

    pub fn note_at(&mut self, place: Place, note: Note) {
        let place = Some(place);
        self.remarks.push(Remark { place, note });
    }

    pub fn ask_consent(&mut self, reason: ConsentReason) {
        if !self.consent_for.contains(&reason) {
            self.consent_for.push(reason);
        }
    }

    pub fn add(&mut self, more: Findings) {
        self.obstacles.extend(more.obstacles);
        self.remarks.extend(more.remarks);
        more.consent_for
            .into_iter()
            .for_each(|it| self.ask_consent(it));
    }

    /// What the move does to the plan, harmless or not.
    pub fn changes(&self) -> &[plan::Change] {
        if !self.rehearsed.is_empty() {
            return &self.rehearsed;
        }
        self.plan.as_ref().map_or(&[], PlanVerdict::changes)
    }

    pub fn is_blocked(&self) -> bool {
        !self.obstacles.is_empty()
    }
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
    pub(super) fn of<'a, T>(terms: Terms<'a>, setting: &'a Setting<T>) -> Self {
        Self {
            origin: setting.origin.to_string(),
            reason: terms.reason(setting),
        }
    }
}
