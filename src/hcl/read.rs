//! The one place that reads a project's files: regular ones, of a bounded size, and for a command
//! that runs on a stranger's code, none outside the checkout.

use std::io::{Error, Read, Result};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, RwLock};

use crate::memo::Memo;

const MAX_FILE_BYTES: u64 = 32 << 20;

/// Whether a link may be followed to a real path.
type LinkRule = fn(&Path, &Path) -> bool;

struct Confinement {
    real_dirs: Vec<PathBuf>,
    may_follow: LinkRule,
}

/// `None` while any file may be read.
static READABLE: RwLock<Option<Confinement>> = RwLock::new(None);

/// From now on, this process reads only in these folders, wherever a link or a path leads.
pub fn confine_reading_to(dirs: impl IntoIterator<Item = PathBuf>, may_follow: LinkRule) {
    let real_dirs = dirs.into_iter().flat_map(|dir| dir.canonicalize());
    *READABLE.write().expect("no thread panicked") = Some(Confinement {
        real_dirs: real_dirs.collect(),
        may_follow,
    });
}

/// Lets a confined process read a folder that it has made itself.
pub fn allow_reading(real_dir: &Path) {
    if let Some(confinement) = &mut *READABLE.write().expect("no thread panicked") {
        confinement.real_dirs.push(real_dir.into());
    }
}

/// Whether the code at hand may be a stranger's.
pub fn is_reading_confined() -> bool {
    READABLE.read().expect("no thread panicked").is_some()
}

/// Whether this process may read a file or folder, which need not exist.
pub fn may_read(path: &Path) -> bool {
    let readable = READABLE.read().expect("no thread panicked");
    let Some(confinement) = &*readable else {
        return true;
    };
    let is_link = path.is_symlink();
    let real = real_path(path, is_link);
    let dirs = confinement.real_dirs.iter();
    let mut inside = dirs.flat_map(|dir| real.strip_prefix(dir));
    // In CI, git's own data holds the job's token.
    inside.any(|inside| !inside.iter().any(|name| name == ".git"))
        && (!is_link || (confinement.may_follow)(path, &real))
}

/// Where a path leads, as far as it exists.
fn real_path(path: &Path, is_link: bool) -> PathBuf {
    /// Resolving a whole path costs a call for each of its parts, and most paths share them.
    static REAL_FOLDERS: LazyLock<Memo<PathBuf, PathBuf>> = LazyLock::new(Memo::default);
    let (Some(dir), Some(name), false) = (path.parent(), path.file_name(), is_link) else {
        let real = path.ancestors().find_map(|it| it.canonicalize().ok());
        return real.unwrap_or_default();
    };
    let real_dir = REAL_FOLDERS.get(dir.into(), || real_path(dir, dir.is_symlink()));
    real_dir.join(name)
}

/// Reads a file of the project, or one that its code names.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    read_at_most(path, MAX_FILE_BYTES)
}

pub fn read_at_most(path: &Path, limit: u64) -> Result<Vec<u8>> {
    if !may_read(path) {
        return Err(Error::other(
            "this leads outside the repository, or to a file that git does not track, so it is not read",
        ));
    }
    read_regular_file(path, limit)
}

/// Reads a file that the user has named and no checkout, such as their CLI configuration.
pub fn read_users_own(path: &Path) -> Result<Vec<u8>> {
    read_regular_file(path, MAX_FILE_BYTES)
}

/// Opening a FIFO would block for ever, and a device may have no end.
fn read_regular_file(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(Error::other("this is not a regular file"));
    }
    if metadata.len() > limit {
        let cause = format!("the file is larger than the limit of {} MiB", limit >> 20);
        return Err(Error::other(cause));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    std::fs::File::open(path)?
        .take(limit)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}
