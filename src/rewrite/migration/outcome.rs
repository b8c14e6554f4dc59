//! What a rewrite did, and what it leaves to a person.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::Existing;
use crate::config::Module;
use crate::edit::PendingEdits;
use crate::hcl::Location;
use crate::version::Version;

/// Something that needs a person. A key is as in `resource.aws_eip.vpc`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    Gone {
        key: String,
    },
    /// Neither release has the name, and a `dynamic` block hid that.
    NeverExisted {
        key: String,
    },
    /// An expression reads an attribute that had no effect, and is gone.
    ReadsDeleted {
        key: String,
    },
    ReadOnly {
        key: String,
    },
    Manual {
        key: String,
        step: String,
    },
    /// The name stays, but not with this value or these neighbours.
    Unfit {
        key: String,
        step: String,
    },
    /// A setting must become a resource of this type, and the code has no form to derive it from.
    Split {
        key: String,
        into: String,
    },
    /// The new name is already set, in a way that the old cannot be merged into.
    BothSet {
        key: String,
        new_name: String,
    },
    Repeated {
        key: String,
        name: String,
    },
    /// A reference that no expression of the new shape can stand for.
    Reference {
        key: String,
    },
    Shape {
        key: String,
    },
    Json {
        key: String,
    },
    Unreadable {
        cause: String,
    },
    /// The rewritten code lacks a part of the old.
    Lost,
}

/// Something that the user should know, though the code can move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    DefaultWritten {
        key: String,
        value: String,
        /// The release that changed it.
        since: Option<Version>,
    },
    /// The release has no argument that would keep the old default.
    DefaultLost {
        key: String,
        value: String,
    },
    SplitOff {
        key: String,
        /// Of the new resource.
        address: String,
        /// The new release would have taken the setting where it was.
        is_optional: bool,
    },
    /// What became of the settings that exist, for all that was split off.
    Imports(Existing),
    /// A setting that still works is left where it is, though a type has taken its place.
    NotSplit {
        key: String,
        into: String,
    },
    /// A `manual` step whose condition depends on a value that the code does not show.
    MayNeed {
        key: String,
        step: String,
    },
    CaseMatters {
        key: String,
        example: String,
    },
    /// A test gives a value to an attribute that the code no longer reads.
    StaleMock {
        key: String,
    },
    JsonTest,
    /// The attribute means something else, and what read it now reads the old meaning.
    Reread {
        key: String,
    },
    /// The same, in code that is not edited.
    StaleRead {
        key: String,
    },
    Deleted {
        key: String,
    },
    MayRepeat {
        key: String,
        by: String,
    },
    /// An argument that may be null has moved into a block that was not there.
    MayBeEmpty {
        key: String,
        block: String,
    },
    /// A whole resource leaves the module, and these attributes of it change.
    Escapes {
        key: String,
        names: Vec<String>,
    },
    /// Holds for every block of a type.
    Advice(String),
    /// Holds for this place.
    Remark(String),
}

impl Note {
    /// Whether it holds wherever it was found, and so is said once and without a place.
    pub fn is_general(&self) -> bool {
        matches!(self, Self::Advice(_) | Self::Imports(_))
    }
}

/// A line of a file as it is on disk.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub path: PathBuf,
    pub line: usize,
}

impl Place {
    /// Takes a line of a file as the edits leave it back to the line that it came from.
    pub fn before(edits: &PendingEdits, path: &Path, line: usize) -> Self {
        let change = edits.changes().find(|change| change.path() == path);
        let line = match change.and_then(|change| Some((change.before.as_ref()?, change))) {
            Some((before, change)) => original_line(before, &change.after.bytes, line),
            None => line,
        };
        let path = path.into();
        Self { path, line }
    }
}

fn original_line(before: &[u8], after: &[u8], line: usize) -> usize {
    let without_blanks = |bytes: &[u8]| -> Vec<String> {
        let text = String::from_utf8_lossy(bytes);
        text.lines()
            .map(|line| line.split_whitespace().collect())
            .collect()
    };
    let before = without_blanks(before);
    let after = without_blanks(after);
    let index = line.saturating_sub(1);
    // A diff can pair the wrong lines where whole blocks have moved.
    let only_place_in = |lines: &[String]| {
        let mut places = (0..lines.len()).filter(|it| after.get(index) == lines.get(*it));
        places.next().filter(|_| places.next().is_none())
    };
    if let (Some(_), Some(old)) = (only_place_in(&after), only_place_in(&before)) {
        return old + 1;
    }
    for operation in capture_diff_slices(Algorithm::Myers, &before, &after) {
        let new = operation.new_range();
        if !new.contains(&index) {
            continue;
        }
        let old = operation.old_range();
        if !matches!(operation, DiffOp::Equal { .. })
            && let Some(moved) = before.iter().position(|old| *old == after[index])
            && after[index].contains('=')
        {
            return moved + 1;
        }
        return (old.start + index - new.start + 1).min(old.end.max(1));
    }
    line
}

#[derive(Clone)]
pub struct Rewritten {
    pub pending: PendingEdits,
    /// With the edits.
    pub module: Arc<Module>,
    pub problems: Vec<(Place, Problem)>,
    pub notes: Vec<(Place, Note)>,
}

impl Rewritten {
    pub fn unchanged(module: &Arc<Module>) -> Self {
        Self {
            pending: PendingEdits::default(),
            module: module.clone(),
            problems: Vec::new(),
            notes: Vec::new(),
        }
    }

    pub fn changes_code(&self) -> bool {
        self.pending.changes().next().is_some()
    }

    pub(super) fn record(
        &mut self,
        problems: Vec<(Location, Problem)>,
        notes: Vec<(Location, Note)>,
    ) {
        let place = |at: Location| Place::before(&self.pending, &at.file.path, at.line());
        for (location, problem) in problems {
            let place = match problem {
                // Only this is found in the original text after that has changed.
                Problem::Lost => Place {
                    path: location.file.path.clone(),
                    line: location.line(),
                },
                _ => place(location),
            };
            // A later pass can stumble over the same line.
            if self.problems.iter().all(|(known, _)| *known != place) {
                self.problems.push((place, problem));
            }
        }
        for (location, note) in notes {
            self.notes.push((place(location), note));
        }
    }
}
