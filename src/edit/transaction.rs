//! The one way in which users' files are written: all of them or none.
//!
//! Every new text and every original is first written in full to a staging folder, with a journal.
//! Only then are the files renamed into place, so neither a full disk nor a kill can lose one.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::journal::{Journal, Undone, contents};
use super::pending::target_of;
use super::staging::Staging;
use super::{ApprovedEdits, Change, PendingEdits, WriteScope, approve};
use crate::hcl::File;
use crate::sys::{self, files};
use crate::text;

/// What a person should hear of while a transaction starts.
pub enum Notice<'a> {
    Waiting {
        dir: &'a Path,
        at_most: Duration,
    },
    UndidKilledRun(Purpose),
    /// A person has changed or committed its files since.
    KeptKilledRun(Purpose),
}

pub type Notify = fn(Notice);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// The edits stand as soon as they are all written.
    Write,
    /// The edits stand only once the user's command has passed.
    Heal,
}

/// Somebody changed a file after tfguard had read it. The edits can be worked out again.
#[derive(Debug, thiserror::Error)]
#[error("{} changed after tfguard read it", text::path(.0))]
pub struct ChangedMeanwhile(PathBuf);

/// One file's step from one text to another. `None` is a file that does not exist.
struct Replacement<'a> {
    path: &'a Path,
    before: Option<&'a [u8]>,
    after: Option<&'a [u8]>,
}

impl<'a> Replacement<'a> {
    fn making(change: &'a Change) -> Self {
        Self {
            path: &change.target,
            before: change.before.as_deref(),
            after: Some(&change.after.bytes),
        }
    }

    fn undoing(change: &'a Change) -> Self {
        Self {
            path: &change.target,
            before: Some(&change.after.bytes),
            after: change.before.as_deref(),
        }
    }

    fn shrinks(&self) -> bool {
        self.before.map(<[u8]>::len) > self.after.map(<[u8]>::len)
    }

    fn ensure_unchanged(&self) -> Result<()> {
        let now = contents(self.path).with_context(|| self.cannot_write())?;
        ensure!(
            now.as_deref() == self.before,
            ChangedMeanwhile(self.path.into())
        );
        Ok(())
    }

    fn cannot_write(&self) -> String {
        format!("cannot write {}", text::path(self.path))
    }
}

/// It ends in `commit` or `roll_back`. If it is dropped before, it is rolled back.
pub struct Transaction {
    staging: Staging,
    journal: Journal,
    purpose: Purpose,
    /// The tracked files that are links, each with what it says.
    links: BTreeMap<PathBuf, PathBuf>,
}

impl Transaction {
    /// Locks a folder against other transactions that start there, and recovers from a killed one.
    pub fn begin(anchor: &Path, purpose: Purpose, notify: Notify) -> Result<Self> {
        sys::install_handlers()?;
        let staging = Staging::acquire(anchor, notify)?;
        if let Some(journal) = Journal::load(&staging) {
            // The finished edits of a killed heal are whole, so only the next heal takes them back.
            if journal.is_midway || purpose == Purpose::Heal {
                recover(&staging, &journal, notify)?;
            }
        }
        Journal::delete(&staging);
        staging.clear();
        Ok(Self {
            staging,
            journal: Journal::default(),
            purpose,
            links: BTreeMap::new(),
        })
    }

    /// Notes what a file holds now, so that what Terraform writes there can be undone too.
    /// Call it before Terraform first runs, and after each run.
    pub fn track(&mut self, path: &Path) -> Result<()> {
        if let Ok(destination) = path.read_link() {
            self.links.insert(path.into(), destination);
        } else if let Some(destination) = self.links.get(path).cloned() {
            self.link_again(path, &destination)?;
        }
        let path = &target_of(path);
        let now = contents(path).with_context(|| format!("cannot read {}", text::path(path)))?;
        self.journal
            .record(&self.staging, path, now.as_deref(), now.as_deref())
            .with_context(|| format!("cannot keep a copy of {}", text::path(path)))?;
        self.save_journal()
    }

    /// Terraform puts its new lock file in the place of a link. The text belongs behind the link.
    fn link_again(&mut self, link: &Path, destination: &Path) -> Result<()> {
        let written = File::read(link);
        files::replace_by_link(link, destination)
            .with_context(|| format!("cannot make {} a link again", text::path(link)))?;
        let before = File::unparsed(link, contents(link)?.unwrap_or_default());
        let mut pending = PendingEdits::default();
        pending.allow_moving(&self.staging.anchor);
        pending.replace_file(&before, written?);
        let scope = WriteScope::for_moves(std::slice::from_ref(&self.staging.anchor));
        let approved = approve(pending, &scope).map_err(|mut all| all.remove(0));
        self.apply(&approved.context("init has changed a lock file that is a link")?)
    }

