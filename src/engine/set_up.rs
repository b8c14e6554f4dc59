//! Makes a scratch copy of a root ready to run, with some dependencies at other releases.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;

use super::module_lock::{self, Settled};
use super::{Cause, Dependency, ModuleCall, Move, Obstacle, Root};
use crate::config::module_lock::{ModuleLock, UNIT_SOURCE};
use crate::config::{Downloads, Loader, ProviderAddress, is_variable_file};
use crate::diagnostic::Diagnostic;
use crate::repository::Project;
use crate::terraform::{Installation, ModuleDownloads, Replacement, ScratchCopy};
use crate::version::{Release, Version};

/// A copy after its `init`.
pub struct SetUp {
    pub copy: ScratchCopy,
    /// The copy's own, with all that was downloaded.
    pub project: Project,
    /// Those of `init`.
    pub errors: Vec<Diagnostic>,
    /// The releases that cannot be had.
    pub obstacles: Vec<Obstacle>,
    /// `None` if the root has no module lock.
    pub(super) locked_modules: Option<Settled>,
}

/// A copy that has its modules, and no providers.
pub(super) struct FetchedModules {
    copy: ScratchCopy,
    outcome: ModuleDownloads,
    locked_modules: Option<Settled>,
    pub obstacles: Vec<Obstacle>,
}

impl SetUp {
    pub fn is_ready(&self) -> bool {
        self.errors.is_empty() && self.obstacles.is_empty()
    }
}

impl FetchedModules {
    pub(super) fn downloads(&self) -> Downloads {
        Downloads {
            data_dir: self.copy.dir.join(".terraform"),
            announced: self.outcome.announced.clone(),
            just_fetched: self.outcome.errors.is_empty() && self.obstacles.is_empty(),
            ..Downloads::in_dir(&self.copy.dir)
        }
    }
}

/// The version that the module lock holds for a call of a registry's module.
pub(super) fn locked_version(
    project: &Project,
    loader: &Loader,
    call: &ModuleCall,
) -> Result<Option<Version>> {
    let lock = ModuleLock::read_in(loader, project.lock_dir())?;
    let key = call.key.as_deref().unwrap_or(UNIT_SOURCE);
    let entry = lock.as_ref().and_then(|lock| lock.entries.get(key));
    Ok(entry
        .filter(|entry| entry.is_for(&call.source))
        .and_then(|entry| entry.version.clone()))
}

