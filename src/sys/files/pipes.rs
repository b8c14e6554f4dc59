//! Input that can be read only once, as in `-var-file=<(vault read ...)`.
//!
//! Terraform may run several times for one command. So an inherited pipe is swapped, under its own
//! number, for a file in memory with the same bytes. Arguments stay as they are, and no disk sees it.

use std::io::Result;
use std::os::fd::{BorrowedFd, IntoRawFd, RawFd};
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::sys::NULL_DEVICE;

/// The inherited descriptor that a path names.
fn descriptor_of(path: &Path) -> Option<RawFd> {
    if path == Path::new("/dev/stdin") {
        return Some(0);
    }
    let folders = ["/dev/fd", "/proc/self/fd"];
    let number = folders.iter().find_map(|it| path.strip_prefix(it).ok())?;
    number.to_str()?.parse().ok()
}

/// Whether a path means nothing in another shell.
pub fn is_fleeting(path: &Path) -> bool {
    descriptor_of(path).is_some() || is_read_once(path)
}

/// Whether a second reader of a path would miss what the first one got.
pub fn is_read_once(path: &Path) -> bool {
    let Ok(kind) = path.metadata().map(|metadata| metadata.file_type()) else {
        return false;
    };
    let is_terminal = kind.is_char_device()
        && path
            .canonicalize()
            .is_ok_and(|it| it != Path::new(NULL_DEVICE));
    // Only Linux opens a descriptor's file anew, at its start.
    let shares_position = !cfg!(target_os = "linux") && descriptor_of(path).is_some();
    kind.is_fifo() || kind.is_socket() || is_terminal || shares_position
}

/// Lets every later run read all of an inherited pipe. Any other path is left alone.
#[cfg(target_os = "linux")]
pub fn keep(path: &Path) -> Result<()> {
    use std::fs::File;
    use std::io::{Error, Read};
    use std::os::fd::AsRawFd;

    use rustix::fs::{MemfdFlags, OFlags, fcntl_getfl, memfd_create};

    const MAX_BYTES: u64 = 256 << 20;

    let is_pipe = path.metadata().is_ok_and(|it| it.file_type().is_fifo());
    let Some(number) = descriptor_of(path).filter(|_| is_pipe) else {
        return Ok(());
    };
    // SAFETY: the path exists, so the descriptor is open, and tfguard closes none that it inherits.
    let inherited = unsafe { BorrowedFd::borrow_raw(number) };
    if fcntl_getfl(inherited)?.intersects(OFlags::WRONLY | OFlags::RDWR) {
        return Ok(());
    }
    let pipe = File::from(inherited.try_clone_to_owned()?);
    let mut memory = File::from(memfd_create("tfguard-input", MemfdFlags::CLOEXEC)?);
    if std::io::copy(&mut pipe.take(MAX_BYTES + 1), &mut memory)? > MAX_BYTES {
        let limit = MAX_BYTES >> 20;
        return Err(Error::other(format!(
            "it is larger than the limit of {limit} MiB"
        )));
    }
    // SAFETY: both descriptors are open. The position stays at the end, where a prompt finds no answer.
    if unsafe { libc::dup2(memory.as_raw_fd(), number) } < 0 {
        return Err(Error::last_os_error());
    }
    Ok(())
}

/// Here a pipe stays one, and only the user's own run gets it.
#[cfg(not(target_os = "linux"))]
pub fn keep(_: &Path) -> Result<()> {
    Ok(())
}

/// The name under which a run that gets no standard input finds the same file.
pub fn for_run_without_stdin(path: &Path) -> PathBuf {
    static SECOND_STDIN: LazyLock<RawFd> = LazyLock::new(|| {
        // SAFETY: Rust's runtime keeps standard input open.
        let stdin = unsafe { BorrowedFd::borrow_raw(0) };
        rustix::io::dup(stdin).map_or(-1, IntoRawFd::into_raw_fd)
    });
    match descriptor_of(path) {
        Some(0) => format!("/dev/fd/{}", *SECOND_STDIN).into(),
        _ => path.into(),
    }
}
