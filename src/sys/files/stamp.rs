//! Tells that no file below a folder has changed, without reading one.

use std::fs::Metadata;
use std::io::Result;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use sha2::{Digest, Sha256};

/// Some file systems keep times only this exactly.
const COARSEST_CLOCK: Duration = Duration::from_secs(2);

/// A digest of the names, inodes and times of change of all that lies below a folder. No program
/// can set such a time, so no checkout can bring a stamp that fits.
pub struct Stamp {
    digest: Sha256,
    /// In seconds since the epoch.
    last_change: i64,
}

impl Stamp {
    /// What has the name `skipped` is left out.
    pub fn of(dir: &Path, skipped: &str) -> Result<Self> {
        let mut stamp = Self {
            digest: Sha256::new(),
            last_change: 0,
        };
        let mut waiting = vec![dir.to_path_buf()];
        while let Some(dir) = waiting.pop() {
            for entry in dir.read_dir()? {
                let entry = entry?;
                let name = entry.file_name();
                if name == skipped {
                    continue;
                }
                let metadata = entry.metadata()?;
                stamp.add(name.as_encoded_bytes(), &metadata);
                if metadata.is_dir() {
                    waiting.push(entry.path());
                }
            }
        }
        Ok(stamp)
    }

    fn add(&mut self, name: &[u8], metadata: &Metadata) {
        self.digest.update(name);
        self.digest.update([0]);
        self.digest.update(metadata.ino().to_le_bytes());
        self.digest.update(metadata.size().to_le_bytes());
        self.digest.update(metadata.ctime().to_le_bytes());
        self.digest.update(metadata.ctime_nsec().to_le_bytes());
        self.last_change = self.last_change.max(metadata.ctime());
    }

    /// `None` if a file has just changed, as a second change might leave it the same time.
    pub fn settled(self) -> Option<Vec<u8>> {
        let seconds = u64::try_from(self.last_change).ok()?;
        let last_change = SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
        let is_settled = last_change.elapsed().ok()? > COARSEST_CLOCK;
        is_settled.then(|| self.digest.finalize().to_vec())
    }
}
