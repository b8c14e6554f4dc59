//! Packages that were downloaded, kept in the user's cache folder so that no later run fetches them.
//!
//! A release is renamed into place whole, with the lock entry that Terraform wrote for it. So runs
//! need no lock, and the entry's hashes expose a damaged package. A failure here only costs a download.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use fs_err as fs;
use sha2::{Digest, Sha256};

use crate::config::{LOCK_FILE, Lock, Locked, ProviderAddress, Tool};
use crate::hcl::File;
use crate::invocation::{ProviderSource, cli_config_texts, provider_sources};
use crate::sys;
use crate::terraform::Runner;
use crate::terraform::copier::copy_folder;
use crate::version::Version;

/// Past this, the releases that were used longest ago go.
const MAX_BYTES: u64 = 8 << 30;
/// Holds a folder for each platform.
const PACKAGES: &str = "packages";
/// How much of the digest of a source goes into a folder's name.
const DIGEST_BYTES: usize = 15;

pub(super) struct KeptRelease {
    store: PathBuf,
    dir: PathBuf,
    tool: Tool,
}

/// The size of the files in a folder, through links.
pub fn size_of(dir: &Path) -> u64 {
    let walk = walkdir::WalkDir::new(dir).follow_links(true).into_iter();
    let files = walk.flatten().filter_map(|entry| entry.metadata().ok());
    files
        .filter(|file| file.is_file())
        .map(|file| file.len())
        .sum()
}

/// A folder on this machine is no download, and its packages may change at any time.
fn comes_from_a_folder(runner: &Runner, address: &ProviderAddress) -> bool {
    let tool = runner.binary.tool;
    let holds_it = |source: &ProviderSource| match source {
        ProviderSource::Folder(mirror) => mirror.join(address.in_full(tool)).exists(),
        _ => false,
    };
    let sources = provider_sources(address, tool, &runner.dir);
    runner.init.value("plugin-dir").is_some() || sources.iter().any(holds_it)
}

/// The CLI configuration can send any address to any host, so all of it counts as the source.
fn digest_of_source(tool: Tool) -> String {
    let digest = Sha256::digest(cli_config_texts(tool).concat());
    BASE64_URL_SAFE_NO_PAD.encode(&digest[..DIGEST_BYTES])
}

impl KeptRelease {
    /// `None` if the user has no cache folder, or the release is not one to keep.
    pub(super) fn new(
        runner: &Runner,
        address: &ProviderAddress,
        version: &Version,
    ) -> Option<Self> {
        if comes_from_a_folder(runner, address) {
            return None;
        }
        let tool = runner.binary.tool;
        let store = sys::cache_dir()?.join("releases");
        let name = format!(
            "{}+{version}+{}",
            address.in_full(tool),
            digest_of_source(tool)
        );
        Some(Self {
            dir: store.join(name.replace(['/', ':'], "+")),
            store,
            tool,
        })
    }

    /// The lock entry, and the folder of the packages. The release counts as just used.
    pub(super) fn open(&self) -> Option<(Locked, PathBuf)> {
        let entry_path = self.dir.join(LOCK_FILE);
        let mut lock = Lock::read(File::read(&entry_path).ok()?, self.tool).ok()?;
        let (_, entry) = lock.providers.pop_first()?;
        let entry_file = std::fs::File::options().append(true).open(entry_path);
        let _ = entry_file.and_then(|file| file.set_modified(SystemTime::now()));
        Some((entry, self.dir.join(PACKAGES)))
    }

    pub(super) fn discard(&self) {
        let _ = fs::remove_dir_all(&self.dir);
    }

    pub(super) fn keep(&self, packages: &Path, entry: &Locked) {
        let kept = put_in_place(&self.dir, |staged| {
            copy_folder(packages, &staged.join(PACKAGES))?;
            Ok(fs::write(staged.join(LOCK_FILE), entry.text())?)
        });
        if let Err(error) = kept {
            tracing::debug!(%error, "cannot keep a release");
        }
        self.make_room();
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
pub(super) fn put_in_place(place: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let parent = place.parent().context("it has no parent")?;
    fs::create_dir_all(parent)?;
    let staged = tempfile::tempdir_in(parent)?;
    let contents = staged.path().join("contents");
    fill(&contents)?;
    Ok(fs::rename(contents, place)?)
}
