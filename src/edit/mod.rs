//! Changes to users' files: byte splices that are checked, then written in one transaction.

mod align;
mod approve;
mod basis;
mod generated;
mod harmless;
mod journal;
pub mod layout;
mod patch;
mod pending;
mod refusal;
mod scope;
mod splice;
mod staging;
mod transaction;

use std::path::Path;

pub use approve::{ApprovedEdits, approve};
pub use harmless::FixOutcome;
pub use pending::{Change, PendingEdits};
pub use refusal::Refusal;
pub use scope::WriteScope;
pub use transaction::{
    ChangedMeanwhile, Notice, Notify, Purpose, Recovery, Transaction, recover_from_kills,
};

use crate::hcl::{Item, Location, Span};

/// Replaces the bytes at a location. Line ends in `text` become the file's own.
#[derive(Clone, Debug)]
pub struct Edit {
    pub location: Location,
    pub text: String,
}

impl Edit {
    pub fn replace(location: Location, text: impl Into<String>) -> Self {
        Self {
            location,
            text: text.into(),
        }
    }

    pub fn insert_before(location: &Location, text: impl Into<String>) -> Self {
        let start = Span::empty(location.span.start());
        Self::replace(location.file.location(start), text)
    }

    pub fn insert_after(location: &Location, text: impl Into<String>) -> Self {
        let end = Span::empty(location.span.end());
        Self::replace(location.file.location(end), text)
    }

    /// Takes an item out of a file in native syntax. A comment beside it stays.
    pub fn remove(item: Item) -> Option<Self> {
        if item.file.is_json {
            return None;
        }
        Some(layout::remove(&item.whole()))
    }

    pub fn path(&self) -> &Path {
        &self.location.file.path
    }
}

/// Edits that belong together.
#[derive(Clone, Debug)]
pub struct Fix {
    /// In the past tense, as in "pinned hashicorp/helm".
    pub summary: String,
    /// The evidence that it rests on.
    pub why: Option<String>,
    pub edits: Vec<Edit>,
    /// An unsafe fix can change a plan.
    pub is_safe: bool,
}

/// Tells whether two fixes do the same to the same files.
#[derive(PartialEq, Eq, Hash)]
pub struct FixIdentity(Vec<(std::path::PathBuf, Span, String)>);

impl Fix {
    pub fn safe(summary: impl Into<String>, edits: Vec<Edit>) -> Self {
        Self {
            summary: summary.into(),
            why: None,
            edits,
            is_safe: true,
        }
    }

    pub fn changing_plans(summary: impl Into<String>, edits: Vec<Edit>) -> Self {
        Self {
            is_safe: false,
            ..Self::safe(summary, edits)
        }
    }

    pub fn because(self, why: &str) -> Self {
        Self {
            why: Some(why.into()),
            ..self
        }
    }

    pub fn location(&self) -> &Location {
        &self.edits[0].location
    }

    pub fn identity(&self) -> FixIdentity {
        let parts = |edit: &Edit| (edit.path().into(), edit.location.span, edit.text.clone());
        FixIdentity(self.edits.iter().map(parts).collect())
    }
}
