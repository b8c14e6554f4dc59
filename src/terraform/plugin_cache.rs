//! What the scratch copies of one run share, so that a provider is downloaded or copied only once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use tempfile::TempDir;

use super::copier::copy_folder;
use super::scratch_dir;

/// Clones share one folder, which goes with the last of them.
#[derive(Clone)]
pub struct PluginCache(Arc<Shared>);

struct Shared {
    top: TempDir,
    copies: Mutex<HashMap<PathBuf, PathBuf>>,
}

impl PluginCache {
    pub fn new() -> Result<Self> {
        let top = scratch_dir()?;
        Ok(Self(Arc::new(Shared {
            top,
            copies: Mutex::default(),
        })))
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
