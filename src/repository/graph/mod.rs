//! How the folders of a repository use each other: module calls, Terragrunt units and linked files.
//!
//! It always spans the whole repository, so it gives the same answers whichever folder asks.

mod harm;
mod selection;
pub(super) mod walk;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use harm::Harm;
use rayon::prelude::*;
pub use selection::{Selection, Skipped};
use walk::Found;

use super::{Project, Role, RoleReason, Usage};
use crate::config::{
    Downloads, Loader, ModuleSource, PathEnding, TEST_DIR, Tool, is_configuration, normalize,
    test_calls,
};
use crate::git::repository_top;
use crate::terragrunt::{SharedReading, Stack, Unit};

type Users = HashMap<PathBuf, BTreeSet<PathBuf>>;

pub struct Graph {
    /// Holds the files as they were on disk when the graph was built.
    pub loader: Loader,
    found: Found,
    units: BTreeMap<PathBuf, Arc<Unit>>,
    /// The sources of units, and then of module calls, that may be a folder here.
    possible_runs: Vec<PossibleCall>,
    possible_calls: Vec<PossibleCall>,
    stacks: BTreeMap<PathBuf, Stack>,
    /// For each folder, the modules that call it and the units that run it.
    callers: Users,
    /// For each file, the folders that link to it and the units that read it.
    readers: Users,
}

/// What one module's files lead to.
#[derive(Default)]
struct Edges {
    called_dirs: Vec<PathBuf>,
    possible_callees: Vec<PathEnding>,
    linked_files: Vec<PathBuf>,
}

fn edges_of(loader: &Loader, dir: &Path) -> Edges {
    let mut edges = Edges::default();
    let Ok(folder) = loader.folder(dir) else {
        return edges;
    };
    edges.linked_files = folder
        .links()
        .filter_map(|link| loader.real_path(link))
        .collect();
    let mut tools = vec![Project::guess_tool(loader, dir)];
    if folder.has_tofu_files() {
        tools.push(tools[0].other());
    }
    for tool in tools {
        let module = loader.module(dir, tool);
        let test_files = module.folder.test_files(tool, TEST_DIR.as_ref());
        let calls_in_tests = test_calls(loader, &module, &test_files);
        for call in module.calls.iter().chain(&calls_in_tests) {
            let ModuleSource::Local(relative) = &call.source else {
                edges.possible_callees.extend(PathEnding::from_call(call));
                continue;
            };
            let path = dir.join(relative);
            // A folder that was deleted still leads to those that call it.
            let called = loader
                .real_path(path.clone())
                .unwrap_or_else(|| normalize(&path));
            edges.called_dirs.push(called);
        }
    }
    edges
}

/// The top of a folder's repository. Outside git, the folder that holds `modules` or the working
/// folder stands in for it.
fn top_for(dir: &Path) -> PathBuf {
    if let Some(top) = repository_top(dir) {
        return top.into();
    }
    let working_dir = std::env::current_dir().unwrap_or_default();
    let modules = dir
        .ancestors()
        .skip(1)
        .find(|above| above.ends_with("modules"));
    let home = std::env::home_dir();
    let mut top = dir;
    for candidate in [Some(working_dir.as_path()), modules.and_then(Path::parent)]
        .into_iter()
        .flatten()
    {
        let holds_everything = candidate.parent().is_none() || Some(candidate) == home.as_deref();
        if top.starts_with(candidate) && !holds_everything {
            top = candidate;
        }
    }
    top.into()
}

/// A call whose source may be a folder of this repository.
struct PossibleCall {
    caller: PathBuf,
    callee: PathEnding,
}

