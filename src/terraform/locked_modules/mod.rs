//! Makes Terraform run the releases of a module lock, in the user's folder or in a scratch copy.

mod comparison;
mod installer;
mod obtain;
mod problem;
mod receipts;
mod settled;
mod sites;
mod store;
mod unit_source;

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

pub use installer::{Goal, Installer};
pub use problem::{Fault, Found, Notice, Problem};
pub use settled::{Installed, Settled};
pub use store::ModuleStore;
pub use unit_source::UnitSourceLock;

use self::sites::Installation;
use super::{Outcome, Runner, ScratchCopy};
use crate::config::module_lock::{Entries, LockedModule};
use crate::config::{Announced, Download, Loader, Manifest, RemoteSource};

/// A computed source is known after one `get`, and a second one confirms its locked release.
const MAX_GETS: usize = 2;

/// The release of a download, without its hashes. `None` for a local module.
fn release_in(
    manifest: &Manifest,
    download: &Download,
    working_dir: &Path,
) -> Option<LockedModule> {
    let source = download.source.as_ref()?;
    let subfolder = download.subfolder(working_dir)?;
    // Terraform clones a package once, and gives its other calls a copy without `.git`.
    let shares_the_package = |other: &&Download| {
        let other = other.source.as_ref();
        let is_same = |it: &RemoteSource| {
            it.git_url() == source.git_url() && it.revision() == source.revision()
        };
        source.git_url().is_some() && other.is_some_and(is_same)
    };
    let twins = manifest.all().map(|(_, it)| it).filter(shares_the_package);
    Some(LockedModule {
        version: download.version.clone(),
        commit: std::iter::once(download)
            .chain(twins)
            .find_map(Download::commit),
        folder: Some(subfolder).filter(|folder| *folder != source.subdir),
        ..LockedModule::of_source(source)
    })
}

/// The release of each download in a data folder, without its hashes.
pub fn releases_in_use(working_dir: &Path, data_dir: &Path) -> Entries {
    let manifest = Manifest::read(data_dir, &[]);
    let release = |(key, download): (&String, &Download)| {
        Some((key.clone(), release_in(&manifest, download, working_dir)?))
    };
    manifest.all().filter_map(release).collect()
}

impl<'a> Installer<'a> {
    /// `runner` fetches the packages, so it must not pass the root's variables on.
    pub fn in_folder(dir: &Path, runner: &'a Runner, store: &'a ModuleStore, goal: Goal) -> Self {
        let installation = Installation::in_users_folder(dir, runner.binary.tool);
        Self::new(installation, runner, store, goal)
    }

    pub fn in_copy(copy: &ScratchCopy, runner: &'a Runner, store: &'a ModuleStore) -> Self {
        let installation = Installation::new(&copy.dir, ".terraform".as_ref(), runner.binary.tool);
        Self::new(installation, runner, store, Goal::Extend)
    }

    fn new(
        installation: Installation,
        runner: &'a Runner,
        store: &'a ModuleStore,
        goal: Goal,
    ) -> Self {
        Self {
            installation,
            runner,
            store,
            goal,
            known: Entries::new(),
            wanted: Entries::new(),
            preferred: Entries::new(),
            is_accepted: &|_| false,
            fresh: HashSet::new(),
            offered: HashSet::new(),
            computed: Vec::new(),
            settled: Settled::default(),
            new_keys: Vec::new(),
            hashed: Vec::new(),
        }
    }

    pub fn locked_to(mut self, entries: &Entries) -> Self {
        self.known.clone_from(entries);
        self.wanted.clone_from(entries);
        self
    }

    /// For the calls that have no entry, as long as these releases can be had.
    pub fn preferring(mut self, releases: Entries) -> Self {
        self.preferred = releases;
        self
    }

    /// Lets these calls have whatever their source offers now. A registry's module keeps its
    /// version, if that can still be had.
    pub fn accepting(mut self, is_accepted: &'a (dyn Fn(&str) -> bool + Sync)) -> Self {
        let accepted = self.wanted.extract_if(.., |key, _| is_accepted(key));
        self.preferred.extend(accepted);
        self.preferred.retain(|key, release| {
            if !is_accepted(key) {
                return true;
            }
            release.hashes.clear();
            release.commit = None;
            release.version.is_some()
        });
        self.is_accepted = is_accepted;
        self
    }

    /// Lets these calls have the release that is downloaded for them, or that Terraform selects.
    /// Nothing has run on those downloads yet.
    pub fn moving(mut self, keys: impl IntoIterator<Item = String>) -> Self {
        for key in keys {
            self.wanted.remove(&key);
            self.fresh.insert(key);
        }
        self
    }

    /// `loader` may have read the code already.
    pub fn verify(mut self, loader: &Loader) -> Result<Settled> {
        self.installation.loader = loader.clone();
        self.walk()?;
        Ok(self.settled)
    }

    /// `get` runs `terraform get` in the folder, for what the lock does not settle.
    pub fn install(mut self, mut get: impl FnMut() -> Result<Outcome>) -> Result<Settled> {
        self.walk()?;
        for _ in 0..MAX_GETS {
            let needs_terraform = !self.settled.missing.is_empty() || self.awaits_an_expression();
            if !self.settled.problems.is_empty() || !needs_terraform {
                break;
            }
            self.offered.extend(self.settled.entries.keys().cloned());
            let outcome = get()?;
            self.installation.loader = Loader::default();
            let printed = String::from_utf8_lossy(&outcome.stdout);
            let announced = Announced::all_in(&printed, &Manifest::default());
            self.fresh.extend(announced.into_iter().map(|it| it.key));
            self.walk()?;
            if !outcome.status.success() {
                break;
            }
        }
        Ok(self.settled)
    }

    /// Whether a call has its locked release, and only Terraform can tell if it still asks for that.
    fn awaits_an_expression(&self) -> bool {
        self.computed.iter().any(|key| !self.offered.contains(key))
    }
}
