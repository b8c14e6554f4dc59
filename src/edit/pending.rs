//! Edits that are applied in memory, so that they can be checked, shown and built on.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};

use super::splice::edited;
use super::{Edit, Fix, patch};
use crate::config::{LOCK_FILE, Loader};
use crate::hcl::{File, Span};
use crate::repository::{Graph, Harm};
use crate::text;

#[derive(Clone)]
pub struct Change {
    /// `None` if the file is new.
    pub before: Option<Vec<u8>>,
    pub after: Arc<File>,
}

impl Change {
    pub fn path(&self) -> &Path {
        &self.after.path
    }
}

#[derive(Clone, Default)]
pub struct PendingEdits {
    /// Reads the files as they will be.
    pub loader: Loader,
    changes: BTreeMap<PathBuf, Change>,
    moving: BTreeSet<PathBuf>,
    /// The one folder whose code may change, if there is such a limit.
    only_dir: Option<PathBuf>,
    /// Built when the edits are first checked, unless it was given.
    graph: OnceLock<Arc<Graph>>,
}

/// The edits that one round makes to one file.
#[derive(Default)]
struct FileEdits<'a> {
    spans: BTreeSet<Span>,
    edits: Vec<&'a Edit>,
}

impl FileEdits<'_> {
    fn touches(&self, span: Span) -> bool {
        let nearest = self.spans.range(..Span::empty(span.end() + 1)).next_back();
        nearest.is_some_and(|taken| taken.end() >= span.start())
    }
}

impl PendingEdits {
    /// For a command that has built the graph already.
    pub fn in_graph(graph: &Arc<Graph>) -> Self {
        Self {
            loader: graph.loader.clone(),
            graph: graph.clone().into(),
            ..Self::default()
        }
    }

    /// For edits that nobody asked for. Whether those suit another root would depend on whether
    /// that one has run yet, so they reach no other.
    pub fn limit_to(&mut self, dir: &Path) {
        self.only_dir = Some(dir.into());
    }

    /// Applies each fix that touches no earlier one, and says which did. The others must be worked
    /// out again from the new text. After an error, none is applied.
    pub fn apply<'a>(&mut self, fixes: impl IntoIterator<Item = &'a Fix>) -> Result<Vec<bool>> {
        let mut by_file: BTreeMap<&Path, FileEdits> = BTreeMap::new();
        let mut applied = Vec::new();
        for fix in fixes {
            let touches_another = fix.edits.iter().any(|edit| {
                let earlier = by_file.get(edit.path());
                earlier.is_some_and(|earlier| earlier.touches(edit.location.span))
            });
            applied.push(!touches_another);
            if touches_another {
                continue;
            }
            for edit in &fix.edits {
                let file_edits = by_file.entry(edit.path()).or_default();
                file_edits.spans.insert(edit.location.span);
                file_edits.edits.push(edit);
            }
        }

        let mut results = Vec::new();
        for (path, FileEdits { edits, .. }) in by_file {
            let before = &edits[0].location.file;
            let after = edited(before, edits)
                .with_context(|| format!("an edit to {} was abandoned", text::path(path)))?;
            results.push((before, after));
        }
        for (before, after) in results {
            self.replace_file(before, after);
        }
        Ok(applied)
    }

    /// Gives a file a whole new text. `before` is empty for a file that does not exist.
    pub fn replace_file(&mut self, before: &File, after: Arc<File>) {
        let path = after.path.clone();
        let before = match self.changes.remove(&path) {
            Some(earlier) => earlier.before,
            None if before.bytes.is_empty() && !path.exists() => None,
            None => Some(before.bytes.clone()),
        };
        self.loader.assume(after.clone());
        self.changes.insert(path, Change { before, after });
    }

    /// Records that the user asked to move the versions of the root or unit in a folder.
    pub fn allow_moving(&mut self, dir: &Path) {
        self.moving.insert(dir.into());
    }

    pub(super) fn change_of(&self, path: &Path) -> Option<&Change> {
        self.changes.get(path)
    }

    /// Makes a file what it was after an earlier change, or before any.
    pub(super) fn go_back(&mut self, path: &Path, earlier: Option<Change>) {
        match earlier {
            Some(change) => {
                self.loader.assume(change.after.clone());
                self.changes.insert(path.into(), change);
            }
            None => {
                self.loader.stop_assuming(path);
                self.changes.remove(path);
            }
        }
    }

    /// Whether edits that were worked out from a text still fit the file.
    pub(super) fn is_current(&self, file: &File) -> bool {
        self.change_of(&file.path)
            .is_none_or(|change| change.after.bytes == file.bytes)
    }

    /// What the changes would break elsewhere in the repository, if anything.
    pub fn harm(&self) -> Option<Harm> {
        let paths: Vec<&Path> = self.changes().map(Change::path).collect();
        self.harm_by(&paths)
    }

    pub(super) fn harm_by(&self, changed: &[&Path]) -> Option<Harm> {
        let mut code = changed.to_vec();
        // Any other file may be one that a unit includes or generates code from.
        code.retain(|path| !path.ends_with(LOCK_FILE) && !path.ends_with(".tfguard.hcl"));
        if code.is_empty() {
            return None;
        }
        let build = || Arc::new(Graph::around(code.iter().filter_map(|path| path.parent())));
        let graph = self.graph.get_or_init(build);
        if let Some(harm) = graph.harm(&self.loader, &code, &self.moving) {
            return Some(harm);
        }
        graph.sharer(self.only_dir.as_deref()?, &code)
    }

    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.changes.values()
    }

    /// A patch. It is bytes, as a comment may be in any encoding.
    pub fn diff(&self) -> Vec<u8> {
        self.changes().flat_map(patch::patch).collect()
    }
}
