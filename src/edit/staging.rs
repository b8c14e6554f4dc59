//! The private folder in which a transaction prepares its files. Holding it is the lock for writing.

use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::{Notice, Notify};
use crate::sys::{self, files};
use crate::text;

/// Terraform reads no subfolder, and Terragrunt copies no hidden one.
const NAME: &str = ".tfguard-transaction";
/// This file hides the folder from git, and it is the one that is locked.
const LOCKED_FILE: &str = ".gitignore";

const POLL_INTERVAL: Duration = Duration::from_millis(20);
const SILENT_WAIT: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(10);

pub(super) struct Staging {
    /// The folder that this one lies in.
    pub anchor: PathBuf,
    /// Closing it releases the lock.
    _lock: File,
}

impl Staging {
    pub fn exists_in(anchor: &Path) -> bool {
        anchor.join(NAME).is_dir()
    }

    /// Waits a while for another tfguard that holds the folder.
    pub fn acquire(anchor: &Path, notify: Notify) -> Result<Self> {
        let start = Instant::now();
        let mut is_announced = false;
        loop {
            if let Some(staging) = Self::try_acquire(anchor)? {
                return Ok(staging);
            }
            ensure!(sys::interruption().is_none(), "interrupted");
            ensure!(
                start.elapsed() < LONGEST_WAIT,
                "another tfguard is still changing files in {}",
                text::path(anchor)
            );
            if !is_announced && start.elapsed() > SILENT_WAIT {
                notify(Notice::Waiting {
                    dir: anchor,
                    at_most: LONGEST_WAIT,
                });
                is_announced = true;
            }
            std::thread::sleep(POLL_INTERVAL);
        }
    }

    /// `None` while another tfguard holds the folder.
    pub fn try_acquire(anchor: &Path) -> Result<Option<Self>> {
        let lock = lock(&anchor.join(NAME))
            .with_context(|| format!("cannot write in {}", text::path(anchor)))?;
        Ok(lock.map(|lock| Self {
            anchor: anchor.into(),
            _lock: lock,
        }))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.anchor.join(NAME).join(name)
    }

    /// Writes a file that can later be renamed to `target`, which needs no more room.
    pub fn prepare(&self, name: &str, target: &Path, bytes: &[u8]) -> std::io::Result<()> {
        let mut file = files::create_replacement(&self.path(name), target)?;
        file.write_all(bytes)?;
        file.sync_all()
    }

    /// Deletes all that was prepared, and keeps the lock.
    pub fn clear(&self) {
        for entry in self.path("").read_dir().into_iter().flatten().flatten() {
            if entry.file_name() != LOCKED_FILE {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    pub fn remove(&self) {
        self.clear();
        remove_empty(&self.path(""));
    }
}

fn remove_empty(dir: &Path) {
    let _ = fs::remove_file(dir.join(LOCKED_FILE));
    // This fails, as it should, if the next tfguard has moved in already.
    let _ = fs::remove_dir(dir);
}

fn lock(dir: &Path) -> std::io::Result<Option<File>> {
    match files::create_private_dir(dir) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
        created => created?,
    }
    let path = dir.join(LOCKED_FILE);
    if dir.is_symlink() || path.is_symlink() {
        return Err(std::io::Error::other(format!(
            "{NAME} is a symlink, or holds one"
        )));
    }
    let mut file = match File::options().append(true).create(true).open(&path) {
        // Its last holder has just removed the folder.
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        opened => opened?,
    };
    // Some network file systems have no locks. Comparing each file still notices another writer.
    if matches!(file.try_lock(), Err(TryLockError::WouldBlock))
        || !files::is_same_file(&file, &path)
    {
        return Ok(None);
    }
    if file.metadata()?.len() == 0 {
        file.write_all(b"*\n").inspect_err(|_| remove_empty(dir))?;
    }
    Ok(Some(file))
}
