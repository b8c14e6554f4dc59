//! A run's temporary folders: where they go, and how those of a killed run go away.

use std::fs::{File, Permissions};
use std::io::Result;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, Once};

use rustix::fs::{Access, access};
use tempfile::TempDir;

use crate::sys::{cache_dir, files, private_dir_in};

const SCRATCH_PREFIX: &str = "tfguard-scratch-";

/// This run's scratch folders, each locked. However the run ends, the system releases the locks.
static LOCKED: Mutex<Vec<(PathBuf, File)>> = Mutex::new(Vec::new());

/// Where scratch folders go. `None` if providers can run in none of the places.
static PLACE_FOR_PROGRAMS: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let temp_dir = std::env::temp_dir();
    // One that cannot be written is left for `scratch_dir` to name.
    if can_run_programs(&temp_dir).unwrap_or(true) {
        return Some(temp_dir);
    }
    let spare = spare_place()?;
    std::fs::create_dir_all(&spare).ok()?;
    can_run_programs(&spare).ok()?.then_some(spare)
});

fn spare_place() -> Option<PathBuf> {
    Some(cache_dir()?.join("scratch"))
}

/// Hardened machines and containers mount the temporary folder `noexec`.
fn can_run_programs(dir: &Path) -> Result<bool> {
    let probe = tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o700))
        .tempfile_in(dir)?;
    Ok(access(probe.path(), Access::EXEC_OK).is_ok())
}

/// Whether a provider can run from a scratch folder.
pub fn can_scratch_run_programs() -> bool {
    PLACE_FOR_PROGRAMS.is_some()
}

/// A private folder for this run. If the run is killed, the next one removes it.
pub fn scratch_dir() -> Result<TempDir> {
    remove_scratch_of_dead_runs();
    let place = PLACE_FOR_PROGRAMS.clone();
    let place = fs_err::canonicalize(place.unwrap_or_else(std::env::temp_dir))?;
    let dir = private_dir_in(&place, SCRATCH_PREFIX)?;
    let handle = File::open(dir.path())?;
    // Where the file system has no locks, no other run gets one either.
    let _ = handle.lock();
    let mut locked = LOCKED.lock().expect("no thread panicked");
    locked.retain(|(path, _)| path.exists());
    locked.push((dir.path().into(), handle));
    Ok(dir)
}

/// They may hold copies of variables' values. It looks only once in a run.
pub fn remove_scratch_of_dead_runs() {
    static LOOKED: Once = Once::new();
    LOOKED.call_once(|| {
        let places = [Some(std::env::temp_dir()), spare_place()].into_iter();
        let listings = places.flatten().flat_map(|place| place.read_dir());
        for entry in listings.flatten().flatten() {
            if entry
                .file_name()
                .to_string_lossy()
                .starts_with(SCRATCH_PREFIX)
            {
                let _ = remove_if_abandoned(&entry.path());
            }
        }
    });
}

fn remove_if_abandoned(dir: &Path) -> Result<()> {
    let metadata = dir.symlink_metadata()?;
    if !metadata.is_dir() || metadata.mode() & 0o077 != 0 || !files::is_own(dir) {
        return Ok(());
    }
    let handle = File::open(dir)?;
    handle.try_lock()?;
    // An empty one holds no secret, and may be about to get its lock.
    if dir.read_dir()?.next().is_some() {
        tracing::debug!(dir = %dir.display(), "removing what a dead run left");
        std::fs::remove_dir_all(dir)?;
    }
    Ok(())
}
