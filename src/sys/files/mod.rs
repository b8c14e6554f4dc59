//! File modes, owners and identities.

pub mod pipes;
pub mod scratch;
mod stamp;

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::Result;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, fchown, symlink};
use std::path::Path;

use rustix::fs::{Access, access};

pub use stamp::Stamp;

/// Mode bits count even for the superuser, as they say what the owner wants.
pub fn is_read_only(path: &Path) -> bool {
    let Ok(metadata) = path.metadata() else {
        return false;
    };
    metadata.permissions().readonly() || access(path, Access::WRITE_OK).is_err()
}

/// Makes a folder that only its owner can enter.
pub fn create_private_dir(path: &Path) -> Result<()> {
    DirBuilder::new().mode(0o700).create(path)
}

/// Makes a new file that can be renamed to `target` without a change of owner or mode.
/// If there is no such file yet, it belongs to the owner of the target's folder.
pub fn create_replacement(path: &Path, target: &Path) -> Result<File> {
    let file = OpenOptions::new().write(true).create_new(true).open(path)?;
    // Only the superuser may give a file away, and only then would it change hands.
    if let Ok(original) = target.metadata() {
        let _ = fchown(&file, Some(original.uid()), Some(original.gid()));
        file.set_permissions(original.permissions())?;
    } else if let Some(dir) = target.parent() {
        let _ = fchown(&file, Some(dir.metadata()?.uid()), None);
    }
    Ok(file)
}

/// Puts a link in the place of a file, in one step.
pub fn replace_by_link(path: &Path, destination: &Path) -> Result<()> {
    let link = tempfile::Builder::new().make_in(path.parent().unwrap_or(path), |link| {
        symlink(destination, link)
    })?;
    Ok(link.persist(path)?)
}

/// Whether an open file is still the one that a path names.
pub fn is_same_file(file: &File, path: &Path) -> bool {
    match (file.metadata(), path.metadata()) {
        (Ok(open), Ok(named)) => open.dev() == named.dev() && open.ino() == named.ino(),
        _ => false,
    }
}

/// Whether a file or folder belongs to the user who runs tfguard. A link is not followed.
pub fn is_own(path: &Path) -> bool {
    let metadata = path.symlink_metadata();
    metadata.is_ok_and(|metadata| metadata.uid() == rustix::process::geteuid().as_raw())
}