impl Graph {
    /// The graph of the repositories that some canonical folders lie in.
    pub fn around<'a>(dirs: impl IntoIterator<Item = &'a Path>) -> Self {
        let dirs: BTreeSet<&Path> = dirs.into_iter().collect();
        let mut found = Found::default();
        let mut walked: Vec<PathBuf> = Vec::new();
        // Sorted, so that a folder comes before those below it.
        for top in dirs.iter().map(|dir| top_for(dir)).collect::<BTreeSet<_>>() {
            if !walked.iter().any(|earlier| top.starts_with(earlier)) {
                tracing::debug!(top = %top.display(), "building the graph");
                found.extend(walk::below(&top));
                walked.push(top);
            }
        }
        let reached: BTreeSet<PathBuf> = found.dirs().cloned().collect();
        for dir in dirs {
            let is_reached = reached
                .range(dir.to_path_buf()..)
                .next()
                .is_some_and(|first| first.starts_with(dir));
            // Git may ignore a folder that was named.
            if !is_reached && dir.is_dir() && !walked.iter().any(|top| top == dir) {
                found.extend(walk::below(dir));
            }
        }

        let mut graph = Self {
            loader: Loader::default(),
            found,
            units: BTreeMap::new(),
            possible_runs: Vec::new(),
            possible_calls: Vec::new(),
            stacks: BTreeMap::new(),
            callers: Users::new(),
            readers: Users::new(),
        };
        let shared = Arc::default();
        graph.read_stacks(&shared);
        graph.read_units(&shared);
        graph.follow_calls();
        graph
    }

    fn read_stacks(&mut self, shared: &Arc<SharedReading>) {
        let read = |dir: &PathBuf| (dir.clone(), Stack::read(&self.loader, shared, dir));
        self.stacks = self.found.stack_dirs.par_iter().map(read).collect();
        // A stack that another one holds is only a template.
        let templates: BTreeSet<PathBuf> = self.template_dirs().map(Path::to_path_buf).collect();
        self.stacks
            .retain(|dir, stack| !templates.contains(dir) || !stack.errors.is_empty());
        for (dir, stack) in &mut self.stacks {
            for path in &stack.read_files {
                self.readers
                    .entry(path.clone())
                    .or_default()
                    .insert(dir.clone());
            }
            for unit in std::mem::take(&mut stack.units) {
                self.units.insert(unit.dir.clone(), Arc::new(unit));
            }
        }
    }

    fn template_dirs(&self) -> impl Iterator<Item = &Path> {
        let templates = self.stacks.values().flat_map(|stack| &stack.templates);
        templates.filter_map(|template| template.local_dir())
    }

    fn read_units(&mut self, shared: &Arc<SharedReading>) {
        let templates: BTreeSet<&Path> = self.template_dirs().collect();
        let units: Vec<Unit> = self
            .found
            .unit_dirs
            .par_iter()
            .filter(|dir| !templates.contains(dir.as_path()) && !self.units.contains_key(*dir))
            .filter_map(|dir| Unit::among_others(&self.loader, shared, dir))
            .collect();
        self.units.extend(
            units
                .into_iter()
                .map(|unit| (unit.dir.clone(), Arc::new(unit))),
        );

        // A `terragrunt.hcl` above other units only holds what they share.
        let mut included = BTreeSet::new();
        for unit in self.units.values() {
            let is_above = |path: &&PathBuf| {
                path.parent()
                    .is_some_and(|dir| dir != unit.dir && unit.dir.starts_with(dir))
            };
            included.extend(unit.read_files.iter().filter(is_above).cloned());
        }
        self.units
            .retain(|_, unit| !included.contains(&unit.config_path));

        for (dir, unit) in &self.units {
            for callee in unit.possible_sources() {
                let caller = dir.clone();
                self.possible_runs.push(PossibleCall { caller, callee });
            }
            for code_dir in unit.local_sources().chain([unit.files_dir()]) {
                if code_dir != dir {
                    self.callers
                        .entry(code_dir.into())
                        .or_default()
                        .insert(dir.clone());
                }
            }
            for path in &unit.read_files {
                self.readers
                    .entry(path.clone())
                    .or_default()
                    .insert(dir.clone());
            }
        }
    }

    /// Calls are followed out of the walked folders too, as they may lead back into them.
    fn follow_calls(&mut self) {
        let mut seen = self.found.module_dirs.clone();
        seen.extend(self.callers.keys().cloned());
        let mut next: Vec<PathBuf> = seen.iter().cloned().collect();
        while !next.is_empty() {
            let dirs = std::mem::take(&mut next);
            let all_edges: Vec<Edges> = dirs
                .par_iter()
                .map(|dir| edges_of(&self.loader, dir))
                .collect();
            for (dir, edges) in dirs.iter().zip(all_edges) {
                for path in edges.linked_files {
                    self.readers.entry(path).or_default().insert(dir.clone());
                }
                for callee in edges.possible_callees {
                    let caller = dir.clone();
                    self.possible_calls.push(PossibleCall { caller, callee });
                }
                for called in edges.called_dirs {
                    if seen.insert(called.clone()) {
                        next.push(called.clone());
                    }
                    if called != *dir {
                        self.callers.entry(called).or_default().insert(dir.clone());
                    }
                }
            }
        }
    }

    pub fn unit(&self, dir: &Path) -> Option<&Arc<Unit>> {
        self.units.get(dir)
    }

    /// Each unit that has a `dependency` on the one in this folder, with that block's label.
    pub fn dependents<'a>(&'a self, dir: &'a Path) -> impl Iterator<Item = (&'a Unit, &'a str)> {
        self.units.values().flat_map(move |unit| {
            let on_it = unit.dependencies.iter().filter(move |(_, it)| *it == dir);
            on_it.map(move |(label, _)| (&**unit, label.as_str()))
        })
    }

    pub fn stack(&self, dir: &Path) -> Option<&Stack> {
        self.stacks.get(dir)
    }

    /// The modules and units that call a folder directly.
    pub fn callers(&self, dir: &Path) -> impl Iterator<Item = &Path> {
        self.callers
            .get(dir)
            .into_iter()
            .flatten()
            .map(PathBuf::as_path)
    }

    /// Some folders, and every module and unit that calls one of them at any depth.
    pub fn with_all_callers<'a>(
        &'a self,
        dirs: impl IntoIterator<Item = &'a Path>,
    ) -> BTreeSet<&'a Path> {
        let mut all = BTreeSet::new();
        let mut next: Vec<&Path> = dirs.into_iter().collect();
        while let Some(dir) = next.pop() {
            if all.insert(dir) {
                next.extend(self.callers(dir));
            }
        }
        all
    }

    /// Every folder whose code changes when a file does.
    pub fn affected_by<'a>(&'a self, file: &'a Path) -> BTreeSet<&'a Path> {
        let readers = self
            .readers
            .get(file)
            .into_iter()
            .flatten()
            .map(PathBuf::as_path);
        let own_dir = file.parent().filter(|dir| !self.holds_only_text(dir));
        self.with_all_callers(readers.chain(own_dir))
    }

    /// Whether a folder's code is only there for units to read into `generate`, so that it is no module.
    fn holds_only_text(&self, dir: &Path) -> bool {
        let is_read_by_a_unit = |file: PathBuf| {
            let mut readers = self.readers.get(&file).into_iter().flatten();
            readers.any(|it| {
                self.unit(it)
                    .is_some_and(|unit| unit.read_files.contains(&file))
            })
        };
        if self.units.is_empty() || !self.found.module_dirs.contains(dir) {
            return false;
        }
        let Ok(folder) = self.loader.folder(dir) else {
            return false;
        };
        folder
            .configuration_files(Tool::Tofu)
            .all(is_read_by_a_unit)
            && self.usage(dir) == Usage::Uncalled
            && !self.runs_on_its_own(dir)
    }

    /// The roots, units and Stacks that run otherwise with the text that `edited` gives a file, and
    /// the modules that nothing calls. A unit that reads the file, but not what changed, is left out.
    pub fn reached_by_edit<'a>(&'a self, edited: &Loader, file: &'a Path) -> BTreeSet<&'a Path> {
        let is_read_as_text = |dir: &Path| {
            let unit = self.unit(dir);
            unit.is_some_and(|unit| unit.read_files.contains(file))
        };
        let readers = self.readers.get(file).into_iter().flatten();
        let readers: Vec<&Path> = readers.map(PathBuf::as_path).collect();
        let is_changed = |dir: &&Path| match self.unit(dir) {
            Some(unit) if is_read_as_text(dir) => !unit.runs_as(&unit.with_edits(edited)),
            _ => self.stack(dir).is_none(),
        };
        let mut reached: Vec<&Path> = readers.par_iter().copied().filter(is_changed).collect();
        if let Some(dir) = file.parent() {
            let is_code = file.file_name().is_some_and(is_configuration);
            let is_in_use = self.usage(dir) != Usage::Uncalled || self.runs_on_its_own(dir);
            if !readers.iter().any(|dir| is_read_as_text(dir)) || is_code && is_in_use {
                reached.push(dir);
            }
        }
        let mut reached = self.with_all_callers(reached);
        reached.retain(|dir| {
            let holds_code = self.found.module_dirs.contains(*dir) || self.unit(dir).is_some();
            holds_code
                && (self.usage(dir) == Usage::Uncalled
                    || self.role_reason(dir).role() == Role::Root)
        });
        reached
    }

    /// How the rest of the repository uses a folder.
    pub fn usage(&self, dir: &Path) -> Usage {
        if self.units.contains_key(dir) {
            return Usage::Unit;
        }
        if let Some(unit) = self
            .callers(dir)
            .find(|caller| self.units.contains_key(*caller))
        {
            return Usage::RunByUnit(unit.into());
        }
        match self.callers(dir).next() {
            Some(caller) => Usage::CalledBy(caller.into()),
            None => Usage::Uncalled,
        }
    }

    /// The role of a folder that the policy does not name.
    pub fn role_reason(&self, dir: &Path) -> RoleReason {
        let module = self.loader.module(dir, self.guess_tool(dir));
        RoleReason::find(&self.loader, &module, self.usage(dir), false)
    }

    /// A folder as a root, unit or module, with the edits that `loader` assumes.
    pub fn project(&self, loader: &Loader, dir: &Path, tool: Tool) -> Project {
        self.project_with(loader, dir, &Downloads::in_dir(dir), tool)
    }

    pub fn project_with(
        &self,
        loader: &Loader,
        dir: &Path,
        downloads: &Downloads,
        tool: Tool,
    ) -> Project {
        let Some(unit) = self.unit(dir) else {
            return Project::load_with(loader, dir, downloads, tool).with_usage(self.usage(dir));
        };
        let unit = unit.with_edits(loader);
        Project::load_unit(loader, unit.clone(), unit.code_dir(), downloads, tool)
    }

    /// The tool that a folder is written for, when no binary is at hand to tell.
    pub fn guess_tool(&self, dir: &Path) -> Tool {
        Project::guess_tool(
            &self.loader,
            self.unit(dir).map_or(dir, |unit| unit.files_dir()),
        )
    }
}
