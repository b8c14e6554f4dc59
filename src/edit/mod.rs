//! Changes to users' files: byte splices that are checked, then written atomically.

mod align;
pub mod layout;
mod pending;
mod write;

pub use pending::{Change, PendingEdits};
pub use write::{FolderLock, is_lost_race, refusal, replace_file};

use crate::hcl::{Item, Location, Span};

/// Replaces the bytes at a place. Line ends in `text` become the file's own.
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
        Self::replace(
            location.file.location(Span::empty(location.span.start())),
            text,
        )
    }

    pub fn insert_after(location: &Location, text: impl Into<String>) -> Self {
        Self::replace(
            location.file.location(Span::empty(location.span.end())),
            text,
        )
    }

    /// Takes an item out of a file in native syntax. A comment beside it stays.
    pub fn remove(item: Item) -> Option<Self> {
        (!item.file.is_json).then(|| layout::remove(&item.whole()))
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

    /// Why one of its files must not be written.
    pub fn refusal(&self) -> Option<String> {
        self.edits
            .iter()
            .find_map(|edit| refusal(&edit.location.file))
    }
}
