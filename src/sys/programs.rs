//! Tells whether two names lead to one program.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

fn identity(path: &Path) -> Option<(u64, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.dev(), metadata.ino()))
}

/// Whether a path leads to the running program, through links of either kind.
pub fn is_this_program(path: &Path) -> bool {
    let Ok(own_path) = std::env::current_exe() else {
        return false;
    };
    identity(path) == identity(&own_path)
}
