//! The listings of locked packages, kept beside the downloads.
//!
//! A hash cannot tell a file that a module has written from one that was changed. A listing can, and
//! it needs no trust, as its hash is in the lock.

use std::path::{Path, PathBuf};

use crate::config::module_lock::{Listing, LockedModule};
use crate::hcl::read_bytes;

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