    /// After an error, the transaction must not be committed.
    pub fn apply(&mut self, approved: &ApprovedEdits) -> Result<()> {
        if let Some(path) = approved.basis.changed_file() {
            return Err(ChangedMeanwhile(path).into());
        }
        let changes = approved.edits().changes();
        self.replace_all(changes.map(Replacement::making).collect())
    }

    /// Takes back edits that an earlier transaction has committed.
    pub fn take_back(&mut self, written: &PendingEdits) -> Result<()> {
        self.replace_all(written.changes().map(Replacement::undoing).collect())
    }

    fn replace_all(&mut self, mut replacements: Vec<Replacement>) -> Result<()> {
        // The files that grow come first, so text that moves between two is always in one of them.
        replacements.sort_by_key(Replacement::shrinks);
        for (index, replacement) in replacements.iter().enumerate() {
            ensure!(sys::interruption().is_none(), "interrupted");
            replacement.ensure_unchanged()?;
            self.prepare(index, replacement)
                .with_context(|| replacement.cannot_write())?;
        }
        self.journal.is_midway = true;
        self.save_journal()?;
        ensure!(sys::interruption().is_none(), "interrupted");

        for (index, replacement) in replacements.iter().enumerate() {
            replacement.ensure_unchanged()?;
            let replaced = match replacement.after {
                Some(_) => fs::rename(self.staging.path(&new_name(index)), replacement.path),
                None => fs::remove_file(replacement.path),
            };
            replaced.with_context(|| replacement.cannot_write())?;
            tracing::debug!(path = %replacement.path.display(), "wrote");
        }
        self.journal.is_midway = false;
        if self.purpose == Purpose::Heal {
            self.save_journal()?;
        }
        Ok(())
    }

    fn prepare(&mut self, index: usize, replacement: &Replacement) -> std::io::Result<()> {
        let &Replacement {
            path,
            before,
            after,
        } = replacement;
        if let Some(after) = after {
            self.staging.prepare(&new_name(index), path, after)?;
        }
        self.journal.record(&self.staging, path, before, after)
    }

    fn save_journal(&self) -> Result<()> {
        let saved = self.journal.save(&self.staging);
        saved.with_context(|| format!("cannot write in {}", text::path(&self.staging.anchor)))
    }

    pub fn commit(mut self) {
        self.journal = Journal::default();
    }

    /// A file that somebody else has changed meanwhile is left.
    pub fn roll_back(mut self) -> Result<Undone> {
        let undone = self
            .journal
            .undo(&self.staging)
            .context("cannot put the files back")?;
        self.journal = Journal::default();
        Ok(undone)
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        // If this fails, the originals stay in the staging folder for the next run.
        if self.journal.undo(&self.staging).is_ok() {
            Journal::delete(&self.staging);
            self.staging.remove();
        }
    }
}

fn new_name(index: usize) -> String {
    format!("{index}.new")
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Recovery {
    NothingChanged,
    FilesRestored,
}

fn recover(staging: &Staging, journal: &Journal, notify: Notify) -> Result<Recovery> {
    let purpose = if journal.is_midway {
        Purpose::Write
    } else {
        Purpose::Heal
    };
    if journal.has_been_built_on(staging) {
        notify(Notice::KeptKilledRun(purpose));
        return Ok(Recovery::NothingChanged);
    }
    let undone = journal
        .undo(staging)
        .context("cannot undo the edits of a run that was killed")?;
    if undone.restored.is_empty() {
        return Ok(Recovery::NothingChanged);
    }
    notify(Notice::UndidKilledRun(purpose));
    Ok(Recovery::FilesRestored)
}

/// Undoes each transaction in or above some folders that was killed with only part of its files written.
pub fn recover_from_kills<'a>(
    dirs: impl IntoIterator<Item = &'a Path>,
    notify: Notify,
) -> Result<Recovery> {
    let mut recovery = Recovery::NothingChanged;
    let anchors: BTreeSet<&Path> = dirs.into_iter().flat_map(Path::ancestors).collect();
    for anchor in anchors {
        if !Staging::exists_in(anchor) {
            continue;
        }
        // One that is locked is alive, and one that cannot be entered is another user's.
        let Ok(Some(staging)) = Staging::try_acquire(anchor) else {
            continue;
        };
        match Journal::load(&staging) {
            Some(journal) if journal.is_midway => {
                recovery = recovery.max(recover(&staging, &journal, notify)?)
            }
            Some(_) => continue,
            None => {}
        }
        Journal::delete(&staging);
        staging.remove();
    }
    Ok(recovery)
}
