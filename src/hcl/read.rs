//! The one place that reads a project's files: regular ones, of a bounded size, and for a command
//! that runs on a stranger's code, none outside the checkout.

use std::cell::RefCell;
use std::io::{Error, Read, Result};
use std::path::{Path, PathBuf};
use std::sync::RwLock;

const MAX_FILE_BYTES: u64 = 32 << 20;

/// The real paths of the folders that may be read. `None` is all of them.
static READABLE: RwLock<Option<Vec<PathBuf>>> = RwLock::new(None);

/// From now on, this process reads only in these folders, wherever a link or a path leads.
pub fn confine_reading_to(dirs: impl IntoIterator<Item = PathBuf>) {
    let real_dirs = dirs.into_iter().flat_map(|dir| dir.canonicalize());
    *READABLE.write().expect("no thread panicked") = Some(real_dirs.collect());
}

/// Lets a confined process read a folder that it has made itself.
pub fn allow_reading(real_dir: &Path) {
    if let Some(dirs) = &mut *READABLE.write().expect("no thread panicked") {
        dirs.push(real_dir.into());
    }
}

/// Whether the code at hand may be a stranger's.
pub fn is_reading_confined() -> bool {
    READABLE.read().expect("no thread panicked").is_some()
}

/// Whether this process may read a file or folder, which need not exist.
pub fn may_read(path: &Path) -> bool {
    let readable = READABLE.read().expect("no thread panicked");
    let Some(dirs) = &*readable else {
        return true;
    };
    let real = real_path(path);
    let mut inside = dirs.iter().flat_map(|dir| real.strip_prefix(dir));
    // In CI, git's own data holds the job's token.
    inside.any(|inside| !inside.iter().any(|name| name == ".git"))
}

/// Where a path leads, as far as it exists.
fn real_path(path: &Path) -> PathBuf {
    thread_local! {
        /// Files are read folder by folder, and resolving a path costs a call for each of its parts.
        static LAST_FOLDER: RefCell<Option<(PathBuf, PathBuf)>> = const { RefCell::new(None) };
    }
    let resolve = |path: &Path| {
        let real = path.ancestors().find_map(|it| it.canonicalize().ok());
        real.unwrap_or_default()
    };
    let (Some(dir), Some(name), false) = (path.parent(), path.file_name(), path.is_symlink())
    else {
        return resolve(path);
    };
    LAST_FOLDER.with_borrow_mut(|last| {
        last.take_if(|(written, _)| written != dir);
        let (_, real) = last.get_or_insert_with(|| (dir.into(), resolve(dir)));
        real.join(name)
    })
}

/// Reads a file of the project, or one that its code names.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    read_at_most(path, MAX_FILE_BYTES)
}

pub fn read_at_most(path: &Path, limit: u64) -> Result<Vec<u8>> {
    if !may_read(path) {
        return Err(Error::other(
            "this leads outside the repository, so it is not read",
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
