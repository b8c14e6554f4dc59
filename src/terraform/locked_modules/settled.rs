//! What the installer found and did, and the lock that follows from it.

use std::path::PathBuf;

use super::problem::{Fault, Notice, Problem};
use crate::config::RemoteSource;
use crate::config::module_lock::{Entries, LockedModule, UNIT_SOURCE};
use crate::version::Version;

#[derive(Default)]
pub struct Settled {
    /// For each call that was reached. They are the whole lock only if `is_whole`.
    pub entries: Entries,
    pub problems: Vec<Problem>,
    pub notices: Vec<Notice>,
    /// The calls that only Terraform can fetch, and has not.
    pub missing: Vec<String>,
    pub installed: Vec<Installed>,
}

/// A package that tfguard put in place.
pub struct Installed {
    pub key: String,
    pub source: RemoteSource,
    pub version: Option<Version>,
    /// As Terraform's record has it.
    pub dir: PathBuf,
}

impl Settled {
    /// For a folder in which Terraform could fetch nothing.
    pub fn nothing_yet() -> Self {
        Self {
            missing: vec![String::new()],
            ..Self::default()
        }
    }

    pub fn is_whole(&self) -> bool {
        self.problems.is_empty() && self.missing.is_empty()
    }

    pub fn add_unit_source(&mut self, entry: Result<LockedModule, Fault>, before: &Entries) {
        match entry {
            Ok(entry) => {
                self.entries.insert(UNIT_SOURCE.into(), entry);
                self.hold_against(before, &[UNIT_SOURCE.into()]);
            }
            Err(fault) => self.fail(UNIT_SOURCE, fault),
        }
    }

    /// Takes in what was settled without a problem before.
    pub fn add(&mut self, earlier: Settled) {
        self.entries.extend(earlier.entries);
        self.notices.extend(earlier.notices);
    }

    pub fn fail(&mut self, key: &str, fault: Fault) {
        let key = key.into();
        self.problems.push(Problem { key, fault });
    }

    /// Of the calls that share a package, only one gets its dot files and its clone. Which one
    /// varies from run to run, and the lock must not.
    pub(super) fn complete_twins(&mut self, new_keys: &[String]) {
        for key in new_keys {
            let own = &self.entries[key];
            let is_twin = |other: &&LockedModule| {
                let (own_source, other_source) = (own.remote(), other.remote());
                other.hashes.last() == own.hashes.last()
                    && other.version == own.version
                    && other_source.name() == own_source.name()
                    && other_source.revision() == own_source.revision()
            };
            let detail = |entry: &&LockedModule| (entry.commit.is_some(), entry.hashes.len());
            let twins = self.entries.values().filter(is_twin);
            let Some(fullest) = twins
                .max_by_key(detail)
                .filter(|it| detail(it) > detail(&own))
            else {
                continue;
            };
            let completed = LockedModule {
                commit: fullest.commit.clone(),
                is_branch: fullest.is_branch,
                hashes: fullest.hashes.clone(),
                ..own.clone()
            };
            self.entries.insert(key.clone(), completed);
        }
    }

    /// Neither a new name for a call nor `-upgrade` takes other contents under a locked release.
    /// Returns the keys of those that would.
    pub(super) fn hold_against(&mut self, before: &Entries, new_keys: &[String]) -> Vec<String> {
        let mut refused = Vec::new();
        for key in new_keys {
            let came = self.entries[key].clone();
            // Its own entry comes first.
            let mut earlier = before.get(key).into_iter().chain(before.values());
            let Some(locked) = earlier.find(|it| it.is_same_release(&came)) else {
                continue;
            };
            let has_same_source = locked.source == came.source;
            let has_other_folder = has_same_source && locked.folder != came.folder;
            if has_other_folder || !locked.hashes.contains(&came.hashes[0]) {
                let (locked, came) = (locked.clone(), Box::new(came));
                self.fail(key, Fault::OtherContents { locked, came });
                refused.push(key.clone());
            } else if has_same_source {
                self.entries.insert(key.clone(), locked.clone());
            }
        }
        refused
    }
}
