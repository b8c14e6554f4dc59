//! What a release fails on, in a form that can be compared between releases and scratch copies.

use crate::config::reference_to;
use crate::diagnostic::{Diagnostic, ErrorKind, SchemaFault};
use crate::engine::search::Verdict;
use crate::repository::Project;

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
    State {
        resource_type: String,
    },
    /// The error points at no code, or at code that differs between the releases.
    Nowhere {
        summary: String,
    },
}

#[derive(Clone)]
pub struct Fault {
    place: Place,
    /// For the progress line.
    pub brief: String,
    /// What is on trial is a suspect. Otherwise nothing tells whose fault this is.
    pub is_attributed: bool,
}

impl Fault {
    pub fn in_code(error: &Diagnostic, project: &Project, is_attributed: bool) -> Self {
        let Some(site) = error.site_in(project) else {
            return Self::anywhere(error, is_attributed);
        };
        let lacks_type = matches!(
            error.kind,
            ErrorKind::Schema {
                fault: SchemaFault::UnknownType,
                ..
            }
        );
        Self {
            place: Place::Code {
                module: project.tree[site.module].key.clone(),
                block: reference_to(site.block),
                line: site.line - site.block.whole().line(),
                lacks_type,
            },
            brief: error.brief(),
            is_attributed,
        }
    }

    /// Known by its summary alone.
    pub fn anywhere(error: &Diagnostic, is_attributed: bool) -> Self {
        let summary = error.summary.clone();
        Self {
            place: Place::Nowhere { summary },
            brief: error.brief(),
            is_attributed,
        }
    }

    pub fn in_state(resource_type: &str) -> Self {
        Self {
            place: Place::State {
                resource_type: resource_type.to_owned(),
            },
            brief: format!("it cannot read the state's {resource_type}"),
            is_attributed: true,
        }
    }

    pub fn is_in_the_state(&self) -> bool {
        matches!(self.place, Place::State { .. })
    }

    fn is_among(&self, faults: &[Fault]) -> bool {
        faults.iter().any(|other| other.place == self.place)
    }

    /// An error that is not this release's, and was there before, is for another cure.
    pub fn counts_beside(&self, baseline: &[Fault]) -> bool {
        self.is_attributed || !self.is_among(baseline)
    }
}

/// The verdict on a release with these faults, and the fault that decides it. `baseline` holds those
/// of the release in use.
pub fn verdict_on(mut faults: Vec<Fault>, baseline: &[Fault]) -> (Verdict, Option<Fault>) {
    if let Some(index) = faults.iter().position(|fault| fault.is_among(baseline)) {
        return (Verdict::FailsAlike, Some(faults.swap_remove(index)));
    }
    match faults.into_iter().next() {
        Some(fault) => (Verdict::FailsOtherwise, Some(fault)),
        None => (Verdict::Passes, None),
    }
}

/// The progress line for one trial.
pub fn outcome_line(release: &str, fault: Option<&Fault>) -> String {
    match fault {
        Some(fault) => format!("{release} fails too: {}", fault.brief),
        None => format!("{release} accepts the code"),
    }
}
