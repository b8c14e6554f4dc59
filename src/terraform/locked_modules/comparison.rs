//! Holds a download on disk against its entry.

use anyhow::Result;

use super::problem::Found;
use super::receipts::{self, Seal};
use super::sites::Installation;
use crate::config::Download;
use crate::config::module_lock::{Listing, LockedModule};

/// What a download is, beside its entry.
pub(super) enum Comparison {
    Same,
    Other(Found),
    /// Only the package itself can tell whether the module has just written some files.
    Unknown,
}

impl Installation {
    pub fn has_release_of(&self, entry: &LockedModule, download: &Download) -> bool {
        let subfolder = download.subfolder(&self.working_dir);
        download.version == entry.version && subfolder == Some(entry.subfolder())
    }

    pub fn compare(&self, entry: &LockedModule, download: &Download) -> Result<Comparison> {
        if !self.has_release_of(entry, download) {
            let release = match &download.version {
                Some(version) if download.version != entry.version => version.to_string(),
                _ => "another folder of the package".into(),
            };
            return Ok(Comparison::Other(Found::Release(release)));
        }
        let seal = Seal::of(&self.data_dir, entry, download);
        if seal.as_ref().is_some_and(Seal::is_kept) {
            return Ok(Comparison::Same);
        }
        let comparison = self.compare_files(entry, download)?;
        if let (Comparison::Same, Some(seal)) = (&comparison, seal) {
            seal.keep();
        }
        Ok(comparison)
    }

    fn compare_files(&self, entry: &LockedModule, download: &Download) -> Result<Comparison> {
        let data_dir = &self.data_dir;
        if let Some(listing) = receipts::find(data_dir, entry) {
            let files = listing.differences_in(&download.package_dir);
            if files.is_empty() {
                return Ok(Comparison::Same);
            }
            return Ok(Comparison::Other(Found::ChangedFiles(files)));
        }
        let listing = Listing::of(&download.package_dir)?;
        if entry.holds(&listing) {
            receipts::keep(data_dir, &listing);
            return Ok(Comparison::Same);
        }
        Ok(match (download.commit(), &entry.commit) {
            (Some(commit), Some(locked)) if commit != *locked => {
                Comparison::Other(Found::Release(format!("commit {commit}")))
            }
            _ => Comparison::Unknown,
        })
    }
}
