//! What a release fails on, in a form that can be compared between releases and scratch copies.

use crate::config::reference_to;
use crate::diagnostic::{Diagnostic, ErrorKind, SchemaFault};
use crate::engine::{Cause, Obstacle};
use crate::repository::Project;

#[derive(Clone)]
pub struct Fault {
    pub kind: FaultKind,
    pub(super) blame: Blame,
    place: Place,
}

#[derive(Clone)]
pub enum FaultKind {
    /// An error of `init` or `validate`.
    Invalid(Diagnostic),
    /// Any other of the engine's checks fails.
    Blocked(Box<Obstacle>),
    PlanFails(Diagnostic),
    /// The plan deletes, replaces or forgets this instance.
    Destroys {
        instance: String,
        /// The release does not declare it, which no edit of the user's can have brought about.
        is_dropped_by_the_release: bool,
    },
}

/// Whose fault it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Blame {
    /// That of what is on trial.
    Suspect,
    /// That of the module on trial, but another release of a provider may clear it.
    SuspectOnTheseProviders,
    /// Nothing tells.
    Unknown,
    /// It is for another cure.
    Another,
}

#[derive(Clone, PartialEq)]
enum Place {
    Code {
        module: String,
        block: String,
        /// From the head of the block, as a pin may shift the lines of a file.
        line: usize,
        /// Such an error lies at the head, as do many of other causes.
        lacks_type: bool,
    },
    /// It lies in no code, or in code that differs between the releases.
    Named(String),
}

/// Such a cause says nothing about a release.
pub(super) fn is_about_writing(cause: &Cause) -> bool {
    matches!(
        cause,
        Cause::Refused(_) | Cause::Generated(_) | Cause::Computed(..)
    )
}

impl Place {
    fn of(error: &Diagnostic, project: &Project) -> Self {
        let site = error.site_in(project);
        let Some(site) = site.filter(|site| !project.tree[site.module].is_downloaded) else {
            return Self::Named(format!("{} {:?}", error.summary, error.context));
        };
        let lacks_type = matches!(
            error.kind,
            ErrorKind::Schema {
                fault: SchemaFault::UnknownType,
                ..
            }
        );
        Self::Code {
            module: project.tree[site.module].key.clone(),
            block: reference_to(site.block),
            line: site.line - site.block.whole().line(),
            lacks_type,
        }
    }
}

impl Fault {
    pub(super) fn invalid(error: &Diagnostic, project: &Project, blame: Blame) -> Self {
        Self {
            place: Place::of(error, project),
            kind: FaultKind::Invalid(error.clone()),
            blame,
        }
    }

    pub(super) fn in_the_plan(error: &Diagnostic, blame: Blame) -> Self {
        Self {
            place: Place::Named(format!("{} {:?}", error.summary, error.subject)),
            kind: FaultKind::PlanFails(error.clone()),
            blame,
        }
    }

    pub(super) fn blocked(obstacle: &Obstacle, blame: Blame) -> Self {
        let name = match &obstacle.cause {
            Cause::Needs {
                provider, asked_by, ..
            } => format!("{asked_by} needs {provider}"),
            cause => format!("{:?}", std::mem::discriminant(cause)),
        };
        Self {
            place: Place::Named(name),
            kind: FaultKind::Blocked(obstacle.clone().into()),
            blame,
        }
    }

    pub(super) fn destroys(instance: &str, is_dropped_by_the_release: bool, blame: Blame) -> Self {
        Self {
            place: Place::Named(instance.into()),
            kind: FaultKind::Destroys {
                instance: instance.into(),
                is_dropped_by_the_release,
            },
            blame,
        }
    }

    pub(super) fn is_among(&self, faults: &[Fault]) -> bool {
        faults.iter().any(|other| other.place == self.place)
    }

    pub(super) fn is_the_suspects(&self) -> bool {
        matches!(self.blame, Blame::Suspect | Blame::SuspectOnTheseProviders)
    }

    pub(super) fn needs_a_plan(&self) -> bool {
        matches!(
            self.kind,
            FaultKind::PlanFails(_) | FaultKind::Destroys { .. }
        )
    }

    pub fn destroyed(&self) -> Option<&str> {
        match &self.kind {
            FaultKind::Destroys { instance, .. } => Some(instance),
            _ => None,
        }
    }

    pub(super) fn is_about_the_state(&self) -> bool {
        match &self.kind {
            FaultKind::Blocked(obstacle) => matches!(obstacle.cause, Cause::State(..)),
            FaultKind::PlanFails(error) => error.kind.is_about_reading_the_state(),
            FaultKind::Invalid(_) | FaultKind::Destroys { .. } => false,
        }
    }

    /// Whether it can be the user's own doing, if every release that works has it too.
    pub(super) fn may_be_the_users(&self) -> bool {
        match &self.kind {
            FaultKind::Destroys {
                is_dropped_by_the_release,
                ..
            } => !is_dropped_by_the_release,
            FaultKind::PlanFails(error) => {
                !self.is_about_the_state() && !matches!(error.kind, ErrorKind::PluginCrashed { .. })
            }
            FaultKind::Invalid(_) | FaultKind::Blocked(_) => false,
        }
    }

    /// It is equal in two roots that fail for one cause.
    pub(super) fn signature(&self) -> String {
        match (&self.kind, &self.place) {
            (FaultKind::Invalid(error), _) => error.text.clone(),
            (FaultKind::PlanFails(error), _) => error.summary.clone(),
            (_, Place::Named(name)) => name.clone(),
            (_, Place::Code { block, .. }) => block.clone(),
        }
    }
}
