//! Remembers what `heal` changed, on disk, so that even a killed one can be undone.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::edit::{Change, PendingEdits, replace_file};
use crate::hcl::{read_at_most, read_bytes};
use crate::report::console;
use crate::text;

const NAME: &str = "tfguard-heal.json";

/// A file's contents. `None` is a file that does not exist.
type Contents = Option<Vec<u8>>;

#[derive(Serialize, Deserialize)]
struct Entry {
    /// Relative to the project, which may be copied or moved with its data folder.
    path: PathBuf,
    /// What the file has held, starting with the original.
    versions: Vec<Contents>,
}

pub struct Journal {
    dir: PathBuf,
    path: PathBuf,
    entries: Vec<Entry>,
}

fn contents(path: &Path) -> Result<Contents> {
    path.exists()
        .then(|| read_bytes(path))
        .transpose()
        .with_context(|| format!("cannot read {}", text::path(path)))
}

impl Journal {
    /// First undoes what a killed `heal` left, unless somebody has changed those files since.
    pub fn open(dir: &Path, data_dir: &Path) -> Result<Self> {
        let mut journal = Self {
            dir: dir.into(),
            path: data_dir.join(NAME),
            entries: Vec::new(),
        };
        if let Ok(bytes) = read_at_most(&journal.path, u64::MAX) {
            journal.entries = serde_json::from_slice(&bytes).unwrap_or_default();
            if journal
                .entries
                .iter()
                .all(|entry| journal.is_as_left(entry))
            {
                if journal.roll_back()? {
                    console::print_status("undid the edits of an earlier heal that was killed");
                }
            } else {
                console::print_status(
                    "an earlier heal was killed and its files have changed since; going on from them as they are",
                );
            }
            journal.close()?;
        }
        Ok(journal)
    }

    fn is_as_left(&self, entry: &Entry) -> bool {
        contents(&self.dir.join(&entry.path)).is_ok_and(|now| entry.versions.contains(&now))
    }

    fn remember(&mut self, path: &Path, versions: impl IntoIterator<Item = Contents>) {
        let path = pathdiff::diff_paths(path, &self.dir).unwrap_or(path.into());
        let index = self
            .entries
            .iter()
            .position(|entry| entry.path == path)
            .unwrap_or_else(|| {
                self.entries.push(Entry {
                    path,
                    versions: Vec::new(),
                });
                self.entries.len() - 1
            });
        self.entries[index].versions.extend(versions);
        self.entries[index].versions.dedup();
    }

    fn save(&self) -> Result<()> {
        let save = || -> Result<()> {
            std::fs::create_dir_all(self.path.parent().unwrap_or(&self.dir))?;
            Ok(replace_file(
                &self.path,
                std::fs::read(&self.path).ok().as_deref(),
                &serde_json::to_vec(&self.entries)?,
            )?)
        };
        save().with_context(|| format!("cannot write {}", text::path(&self.path)))
    }

    /// Notes what a file that Terraform writes holds now.
    pub fn observe(&mut self, path: &Path) -> Result<()> {
        self.remember(path, [contents(path)?]);
        self.save()
    }

    pub fn write(&mut self, pending: &PendingEdits) -> Result<()> {
        for Change { before, after } in pending.changes() {
            self.remember(&after.path, [before.clone(), Some(after.bytes.clone())]);
        }
        self.save()?;
        pending.write()
    }

    /// Says whether any file had to be put back. One that somebody else changed meanwhile is left.
    pub fn roll_back(&mut self) -> Result<bool> {
        let mut has_changed = false;
        for entry in &self.entries {
            let path = self.dir.join(&entry.path);
            let now = contents(&path)?;
            let restored = match (&entry.versions[0], &now) {
                (original, now) if original == now => continue,
                _ if !self.is_as_left(entry) => {
                    console::print_status(&format!(
                        "left {} as it is, as something else changed it",
                        text::path(&path)
                    ));
                    continue;
                }
                (Some(original), _) => replace_file(&path, now.as_deref(), original),
                (None, _) => std::fs::remove_file(&path),
            };
            restored.with_context(|| format!("cannot put {} back", text::path(&path)))?;
            has_changed = true;
        }
        Ok(has_changed)
    }

    pub fn close(&mut self) -> Result<()> {
        self.entries.clear();
        if self.path.exists() {
            std::fs::remove_file(&self.path)?;
        }
        // This fails, as it should, unless the journal was all that the folder held.
        let _ = self.path.parent().map(std::fs::remove_dir);
        Ok(())
    }
}
