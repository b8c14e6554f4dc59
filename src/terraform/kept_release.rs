//! Packages that trials downloaded, kept in the user's cache folder so that no later run fetches them.
//!
//! A release is renamed into place whole, with the lock entry that Terraform wrote for it. So runs
//! need no lock, and the entry's hashes expose a damaged package. A failure here only costs a download.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::copier::copy_folder;
use crate::config::{LOCK_FILE, Lock, Locked, ProviderAddress, Tool};
use crate::hcl::File;
use crate::sys;
use crate::version::Version;

/// Past this, the releases that were used longest ago go.
const MAX_BYTES: u64 = 8 << 30;
/// Holds a folder for each platform.
const PACKAGES: &str = "packages";

pub(super) struct KeptRelease {
    store: PathBuf,
    dir: PathBuf,
    tool: Tool,
}

/// The size of the files in a folder, through links.
fn size_of(dir: &Path) -> u64 {
    let walk = ignore::WalkBuilder::new(dir)
        .standard_filters(false)
        .follow_links(true)
        .build();
    let files = walk.flatten().filter_map(|entry| entry.metadata().ok());
    files
        .filter(|file| file.is_file())
        .map(|file| file.len())
        .sum()
}

impl KeptRelease {
    /// `None` if the user has no cache folder.
    pub(super) fn new(address: &ProviderAddress, tool: Tool, version: &Version) -> Option<Self> {
        let store = sys::cache_dir()?.join("releases");
        let name = format!("{}+{version}", address.in_full(tool)).replace(['/', ':'], "+");
        Some(Self {
            dir: store.join(name),
            store,
            tool,
        })
    }

    /// Links the packages into a plugin cache that lacks them, and gives their lock entry.
    pub(super) fn offer_at(&self, place: &Path) -> Option<Locked> {
        if place.exists() || !self.dir.exists() {
            return None;
        }
        let offered = self.link_into(place);
        if let Err(error) = &offered {
            tracing::debug!(%error, "a kept release cannot be used");
            self.discard();
            let _ = fs::remove_dir_all(place);
        }
        offered.ok()
    }

    fn link_into(&self, place: &Path) -> Result<Locked> {
        let entry_path = self.dir.join(LOCK_FILE);
        let mut lock = Lock::read(File::read(&entry_path)?, self.tool)?;
        let (_, entry) = lock.providers.pop_first().context("it has no lock entry")?;
        fs::create_dir_all(place)?;
        for package in self.dir.join(PACKAGES).read_dir()? {
            let package = package?;
            sys::link_dir(&package.path(), &place.join(package.file_name()))?;
        }
        let entry_file = fs::File::options().append(true).open(entry_path);
        let _ = entry_file.and_then(|file| file.set_modified(std::time::SystemTime::now()));
        Ok(entry)
    }

    pub(super) fn discard(&self) {
        let _ = fs::remove_dir_all(&self.dir);
    }

    /// `place` is the release's folder in a plugin cache.
    pub(super) fn keep(&self, place: &Path, lock_entry: &str) {
        // A package from an unpacked mirror is a link, and was never downloaded.
        let mut packages = place.read_dir().into_iter().flatten().flatten();
        if self.dir.exists() || !packages.any(|package| !package.path().is_symlink()) {
            return;
        }
        let kept = put_in_place(&self.dir, |staged| {
            copy_folder(place, &staged.join(PACKAGES))?;
            Ok(fs::write(staged.join(LOCK_FILE), lock_entry)?)
        });
        if let Err(error) = kept {
            tracing::debug!(%error, "cannot keep a release");
        }
        self.make_room();
    }

    /// Copies the packages to a folder that does not exist yet.
    pub(super) fn copy_to(&self, place: &Path) {
        let packages = self.dir.join(PACKAGES);
        if !packages.exists() || place.exists() {
            return;
        }
        if let Err(error) = put_in_place(place, |staged| copy_folder(&packages, staged)) {
            tracing::debug!(%error, "cannot copy a kept release");
        }
    }

    fn make_room(&self) {
        let entries = self.store.read_dir().into_iter().flatten().flatten();
        let mut releases: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
        releases.sort_by_cached_key(|dir| {
            // A release that is being staged has no entry yet.
            let used = dir.join(LOCK_FILE).metadata().or_else(|_| dir.metadata());
            Reverse(used.and_then(|file| file.modified()).ok())
        });
        let mut total = 0;
        for dir in releases {
            total += size_of(&dir);
            if total > MAX_BYTES {
                let _ = fs::remove_dir_all(dir);
            }
        }
    }
}

/// Fills a folder beside `place`, and renames it.
fn put_in_place(place: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let parent = place.parent().context("it has no parent")?;
    fs::create_dir_all(parent)?;
    let staged = tempfile::tempdir_in(parent)?;
    let contents = staged.path().join("contents");
    fill(&contents)?;
    Ok(fs::rename(contents, place)?)
}
