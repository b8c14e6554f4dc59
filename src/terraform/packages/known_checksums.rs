//! The checksums of packages that earlier runs fetched, so that none is downloaded twice.
//!
//! They are recalled only for the source that gave them, and for a lock entry that shows the same
//! release. A failure here only costs a download.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::hcl::read_bytes;
use crate::sys;

#[derive(Serialize, Deserialize)]
pub(super) struct KnownChecksums {
    pub hashes: BTreeSet<String>,
    /// Those of the lock entry for which the package was fetched.
    pub of_the_entry: BTreeSet<String>,
}

fn zips(hashes: &BTreeSet<String>) -> Vec<&String> {
    hashes.iter().filter(|it| it.starts_with("zh:")).collect()
}

/// `package` names the source, the release and the platform. It may hold a token.
fn path_of(package: &str) -> Option<PathBuf> {
    let digest = Sha256::digest(package);
    let name: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
    Some(sys::cache_dir()?.join("checksums").join(name))
}

impl KnownChecksums {
    pub fn of(package: &str) -> Option<Self> {
        serde_json::from_slice(&read_bytes(&path_of(package)?).ok()?).ok()
    }

    /// Whether the entry has the signed checksums of the very zips that were on offer then.
    pub fn are_vouched_for_by(&self, entry: &BTreeSet<String>) -> bool {
        !zips(entry).is_empty() && zips(entry) == zips(&self.hashes)
    }

    /// For a source that signs nothing, the entry shows at least the same package for this machine.
    pub fn are_of_the_release_in(&self, entry: &BTreeSet<String>) -> bool {
        zips(entry).is_empty() && !self.of_the_entry.is_disjoint(entry)
    }

    pub fn keep(&self, package: &str) {
        let write = || {
            let path = path_of(package).ok_or(std::io::ErrorKind::NotFound)?;
            let dir = path.parent().unwrap_or(&path);
            fs_err::create_dir_all(dir)?;
            let mut staged = tempfile::NamedTempFile::new_in(dir)?;
            staged.write_all(&serde_json::to_vec(self)?)?;
            staged.persist(&path)?;
            std::io::Result::Ok(())
        };
        if let Err(error) = write() {
            tracing::debug!(%error, "cannot keep a package's checksums");
        }
    }
}
