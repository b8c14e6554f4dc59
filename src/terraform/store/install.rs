//! Gives a scratch copy its providers and the lock file that goes with them.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::package::{PLUGIN_DIR, init_without_cache};
use super::{Fetched, Package, Store};
use crate::config::{LOCK_FILE, Locked, ProviderAddress};
use crate::diagnostic::Diagnostic;
use crate::repository::Project;
use crate::terraform::module_fetch::{complaint_in_full, fail_if_a_source_failed};
use crate::terraform::{Outcome, ScratchCopy};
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

/// The lock entry of each provider, as text.
type Entries<'a> = BTreeMap<&'a ProviderAddress, String>;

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
            entries.insert(address, entry_to_trust(&package, locked));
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
            entries: lock_file_of(entries),
            constraints: requirements
                .map(|(address, needed)| (address.clone(), needed.constraint().to_string()))
                .collect(),
        })
    }
}

/// The source's entry may have this machine's checksum where the user's has only those of the zips.
/// If the two share none, the user's stays, and `init` refuses the package as the user's own would.
fn entry_to_trust(package: &Arc<Package>, locked: Option<&Locked>) -> String {
    let served = package.entry.hashes();
    let is_other_package = |locked: &&Locked| {
        let known = locked.hashes();
        !known.is_empty() && !known.iter().any(|hash| served.contains(hash))
    };
    locked
        .filter(is_other_package)
        .unwrap_or(&package.entry)
        .text()
}

fn lock_file_of(entries: &Entries) -> String {
    entries
        .values()
        .map(|entry| format!("{entry}\n\n"))
        .collect()
}

fn init(copy: &ScratchCopy, entries: &Entries) -> Result<Installation> {
    let lock_path = copy.dir.join(LOCK_FILE);
    // The copy of a read-only lock file is read-only.
    let _ = fs_err::remove_file(&lock_path);
    fs_err::write(&lock_path, lock_file_of(entries))?;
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
    let mut all = entries.clone();
    all.extend(
        initialised
            .all_locked()
            .map(|(address, it)| (address, it.text())),
    );
    fs_err::write(&lock_path, lock_file_of(&all))?;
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
