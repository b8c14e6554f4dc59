//! Fetches the release of an entry, and holds what came against its hashes.

use std::sync::Arc;

use anyhow::Result;

use super::problem::{Fault, Notice};
use super::store::{Fetched, ModuleStore, Package, Request};
use crate::config::module_lock::{Checkout, Listing, LockedModule};
use crate::config::{RemoteSource, Wanted};
use crate::terraform::Runner;

/// An entry without hashes takes whatever its release holds.
pub(super) struct Order {
    pub key: String,
    pub source: RemoteSource,
    pub wanted: Wanted,
    pub entry: LockedModule,
}

pub(super) struct Obtained {
    pub entry: LockedModule,
    pub package: Arc<Package>,
    pub notice: Option<Notice>,
}

impl Order {
    /// The entry for a package that came for this order.
    pub fn entry_of(&self, listing: &Listing, checkout: &Checkout) -> LockedModule {
        LockedModule {
            commit: checkout.commit.clone(),
            is_branch: checkout.is_of_a_branch(&self.source, &self.wanted),
            hashes: listing.hashes(),
            ..self.entry.clone()
        }
    }

    fn by_commit(&self, runner: &Runner) -> Option<Request> {
        let commit = self.entry.commit.as_ref()?;
        Request::for_commit(&self.source, commit, runner.binary.tool)
    }

    /// A locked tag is asked for by name, so that a clone may be shallow and a move is noticed.
    pub fn first_request(&self, runner: &Runner) -> Request {
        let goes_by_commit = self.entry.is_branch || self.entry.hashes.is_empty();
        let by_commit = self.by_commit(runner).filter(|_| goes_by_commit);
        let version = self.entry.version.as_ref();
        by_commit.unwrap_or_else(|| Request::new(&self.source, version, runner.binary.tool))
    }

    fn judge(&self, fetched: &Fetched) -> Result<Obtained, Box<Fault>> {
        let locked = self.entry.clone();
        let package = match fetched {
            Ok(package) => package.clone(),
            Err(cause) => {
                let cause = cause.clone();
                return Err(Fault::Unavailable { locked, cause }.into());
            }
        };
        let lacks_the_module = !package.dir().join(locked.subfolder()).is_dir();
        if locked.hashes.is_empty() && lacks_the_module {
            let cause = format!("it has no folder {}", locked.subfolder());
            return Err(Fault::Unavailable { locked, cause }.into());
        }
        let came = || self.entry_of(&package.listing, package.checkout());
        let entry = if locked.hashes.is_empty() {
            came()
        } else if locked.holds(&package.listing) {
            locked
        } else {
            let came = Box::new(came());
            return Err(Fault::OtherContents { locked, came }.into());
        };
        Ok(Obtained {
            entry,
            package,
            notice: None,
        })
    }
}

/// The results are in the order of the orders.
pub(super) fn obtain(
    store: &ModuleStore,
    runner: &Runner,
    orders: &[Order],
) -> Result<Vec<Result<Obtained, Box<Fault>>>> {
    let requests: Vec<Request> = orders.iter().map(|it| it.first_request(runner)).collect();
    let fetched = store.fetch(runner, &requests)?;
    let pairs = orders.iter().zip(&fetched);
    let mut results: Vec<_> = pairs.map(|(order, it)| order.judge(it)).collect();

    // Where a tag has moved or gone, its old commit may still be there.
    let failed = (0..orders.len()).filter(|&index| results[index].is_err());
    let (indexes, requests): (Vec<usize>, Vec<Request>) = failed
        .filter_map(|index| Some((index, orders[index].by_commit(runner)?)))
        .unzip();
    for (index, again) in indexes.into_iter().zip(store.fetch(runner, &requests)?) {
        let order = &orders[index];
        if let Ok(mut obtained) = order.judge(&again) {
            let at_the_tag = fetched[index].as_ref().ok();
            obtained.notice = Some(Notice::TagMoved {
                key: order.key.clone(),
                locked: order.entry.clone(),
                commit: at_the_tag.and_then(|package| package.checkout().commit.clone()),
            });
            results[index] = Ok(obtained);
        }
    }
    Ok(results)
}
