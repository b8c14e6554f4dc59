//! Keeps a root's module lock in step with the moves that are tried on it.

use std::path::Path;

use anyhow::Result;

use crate::config::Loader;
use crate::config::module_lock::{Entries, ModuleLock, UNIT_SOURCE};
use crate::edit::PendingEdits;
use crate::repository::Project;
use crate::rewrite::module_lock::write_entries;
pub use crate::terraform::locked_modules::{Fault, Found, ModuleStore, Notice, Problem, Settled};
use crate::terraform::locked_modules::{Installer, UnitSourceLock};
use crate::terraform::{Runner, ScratchCopy};

/// The folder that holds a project's lock files.
pub fn lock_dir(project: &Project) -> &Path {
    match &project.unit {
        Some(unit) => unit.files_dir(),
        None => project.dir(),
    }
}

/// Gives a copy of a project the locked releases. Call it before the copy's `init`. `None` if the
/// project has no lock.
///
/// The calls whose keys are in `moving`, and those that no longer ask for what is locked, keep the
/// download that the copy has for them, or else get the release that Terraform selects.
pub fn install_in_copy(
    store: &ModuleStore,
    runner: &Runner,
    loader: &Loader,
    project: &Project,
    copy: &ScratchCopy,
    moving: &[String],
) -> Result<Option<Settled>> {
    let Some(lock) = ModuleLock::read_in(loader, lock_dir(project))? else {
        return Ok(None);
    };
    let installer = Installer::in_copy(copy, runner, store);
    let installer = installer.locked_to(&lock.entries).moving(moving.to_vec());
    let mut settled = installer.install(|| copy.run(&["get", "-no-color"]))?;
    settle_unit_source(store, runner, project, &lock.entries, &mut settled)?;
    Ok(Some(settled))
}

fn settle_unit_source(
    store: &ModuleStore,
    runner: &Runner,
    project: &Project,
    before: &Entries,
    settled: &mut Settled,
) -> Result<()> {
    let Some(source) = project.unit.as_deref().and_then(UnitSourceLock::of) else {
        return Ok(());
    };
    let locked = before.get(UNIT_SOURCE).filter(|entry| source.fits(entry));
    let entry = match locked {
        Some(entry) => Ok(entry.clone()),
        None => source.fetch(store, runner, None)?.map(|(entry, _)| entry),
    };
    settled.add_unit_source(entry, before);
    Ok(())
}

/// Adds the lock's new text to the edits, if a copy in which `install_in_copy` ran got other
/// releases than it holds.
pub fn keep_in_step(
    project: &Project,
    settled: &Settled,
    pending: &mut PendingEdits,
) -> Result<()> {
    if !settled.is_whole() {
        return Ok(());
    }
    write_entries(pending, lock_dir(project), &settled.entries)
}
