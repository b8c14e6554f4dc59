//! The lock of a unit's own source. Terragrunt fetches that, so tfguard checks what came, and puts the
//! locked release in its place.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::installer::Goal;
use super::obtain::{Obtained, Order, obtain};
use super::problem::{Fault, Found};
use super::receipts;
use super::settled::Settled;
use super::store::{ModuleStore, Package, copy_file_or_link};
use crate::config::module_lock::{Checkout, Listing, LockedModule, UNIT_SOURCE};
use crate::config::{LOCK_FILE, Loader, is_configuration, is_hash};
use crate::hcl::read_bytes;
use crate::repository::ModuleRequest;
use crate::terraform::Runner;
use crate::terragrunt::{GapKind, Unit, is_signed_copy};

/// In a copy whose files tfguard has replaced, this names their commit, as the clone no longer does.
const MARK: &str = ".tfguard-commit";

pub struct UnitSourceLock<'a> {
    unit: &'a Unit,
    request: ModuleRequest<'a>,
}

impl<'a> UnitSourceLock<'a> {
    /// `None` unless the unit has one source, which is remote and known.
    pub fn of(unit: &'a Unit) -> Option<Self> {
        let request = ModuleRequest::of_only_source(unit)?;
        Some(Self { unit, request })
    }

    pub fn fits(&self, entry: &LockedModule) -> bool {
        entry.is_for(self.request.source)
    }

    /// The source's entry and the folder of its module, which lasts as long as the store.
    /// Without an entry, it is whatever the source gives today.
    pub fn fetch(
        &self,
        store: &ModuleStore,
        runner: &Runner,
        entry: Option<&LockedModule>,
    ) -> Result<Result<(LockedModule, PathBuf), Fault>> {
        let subdir = &self.request.source.subdir;
        let obtained = self.obtain(store, runner, entry)?;
        Ok(obtained.map(|it| (it.entry, it.package.dir().join(subdir))))
    }

    fn obtain(
        &self,
        store: &ModuleStore,
        runner: &Runner,
        entry: Option<&LockedModule>,
    ) -> Result<Result<Obtained, Fault>> {
        let source = self.request.source;
        let order = Order {
            key: UNIT_SOURCE.into(),
            source: source.clone(),
            wanted: self.request.wanted.clone(),
            entry: entry
                .cloned()
                .unwrap_or_else(|| LockedModule::of_source(source)),
        };
        Ok(match obtain(store, runner, &[order])?.remove(0) {
            Ok(obtained) => Ok(obtained),
            Err(fault) => Err(*fault),
        })
    }

    /// Holds Terragrunt's copy, in which it runs Terraform, against the entry that is settled.
    pub fn settle_copy(
        &self,
        store: &ModuleStore,
        runner: &Runner,
        data_dir: &Path,
        goal: Goal,
        settled: &mut Settled,
    ) -> Result<()> {
        let entry = settled.entries[UNIT_SOURCE].clone();
        let package_dir = self.package_dir(runner);
        let mark = read_bytes(&package_dir.join(MARK)).ok();
        let commit = match &mark {
            Some(mark) => String::from_utf8(mark.clone())
                .ok()
                .filter(|it| is_hash(it)),
            None => Checkout::in_dir(package_dir).commit,
        };
        if mark.is_none() && commit.is_some() && commit == entry.commit {
            return Ok(());
        }
        let receipt = receipts::find(data_dir, &entry);
        let mut files = receipt.map(|listing| self.differences_from(&listing, runner));
        if files.is_none()
            || goal != Goal::Verify && files.as_ref().is_some_and(|it| !it.is_empty())
        {
            let locked = match self.obtain(store, runner, Some(&entry))? {
                Ok(locked) => locked,
                Err(fault) => {
                    settled.fail(UNIT_SOURCE, fault);
                    return Ok(());
                }
            };
            let listing = &locked.package.listing;
            receipts::keep(data_dir, listing);
            if goal != Goal::Verify
                && !self.differences_from(listing, runner).is_empty()
                && let Some(came) = self.release_in_copy(store, runner, commit.clone())?
            {
                fs_err::write(
                    package_dir.join(MARK),
                    entry.commit.as_deref().unwrap_or_default(),
                )?;
                self.replace(&came, &locked.package, runner)?;
                settled.notices.extend(locked.notice.clone());
            }
            files = Some(self.differences_from(listing, runner));
        }
        if let Some(files) = files.filter(|files| !files.is_empty()) {
            let found = match commit.filter(|commit| Some(commit) != entry.commit.as_ref()) {
                Some(commit) => Found::Release(format!("commit {commit}")),
                None => Found::ChangedFiles(files),
            };
            let locked = entry;
            settled.fail(UNIT_SOURCE, Fault::OtherDownload { locked, found });
        }
        Ok(())
    }

    fn package_dir<'r>(&self, runner: &'r Runner) -> &'r Path {
        let depth = Path::new(&self.request.source.subdir).iter().count();
        runner.dir.ancestors().nth(depth).unwrap_or(&runner.dir)
    }

    fn differences_from(&self, listing: &Listing, runner: &Runner) -> Vec<String> {
        let package_dir = self.package_dir(runner);
        let mut files = listing.differences_in(package_dir);
        files.retain(|file| !self.is_from_the_unit(&package_dir.join(file), runner));
        files
    }

    /// The files of the release that the copy holds. `None` if a hook or a person has changed
    /// one since, as that work would be lost.
    fn release_in_copy(
        &self,
        store: &ModuleStore,
        runner: &Runner,
        commit: Option<String>,
    ) -> Result<Option<Listing>> {
        let release = LockedModule {
            commit,
            ..LockedModule::of_source(self.request.source)
        };
        let came = self.obtain(store, runner, Some(&release))?.ok();
        let listing = came.map(|came| came.package.listing.clone());
        Ok(listing.filter(|listing| self.differences_from(listing, runner).is_empty()))
    }

    /// Touches only the files in which the two releases differ. A state in the copy stays.
    fn replace(&self, came: &Listing, locked: &Package, runner: &Runner) -> Result<()> {
        let package_dir = self.package_dir(runner);
        let is_the_sources = |path: &&str| !self.is_from_the_unit(&package_dir.join(path), runner);
        let gone: Vec<&str> = came
            .paths_unlike(&locked.listing)
            .filter(is_the_sources)
            .collect();
        let new: Vec<&str> = locked
            .listing
            .paths_unlike(came)
            .filter(is_the_sources)
            .collect();
        for path in gone.iter().map(|path| package_dir.join(path)) {
            if path.symlink_metadata().is_ok() {
                fs_err::remove_file(path)?;
            }
        }
        for path in new {
            let place = package_dir.join(path);
            fs_err::create_dir_all(place.parent().unwrap_or(package_dir))?;
            copy_file_or_link(&locked.dir().join(path), &place)?;
        }
        Ok(())
    }

    /// Terragrunt lays the unit's own files, and those that it generates, over the source.
    fn is_from_the_unit(&self, file: &Path, runner: &Runner) -> bool {
        let Ok(relative) = file.strip_prefix(&runner.dir) else {
            return false;
        };
        let unit = self.unit;
        let own = unit.module(&Loader::default(), unit.files_dir(), runner.binary.tool);
        let has_unknown_files = unit.gaps.iter().any(|gap| gap.kind == GapKind::Generate);
        relative == LOCK_FILE
            || unit.files_dir().join(relative).exists()
            || own.files.iter().any(|it| it.path.ends_with(relative))
            || has_unknown_files && is_configuration(relative.as_os_str()) && is_signed_copy(file)
    }
}
