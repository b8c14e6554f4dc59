//! Edits that are applied in memory, so that they can be checked, shown and built on.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::align::keep_alignment;
use super::{Edit, Fix, FolderLock, replace_file};
use crate::hcl::{File, Span, read_bytes};
use crate::model::Loader;
use crate::text;

/// Above this, a block is checked by its outline alone: hcl-edit's cost grows faster than its size.
const MAX_REPARSED_BYTES: usize = 64 << 10;

pub struct Change {
    /// `None` if the file is new.
    pub before: Option<Vec<u8>>,
    pub after: Arc<File>,
}

impl Change {
    pub fn path(&self) -> &Path {
        &self.after.path
    }

    fn diff(&self) -> String {
        let path = text::path(self.path());
        let old_name = if self.before.is_some() {
            format!("a/{path}")
        } else {
            "/dev/null".into()
        };
        let (before, after) = (
            String::from_utf8_lossy(self.before.as_deref().unwrap_or_default()),
            String::from_utf8_lossy(&self.after.bytes),
        );
        let (before, after) = (
            text::without_secrets(&before),
            text::without_secrets(&after),
        );
        let (old_name, new_name) = (
            text::escape_controls(&old_name),
            format!("b/{}", text::escape_controls(&path)),
        );
        similar::TextDiff::from_lines(&*before, &*after)
            .unified_diff()
            .header(&old_name, &new_name)
            .to_string()
    }

    pub fn undo(&self) -> std::io::Result<()> {
        match &self.before {
            Some(before) => replace_file(self.path(), Some(&self.after.bytes), before),
            None if read_bytes(self.path())? == self.after.bytes => {
                std::fs::remove_file(self.path())
            }
            None => Err(std::io::ErrorKind::AlreadyExists.into()),
        }
    }

    fn write(&self) -> Result<()> {
        replace_file(self.path(), self.before.as_deref(), &self.after.bytes)
            .with_context(|| format!("cannot write {}", text::path(self.path())))
    }
}

#[derive(Default)]
pub struct PendingEdits {
    /// Reads the files as they will be.
    pub loader: Loader,
    changes: BTreeMap<PathBuf, Change>,
}

/// The replacements come in order and do not overlap.
pub(super) fn splice(
    bytes: &[u8],
    replacements: impl IntoIterator<Item = (Span, String)>,
) -> Vec<u8> {
    let (mut spliced, mut copied) = (Vec::with_capacity(bytes.len()), 0);
    for (span, text) in replacements {
        spliced.extend_from_slice(&bytes[copied..span.start()]);
        spliced.extend_from_slice(text.as_bytes());
        copied = span.end();
    }
    spliced.extend_from_slice(&bytes[copied..]);
    spliced
}

/// How many top-level blocks that `other` lacks are rejected by a full parser.
fn rejected_blocks(file: &Arc<File>, other: &Arc<File>) -> usize {
    let shared: HashSet<&[u8]> = other
        .items()
        .map(|block| other.slice(block.whole().span))
        .collect();
    let own = file
        .items()
        .map(|block| file.slice(block.whole().span))
        .filter(|block| !shared.contains(block));
    own.filter(|block| {
        block.len() <= MAX_REPARSED_BYTES
            && hcl_edit::parser::parse_body(&String::from_utf8_lossy(block)).is_err()
    })
    .count()
}

fn edited(file: &Arc<File>, mut edits: Vec<&Edit>) -> Result<Arc<File>> {
    edits.sort_by_key(|edit| edit.location.span);
    ensure!(
        edits.is_sorted_by(|a, b| a.location.span.end() <= b.location.span.start()),
        "its parts overlap"
    );
    let line_end = if file.slice(file.line_span(1)).ends_with(b"\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    let replacements = edits.iter().map(|edit| {
        (
            edit.location.span,
            edit.text.replace("\r\n", "\n").replace('\n', line_end),
        )
    });
    let bytes = splice(&file.bytes, replacements);
    let after = File::parse(
        &file.path,
        if file.is_json {
            bytes
        } else {
            keep_alignment(&file.bytes, bytes)
        },
    )?;
    ensure!(
        file.is_json || rejected_blocks(&after, file) <= rejected_blocks(file, &after),
        "the result is not valid HCL"
    );
    Ok(after)
}

impl PendingEdits {
    /// Applies each fix that touches no earlier one, and says which did.
    /// The others must be worked out again from the new text.
    pub fn apply<'a>(&mut self, fixes: impl IntoIterator<Item = &'a Fix>) -> Result<Vec<bool>> {
        let mut by_file: BTreeMap<&Path, (BTreeSet<Span>, Vec<&Edit>)> = BTreeMap::new();
        let mut applied = Vec::new();
        for fix in fixes {
            let touches_another = fix.edits.iter().any(|Edit { location, .. }| {
                let Some((taken, _)) = by_file.get(location.file.path.as_path()) else {
                    return false;
                };
                taken
                    .range(..Span::empty(location.span.end() + 1))
                    .next_back()
                    .is_some_and(|span| span.end() >= location.span.start())
            });
            applied.push(!touches_another);
            for edit in fix.edits.iter().filter(|_| !touches_another) {
                let (taken, edits) = by_file.entry(&edit.location.file.path).or_default();
                taken.insert(edit.location.span);
                edits.push(edit);
            }
        }
        for (path, (_, edits)) in by_file {
            let file = &edits[0].location.file;
            let after = edited(file, edits)
                .with_context(|| format!("an edit to {} was abandoned", text::path(path)))?;
            self.loader.assume(after.clone());
            let before = match self.changes.remove(path) {
                Some(earlier) => earlier.before,
                None => (!file.bytes.is_empty() || path.exists()).then(|| file.bytes.clone()),
            };
            self.changes.insert(path.into(), Change { before, after });
        }
        Ok(applied)
    }

    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.changes.values()
    }

    pub fn diff(&self) -> String {
        self.changes().map(Change::diff).collect()
    }

    /// The files that grow come first. If a move between two is cut short, nothing is lost.
    fn in_writing_order(&self) -> Vec<&Change> {
        let mut changes: Vec<&Change> = self.changes().collect();
        let shrinks = |change: &Change| {
            change
                .before
                .as_ref()
                .is_some_and(|before| before.len() > change.after.bytes.len())
        };
        changes.sort_by_key(|change| (change.after.path.parent(), shrinks(change)));
        changes
    }

    /// For a caller that holds the folder's lock.
    pub fn write(&self) -> Result<()> {
        self.in_writing_order()
            .into_iter()
            .try_for_each(Change::write)
    }

    pub fn write_locking(&self) -> Result<()> {
        for changes in self
            .in_writing_order()
            .chunk_by(|a, b| a.path().parent() == b.path().parent())
        {
            let _only_writer = changes[0]
                .path()
                .parent()
                .map(FolderLock::take)
                .transpose()?;
            changes.iter().try_for_each(|change| change.write())?;
        }
        Ok(())
    }
}
