//! Gives a scratch copy its providers and the lock file that goes with them.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::package::{PLUGIN_DIR, init_without_cache};
use super::{Fetched, Package, Store};
use crate::config::{LOCK_FILE, Locked, ProviderAddress};
use crate::diagnostic::Diagnostic;
use crate::repository::Project;
use crate::terraform::module_fetch::{complaint_in_full, fail_if_a_source_failed};
use crate::terraform::{Outcome, ScratchCopy};
use crate::text::hcl_string;
use crate::version::Version;

pub enum Installation {
    Ready,
    /// With Terraform's words.
    Unavailable(ProviderAddress, String),
    /// The errors of `init`.
    Fails(Vec<Diagnostic>),
}

/// `init` writes the same lock file for all folders that agree in these.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct LockedProviders {
    entries: String,
    constraints: Vec<(ProviderAddress, String)>,
}

/// The lock entry of each provider.
type Entries<'a> = BTreeMap<&'a ProviderAddress, Entry>;

enum Entry {
    /// That of a package which is linked in.
    Served(Locked),
    /// The user's, which shares no checksum with the package. `init` refuses that as their own would.
    Contradicted(Locked),
}

impl Entry {
    /// The source's entry may have this machine's checksum where the user's has only those of the zips.
    fn new(package: &Package, locked: Option<&Locked>) -> Self {
        let served = package.entry.hashes();
        let is_of_another_package = |locked: &&Locked| {
            let known = locked.hashes();
            !known.is_empty() && !known.iter().any(|hash| served.contains(hash))
        };
        match locked.filter(is_of_another_package) {
            Some(locked) => Self::Contradicted(locked.clone()),
            None => Self::Served(package.entry.clone()),
        }
    }

    fn text(&self) -> String {
        let (Self::Served(entry) | Self::Contradicted(entry)) = self;
        entry.text()
    }

    /// `init` records the code's constraints only if it has a checksum to add as well.
    fn text_for_init(&self) -> String {
        match self {
            Self::Served(entry) => {
                let source = hcl_string(&entry.item().label(0));
                format!(
                    "provider {source} {{\n  version = \"{}\"\n}}",
                    entry.version
                )
            }
            Self::Contradicted(entry) => entry.text(),
        }
    }

    /// What `init` made of it, with all the checksums that the source gave.
    fn completed_by(&self, initialised: &Locked) -> String {
        let (Self::Served(entry) | Self::Contradicted(entry)) = self;
        match entry.item().get("hashes") {
            Some(hashes) => with_hashes(initialised, &hashes.source()),
            None => initialised.text(),
        }
    }
}

fn with_hashes(entry: &Locked, list: &str) -> String {
    match entry.item().get("hashes") {
        Some(own) => entry.text().replace(&*own.source(), list),
        None => entry.text(),
    }
}

impl Store {
    /// `project` is the user's, whose downloads may be of use. `in_copy` is the copy's, with its modules.
    pub fn install_providers(
        &self,
        copy: &ScratchCopy,
        project: &Project,
        in_copy: &Project,
        releases: &BTreeMap<ProviderAddress, Version>,
    ) -> Result<Installation> {
        let runner = self.runner_for(project);
        let installed = copy.dir.join(".terraform/providers");
        if installed.exists() {
            fs_err::remove_dir_all(&installed)?;
        }
        fs_err::create_dir_all(copy.dir.join(PLUGIN_DIR))?;
        let mut entries = Entries::new();
        for (address, version) in releases {
            let locked = in_copy.locked(address);
            let locked = locked.filter(|it| it.version == *version && !it.is_carried_over);
            let is_required = in_copy.tree.requirements.contains_key(address);
            let package = match self.package(project, address, version, locked) {
                Ok(Fetched::Package(package)) => package,
                // Only the state may still need it.
                _ if !is_required => continue,
                Ok(Fetched::Unavailable(why)) => {
                    return Ok(Installation::Unavailable(address.clone(), why));
                }
                Err(error) => return Err(error),
            };
            package.link_into(&installed, &runner)?;
            package.link_into(&copy.dir.join(PLUGIN_DIR), &runner)?;
            entries.insert(address, Entry::new(&package, locked));
        }
        self.lock(copy, in_copy, &entries)
    }

    /// Terraform has the last word on whether the releases fit the code.
    fn lock(
        &self,
        copy: &ScratchCopy,
        in_copy: &Project,
        entries: &Entries,
    ) -> Result<Installation> {
        let mut installation = None;
        if let Some(question) = LockedProviders::of(in_copy, entries) {
            let lock_file = self.lock_files.get(question, || {
                let result = installation.insert(init(copy, entries));
                let is_ready = matches!(result, Ok(Installation::Ready));
                is_ready.then(|| fs_err::read(copy.dir.join(LOCK_FILE)).ok())?
            });
            if let Some(lock_file) = lock_file {
                fs_err::write(copy.dir.join(LOCK_FILE), lock_file)?;
                return Ok(Installation::Ready);
            }
        }
        installation.unwrap_or_else(|| init(copy, entries))
    }
}

impl LockedProviders {
    /// `None` if the code may need providers that tfguard does not see.
    fn of(project: &Project, entries: &Entries) -> Option<Self> {
        let tree = &project.tree;
        if !tree.is_complete() || !tree.test_files.is_empty() {
            return None;
        }
        let requirements = tree.requirements.iter();
        Some(Self {
            entries: lock_file_of(entries.values().map(Entry::text)),
            constraints: requirements
                .map(|(address, needed)| (address.clone(), needed.constraint().to_string()))
                .collect(),
        })
    }
}

fn lock_file_of(entries: impl Iterator<Item = String>) -> String {
    entries.map(|entry| format!("{entry}\n\n")).collect()
}

fn init(copy: &ScratchCopy, entries: &Entries) -> Result<Installation> {
    let lock_path = copy.dir.join(LOCK_FILE);
    // The copy of a read-only lock file is read-only.
    let _ = fs_err::remove_file(&lock_path);
    fs_err::write(
        &lock_path,
        lock_file_of(entries.values().map(Entry::text_for_init)),
    )?;
    let plugin_dir = format!("-plugin-dir={PLUGIN_DIR}");
    let mut outcome = init_without_cache(copy, &[&plugin_dir])?;
    if needs_another_provider(&outcome, copy, entries) {
        outcome = init_without_cache(copy, &[])?;
    }
    if !outcome.status.success() {
        fail_if_a_source_failed(&outcome)?;
        let errors = outcome.errors();
        ensure!(!errors.is_empty(), complaint_in_full(&outcome));
        return Ok(Installation::Fails(errors));
    }

    // `init` saw no state, so it dropped the providers that only the state needs.
    let initialised = copy.project();
    let mut all: BTreeMap<_, _> = entries
        .iter()
        .map(|(address, it)| (*address, it.text()))
        .collect();
    for (address, written) in initialised.all_locked() {
        let completed = entries
            .get(address)
            .map(|entry| entry.completed_by(written));
        all.insert(address, completed.unwrap_or_else(|| written.text()));
    }
    fs_err::write(&lock_path, lock_file_of(all.into_values()))?;
    Ok(Installation::Ready)
}

/// Such as one that only a test file names.
fn needs_another_provider(outcome: &Outcome, copy: &ScratchCopy, entries: &Entries) -> bool {
    let errors = outcome.errors();
    let mut missing = errors
        .iter()
        .filter_map(|error| error.provider(copy.project().tool));
    missing.any(|address| !entries.contains_key(&address))
}
