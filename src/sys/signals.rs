//! Catches the signals that ask a run to stop. Until this is first used, they kill tfguard.

use std::cell::{Cell, RefCell};
use std::io::{Error, ErrorKind, Result};

use tokio::runtime::{Builder, Runtime};
use tokio::signal::unix::{Signal, SignalKind, signal};

pub(super) struct Stops {
    interrupt: Signal,
    terminate: Signal,
}

thread_local! {
    static LISTENER: RefCell<Option<(Runtime, Stops)>> = const { RefCell::new(None) };
    static RECEIVED: Cell<Option<i32>> = const { Cell::new(None) };
}

impl Stops {
    pub(super) async fn next(&mut self) -> i32 {
        let number = tokio::select! {
            _ = self.interrupt.recv() => libc::SIGINT,
            _ = self.terminate.recv() => libc::SIGTERM,
        };
        RECEIVED.set(Some(number));
        number
    }
}

pub(super) fn listening<T>(work: impl AsyncFnOnce(&mut Stops) -> Result<T>) -> Result<T> {
    LISTENER.with_borrow_mut(|listener| {
        let (runtime, stops) = match listener {
            Some(listener) => listener,
            None => {
                let runtime = Builder::new_current_thread().enable_all().build()?;
                let stops = runtime.block_on(async {
                    let (interrupt, terminate) = (
                        signal(SignalKind::interrupt())?,
                        signal(SignalKind::terminate())?,
                    );
                    Ok::<_, Error>(Stops {
                        interrupt,
                        terminate,
                    })
                })?;
                listener.insert((runtime, stops))
            }
        };
        runtime.block_on(work(stops))
    })
}

/// The signal that asked tfguard to stop, if one has.
pub fn interruption() -> Option<i32> {
    let _ = listening(async |stops| {
        tokio::task::yield_now().await;
        tokio::select! {
            biased;
            _ = stops.next() => Ok(()),
            () = std::future::ready(()) => Ok(()),
        }
    });
    RECEIVED.get()
}

pub(super) fn interrupted() -> Error {
    Error::new(ErrorKind::Interrupted, "interrupted")
}

/// Waits for something that blocks, such as a person's answer.
pub fn unless_interrupted<T: Send + 'static>(
    wait: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || sender.send(wait()));
    listening(async |stops| {
        tokio::select! {
            _ = stops.next() => Err(interrupted()),
            result = receiver => result.map_err(Error::other),
        }
    })
}
