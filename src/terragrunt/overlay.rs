//! Shows Terragrunt the user's files as a move would leave them, and changes none of them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use tempfile::TempDir;

use crate::hcl::File;
use crate::sys;
use crate::sys::files::scratch::scratch_dir;

/// The folders that lead to a unit and to the edited files. All else in them is a link to the original.
pub struct Overlay(TempDir);

impl Overlay {
    pub fn new(unit_dir: &Path, edited: &[Arc<File>]) -> Result<Self> {
        let overlay = Self(scratch_dir()?);
        let above_edits = edited.iter().flat_map(|file| file.path.ancestors().skip(1));
        let folders: BTreeSet<&Path> = unit_dir.ancestors().chain(above_edits).collect();
        for folder in &folders {
            fs_err::create_dir_all(overlay.place_of(folder))?;
        }
        for file in edited {
            fs_err::write(overlay.place_of(&file.path), &file.bytes)?;
        }
        let entries = folders.iter().flat_map(|folder| folder.read_dir());
        for entry in entries.flatten().flatten() {
            let place = overlay.place_of(&entry.path());
            if !place.exists() {
                sys::link_dir(&entry.path(), &place)?;
            }
        }
        Ok(overlay)
    }

    pub fn place_of(&self, original: &Path) -> PathBuf {
        let relative = original.strip_prefix("/").unwrap_or(original);
        self.0.path().join(relative)
    }

    /// Makes each path in a text the user's own again.
    pub fn with_real_paths(&self, text: &str) -> String {
        text.replace(&*self.0.path().to_string_lossy(), "")
    }
}
