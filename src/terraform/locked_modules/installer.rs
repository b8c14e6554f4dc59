//! Walks a folder's calls level by level, and gives each its locked release.
//!
//! `init` keeps a download whose record fits the call, and asks nobody. So a locked release is fetched
//! on the side, checked, put in place and recorded. Only then is its code read for the next level.

use std::collections::HashSet;

use anyhow::Result;
use rayon::prelude::*;

use super::comparison::Comparison;
use super::obtain::{Obtained, Order, obtain};
use super::problem::{Fault, Found, Notice};
use super::receipts;
use super::settled::{Installed, Settled};
use super::sites::{Installation, Site};
use super::store::ModuleStore;
use crate::config::module_lock::{Checkout, Entries, Listing, LockedModule};
use crate::config::{Download, RemoteSource};
use crate::terraform::Runner;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// Leave the downloads as they are, and tell how they differ.
    Verify,
    /// Get what is locked. A call without an entry is a problem.
    Install,
    /// Also give an entry to each call that lacks one.
    Extend,
}

pub struct Installer<'a> {
    pub(super) installation: Installation,
    pub(super) runner: &'a Runner,
    pub(super) store: &'a ModuleStore,
    pub(super) goal: Goal,
    /// What a release was known to hold. It outlives the call that it was locked for.
    pub(super) known: Entries,
    /// What each call is to get.
    pub(super) wanted: Entries,
    /// For the other calls, releases without hashes.
    pub(super) preferred: Entries,
    /// Whether a call may have other contents than its release is known to hold.
    pub(super) is_accepted: &'a (dyn Fn(&str) -> bool + Sync),
    /// The calls whose download no module has run on yet, so that it can be hashed as it is.
    pub(super) fresh: HashSet<String>,
    /// The calls that were given their locked release before Terraform last had its say.
    pub(super) offered: HashSet<String>,
    /// The settled calls whose source or version is an expression.
    pub(super) computed: Vec<String>,
    pub(super) settled: Settled,
    pub(super) new_keys: Vec<String>,
    /// The fresh downloads of this walk.
    pub(super) hashed: Vec<(Order, Listing)>,
}

/// A call's entry, and how its download compares if there is one.
struct Held {
    entry: LockedModule,
    comparison: Option<Comparison>,
}

