//! The lock of a unit's own source. Terragrunt fetches that, so tfguard can only check what came.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::obtain::{Obtained, Order, obtain};
use super::problem::{Fault, Found};
use super::receipts;
use super::store::ModuleStore;
use crate::config::module_lock::{Checkout, LockedModule, UNIT_SOURCE};
use crate::config::{LOCK_FILE, Loader, is_configuration};
use crate::repository::ModuleRequest;
use crate::terraform::Runner;
use crate::terragrunt::{GapKind, Unit, is_signed_copy};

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

    /// How Terragrunt's copy, in which it runs Terraform, is not the locked release.
    pub fn check_copy(
        &self,
        store: &ModuleStore,
        runner: &Runner,
        entry: &LockedModule,
        data_dir: &Path,
    ) -> Result<Option<Fault>> {
        let copy = &runner.dir;
        let depth = Path::new(&self.request.source.subdir).iter().count();
        let package_dir = copy.ancestors().nth(depth).unwrap_or(copy);
        let commit = Checkout::in_dir(package_dir).commit;
        if commit.is_some() && commit == entry.commit {
            return Ok(None);
        }
        let listing = match receipts::find(data_dir, entry) {
            Some(listing) => listing,
            None => match self.obtain(store, runner, Some(entry))? {
                Ok(obtained) => {
                    receipts::keep(data_dir, &obtained.package.listing);
                    obtained.package.listing.clone()
                }
                Err(fault) => return Ok(Some(fault)),
            },
        };
        let mut files = listing.differences_in(package_dir);
        files.retain(|file| !self.is_from_the_unit(&package_dir.join(file), runner));
        if files.is_empty() {
            return Ok(None);
        }
        let found = match commit {
            Some(commit) => Found::Release(format!("commit {commit}")),
            None => Found::ChangedFiles(files),
        };
        let locked = entry.clone();
        Ok(Some(Fault::OtherDownload { locked, found }))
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
