//! Keeps a root's module lock in step with the moves that are tried on it.

use std::path::PathBuf;

use anyhow::Result;

use super::Engine;
use crate::config::Loader;
use crate::config::module_lock::{Entries, ModuleLock, UNIT_SOURCE, own_remote_calls};
use crate::edit::PendingEdits;
use crate::repository::Project;
use crate::rewrite::module_lock::write_entries;
pub use crate::terraform::locked_modules::{Fault, Found, ModuleStore, Notice, Problem, Settled};
use crate::terraform::locked_modules::{Installer, UnitSourceLock};
use crate::terraform::{Runner, ScratchCopy};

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
    let Some(lock) = ModuleLock::read_in(loader, project.lock_dir())? else {
        return Ok(None);
    };
    let installer = Installer::in_copy(copy, runner, store);
    // Only a range can move without a change of source, so any other entry that fits still holds.
    let stays = |key: &&String| {
        let call = project.tree.remote_calls().find(|call| call.key() == **key);
        let entry = lock
            .entries
            .get(*key)
            .filter(|entry| entry.version.is_none());
        entry
            .zip(call)
            .is_some_and(|(entry, call)| entry.is_for(call.source))
    };
    let mut moving: Vec<String> = moving.iter().filter(|key| !stays(key)).cloned().collect();
    let twins = other_keys_of(project, &moving);
    copy.discard_modules(&twins)?;
    moving.extend(twins);
    let installer = installer.locked_to(&lock.entries).moving(moving);
    let mut settled = installer.install(|| copy.run(&["get", "-no-color"]))?;
    settle_unit_source(store, runner, project, &lock.entries, &mut settled)?;
    Ok(Some(settled))
}

/// A call in a local module has a key for each call of that module, and they move as one.
fn other_keys_of(project: &Project, keys: &[String]) -> Vec<String> {
    let calls = own_remote_calls(&project.tree);
    let (named, others): (Vec<_>, Vec<_>) = calls.iter().partition(|it| keys.contains(&it.key));
    let others = others.into_iter();
    let twins = others.filter(|other| named.iter().any(|it| std::ptr::eq(it.call, other.call)));
    twins.map(|twin| twin.key.clone()).collect()
}

/// The folder of a unit's source at its locked release. `None` if the lock holds none for it.
pub fn locked_source_of(engine: &Engine, project: &Project) -> Result<Option<PathBuf>> {
    let source = project.unit.as_deref().and_then(UnitSourceLock::of);
    let lock = project.readable_module_lock();
    let entry = lock.and_then(|lock| lock.entries.get(UNIT_SOURCE));
    let Some((source, entry)) = source.zip(entry).filter(|(it, entry)| it.fits(entry)) else {
        return Ok(None);
    };
    let runner = engine.releases.store.runner_for(project);
    // A source that serves other contents is an obstacle once the unit is tried.
    let fetched = source.fetch(&engine.locked_modules, &runner, Some(entry))?;
    Ok(fetched.ok().map(|(_, dir)| dir))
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
    let entry = source.fetch(store, runner, locked)?.map(|(entry, _)| entry);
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
    write_entries(pending, project.lock_dir(), &settled.entries)
}
