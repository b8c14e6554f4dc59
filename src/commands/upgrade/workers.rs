//! Makes the attempts of many folders at once, with a line of progress for each.

use std::sync::Mutex;

use anyhow::Result;

use super::attempt::Attempt;
use crate::commands::repository::ModuleDir;
use crate::report::console;
use crate::report::upgrade::Row;
use crate::{sys, text};

/// Each worker may hold a provider of a gigabyte in memory.
const MAX_WORKERS: usize = 6;

/// `attempt` gives `None` for a folder that does not use what moves. An error blocks its folder.
pub fn attempt_all(
    dirs: &[&ModuleDir],
    attempt: impl Fn(&ModuleDir) -> Result<Option<Attempt>> + Sync,
) -> Result<Vec<Attempt>> {
    let waiting = Mutex::new(dirs.iter().enumerate());
    let take_next = || {
        let mut waiting = waiting.lock().expect("no thread panicked");
        let (index, dir) = waiting.next()?;
        let name = text::path(&dir.dir);
        console::print_status(&format!("[{}/{}] {name}", index + 1, dirs.len()));
        Some(*dir)
    };
    let work = || -> Result<Vec<Attempt>> {
        let mut attempts = Vec::new();
        while let Some(dir) = take_next() {
            match attempt(dir) {
                Ok(attempt) => attempts.extend(attempt),
                Err(error) if sys::interruption().is_some() => return Err(error),
                Err(error) => attempts.push(Row::failed(&dir.dir, &error).into()),
            }
        }
        Ok(attempts)
    };
    // These threads wait for each other's downloads, which those of a shared pool must not.
    let core_count = std::thread::available_parallelism()?.get();
    let worker_count = (core_count + 1).min(MAX_WORKERS);
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..worker_count).map(|_| scope.spawn(work)).collect();
        let mut attempts = Vec::new();
        for worker in workers {
            attempts.extend(worker.join().expect("no thread panicked")?);
        }
        Ok(attempts)
    })
}
