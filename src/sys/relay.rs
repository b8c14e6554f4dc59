//! Copies one of Terraform's output streams as it comes, and keeps its end.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{ErrorKind, IsTerminal, PipeWriter, Read, Result, Write};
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

fn copy(mut source: File, destination: Option<File>, stop: impl AsFd, kept: usize) -> Relayed {
    let (mut tail, mut buffer) = (VecDeque::new(), vec![0; 64 << 10]);
    let (mut is_broken, mut after_exit) = (false, 0);
    while after_exit < MAX_BYTES_AFTER_EXIT {
        let mut waits = [
            PollFd::new(&source, PollFlags::IN),
            PollFd::new(&stop, PollFlags::IN),
        ];
        if poll(&mut waits, None).is_err() {
            continue;
        }
        let [has_output, has_exited] = waits.map(|wait| !wait.revents().is_empty());
        let Some(length @ 1..) = has_output.then(|| source.read(&mut buffer).ok()).flatten() else {
            break;
        };
        after_exit += if has_exited { length } else { 0 };
        // Reading goes on whatever happens to the destination, or Terraform would die holding its lock.
        if let Some(Err(error)) = destination
            .as_ref()
            .map(|destination| write_all(destination, &buffer[..length]))
        {
            is_broken |= error.kind() == ErrorKind::BrokenPipe;
        }
        tail.extend(&buffer[..length]);
        tail.drain(..tail.len().saturating_sub(kept));
    }
    Relayed {
        tail: tail.into(),
        is_broken,
    }
}

impl Relay {
    /// Also returns the stream to give to Terraform.
    pub fn start(destination: Option<OwnedFd>, kept: usize) -> Result<(Self, Stdio)> {
        let terminal = destination
            .as_ref()
            .filter(|real| real.is_terminal())
            .and_then(|real| terminal_like(real).ok());
        let (source, theirs) = match terminal {
            Some(pair) => pair,
            None => std::io::pipe().map(|(reader, writer)| (reader.into(), writer.into()))?,
        };
        let (stopped, stop) = std::io::pipe()?;
        let (from, to) = (
            source.try_clone()?,
            destination.as_ref().map(OwnedFd::try_clone).transpose()?,
        );
        let thread = std::thread::Builder::new()
            .spawn(move || copy(from.into(), to.map(File::from), stopped, kept))?;
        Ok((
            Self {
                source,
                destination,
                stop,
                thread,
            },
            theirs.into(),
        ))
    }

    pub fn follow_window_size(&self) {
        if let Some(Ok(size)) = self.destination.as_ref().map(tcgetwinsize) {
            let _ = tcsetwinsize(&self.source, size);
        }
    }

    /// Copies of where it reads and where it writes.
    pub fn ends(&self) -> Result<(Stdio, Stdio)> {
        let destination = self
            .destination
            .as_ref()
            .map(OwnedFd::try_clone)
            .transpose()?;
        Ok((
            self.source.try_clone()?.into(),
            destination.map_or_else(Stdio::null, Stdio::from),
        ))
    }

    /// Call this once Terraform has exited.
    pub fn finish(self) -> Relayed {
        drop(self.stop);
        self.thread.join().unwrap_or_default()
    }
}
