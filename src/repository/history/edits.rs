//! What people have edited since just before a move, which tells their doing from the release's.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{EarlierRelease, Trace, changes_of};
use crate::git;
use crate::hcl::Location;
use crate::text::pattern;

/// One run of changed lines in a diff without context.
pub(super) struct Hunk<'a> {
    /// In the new file. Where lines were only removed, it is empty and starts at the line above them.
    pub lines: Range<usize>,
    pub text: &'a str,
}

pub(super) fn hunks(diff: &str) -> impl Iterator<Item = Hunk<'_>> {
    diff.split("\n@@ ").skip(1).filter_map(|text| {
        let header = pattern!(r"^-\S+ \+([0-9]+)(?:,([0-9]+))? @@").captures(text)?;
        let first: usize = header[1].parse().ok()?;
        let length: usize = header.get(2).map_or("1", |it| it.as_str()).parse().ok()?;
        let lines = first..first + length;
        Some(Hunk { lines, text })
    })
}

pub struct EditsSince {
    revision: String,
    /// `None` for a file that git does not know.
    diffs: RefCell<HashMap<PathBuf, Option<String>>>,
}

impl EarlierRelease {
    pub fn edits_since(&self) -> EditsSince {
        let revision = match &self.trace {
            Trace::ReplacedBy { commit, .. } => format!("{commit}^"),
            Trace::Committed | Trace::StillInstalled => "HEAD".into(),
        };
        EditsSince {
            revision,
            diffs: RefCell::default(),
        }
    }
}

impl EditsSince {
    /// `None` if git does not know the file.
    fn any_hunk(&self, path: &Path, is_wanted: impl Fn(&Hunk) -> bool) -> Option<bool> {
        let mut diffs = self.diffs.borrow_mut();
        let diff = diffs.entry(path.into()).or_insert_with(|| {
            let command = ["diff", "--unified=0", "--ignore-all-space", &self.revision];
            git::is_tracked(path).then(|| changes_of(path, &command))
        });
        Some(hunks(diff.as_ref()?).any(|hunk| is_wanted(&hunk)))
    }

    /// A file that git does not know may have been edited at any time.
    pub fn may_touch(&self, location: &Location) -> bool {
        let first = location.line();
        let last = location.file.line_of(location.span.end().saturating_sub(1));
        let touches = |hunk: &Hunk| match hunk.lines.len() {
            0 => (first..last).contains(&hunk.lines.start),
            _ => hunk.lines.start <= last && hunk.lines.end > first,
        };
        self.any_hunk(&location.file.path, touches) != Some(false)
    }

    /// Whether git knows of an edit anywhere in a file.
    pub fn touch_file(&self, path: &Path) -> bool {
        self.any_hunk(path, |_| true) == Some(true)
    }

    /// Whether an argument or a nested block has been taken out of a block. Without a name, any will
    /// do but those that say which release a call gets.
    pub fn remove_from(&self, block: &Location, name: Option<&str>) -> bool {
        let removes = |hunk: &Hunk| {
            let mut removed =
                pattern!(r#"(?m)^-\s*(?:dynamic\s+)?"?([\w-]+)"#).captures_iter(hunk.text);
            block.covers_line(hunk.lines.start)
                && removed.any(|found| match name {
                    Some(name) => found[1] == *name,
                    None => !matches!(&found[1], "source" | "version"),
                })
        };
        self.any_hunk(&block.file.path, removes) == Some(true)
    }
}
