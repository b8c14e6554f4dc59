//! The record from which a transaction is undone, even after it was killed.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{ErrorKind, Result};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use fs_err as fs;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::staging::Staging;
use crate::git;
use crate::git::repository_top;
use crate::hcl::read_bytes;

const NAME: &str = "journal.json";
const NEXT_NAME: &str = "journal.next";

/// Stands for a file's contents.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Digest {
    NoFile,
    Sha256(String),
    /// What release 0.1.0 wrote.
    DefaultHash(u64),
}

fn sha256(contents: &[u8]) -> String {
    STANDARD.encode(Sha256::digest(contents))
}

impl Digest {
    fn of(contents: Option<&[u8]>) -> Self {
        contents.map_or(Self::NoFile, |contents| Self::Sha256(sha256(contents)))
    }

    fn fits(&self, contents: Option<&[u8]>) -> bool {
        match (self, contents) {
            (Self::NoFile, None) => true,
            (Self::Sha256(digest), Some(contents)) => *digest == sha256(contents),
            (Self::DefaultHash(digest), Some(contents)) => {
                let mut hasher = DefaultHasher::new();
                contents.hash(&mut hasher);
                *digest == hasher.finish()
            }
            _ => false,
        }
    }
}

/// `None` if the file does not exist.
pub(super) fn contents(path: &Path) -> Result<Option<Vec<u8>>> {
    match read_bytes(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}

#[derive(Serialize, Deserialize)]
struct Entry {
    /// Relative to the transaction's folder, which may be copied or moved.
    path: PathBuf,
    original: Digest,
    /// What the transaction has made of the file.
    written: Vec<Digest>,
}

/// What has become of a file since the transaction first saw it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Original,
    Written,
    ChangedBySomebodyElse,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Journal {
    /// The original of each file is in the staging folder, under its index here.
    entries: Vec<Entry>,
    /// Some files may be new while others are still old.
    pub is_midway: bool,
}

#[derive(Default)]
pub struct Undone {
    pub restored: Vec<PathBuf>,
    /// Somebody else has changed these.
    pub left: Vec<PathBuf>,
}

fn backup_name(index: usize) -> String {
    format!("{index}.original")
}

impl Journal {
    /// What a killed transaction left. Without a journal it had not touched any file yet.
    pub fn load(staging: &Staging) -> Option<Self> {
        let path = staging.path(NAME);
        let journal = serde_json::from_slice(&read_bytes(&path).ok()?).ok()?;
        // One that came with the checkout would have tfguard write on a stranger's say.
        (!git::is_tracked(&path)).then_some(journal)
    }

    pub fn save(&self, staging: &Staging) -> Result<()> {
        let path = staging.path(NAME);
        staging.prepare(NEXT_NAME, &path, &serde_json::to_vec(self)?)?;
        fs::rename(staging.path(NEXT_NAME), path)
    }

    /// Marks the transaction as over, in one step. Its backups are then of no more use.
    pub fn delete(staging: &Staging) {
        let _ = fs::remove_file(staging.path(NAME));
    }

    /// Notes that a file goes from one text to another. The first time, it keeps the original.
    pub fn record(
        &mut self,
        staging: &Staging,
        path: &Path,
        before: Option<&[u8]>,
        after: Option<&[u8]>,
    ) -> Result<()> {
        let relative = pathdiff::diff_paths(path, &staging.anchor).unwrap_or(path.into());
        if let Some(entry) = self
            .entries
            .iter_mut()
            .find(|entry| entry.path.as_os_str() == relative)
        {
            entry.written.push(Digest::of(after));
            return Ok(());
        }
        if let Some(original) = before {
            staging.prepare(&backup_name(self.entries.len()), path, original)?;
        }
        self.entries.push(Entry {
            path: relative,
            original: Digest::of(before),
            written: vec![Digest::of(after)],
        });
        Ok(())
    }

    /// Each file with what has become of it.
    fn files(
        &self,
        staging: &Staging,
    ) -> impl DoubleEndedIterator<Item = (PathBuf, Status)> + ExactSizeIterator {
        self.entries.iter().map(|entry| {
            let path = staging.anchor.join(&entry.path);
            let status = match contents(&path) {
                Ok(now) if entry.original.fits(now.as_deref()) => Status::Original,
                Ok(now) if entry.written.iter().any(|it| it.fits(now.as_deref())) => {
                    Status::Written
                }
                _ => Status::ChangedBySomebodyElse,
            };
            (path, status)
        })
    }

    /// Whether a person has changed, staged or committed one of the files since.
    pub fn has_been_built_on(&self, staging: &Staging) -> bool {
        let is_in_git = repository_top(&staging.anchor).is_some();
        self.files(staging).any(|(path, status)| match status {
            Status::Original => false,
            // Where git cannot tell, nothing is overwritten.
            Status::Written => is_in_git && git::is_recorded_as_it_is(&path) != Some(false),
            Status::ChangedBySomebodyElse => true,
        })
    }

    /// Puts the originals back, the last first. That needs no room on the disk.
    pub fn undo(&self, staging: &Staging) -> Result<Undone> {
        let mut undone = Undone::default();
        for (index, (path, status)) in self.files(staging).enumerate().rev() {
            match status {
                Status::Original => {}
                Status::ChangedBySomebodyElse => undone.left.push(path),
                Status::Written => {
                    match self.entries[index].original {
                        Digest::NoFile => fs::remove_file(&path)?,
                        _ => fs::rename(staging.path(&backup_name(index)), &path)?,
                    }
                    undone.restored.push(path);
                }
            }
        }
        Ok(undone)
    }
}