impl Installer<'_> {
    /// One walk through all calls.
    pub(super) fn walk(&mut self) -> Result<()> {
        self.installation.read_again();
        self.settled.entries.clear();
        self.settled.missing.clear();
        self.new_keys.clear();
        self.computed.clear();
        let mut level = self.installation.sites_of_root()?;
        while !level.is_empty() {
            self.settle(&level)?;
            let mut next_level = Vec::new();
            for site in &level {
                let is_settled = self.settled.entries.contains_key(&site.key);
                if is_settled && site.call.is_computed() {
                    self.computed.push(site.key.clone());
                }
                if is_settled || self.installation.source_of(site).is_none() {
                    next_level.extend(self.installation.sites_below(site)?);
                }
            }
            level = next_level;
        }
        self.settled.complete_twins(&self.new_keys);
        self.share_whole_packages()?;
        self.new_keys.retain(|key| !(self.is_accepted)(key));
        for key in self.settled.hold_against(&self.known, &self.new_keys) {
            self.installation.discard(&key)?;
        }
        Ok(())
    }

    /// A copy without dot files would give another folder another hash.
    fn share_whole_packages(&mut self) -> Result<()> {
        for (order, listing) in self.hashed.drain(..) {
            if self.settled.entries[&order.key].hashes[0] == listing.hash() {
                let dir = self.installation.package_dir(&order.key);
                self.store
                    .adopt(order.first_request(self.runner), &dir, listing)?;
            }
        }
        Ok(())
    }

    fn settle(&mut self, level: &[Site]) -> Result<()> {
        let mut sites = Vec::new();
        let mut orders = Vec::new();
        let held = level.par_iter().map(|site| self.hold_to_its_entry(site));
        let held: Vec<Option<Held>> = held.collect::<Result<_>>()?;
        for (site, held) in level.iter().zip(held) {
            if let Some(order) = self.look_at(site, held)? {
                sites.push(site);
                orders.push(order);
            }
        }
        let installed_before = self.settled.installed.len();
        let results = obtain(self.store, self.runner, &orders)?;
        for ((site, order), result) in sites.into_iter().zip(&orders).zip(results) {
            match result {
                Ok(obtained) => self.take(site, order, obtained)?,
                Err(fault) => self.go_without(order, *fault)?,
            }
        }
        if self.goal == Goal::Verify {
            return Ok(());
        }
        let mut has_changed = self.settled.installed.len() > installed_before;
        for site in level {
            if self.settled.entries.contains_key(&site.key) {
                has_changed |= self.installation.record_callers_of(site);
            }
        }
        if has_changed {
            let installation = &self.installation;
            installation.manifest.save(&installation.data_dir)?;
        }
        Ok(())
    }

    /// `None` if the call has no entry.
    fn hold_to_its_entry(&self, site: &Site) -> Result<Option<Held>> {
        let download = self.installation.download_of(site);
        let source = self.installation.source_of(site);
        let Some(entry) = source.and_then(|it| self.entry_for(site, &it, download)) else {
            return Ok(None);
        };
        let comparison = match download {
            Some(download) if !entry.hashes.is_empty() => {
                Some(self.installation.compare(&entry, download)?)
            }
            _ => None,
        };
        Ok(Some(Held { entry, comparison }))
    }

    /// Settles a call from what is on disk, or says what must be fetched for it.
    fn look_at(&mut self, site: &Site, held: Option<Held>) -> Result<Option<Order>> {
        let key = &site.key;
        let Some(source) = self.installation.source_of(site) else {
            if self.installation.download_of(site).is_none() {
                self.settled.missing.push(key.clone());
            }
            return Ok(None);
        };
        let order = |entry| Order {
            key: key.clone(),
            source: source.clone(),
            wanted: site.wanted(&source),
            entry,
        };
        let Some(Held { entry, comparison }) = held else {
            return self.look_at_unlocked(site, order(LockedModule::of_source(&source)));
        };
        match (comparison, self.goal) {
            (Some(Comparison::Same), _) => _ = self.settled.entries.insert(key.clone(), entry),
            (Some(Comparison::Other(found)), Goal::Verify) => {
                let locked = entry;
                self.settled
                    .fail(key, Fault::OtherDownload { locked, found });
            }
            (None, Goal::Verify) => self.settled.missing.push(key.clone()),
            _ => return Ok(Some(order(entry))),
        }
        Ok(None)
    }

    fn entry_for(
        &self,
        site: &Site,
        source: &RemoteSource,
        download: Option<&Download>,
    ) -> Option<LockedModule> {
        let is_overruled = |entry: &LockedModule| {
            site.call.is_computed()
                && self.offered.contains(&site.key)
                && download.is_some_and(|download| download.version != entry.version)
        };
        let candidates = [&self.wanted, &self.preferred].map(|entries| entries.get(&site.key));
        let mut candidates = candidates.into_iter().flatten();
        let fitting = candidates.find(|entry| entry.is_for(source) && entry.fits(&site.call));
        fitting.filter(|entry| !is_overruled(entry)).cloned()
    }

    fn look_at_unlocked(&mut self, site: &Site, mut order: Order) -> Result<Option<Order>> {
        let key = &site.key;
        if self.goal != Goal::Extend {
            let locked = self.known.get(key).cloned();
            self.settled.fail(key, Fault::Unlocked { locked });
            return Ok(None);
        }
        let installation = &self.installation;
        let in_use = installation.download_of(site).and_then(|download| {
            super::release_in(&installation.manifest, download, &installation.working_dir)
        });
        let Some(in_use) = in_use else {
            let Some(entry) = self.store.selection_for(&order.source, &site.call) else {
                self.settled.missing.push(key.clone());
                return Ok(None);
            };
            return Ok(Some(Order { entry, ..order }));
        };
        order.entry = LockedModule {
            source: order.entry.source,
            ..in_use
        };
        if !self.fresh.contains(key) {
            return Ok(Some(order));
        }
        self.store
            .note_selection(&order.source, &site.call, &order.entry);
        let package_dir = installation.package_dir(key);
        let listing = Listing::of(&package_dir)?;
        receipts::keep(&installation.data_dir, &listing);
        let entry = order.entry_of(&listing, &Checkout::in_dir(&package_dir));
        self.settled.entries.insert(key.clone(), entry);
        self.new_keys.push(key.clone());
        self.hashed.push((order, listing));
        Ok(None)
    }

    /// Keeps a download that is the package after all, with the files that its module has written.
    fn take(&mut self, site: &Site, order: &Order, obtained: Obtained) -> Result<()> {
        let Obtained {
            entry,
            package,
            notice,
        } = obtained;
        let key = &site.key;
        receipts::keep(&self.installation.data_dir, &package.listing);
        self.settled.notices.extend(notice);
        let download = self.installation.download_of(site);
        let download =
            download.filter(|download| self.installation.has_release_of(&entry, download));
        let changed = download.map(|it| package.listing.differences_in(&it.package_dir));

        match changed {
            Some(files) if files.is_empty() => {}
            files if self.goal == Goal::Verify => {
                let found = Found::ChangedFiles(files.unwrap_or_default());
                let locked = entry;
                self.settled
                    .fail(key, Fault::OtherDownload { locked, found });
                return Ok(());
            }
            files => {
                let was_another_commit = download.is_some_and(|it| it.commit() != entry.commit);
                let restored = files.filter(|_| !was_another_commit).map(|files| {
                    let key = key.clone();
                    Notice::Restored { key, files }
                });
                self.settled.notices.extend(restored);
                self.store
                    .put(&package, &self.installation.package_dir(key))?;
                let (source, version) = (&order.source, entry.version.as_ref());
                let subfolder = entry.subfolder();
                self.settled.installed.push(Installed {
                    dir: self.installation.record(site, source, version, &subfolder),
                    key: key.clone(),
                    source: source.clone(),
                    version: version.cloned(),
                });
            }
        }
        if order.entry.hashes.is_empty() {
            // The next walk then takes the download as it is.
            if self.preferred.remove(key).is_some() {
                self.wanted.insert(key.clone(), entry.clone());
            }
            self.new_keys.push(key.clone());
        }
        self.settled.entries.insert(key.clone(), entry);
        Ok(())
    }

    fn go_without(&mut self, order: &Order, fault: Fault) -> Result<()> {
        let key = &order.key;
        // A release that was only preferred gives way to the one that Terraform selects.
        if order.entry.hashes.is_empty() && self.preferred.remove(key).is_some() {
            self.settled.missing.push(key.clone());
            return Ok(());
        }
        let is_refused = matches!(fault, Fault::OtherContents { .. });
        if is_refused && self.goal != Goal::Verify && self.installation.manifest.get(key).is_some()
        {
            self.installation.discard(key)?;
        }
        self.settled.fail(key, fault);
        Ok(())
    }
}
