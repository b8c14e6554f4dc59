//! Commands that run on a stranger's pull request, beside CI's secrets.

use std::path::{Path, PathBuf};

use crate::config::is_configuration;
use crate::git::{checkout_of, is_withheld_from};
use crate::hcl::confine_reading_to;
use crate::sys::{cache_dir, environment};

/// From now on, nothing is read outside the checkouts that these paths lie in, and Terraform is
/// started only in a folder that the user has set up.
pub fn distrust_checkouts_of(paths: &[PathBuf]) {
    let mut readable: Vec<PathBuf> = paths
        .iter()
        .flat_map(|path| checkout_around(path))
        .collect();
    // The user names these, and no checkout.
    readable.extend(cache_dir());
    for name in ["TF_DATA_DIR", "TG_DOWNLOAD_DIR"] {
        let dir = environment::variable(name).map(PathBuf::from);
        readable.extend(dir.filter(|dir| dir.is_absolute()));
    }
    confine_reading_to(readable, may_follow);
}

/// A build may write code and lock files. Any other file that is not committed may be a secret.
fn may_follow(link: &Path, target: &Path) -> bool {
    let name = target.file_name().unwrap_or_default();
    let is_code = is_configuration(name) || name.as_encoded_bytes().ends_with(b".lock.hcl");
    let dir = link.parent().and_then(|dir| dir.canonicalize().ok());
    let link = dir
        .unwrap_or_default()
        .join(link.file_name().unwrap_or_default());
    is_code || !is_withheld_from(&link, target)
}

/// A path may come from `git diff`, so a link among a checkout's files does not lead to another.
fn checkout_around(path: &Path) -> Option<PathBuf> {
    let absolute = std::path::absolute(path).ok()?;
    let is_committed_link = |path: &&Path| path.is_symlink() && crate::git::is_tracked(path);
    let outermost_link = absolute.ancestors().filter(is_committed_link).last();
    let start = outermost_link.and_then(Path::parent).unwrap_or(&absolute);
    let dir = start.ancestors().find(|dir| dir.is_dir())?;
    Some(checkout_of(&dir.canonicalize().ok()?).into())
}
