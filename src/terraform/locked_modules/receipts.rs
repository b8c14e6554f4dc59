//! The listings of locked packages, kept beside the downloads.
//!
//! A hash cannot tell a file that a module has written from one that was changed. A listing can, and
//! it needs no trust, as its hash is in the lock.

use std::path::{Path, PathBuf};

use crate::config::Download;
use crate::config::module_lock::{Listing, LockedModule};
use crate::hcl::read_bytes;
use crate::sys::files::Stamp;

/// No call has a key that starts with a dot.
pub(super) fn folder_in(data_dir: &Path) -> PathBuf {
    data_dir.join("modules/.tfguard")
}

fn path_of(data_dir: &Path, hash: &str) -> PathBuf {
    folder_in(data_dir).join(hash.replace(':', "-"))
}

pub(super) fn find(data_dir: &Path, entry: &LockedModule) -> Option<Listing> {
    entry.hashes.iter().find_map(|hash| {
        let bytes = read_bytes(&path_of(data_dir, hash)).ok()?;
        let listing = serde_json::from_slice(&bytes).ok()?;
        entry.holds(&listing).then_some(listing)
    })
}

/// A failure only costs a download later on.
pub(super) fn keep(data_dir: &Path, listing: &Listing) {
    let write = || {
        fs_err::create_dir_all(folder_in(data_dir))?;
        let path = path_of(data_dir, &listing.hash());
        fs_err::write(path, serde_json::to_vec(listing)?)
    };
    if let Err(error) = write() {
        tracing::debug!(%error, "cannot keep a package's listing");
    }
}

/// That a download, as it is now, holds an entry's package. It spares the next run the hashing.
pub(super) struct Seal {
    path: PathBuf,
    contents: Vec<u8>,
}

impl Seal {
    /// It must be made before the files are read, so that a change in between breaks it.
    pub fn of(data_dir: &Path, entry: &LockedModule, download: &Download) -> Option<Self> {
        let stamp = Stamp::of(&download.package_dir, ".git").ok()?;
        let mut contents = stamp.settled()?;
        contents.extend(entry.hashes.concat().bytes());
        let key = download.package_dir.file_name()?.to_str()?;
        let path = folder_in(data_dir).join(format!("seal-{key}"));
        Some(Self { path, contents })
    }

    pub fn is_kept(&self) -> bool {
        read_bytes(&self.path).is_ok_and(|kept| kept == self.contents)
    }

    pub fn keep(&self) {
        // A checkout may have brought a link of this name.
        let _ = fs_err::remove_file(&self.path);
        if let Err(error) = fs_err::write(&self.path, &self.contents) {
            tracing::debug!(%error, "cannot seal a download");
        }
    }
}
