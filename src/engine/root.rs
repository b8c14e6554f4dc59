//! One root, unit or module as it is before any move: its baseline. Each part is made at most once.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use anyhow::{Result, ensure};

use super::place::has_remote_source;
use super::real_plans::RootPlans;
use super::set_up::FetchedModules;
use super::{Engine, ModuleDir, Move, module_lock, progress, state};
use crate::config::module_lock::ModuleLock;
use crate::config::{Downloads, Loader, ModuleId, Tree};
use crate::edit::PendingEdits;
use crate::repository::{ModuleRequest, Project, Role};
use crate::terraform::ScratchCopy;

pub struct Root<'a> {
    pub engine: &'a Engine<'a>,
    pub dir: &'a ModuleDir,
    /// With the code of all that it calls.
    pub project: Project,
    /// What makes the work tree into the code that runs today. Only `review` has any.
    pub edits: PendingEdits,
    pub plans: RootPlans,
    /// Holds the modules that the user's folder lacks.
    pub(super) downloads: Option<Arc<FetchedModules>>,
    is_valid: OnceLock<bool>,
}

impl<'a> Root<'a> {
    pub fn load(engine: &'a Engine<'a>, dir: &'a ModuleDir) -> Result<Self> {
        Self::load_with(
            engine,
            dir,
            PendingEdits::in_graph(&engine.repository.graph),
        )
    }

    /// The root as it would be with some edits, on its real state.
    pub fn load_with(
        engine: &'a Engine<'a>,
        dir: &'a ModuleDir,
        edits: PendingEdits,
    ) -> Result<Self> {
        let project = dir.project(&edits.loader, Some(engine.tool()));
        let mut root = Self {
            engine,
            dir,
            plans: engine.plans.of_root(&project),
            project,
            edits,
            downloads: None,
            is_valid: OnceLock::new(),
        };
        let loader = &root.edits.loader;
        if has_remote_source(&root.project) {
            root.project = root.read(loader, None)?;
            root.plans = engine.plans.of_root(&root.project);
        }
        let is_locked = ModuleLock::read_in(loader, root.project.lock_dir())?.is_some();
        if is_locked || !root.project.tree.missing.is_empty() {
            progress::doing(&dir.dir, "fetching its modules");
            // A module that cannot be had may be the very one to move.
            let fetched = root.fetch_modules(&root.project, loader, &[]);
            root.downloads = fetched
                .inspect_err(|error| tracing::debug!("{error:#}"))
                .ok();
            root.project = root.read(loader, root.downloads.as_deref())?;
        }
        if dir.role() == Role::Root {
            let state = state::of_root(&root.project);
            root.project = root.project.with_state(&state);
        }
        Ok(root)
    }

    /// The folder with the edits that a loader assumes. The user's own files keep their paths.
    pub(super) fn read(
        &self,
        loader: &Loader,
        fetched: Option<&FetchedModules>,
    ) -> Result<Project> {
        let tool = self.engine.tool();
        let mut project = self.dir.project(loader, Some(tool));
        if has_remote_source(&project) {
            project = self.with_its_source(loader, project)?;
        }
        if let Some(fetched) = fetched {
            let top = project.tree[ModuleId::TOP].module.clone();
            let is_top_partial = project.tree.is_top_partial;
            project.tree = Tree::load(loader, top, &fetched.downloads(), tool);
            project.tree.is_top_partial = is_top_partial;
        }
        Ok(project)
    }

    /// Puts a unit together with its remote source, as Terragrunt would.
    fn with_its_source(&self, loader: &Loader, project: Project) -> Result<Project> {
        let Some(unit) = project.unit.clone() else {
            return Ok(project);
        };
        let [source] = &unit.sources[..] else {
            return Ok(project);
        };
        let Some(request) = ModuleRequest::from_unit(source) else {
            return Ok(project);
        };
        let as_named = || {
            let fetched = self
                .engine
                .releases
                .module(&project, request.source, None)?;
            Ok(fetched.package_dir.join(&request.source.subdir))
        };
        let locked = module_lock::locked_source_of(self.engine, &project)?;
        let code_dir: Result<PathBuf> = locked.map_or_else(as_named, Ok);
        let code_dir = match code_dir {
            Ok(code_dir) => code_dir,
            Err(error) => {
                tracing::debug!("the unit's source cannot be fetched: {error:#}");
                return Ok(project);
            }
        };
        if !code_dir.is_dir() {
            return Ok(project);
        }
        let downloads = Downloads::in_dir(project.dir());
        let code_dir = fs_err::canonicalize(code_dir)?;
        Ok(Project::load_unit(
            loader,
            unit.clone(),
            Some(&code_dir),
            &downloads,
            project.tool,
        ))
    }

    /// A copy of the root as it is, in which `init` has passed.
    pub fn copy_as_it_is(&self) -> Result<ScratchCopy> {
        let set_up = self.set_up(&self.project, &self.edits.loader, &[], &[])?;
        let why = set_up.errors.first().map(|error| error.brief());
        ensure!(
            set_up.is_ready(),
            "init fails before the move: {}",
            why.unwrap_or("a release in use cannot be had".into())
        );
        Ok(set_up.copy)
    }

    /// Whether the code as it is passes `init` and `validate`, with some providers at other releases.
    pub fn is_valid_with(&self, moves: &[Move]) -> Result<bool> {
        let set_up = self.set_up(&self.project, &self.edits.loader, moves, &[])?;
        Ok(set_up.is_ready() && set_up.copy.validate()?.is_empty())
    }

    pub fn is_valid(&self) -> bool {
        *self
            .is_valid
            .get_or_init(|| self.is_valid_with(&[]).unwrap_or(false))
    }
}
