//! Runs Terraform as a child: each signal reaches it once, and tfguard outlives it.

use std::io::{Error, ErrorKind, Result, stderr, stdout};
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode, ExitStatus};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use tokio::process::Child;
use tokio::signal::unix::{SignalKind, signal};

use super::relay::Relay;
use super::signals::{Stops, interrupted, interruption, listening};
use super::watchdog::Watchdog;

/// How much of a stream's end is kept for diagnosis.
const KEPT_BYTES: usize = 2 << 20;
/// How much of a captured stdout is kept. It has room for the largest state that tfguard reads.
const CAPTURED_BYTES: usize = 512 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Output {
    /// As without tfguard. With `-json`, the errors are on stdout.
    Shown {
        is_json: bool,
    },
    /// Stdout goes to stderr, and errors are only kept.
    Progress,
    Captured,
    /// Only for a command that can be killed at any moment.
    CapturedWithin(Duration),
}

pub struct Finished {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

async fn wait(child: &mut Child, relays: &[Relay], stops: &mut Stops) -> Result<ExitStatus> {
    let mut resized = signal(SignalKind::window_change())?;
    let mut watchdogs = Watchdog::for_each(relays, child.id());
    loop {
        tokio::select! {
            status = child.wait() => return status,
            _ = resized.recv() => relays.iter().for_each(Relay::follow_window_size),
            number = stops.next() => {
                let reached_the_group = match watchdogs.first_mut() {
                    Some(watchdog) => watchdog.was_signalled().await,
                    None => number == libc::SIGINT,
                };
                // Terraform is stopping now, and one more signal would make it give up its work.
                watchdogs = Watchdog::for_each(relays, None);
                let pid = child.id().and_then(|id| Pid::from_raw(id.cast_signed()));
                if let (Some(pid), Some(signal), false) = (pid, Signal::from_named_raw(number), reached_the_group) {
                    let _ = kill_process(pid, signal);
                }
            }
        }
    }
}

pub fn run_supervised(mut command: Command, output: Output) -> Result<Finished> {
    if interruption().is_some() {
        return Err(interrupted());
    }
    tracing::debug!(program = ?command.get_program(), command = ?command.get_args().next(), "running");
    let is_shown = matches!(output, Output::Shown { .. });
    let (errors, stream) = Relay::start(
        is_shown
            .then(|| stderr().as_fd().try_clone_to_owned())
            .transpose()?,
        KEPT_BYTES,
    )?;
    command.stderr(stream);
    let mut relays = vec![errors];
    let results = match output {
        Output::Shown { is_json: false } => None,
        Output::Shown { is_json: true } => Some(Relay::start(
            Some(stdout().as_fd().try_clone_to_owned()?),
            KEPT_BYTES,
        )?),
        Output::Progress => {
            command.stdout(stderr());
            None
        }
        Output::Captured | Output::CapturedWithin(_) => Some(Relay::start(None, CAPTURED_BYTES)?),
    };
    if let Some((relay, stream)) = results {
        command.stdout(stream);
        relays.push(relay);
    }
    let status = listening(async |stops| {
        let mut child = tokio::process::Command::from(command).spawn()?;
        let limit = if let Output::CapturedWithin(limit) = output {
            limit
        } else {
            Duration::MAX
        };
        match tokio::time::timeout(limit, wait(&mut child, &relays, stops)).await {
            Ok(status) => status,
            Err(_) => child.kill().await.and(Err(Error::new(
                ErrorKind::TimedOut,
                "it did not answer in time",
            ))),
        }
    });
    let relayed: Vec<_> = relays.into_iter().map(Relay::finish).collect();
    // Terraform would have died of writing to a closed stream.
    let status = if relayed.iter().any(|stream| stream.is_broken) {
        ExitStatus::from_raw(libc::SIGPIPE)
    } else {
        status?
    };
    let mut tails = relayed.into_iter().map(|stream| stream.tail);
    Ok(Finished {
        status,
        stderr: tails.next().unwrap_or_default(),
        stdout: tails.next().unwrap_or_default(),
    })
}

/// Ends tfguard by a signal. Process 1 cannot die so, and gets the shell's code for it.
pub fn die_by(signal: i32) -> ExitCode {
    // SAFETY: both calls take plain numbers.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
    ExitCode::from(128 + signal as u8)
}

pub fn exit_like(status: ExitStatus) -> ExitCode {
    status
        .signal()
        .map_or_else(|| ExitCode::from(status.code().unwrap_or(1) as u8), die_by)
}