impl Root<'_> {
    pub(super) fn fetch_modules(
        &self,
        project: &Project,
        loader: &Loader,
        moves: &[Move],
    ) -> Result<Arc<FetchedModules>> {
        Ok(Arc::new(self.copy_with_modules(
            project,
            loader,
            moves,
            &[],
        )?))
    }

    fn copy_with_modules(
        &self,
        project: &Project,
        loader: &Loader,
        moves: &[Move],
        replaced: &[Replacement],
    ) -> Result<FetchedModules> {
        let store = self.engine.store_for(moves);
        // A copy takes its code from the project, and all else from disk. A version may be a variable.
        let edited = loader.edited_files_in(project.dir());
        let values = edited.filter(|file| file.path.file_name().is_some_and(is_variable_file));
        let mut replaced = replaced.to_vec();
        replaced.extend(values.map(|file| (file.path.clone(), file.bytes.clone())));
        let copy = store.copy_of(project, &replaced)?;
        let mut moving = Vec::new();
        for moved in moves {
            let Some(call) = moved.module() else { continue };
            if locked_version(project, loader, call)?.as_ref() != Some(&moved.to.version) {
                moving.extend(call.key.clone());
            }
        }
        copy.discard_modules(&moving)?;

        let runner = store.runner_for(project);
        let locked = &self.engine.locked_modules;
        let locked_modules =
            module_lock::install_in_copy(locked, &runner, loader, project, &copy, &moving)?;
        let problems = locked_modules.iter().flat_map(|settled| &settled.problems);
        let mut obstacles: Vec<Obstacle> = problems
            .map(|problem| Cause::ModuleLock(project.dir().into(), problem.clone().into()).into())
            .collect();
        let mut outcome = ModuleDownloads::default();
        if obstacles.is_empty() {
            outcome = store.install_modules(&copy)?;
            obstacles.extend(missing_release(&outcome, moves));
        }
        Ok(FetchedModules {
            copy,
            outcome,
            locked_modules,
            obstacles,
        })
    }

    /// `project` was read with `loader`. The copy gets the new releases of `moves`, and all else as locked.
    pub fn set_up(
        &self,
        project: &Project,
        loader: &Loader,
        moves: &[Move],
        replaced: &[Replacement],
    ) -> Result<SetUp> {
        let modules = self.copy_with_modules(project, loader, moves, replaced)?;
        let mut set_up = SetUp {
            project: modules
                .copy
                .project()
                .with_announced(&modules.outcome.announced),
            copy: modules.copy,
            errors: modules.outcome.errors,
            obstacles: modules.obstacles,
            locked_modules: modules.locked_modules,
        };
        if !set_up.is_ready() {
            return Ok(set_up);
        }
        let releases = self.provider_releases(&set_up.project, moves)?;
        let store = self.engine.store_for(moves);
        match store.install_providers(&set_up.copy, project, &set_up.project, &releases)? {
            Installation::Ready => set_up.project = set_up.copy.project(),
            Installation::Fails(errors) => set_up.errors = errors,
            Installation::Unavailable(address, why) => {
                let release = Release::in_registry(releases[&address].clone());
                let cause = Cause::Unavailable(Dependency::Provider(address), release, why);
                set_up.obstacles.push(cause.into());
            }
        }
        Ok(set_up)
    }

    /// What `init` would select, had the moves been written to the lock file.
    fn provider_releases(
        &self,
        in_copy: &Project,
        moves: &[Move],
    ) -> Result<BTreeMap<ProviderAddress, Version>> {
        let requirements = &in_copy.tree.requirements;
        let mut releases = BTreeMap::new();
        for (address, locked) in in_copy.all_locked() {
            let is_foreign = address.host(in_copy.tool) == in_copy.tool.other().host();
            if !is_foreign || requirements.contains_key(address) {
                releases.insert(address.clone(), locked.version.clone());
            }
        }
        for moved in moves {
            releases.extend(
                moved
                    .provider()
                    .map(|it| (it.clone(), moved.to.version.clone())),
            );
        }
        for (address, needed) in requirements {
            if releases.contains_key(address) {
                continue;
            }
            let mut range = needed.constraint();
            let allowed = self.dir.policy.provider(address, in_copy.tool).allowed();
            if range.overlaps(&allowed) {
                range = range.and(&allowed);
            }
            // Where there is none, `init` says why.
            let offer = self.engine.releases.offer(&self.project, address, &range)?;
            releases.extend(offer.map(|offer| (address.clone(), offer.version)));
        }
        Ok(releases)
    }
}

fn missing_release(modules: &ModuleDownloads, moves: &[Move]) -> Option<Obstacle> {
    let (error, why) = modules.missing_release.as_ref()?;
    let mut moved = moves.iter().filter(|moved| moved.module().is_some());
    let is_named = |moved: &&Move| {
        let key = moved.module().and_then(|call| call.key.as_deref());
        let name = key.and_then(|key| key.rsplit('.').next());
        name.is_some_and(|name| error.says(&format!("\"{name}\"")))
    };
    // A call inside a new release may be the one that is gone.
    let cause = match moved.clone().find(is_named).or(moved.next()) {
        Some(moved) => Cause::Unavailable(moved.dependency.clone(), moved.to.clone(), why.clone()),
        None => Cause::Failed(why.clone()),
    };
    Some(cause.into())
}
