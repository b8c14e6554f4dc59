//! What the scratch copies of one run share, so that a provider is downloaded or copied only once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use tempfile::TempDir;

use super::copier::copy_folder;
use super::{Outcome, Output, scratch_dir, supervise};
use crate::config::{ProviderAddress, Tool};
use crate::version::Version;

/// Clones share one folder, which goes with the last of them.
#[derive(Clone)]
pub struct PluginCache(Arc<Shared>);

struct Shared {
    top: TempDir,
    /// Terraform's cache does not allow two installations at once.
    installing: Mutex<()>,
    copies: Mutex<HashMap<PathBuf, PathBuf>>,
}

impl PluginCache {
    pub fn new() -> Result<Self> {
        let top = scratch_dir()?;
        std::fs::create_dir(top.path().join("downloads"))?;
        Ok(Self(Arc::new(Shared {
            top,
            installing: Mutex::default(),
            copies: Mutex::default(),
        })))
    }

    /// The folder that holds a release's packages, once an `init` has installed it.
    pub(super) fn place_of(
        &self,
        address: &ProviderAddress,
        tool: Tool,
        version: &Version,
    ) -> PathBuf {
        let downloads = self.0.top.path().join("downloads");
        downloads
            .join(address.in_full(tool))
            .join(version.to_string())
    }

    /// Runs an `init` with this cache in the place of the user's.
    pub(super) fn install(&self, mut init: Command) -> Result<Outcome> {
        init.env("TF_PLUGIN_CACHE_DIR", self.0.top.path().join("downloads"));
        // Without this, a release that the lock file does not hold yet is downloaded again.
        init.env("TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE", "1");
        let _turn = self.0.installing.lock().expect("no thread panicked");
        Ok(supervise(init, Output::Captured)?)
    }

    /// A private copy of a folder of providers. Folders with the same `key` are copied once.
    pub(super) fn copy_of(&self, key: &Path, folder: &Path) -> Result<PathBuf> {
        let mut copies = self.0.copies.lock().expect("no thread panicked");
        if let Some(copy) = copies.get(key) {
            return Ok(copy.clone());
        }
        let copy = self.0.top.path().join(format!("copy-{}", copies.len()));
        copy_folder(folder, &copy)?;
        copies.insert(key.into(), copy.clone());
        Ok(copy)
    }
}
