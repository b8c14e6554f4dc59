//! Some moves of one root, with the edits that they take.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::kinds::provider::Crossing;
use super::place::file_in;
use super::set_up::FetchedModules;
use super::{Dependency, Move, Place, Root};
use crate::diagnostic::Diagnostic;
use crate::edit::PendingEdits;
use crate::hcl::Location;
use crate::repository::Project;
use crate::rewrite::migration;

pub struct Proposal<'a> {
    pub root: &'a Root<'a>,
    pub moves: Vec<Move>,
    pub edits: PendingEdits,
    /// With the edits, and with the modules' new releases.
    pub project: Project,
    /// Code changes, and not only versions.
    pub is_rewritten: bool,
    pub(super) crossings: Vec<Crossing>,
    /// The files that each dependency's move changes.
    pub(super) edited: Vec<(Dependency, PathBuf)>,
    pub(super) downloads: Option<Arc<FetchedModules>>,
}

impl<'a> Proposal<'a> {
    /// `edits` are what the rewriters start from.
    pub(super) fn new(root: &'a Root<'a>, moves: &[Move], mut edits: PendingEdits) -> Result<Self> {
        edits.allow_moving(&root.dir.dir);
        Ok(Self {
            root,
            moves: moves.to_vec(),
            project: root.read(&edits.loader, root.downloads.as_deref())?,
            edits,
            is_rewritten: false,
            crossings: Vec::new(),
            edited: Vec::new(),
            downloads: root.downloads.clone(),
        })
    }

    /// Brings `project` up to date with the edits.
    pub(super) fn read_again(&mut self) -> Result<()> {
        self.project = self
            .root
            .read(&self.edits.loader, self.downloads.as_deref())?;
        Ok(())
    }

    pub fn move_of(&self, dependency: &Dependency) -> Option<&Move> {
        self.moves.iter().find(|it| it.dependency == *dependency)
    }

    pub fn moves_a_module(&self) -> bool {
        self.moves.iter().any(|moved| moved.module().is_some())
    }

    pub(super) fn note_edit(&mut self, dependency: &Dependency, path: &Path) {
        self.edited.push((dependency.clone(), path.into()));
    }

    /// Takes a line of `project` back to where it is among the user's files today.
    pub fn place(&self, path: &Path, line: usize) -> Place {
        let files = file_in(&self.root.project, path).zip(file_in(&self.project, path));
        let Some(((_, before), (_, after))) = files else {
            return Place::in_project(&self.project, path, line);
        };
        let mut change = PendingEdits::default();
        change.replace_file(before, after.clone());
        let line = migration::Place::before(&change, path, line).line;
        Place::in_project(&self.root.project, path, line)
    }

    pub fn place_of(&self, location: &Location) -> Place {
        self.place(&location.file.path, location.line())
    }

    /// Finds a file of a scratch copy among the user's, by the call that leads to its module.
    pub fn place_of_error(&self, error: &Diagnostic, in_copy: &Project) -> Option<Place> {
        let (file, line) = error.location.as_ref()?;
        let path = in_copy.dir().join(file);
        let path = path.canonicalize().unwrap_or(path);
        let name = path.file_name().unwrap_or_default();
        let mut copied = in_copy.tree.nodes.iter();
        let copied = copied.find(|node| Some(node.module.dir()) == path.parent());
        let mut nodes = self.project.tree.nodes.iter();
        let own = copied.and_then(|copied| nodes.find(|node| node.key == copied.key));
        let mut files = own.iter().flat_map(|node| &node.module.files);
        if let Some(file) = files.find(|file| file.path.file_name() == Some(name)) {
            return Some(self.place(&file.path, *line));
        }
        let download = copied.filter(|node| node.is_downloaded);
        Some(Place {
            module: download.map(|node| node.name()),
            path: name.to_string_lossy().into(),
            line: *line,
        })
    }
}
