//! The roots, units and modules that some paths stand for, each with its policy and its role.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use rayon::prelude::*;
use tempfile::TempDir;

use crate::config::{Downloads, LazyState, Loader, ProviderAddress, Tool};
use crate::edit::WriteScope;
use crate::policy::{Policy, PolicyStore};
use crate::repository::{Graph, Project, Role, RoleReason, Selection, Skipped};
use crate::terragrunt::Stack;
use crate::version::Version;

/// One root, unit or reusable module.
pub struct ModuleDir {
    pub dir: PathBuf,
    pub policy: Policy,
    pub role_reason: RoleReason,
    /// Modules that were downloaded for this run alone.
    pub downloads: Option<TempDir>,
    pub resolved: BTreeMap<ProviderAddress, Version>,
    pub rejected: BTreeMap<ProviderAddress, String>,
    pub graph: Arc<Graph>,
    /// `None` in a command that reads no remote state.
    state: Option<OnceLock<LazyState>>,
}

impl ModuleDir {
    fn new(graph: &Arc<Graph>, dir: PathBuf, policy: Policy) -> Self {
        let role_reason = match policy.named_role(&dir) {
            Some(role) => RoleReason::NamedByPolicy(role),
            None => graph.role_reason(&dir),
        };
        tracing::debug!(dir = %dir.display(), role = ?role_reason.role(), "because {role_reason}");
        Self {
            dir,
            policy,
            role_reason,
            downloads: None,
            resolved: BTreeMap::new(),
            rejected: BTreeMap::new(),
            graph: graph.clone(),
            state: None,
        }
    }

    pub fn role(&self) -> Role {
        self.role_reason.role()
    }

    /// Without a tool, the folder's files tell which one it is for.
    pub fn project(&self, loader: &Loader, tool: Option<Tool>) -> Project {
        let tool = tool.unwrap_or_else(|| self.graph.guess_tool(&self.dir));
        let mut downloads = Downloads::in_dir(&self.dir);
        if let Some(data_dir) = &self.downloads {
            downloads.data_dir = data_dir.path().into();
            downloads.just_fetched = true;
        }
        let mut project = self.graph.project_with(loader, &self.dir, &downloads, tool);
        project.resolved.clone_from(&self.resolved);
        project.rejected.clone_from(&self.rejected);
        if let Some(state) = &self.state {
            let state = state.get_or_init(|| super::state::of_root(&project));
            return project.with_state(state);
        }
        project
    }
}

pub struct Repository {
    /// It spans the whole repository. Its loader has read every module already.
    pub graph: Arc<Graph>,
    /// The folders that the paths stand for, sorted.
    pub dirs: Vec<ModuleDir>,
    /// The other folders that call one of those. They are never reported on or edited.
    pub outside_callers: Vec<ModuleDir>,
    /// Set once a binary is in use. Until then each folder's files tell.
    pub tool: Option<Tool>,
    pub stack_dirs: Vec<(PathBuf, Policy)>,
    pub skipped: Vec<Skipped>,
    pub named_dirs: Vec<PathBuf>,
    /// Those of `named_dirs` that were named themselves, and not through a file.
    pub searched_dirs: Vec<PathBuf>,
}

impl Repository {
    pub fn discover(paths: &[PathBuf]) -> Result<Self> {
        let mut store = PolicyStore::default();
        let selection = Selection::new(paths, |dir| store.is_final_for(dir))?;
        let graph = Arc::new(selection.graph);
        let mut with_policy = |dir: &Path| Ok((dir.to_path_buf(), store.policy_for(dir)?));

        let selected = selection.dirs.iter().map(PathBuf::as_path);
        let mut outside = graph.with_all_callers(selected.clone());
        outside.retain(|dir| !selection.dirs.contains(*dir));
        let dirs: Vec<_> = selected.map(&mut with_policy).collect::<Result<_>>()?;
        let outside: Vec<_> = outside
            .into_iter()
            .map(&mut with_policy)
            .collect::<Result<_>>()?;
        let stack_dirs = selection
            .stack_dirs
            .iter()
            .map(|dir| with_policy(dir))
            .collect::<Result<_>>()?;

        let module_dir = |(dir, policy)| ModuleDir::new(&graph, dir, policy);
        let searched = paths.iter().filter(|path| path.is_dir());
        let searched_dirs = searched.flat_map(|path| path.canonicalize()).collect();
        Ok(Self {
            dirs: dirs.into_par_iter().map(module_dir).collect(),
            outside_callers: outside.into_par_iter().map(module_dir).collect(),
            graph,
            tool: None,
            stack_dirs,
            skipped: selection.skipped,
            searched_dirs,
            named_dirs: selection.named_dirs.into_iter().collect(),
        })
    }

    /// From now on, a root's state is read before a pin takes the root below what it runs.
    pub fn allow_reading_states(&mut self) {
        for dir in &mut self.dirs {
            if dir.role() != Role::Reusable {
                dir.state = Some(OnceLock::new());
            }
        }
    }

    /// The project of each of `dirs`, as it was on disk when the repository was read.
    pub fn projects(&self) -> Vec<Project> {
        self.dirs
            .par_iter()
            .map(|dir| dir.project(&self.graph.loader, self.tool))
            .collect()
    }

    /// The stack files that the paths stand for, each with its folder.
    pub fn stacks(&self) -> impl Iterator<Item = (&Path, &Stack)> {
        let dirs = self.stack_dirs.iter().map(|(dir, _)| dir.as_path());
        dirs.filter_map(|dir| Some((dir, self.graph.stack(dir)?)))
    }

    /// What a command may write that works on each of `dirs` by itself.
    pub fn scope_for_folders(&self) -> WriteScope {
        let mut folders: Vec<PathBuf> = self.dirs.iter().map(|each| each.dir.clone()).collect();
        // The lock file of a stack's unit lies in its template.
        let units = self.dirs.iter().flat_map(|each| self.graph.unit(&each.dir));
        let units: Vec<_> = units.collect();
        folders.extend(units.iter().map(|unit| unit.files_dir().to_path_buf()));
        folders.extend(self.stack_dirs.iter().map(|(dir, _)| dir.clone()));
        // A unit's version may be kept in a file that it reads.
        let read_files = units.iter().flat_map(|unit| &unit.read_files);
        let read_dirs = read_files.filter_map(|file| file.parent());
        let is_named = |dir: &&Path| self.searched_dirs.iter().any(|top| dir.starts_with(top));
        folders.extend(read_dirs.filter(is_named).map(Path::to_path_buf));
        WriteScope::for_folders(&self.named_dirs, folders)
    }

    /// What a command may write that moves the versions of `dirs`.
    pub fn scope_for_moves(&self) -> WriteScope {
        WriteScope::for_moves(&self.named_dirs)
    }
}
