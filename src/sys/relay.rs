//! Copies one of Terraform's output streams as it comes, and keeps its end.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{ErrorKind, IsTerminal, PipeReader, PipeWriter, Read, Result, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::process::Stdio;
use std::thread::JoinHandle;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{Mode, OFlags};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{OptionalActions, tcgetattr, tcgetwinsize, tcsetattr, tcsetwinsize};

/// More than any pipe or terminal buffers. It bounds the wait for a process that Terraform left behind.
const MAX_BYTES_AFTER_EXIT: usize = 2 << 20;

pub(super) struct Relay {
    source: OwnedFd,
    destination: Option<OwnedFd>,
    stop: PipeWriter,
    thread: JoinHandle<Relayed>,
}

#[derive(Default)]
pub(super) struct Relayed {
    pub tail: Vec<u8>,
    /// Whether whoever read the destination went away.
    pub is_broken: bool,
}

/// A terminal of Terraform's own, so that it wraps its lines for the real one.
fn terminal_like(real: &OwnedFd) -> Result<(OwnedFd, OwnedFd)> {
    let ours = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
    fcntl_setfd(&ours, FdFlags::CLOEXEC)?;
    grantpt(&ours)?;
    unlockpt(&ours)?;
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let theirs = rustix::fs::open(ptsname(&ours, Vec::new())?.as_c_str(), flags, Mode::empty())?;
    let mut settings = tcgetattr(&theirs)?;
    settings.make_raw();
    tcsetattr(&theirs, OptionalActions::Now, &settings)?;
    tcsetwinsize(&theirs, tcgetwinsize(real)?)?;
    Ok((ours, theirs))
}

/// Somebody else may have made the destination non-blocking.
fn write_all(mut destination: &File, mut bytes: &[u8]) -> Result<()> {
    while !bytes.is_empty() {
        match destination.write(bytes) {
            Ok(written) => bytes = &bytes[written..],
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) =>
            {
                let _ = poll(&mut [PollFd::new(destination, PollFlags::OUT)], None);
            }
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Copies until the source ends, or until it is empty and `stop` has been closed.
fn copy(mut source: File, destination: Option<File>, stop: PipeReader, kept: usize) -> Relayed {
    let mut tail = VecDeque::new();
    let mut buffer = vec![0; 64 << 10];
    let mut is_broken = false;
    let mut bytes_after_exit = 0;
    while bytes_after_exit < MAX_BYTES_AFTER_EXIT {
        let mut waits = [
            PollFd::new(&source, PollFlags::IN),
            PollFd::new(&stop, PollFlags::IN),
        ];
        if poll(&mut waits, None).is_err() {
            continue;
        }
        let [has_output, has_exited] = waits.map(|wait| !wait.revents().is_empty());
        if !has_output {
            break;
        }
        // A terminal reports its end as an error.
        let length = source.read(&mut buffer).unwrap_or(0);
        if length == 0 {
            break;
        }
        if has_exited {
            bytes_after_exit += length;
        }
        let chunk = &buffer[..length];
        // Reading goes on whatever happens to the destination, or Terraform would die holding its lock.
        if let Some(destination) = &destination
            && let Err(error) = write_all(destination, chunk)
        {
            is_broken |= error.kind() == ErrorKind::BrokenPipe;
        }
        tail.extend(chunk);
        tail.drain(..tail.len().saturating_sub(kept));
    }
    Relayed {
        tail: tail.into(),
        is_broken,
    }
}

/// The end that tfguard reads, and the end that Terraform writes.
fn channel_for(destination: Option<&OwnedFd>) -> Result<(OwnedFd, OwnedFd)> {
    if let Some(real) = destination
        && real.is_terminal()
        && let Ok(ends) = terminal_like(real)
    {
        return Ok(ends);
    }
    let (reader, writer) = std::io::pipe()?;
    Ok((reader.into(), writer.into()))
}

impl Relay {
    /// Copies to one of tfguard's own streams. Also returns the stream to give to Terraform.
    pub fn to(destination: impl AsFd, kept: usize) -> Result<(Self, OwnedFd)> {
        Self::start(Some(destination.as_fd().try_clone_to_owned()?), kept)
    }

    /// Only keeps what it reads. Also returns the stream to give to Terraform.
    pub fn to_memory(kept: usize) -> Result<(Self, OwnedFd)> {
        Self::start(None, kept)
    }

    fn start(destination: Option<OwnedFd>, kept: usize) -> Result<(Self, OwnedFd)> {
        let (source, theirs) = channel_for(destination.as_ref())?;
        let (stopped, stop) = std::io::pipe()?;
        let from = File::from(source.try_clone()?);
        let to = match &destination {
            Some(destination) => Some(File::from(destination.try_clone()?)),
            None => None,
        };
        let thread = std::thread::Builder::new().spawn(move || copy(from, to, stopped, kept))?;
        let relay = Self {
            source,
            destination,
            stop,
            thread,
        };
        Ok((relay, theirs))
    }

    pub fn follow_window_size(&self) {
        if let Some(Ok(size)) = self.destination.as_ref().map(tcgetwinsize) {
            let _ = tcsetwinsize(&self.source, size);
        }
    }

    /// Copies of where it reads and where it writes.
    pub fn ends(&self) -> Result<(Stdio, Stdio)> {
        let destination = match &self.destination {
            Some(destination) => destination.try_clone()?.into(),
            None => Stdio::null(),
        };
        Ok((self.source.try_clone()?.into(), destination))
    }

    /// Call this once Terraform has exited.
    pub fn finish(self) -> Relayed {
        drop(self.stop);
        self.thread.join().unwrap_or_default()
    }
}
