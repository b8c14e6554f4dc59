//! The user's cache folder.

use std::path::PathBuf;

use etcetera::BaseStrategy;

/// tfguard's own folder in it, which need not exist.
pub fn cache_dir() -> Option<PathBuf> {
    let folders = etcetera::choose_base_strategy().ok()?;
    Some(folders.cache_dir().join("tfguard"))
}
