//! What long work is doing, as events. `report::progress` shows them.

use std::path::Path;
use std::sync::OnceLock;

pub enum Event<'a> {
    /// Work on this many folders begins.
    Began(usize),
    Entered(&'a Path),
    /// One step in a folder, such as "planning on hashicorp/tls 4.2.0".
    Doing(&'a Path, &'a str),
    Left(&'a Path),
    Ended,
    WaitingForState(&'a Path),
    StateUnread(&'a Path, &'a anyhow::Error),
}

static LISTENER: OnceLock<fn(Event)> = OnceLock::new();

pub fn listen(listener: fn(Event)) {
    LISTENER.get_or_init(|| listener);
}

pub fn tell(event: Event) {
    if let Some(listener) = LISTENER.get() {
        listener(event);
    }
}

pub fn doing(dir: &Path, step: &str) {
    tell(Event::Doing(dir, step));
}
