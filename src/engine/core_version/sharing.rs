//! Folders that take their release from one file move together, or not at all.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::CoreTarget;
use crate::config::core_releases::VersionFile;
use crate::engine::{Cause, Outcome, Repository, Standing};
use crate::git;
use crate::repository::{Graph, Role, Selection};

impl CoreTarget {
    /// The files outside a folder's code that say which release runs it.
    fn choosing_files(&self, graph: &Graph, dir: &Path) -> Vec<PathBuf> {
        let mut files = VersionFile::all_for(&graph.loader, dir);
        files.retain(|file| file.tool == self.tool);
        let mut locations: Vec<_> = files.into_iter().map(|file| file.location).collect();
        if let Some(setting) = graph
            .unit(dir)
            .and_then(|it| it.version_constraint.as_ref())
        {
            let text = setting.value.in_template();
            // Its last number may be kept in another file.
            locations.extend(text.place_of(text.len().saturating_sub(1)..text.len()));
            locations.push(setting.location.clone());
        }
        let locations = locations.into_iter();
        locations
            .map(|location| location.file.path.clone())
            .collect()
    }

    /// Blocks each move that changes such a file for a root which does not go along. Returns whether
    /// there was one, as that may leave more roots behind.
    pub fn block_those_held_back(
        &self,
        repository: &Repository,
        outcomes: &mut [Outcome],
    ) -> Result<bool> {
        let Some(first) = repository.dirs.first() else {
            return Ok(false);
        };
        let Selection { graph, dirs, .. } =
            Selection::new(&[git::checkout_of(&first.dir).into()], |_| true)?;
        let mut behind: Vec<(PathBuf, &Path, Standing)> = Vec::new();
        for dir in dirs
            .iter()
            .filter(|dir| graph.role_reason(dir).role() == Role::Root)
        {
            let standing = match outcomes.iter().find(|outcome| outcome.dir == *dir) {
                Some(outcome) if outcome.is_blocked() => Standing::Blocked,
                Some(_) => continue,
                None => Standing::NotNamed,
            };
            let files = self.choosing_files(&graph, dir).into_iter();
            behind.extend(files.map(|file| (file, dir.as_path(), standing)));
        }
        let mut has_blocked = false;
        for outcome in outcomes.iter_mut().filter(|outcome| outcome.moves()) {
            let edits = &outcome.decision.edits;
            let held = behind
                .iter()
                .find(|(file, ..)| edits.change_of(file).is_some());
            if let Some((file, other, standing)) = held {
                let (file, other, standing) = (file.clone(), other.into(), *standing);
                outcome.block(vec![
                    Cause::Shared {
                        file,
                        other,
                        standing,
                    }
                    .into(),
                ]);
                has_blocked = true;
            }
        }
        Ok(has_blocked)
    }
}
