//! Catches the signals that ask a run to stop. Until the handlers are installed, they kill tfguard.

use std::io::{Error, ErrorKind, Result};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex};
use std::task::Poll;

use libc::{SIGHUP, SIGINT, SIGTERM};
use tokio::signal::unix::{Signal, SignalKind, signal};

/// The last signal that arrived, or 0.
static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
/// The signals that are caught. Empty until the handlers are installed.
static CAUGHT: Mutex<Vec<i32>> = Mutex::new(Vec::new());

fn is_ignored(number: i32) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and without a new action the call only reads.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(number, std::ptr::null(), &mut current);
        current.sa_sigaction == libc::SIG_IGN
    }
}

/// From now on SIGINT, SIGTERM and SIGHUP only set `interruption`, so that a run can undo its edits.
/// It may be called again, and from any thread.
pub fn install_handlers() -> Result<()> {
    let mut caught = CAUGHT.lock().expect("no thread panicked");
    if !caught.is_empty() {
        return Ok(());
    }
    let mut numbers = vec![SIGINT, SIGTERM];
    // Under `nohup`, Terraform must inherit the ignored signal. A handler would undo that.
    if !is_ignored(SIGHUP) {
        numbers.push(SIGHUP);
    }
    for &number in &numbers {
        signal_hook::flag::register_usize(number, RECEIVED.clone(), number as usize)?;
    }
    *caught = numbers;
    Ok(())
}

/// The signal that asked tfguard to stop, if one has since the handlers were installed.
pub fn interruption() -> Option<i32> {
    match RECEIVED.load(Ordering::SeqCst) {
        0 => None,
        number => Some(number as i32),
    }
}

fn interrupted() -> Error {
    Error::new(ErrorKind::Interrupted, "interrupted")
}

/// One thread's own feed of the caught signals.
pub(super) struct StopSignals(Vec<(i32, Signal)>);

impl StopSignals {
    fn subscribe() -> Result<Self> {
        let mut feeds = Vec::new();
        for &number in CAUGHT.lock().expect("no thread panicked").iter() {
            feeds.push((number, signal(SignalKind::from_raw(number))?));
        }
        Ok(Self(feeds))
    }

    pub(super) async fn next(&mut self) -> i32 {
        std::future::poll_fn(|context| {
            for (number, feed) in &mut self.0 {
                if feed.poll_recv(context).is_ready() {
                    return Poll::Ready(*number);
                }
            }
            Poll::Pending
        })
        .await
    }
}

/// Runs `work` with a feed of the signals. If one has arrived already, `work` does not start.
pub(super) fn listening<T>(work: impl AsyncFnOnce(&mut StopSignals) -> Result<T>) -> Result<T> {
    install_handlers()?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(async {
        // Subscribe before looking, or a signal between the two would be missed.
        let mut signals = StopSignals::subscribe()?;
        if interruption().is_some() {
            return Err(interrupted());
        }
        work(&mut signals).await
    })
}

/// Waits for something that blocks, such as a person's answer.
pub fn unless_interrupted<T: Send + 'static>(
    wait: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    listening(async |signals| {
        let (sender, receiver) = tokio::sync::oneshot::channel();
        std::thread::spawn(move || sender.send(wait()));
        tokio::select! {
            _ = signals.next() => Err(interrupted()),
            result = receiver => result.map_err(Error::other),
        }
    })
}

/// Ends tfguard by a signal. Process 1 cannot die so, and gets the shell's code for it.
pub fn die_by(number: i32) -> ExitCode {
    // SAFETY: both calls take plain numbers.
    unsafe {
        libc::signal(number, libc::SIG_DFL);
        libc::raise(number);
    }
    ExitCode::from(128 + number as u8)
}
