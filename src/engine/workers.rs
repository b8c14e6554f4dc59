//! Works through many folders, and tells how far it is.

use std::path::Path;
use std::sync::Mutex;

use anyhow::Result;

use super::progress::{self, Event};
use crate::sys;

/// Each worker may hold a provider of a gigabyte in memory.
const MAX_WORKERS: usize = 6;

/// The results are in the order of the items. The first error, or a signal, ends the work.
pub fn side_by_side<T: Sync, R: Send>(
    items: &[T],
    dir_of: impl Fn(&T) -> &Path + Sync,
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let core_count = std::thread::available_parallelism()?.get();
    let worker_count = (core_count + 1).min(MAX_WORKERS);
    let waiting = Mutex::new(items.iter().enumerate());
    let queue = || waiting.lock().expect("no thread panicked");
    let take_next = || {
        let mut queue = queue();
        let (index, item) = queue.next()?;
        progress::tell(Event::Entered(dir_of(item)));
        Some((index, item))
    };
    let worker = || {
        let mut results = Vec::new();
        while let Some((index, item)) = take_next() {
            let result = work(item);
            progress::tell(Event::Left(dir_of(item)));
            if result.is_err() || sys::interruption().is_some() {
                queue().by_ref().for_each(drop);
            }
            results.push((index, result));
        }
        results
    };

    progress::tell(Event::Began(items.len()));
    // These threads wait for each other's downloads, which those of a shared pool must not.
    let mut results: Vec<(usize, Result<R>)> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..worker_count).map(|_| scope.spawn(worker)).collect();
        let finished = workers.into_iter().map(|worker| worker.join());
        finished
            .flat_map(|results| results.expect("no thread panicked"))
            .collect()
    });
    progress::tell(Event::Ended);

    anyhow::ensure!(sys::interruption().is_none(), "interrupted");
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
