//! The user's folder for what a program must keep, such as backups.

use std::path::PathBuf;

use etcetera::BaseStrategy;

/// tfguard's own folder in it, which need not exist.
pub fn state_dir() -> Option<PathBuf> {
    let folders = etcetera::choose_base_strategy().ok()?;
    Some(folders.state_dir()?.join("tfguard"))
}
