//! Folders that only this user can enter, and what goes into them.

use std::fs::Permissions;
use std::io::Result;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::TempDir;

/// A file that takes whatever is written to it.
pub const NULL_DEVICE: &str = "/dev/null";

/// A new folder with mode 0700, which is removed when the result is dropped.
pub fn private_dir_in(parent: &Path, prefix: &str) -> Result<TempDir> {
    tempfile::Builder::new()
        .prefix(prefix)
        .permissions(Permissions::from_mode(0o700))
        .tempdir_in(parent)
}

pub fn link_dir(target: &Path, link: &Path) -> Result<()> {
    std::os::unix::fs::symlink(target, link)
}
