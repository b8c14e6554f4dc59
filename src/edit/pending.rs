//! Edits that are applied in memory, so that they can be checked, shown and built on.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};

use super::scope::Kind;
use super::splice::edited;
use super::{Edit, Fix, Refusal, patch};
use crate::config::Loader;
use crate::hcl::{File, Span};
use crate::repository::{Graph, Harm};
use crate::text;

#[derive(Clone)]
pub struct Change {
    /// `None` if the file is new.
    pub before: Option<Vec<u8>>,
    pub after: Arc<File>,
    /// The file that is written. It differs from `path` if that is a link.
    pub target: PathBuf,
}

/// Where a write to a path lands.
pub(super) fn target_of(path: &Path) -> PathBuf {
    if !path.is_symlink() {
        return path.into();
    }
    path.canonicalize().unwrap_or_else(|_| path.into())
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
    /// By target, so that all the links to a file share one change.
    changes: BTreeMap<PathBuf, Change>,
    moving: BTreeSet<PathBuf>,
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

    /// Applies each fix that touches no earlier one, and says which did. The others must be worked
    /// out again from the new text. After an error, none is applied.
    pub fn apply<'a>(&mut self, fixes: impl IntoIterator<Item = &'a Fix>) -> Result<Vec<bool>> {
        let mut by_file: BTreeMap<PathBuf, FileEdits> = BTreeMap::new();
        let mut targets: BTreeMap<&Path, PathBuf> = BTreeMap::new();
        let mut applied = Vec::new();
        for fix in fixes {
            for path in fix.edits.iter().map(Edit::path) {
                targets.entry(path).or_insert_with(|| target_of(path));
            }
            let touches_another = fix.edits.iter().any(|edit| {
                let earlier = by_file.get(&targets[edit.path()]);
                earlier.is_some_and(|earlier| earlier.touches(edit.location.span))
            });
            applied.push(!touches_another);
            if touches_another {
                continue;
            }
            for edit in &fix.edits {
                let file_edits = by_file.entry(targets[edit.path()].clone()).or_default();
                file_edits.spans.insert(edit.location.span);
                file_edits.edits.push(edit);
            }
        }

        let mut results = Vec::new();
        for (path, FileEdits { edits, .. }) in by_file {
            let before = &edits[0].location.file;
            let after = edited(before, edits)
                .with_context(|| format!("an edit to {} was abandoned", text::path(&path)))?;
            results.push((before, after));
        }
        for (before, after) in results {
            self.replace_file(before, after);
        }
        Ok(applied)
    }

    /// Applies one edit, which must have been worked out from the file as `loader` reads it.
    pub fn apply_edit(&mut self, edit: Edit) -> Result<()> {
        self.apply_edits(vec![edit])
    }

    /// Applies edits that belong together, and were all worked out from the same text.
    pub fn apply_edits(&mut self, edits: Vec<Edit>) -> Result<()> {
        self.apply([&Fix::safe(String::new(), edits)])?;
        Ok(())
    }

    /// Gives a file a whole new text. `before` is empty for a file that does not exist.
    pub fn replace_file(&mut self, before: &File, after: Arc<File>) {
        let target = target_of(&after.path);
        let before = match self.changes.remove(&target) {
            Some(earlier) => earlier.before,
            None if before.bytes.is_empty() && !target.exists() => None,
            None => Some(before.bytes.clone()),
        };
        self.insert(Change {
            before,
            after,
            target,
        });
    }

    fn insert(&mut self, change: Change) {
        let Change { after, target, .. } = &change;
        if after.path == *target {
            self.loader.assume(after.clone());
        } else {
            let unparsed = |_| Arc::new(File::unparsed(target, after.bytes.clone()));
            let parsed = File::parse(target, after.bytes.clone());
            self.loader.assume(parsed.unwrap_or_else(unparsed));
        }
        self.changes.insert(target.clone(), change);
    }

    /// Adds edits that were worked out apart from these. Where both change a file, they must come
    /// to the same text, or the others must go on from this one. After a refusal, nothing is added.
    pub fn merge(&mut self, other: &PendingEdits) -> Result<(), Refusal> {
        let mut merged = Vec::new();
        for theirs in other.changes() {
            let mut change = theirs.clone();
            if let Some(ours) = self.changes.get(&theirs.target) {
                let goes_on = theirs.before.as_ref() == Some(&ours.after.bytes);
                if !goes_on && theirs.after.bytes != ours.after.bytes {
                    return Err(Refusal::Disagreement(theirs.target.clone()));
                }
                change.before.clone_from(&ours.before);
            }
            merged.push(change);
        }
        merged.into_iter().for_each(|change| self.insert(change));
        self.moving.extend(other.moving.iter().cloned());
        if let Some(graph) = other.graph.get() {
            self.graph.get_or_init(|| graph.clone());
        }
        Ok(())
    }

    /// Records that the user asked to move the versions of the root or unit in a folder.
    pub fn allow_moving(&mut self, dir: &Path) {
        self.moving.insert(dir.into());
    }

    pub(super) fn moving(&self) -> impl Iterator<Item = &Path> {
        self.moving.iter().map(PathBuf::as_path)
    }

    /// The change to a file, whichever link it was made through.
    pub fn change_of(&self, path: &Path) -> Option<&Change> {
        let through_link = || self.changes.get(&target_of(path));
        self.changes.get(path).or_else(through_link)
    }

    /// Makes a file what it was after an earlier change, or before any.
    pub(super) fn go_back(&mut self, path: &Path, earlier: Option<Change>) {
        match earlier {
            Some(change) => self.insert(change),
            None => {
                let target = target_of(path);
                self.loader.stop_assuming(&target);
                self.changes.remove(&target);
            }
        }
    }

    /// Whether edits that were worked out from a text still fit the file.
    pub(super) fn is_current(&self, file: &File) -> bool {
        self.change_of(&file.path)
            .is_none_or(|change| change.after.bytes == file.bytes)
    }

    /// The repository as it was before the edits. `None` if they can affect no root or unit.
    pub(super) fn graph(&self) -> Option<&Arc<Graph>> {
        let is_run = |change: &&Change| Kind::of(change.path()) != Kind::Policy;
        let mut run = self.changes().filter(is_run).peekable();
        run.peek()?;
        let dirs = run.filter_map(|change| change.path().parent());
        Some(self.graph.get_or_init(|| Arc::new(Graph::around(dirs))))
    }

    /// What some of the changes would break elsewhere in the repository, if anything.
    /// With `only_dir`, it is harm enough that another folder runs the changed code.
    pub(super) fn harm_by(&self, changes: &[&Change], only_dir: Option<&Path>) -> Option<Harm> {
        let targets = |kind: Kind| -> Vec<&Path> {
            let of_kind = changes.iter().filter(|it| Kind::of(it.path()) == kind);
            of_kind.map(|change| change.target.as_path()).collect()
        };
        let (code, locks) = (targets(Kind::Code), targets(Kind::Lock));
        let graph = self.graph()?;
        graph
            .harm(&self.loader, &code, &self.moving)
            .or_else(|| graph.harm_by_locks(&self.loader, &locks, &self.moving))
            .or_else(|| graph.sharer(only_dir?, &code))
    }

    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.changes.values()
    }

    /// A patch. It is bytes, as a comment may be in any encoding.
    pub fn diff(&self) -> Vec<u8> {
        self.changes().flat_map(patch::patch).collect()
    }
}
