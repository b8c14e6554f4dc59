//! Runs Terraform as a child: each signal reaches it once, and tfguard outlives it.
//! Several threads may each run one at the same time.

use std::io::{Error, ErrorKind, Result, stderr, stdout};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitCode, ExitStatus};
use std::time::Duration;

use rustix::fs::fstat;
use rustix::process::{Pid, Signal, kill_process};
use tokio::process::Child;
use tokio::signal::unix::{SignalKind, signal};

use super::relay::Relay;
use super::signals::{StopSignals, die_by, interruption, listening};
use super::watchdog::Watchdog;

/// How much of a stream's end is kept for diagnosis.
const KEPT_BYTES: usize = 2 << 20;
/// How much of a captured stdout is kept. It has room for the largest state that tfguard reads.
const CAPTURED_BYTES: usize = 512 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Output {
    /// As without tfguard. Stdout is relayed only where tfguard has to read it. If the two streams
    /// lead to one place, all that is kept then counts as stdout.
    Shown {
        relays_stdout: bool,
    },
    /// Stdout goes to stderr and is kept, and errors are only kept.
    Progress,
    Captured,
    /// Only for a command that can be killed at any moment.
    CapturedWithin(Duration),
}

impl Output {
    fn time_limit(self) -> Duration {
        match self {
            Self::CapturedWithin(limit) => limit,
            _ => Duration::MAX,
        }
    }
}

pub struct Finished {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// Two relays to one file or terminal could change the order of their lines.
fn is_one_stream(output: Output) -> bool {
    let relays_both = Output::Shown {
        relays_stdout: true,
    };
    if output != relays_both {
        return false;
    }
    let (Ok(first), Ok(second)) = (fstat(stdout()), fstat(stderr())) else {
        return false;
    };
    (first.st_dev, first.st_ino) == (second.st_dev, second.st_ino)
}

/// `None` if the stream goes with stdout.
fn connect_stderr(command: &mut Command, output: Output) -> Result<Option<Relay>> {
    let (relay, stream) = match output {
        _ if is_one_stream(output) => return Ok(None),
        Output::Shown { .. } => Relay::to(stderr(), KEPT_BYTES)?,
        _ => Relay::to_memory(KEPT_BYTES)?,
    };
    command.stderr(stream);
    Ok(Some(relay))
}

/// `None` if tfguard does not read the stream.
fn connect_stdout(command: &mut Command, output: Output) -> Result<Option<Relay>> {
    let (relay, stream) = match output {
        Output::Shown {
            relays_stdout: false,
        } => return Ok(None),
        Output::Shown {
            relays_stdout: true,
        } => Relay::to(stdout(), KEPT_BYTES)?,
        Output::Progress => Relay::to(stderr(), KEPT_BYTES)?,
        Output::Captured | Output::CapturedWithin(_) => Relay::to_memory(CAPTURED_BYTES)?,
    };
    if is_one_stream(output) {
        command.stderr(stream.try_clone()?);
    }
    command.stdout(stream);
    Ok(Some(relay))
}

fn forward(number: i32, child: &Child) {
    let pid = child.id().and_then(|id| Pid::from_raw(id.cast_signed()));
    if let Some(pid) = pid
        && let Some(signal) = Signal::from_named_raw(number)
    {
        // The child may have exited this moment.
        let _ = kill_process(pid, signal);
    }
}

async fn wait(
    child: &mut Child,
    relays: &[&Relay],
    signals: &mut StopSignals,
) -> Result<ExitStatus> {
    let mut resizes = signal(SignalKind::window_change())?;
    let mut watchdogs = Watchdog::for_each(relays, child.id());
    loop {
        tokio::select! {
            status = child.wait() => return status,
            _ = resizes.recv() => {
                for relay in relays {
                    relay.follow_window_size();
                }
            }
            number = signals.next() => {
                let has_reached_the_child = match watchdogs.first_mut() {
                    Some(watchdog) => watchdog.was_signalled().await,
                    None => number == libc::SIGINT,
                };
                // Terraform is stopping now, and one more signal would make it give up its work.
                watchdogs = Watchdog::for_each(relays, None);
                tracing::debug!(number, has_reached_the_child, "caught a signal");
                if !has_reached_the_child {
                    forward(number, child);
                }
            }
        }
    }
}

/// Terraform takes its providers along only if it ends by itself. A second signal makes it hurry.
async fn stop(child: &mut Child) -> Result<()> {
    for patience in [Duration::from_secs(1), Duration::from_secs(5)] {
        forward(libc::SIGTERM, child);
        if tokio::time::timeout(patience, child.wait()).await.is_ok() {
            return Ok(());
        }
    }
    child.kill().await
}

fn run_to_end(command: Command, relays: &[&Relay], limit: Duration) -> Result<ExitStatus> {
    listening(async |signals| {
        let mut child = tokio::process::Command::from(command).spawn()?;
        if let Ok(status) = tokio::time::timeout(limit, wait(&mut child, relays, signals)).await {
            return status;
        }
        stop(&mut child).await?;
        Err(Error::new(ErrorKind::TimedOut, "it did not answer in time"))
    })
}

/// Installs the signal handlers too. After an interruption, nothing more is started.
pub fn run_supervised(mut command: Command, output: Output) -> Result<Finished> {
    // The other arguments may hold secrets.
    let subcommand = command.get_args().next();
    tracing::debug!(program = ?command.get_program(), ?subcommand, "running");

    let stderr_relay = connect_stderr(&mut command, output)?;
    let stdout_relay = connect_stdout(&mut command, output)?;
    let relays: Vec<&Relay> = stderr_relay.iter().chain(&stdout_relay).collect();
    let status = run_to_end(command, &relays, output.time_limit());

    let stderr = stderr_relay.map(Relay::finish).unwrap_or_default();
    let stdout = stdout_relay.map(Relay::finish).unwrap_or_default();
    // Terraform would have died of writing to a closed stream.
    let status = if stderr.is_broken || stdout.is_broken {
        ExitStatus::from_raw(libc::SIGPIPE)
    } else {
        status?
    };
    Ok(Finished {
        status,
        stdout: stdout.tail,
        stderr: stderr.tail,
    })
}

/// Puts the command in tfguard's place. It returns only if the command could not be started.
pub fn exec(mut command: Command) -> Error {
    // A signal that was caught on the way here was meant for this command.
    if let Some(number) = interruption() {
        die_by(number);
        return ErrorKind::Interrupted.into();
    }
    command.exec()
}

pub fn exit_like(status: ExitStatus) -> ExitCode {
    if let Some(number) = status.signal() {
        return die_by(number);
    }
    ExitCode::from(status.code().unwrap_or(1) as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_run_children_at_the_same_time() {
        // Each child ends only once it has seen the files of all the others.
        const SCRIPT: &str =
            r#"touch "$1"; until [ -e a -a -e b -a -e c ]; do sleep 0.05; done; printf "$1""#;
        let dir = tempfile::tempdir().unwrap();
        let output = Output::CapturedWithin(Duration::from_secs(60));
        std::thread::scope(|scope| {
            for name in ["a", "b", "c"] {
                let mut command = Command::new("sh");
                command.args(["-c", SCRIPT, "-", name]).current_dir(&dir);
                scope.spawn(move || {
                    let finished = run_supervised(command, output).unwrap();
                    assert_eq!(finished.stdout, name.as_bytes());
                });
            }
        });
    }
}
