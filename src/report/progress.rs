//! Shows long work on stderr: a live line on a terminal, and a plain line for each folder in a log.

use std::io::IsTerminal;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::console;
use crate::engine::progress::{self, Event};
use crate::text;

const LINE: &str = "{spinner} [{pos}/{len} done, {elapsed}] {wide_msg}";
const TICK: Duration = Duration::from_millis(150);

pub enum Verbosity {
    Quiet,
    /// Also a lasting line for each step.
    Verbose,
}

/// Unset unless a flag asks for one. The time is that of the command's start.
static VERBOSITY: OnceLock<(Verbosity, Instant)> = OnceLock::new();

struct Work {
    total: usize,
    entered: usize,
    /// `None` in a log.
    bar: Option<ProgressBar>,
}

static WORK: Mutex<Work> = Mutex::new(Work {
    total: 0,
    entered: 0,
    bar: None,
});

fn work() -> MutexGuard<'static, Work> {
    WORK.lock().expect("no thread panicked")
}

fn bar() -> Option<ProgressBar> {
    work().bar.clone()
}

pub fn start() {
    progress::listen(show);
}

pub fn set_verbosity(verbosity: Verbosity) {
    VERBOSITY.get_or_init(|| (verbosity, Instant::now()));
}

/// Takes the live line off the terminal, so that other text does not run into it.
pub fn hidden_while<T>(write: impl FnOnce() -> T) -> T {
    match bar() {
        Some(bar) => bar.suspend(write),
        None => write(),
    }
}

fn show(event: Event) {
    let is_quiet = matches!(VERBOSITY.get(), Some((Verbosity::Quiet, _)));
    match event {
        Event::StateUnread(dir, error) => {
            let root = of_folder(dir);
            console::print_status(&format!("did not read the state{root}: {error:#}"));
        }
        _ if is_quiet => {}
        Event::Began(total) => begin(total),
        Event::Entered(dir) => enter(dir),
        Event::Doing(dir, step) => take_step(&format!("{}: {step}", text::path(dir))),
        Event::Left(dir) => leave(dir),
        Event::Ended => end(),
        Event::WaitingForState(dir) => {
            console::print_status(&format!("waiting for the state{}", of_folder(dir)));
        }
    }
}

fn begin(total: usize) {
    let bar = std::io::stderr().is_terminal().then(|| live_line(total));
    *work() = Work {
        total,
        entered: 0,
        // A terminal that cannot redraw a line gets the log's lines.
        bar: bar.filter(|bar| !bar.is_hidden()),
    };
}

fn live_line(total: usize) -> ProgressBar {
    let style = ProgressStyle::with_template(LINE).expect("the template is valid");
    let bar = ProgressBar::new(total as u64).with_style(style);
    bar.enable_steady_tick(TICK);
    bar
}

fn enter(dir: &Path) {
    let name = text::path(dir);
    if bar().is_some() {
        return describe(&name);
    }
    let mut work = work();
    work.entered += 1;
    let line = format!("[{}/{}] {name}", work.entered, work.total);
    drop(work);
    console::print_status(&line);
}

fn take_step(step: &str) {
    if let Some((Verbosity::Verbose, start)) = VERBOSITY.get() {
        console::print_status(&format!("[{:.1}s] {step}", start.elapsed().as_secs_f32()));
    }
    describe(step);
}

fn describe(step: &str) {
    tracing::debug!("{step}");
    if let Some(bar) = bar() {
        bar.set_message(text::escape_controls(step).to_string());
    }
}

fn leave(dir: &Path) {
    tracing::debug!(dir = %dir.display(), "done");
    if let Some(bar) = bar() {
        bar.inc(1);
    }
}

fn end() {
    let bar = work().bar.take();
    if let Some(bar) = bar {
        bar.finish_and_clear();
    }
}

/// Names a folder, unless it is the working folder.
fn of_folder(dir: &Path) -> String {
    match text::path(dir).as_str() {
        "." => String::new(),
        path => format!(" of {path}"),
    }
}
