//! All that is known of one root, unit or module without running Terraform.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::{Graph, RoleReason, Usage};
use crate::config::Downloads;
use crate::config::module_lock::ModuleLock;
use crate::config::{
    Announced, Backend, LOCK_FILE, LazyState, Loader, Lock, Locked, Manifest, Module, ModuleId,
    ProviderAddress, State, Tool, Tree,
};
use crate::hcl::eval::Value;
use crate::hcl::{Location, ReadError};
use crate::invocation::Invocation;
use crate::sys::environment;
use crate::terragrunt::{GapKind, Unit, copy_of_unit, is_terragrunt_copy, terragrunt_unit};
use crate::version::Version;

#[derive(Debug)]
pub struct Project {
    pub tool: Tool,
    /// The folder in which people run it. For a unit, the top module lies elsewhere.
    dir: PathBuf,
    /// Where Terraform runs: `dir`, or Terragrunt's copy of a unit.
    working_dir: PathBuf,
    pub data_dir: PathBuf,
    test_dir: PathBuf,
    pub unit: Option<Arc<Unit>>,
    pub tree: Tree,
    pub lock: Option<Lock>,
    pub lock_error: Option<ReadError>,
    pub module_lock: Result<Option<ModuleLock>, ReadError>,
    /// The providers whose selected release failed `validate`, where that was tried, with the error.
    pub rejected: BTreeMap<ProviderAddress, String>,
    /// What Terraform said it would select, where it was asked.
    pub resolved: BTreeMap<ProviderAddress, Version>,
    local_state: OnceLock<Option<State>>,
    /// `None` in a command that runs no Terraform.
    fetched_state: Option<LazyState>,
    usage: OnceLock<Usage>,
}

impl Project {
    /// A folder as the bare binary sees it, whether or not Terragrunt runs it. `dir` is canonical.
    pub fn load(loader: &Loader, dir: &Path, tool: Tool, just_fetched: bool) -> Self {
        let downloads = Downloads {
            just_fetched,
            ..Downloads::in_dir(dir)
        };
        Self::load_with(loader, dir, &downloads, tool)
    }

    /// A folder as the user's command sees it.
    pub fn for_command(
        loader: &Loader,
        dir: &Path,
        tool: Tool,
        invocation: &Invocation,
        just_fetched: bool,
    ) -> Self {
        let mut downloads = Downloads::in_dir(dir);
        downloads.just_fetched = just_fetched;
        if let Some(test_dir) = invocation.value("test-directory") {
            downloads.test_dir = test_dir.into();
        }
        // Its flags and its environment may set any variable.
        let mut project = Self::load_given(loader, dir, &Value::Unknown, &downloads, tool);
        if let Some(unit) = terragrunt_unit(dir) {
            project.module_lock = ModuleLock::read_in(loader, &unit);
        }
        project
    }

    pub fn load_with(loader: &Loader, dir: &Path, downloads: &Downloads, tool: Tool) -> Self {
        Self::load_given(loader, dir, &Value::object([]), downloads, tool)
    }

    fn load_given(
        loader: &Loader,
        dir: &Path,
        inputs: &Value,
        downloads: &Downloads,
        tool: Tool,
    ) -> Self {
        let tree = Tree::load_given(loader, loader.module(dir, tool), inputs, downloads, tool);
        let mut project = Self::new(dir, downloads, tree, tool);
        project.read_lock_in(loader, dir);
        project
    }

    /// Reads the folder as it is on disk now.
    pub fn read(dir: &Path, tool: Tool) -> Self {
        Self::load(&Loader::default(), dir, tool, false)
    }

    /// A unit as Terragrunt puts it together, with the code in `code_dir` as its source.
    pub fn load_unit(
        loader: &Loader,
        unit: Arc<Unit>,
        code_dir: Option<&Path>,
        downloads: &Downloads,
        tool: Tool,
    ) -> Self {
        let top: Module = unit.module(loader, code_dir.unwrap_or(unit.files_dir()), tool);
        let mut tree = Tree::load_given(loader, Arc::new(top), &unit.inputs, downloads, tool);
        let has_unknown_files = unit.gaps.iter().any(|gap| gap.kind != GapKind::Source);
        tree.is_top_partial = code_dir.is_none() || has_unknown_files || !unit.errors.is_empty();

        let mut project = Self::new(&unit.dir, downloads, tree, tool);
        project.read_lock_in(loader, unit.files_dir());
        project.unit = Some(unit);
        project.with_usage(Usage::Unit)
    }

    /// A unit with what Terragrunt's last run downloaded for it. `None` for any other folder.
    pub fn unit_as_last_run(loader: &Loader, dir: &Path, tool: Tool) -> Option<Self> {
        let unit = Unit::in_dir(loader, dir)?;
        let copy = copy_of_unit(dir);
        Some(Self::unit_with_copy(loader, unit, copy.as_deref(), tool))
    }

    /// The code that people edit. For Terragrunt's copy, that is the unit which it was made for.
    pub fn into_written(self) -> Self {
        let loader = Loader::default();
        let Some(unit) = terragrunt_unit(&self.dir).and_then(|dir| Unit::in_dir(&loader, &dir))
        else {
            return self;
        };
        Self {
            fetched_state: self.fetched_state,
            ..Self::unit_with_copy(&loader, unit, Some(&self.dir), self.tool)
        }
    }

    /// The project with the modules that a run has just downloaded, whether or not it recorded them.
    pub fn with_announced(mut self, announced: &[Announced]) -> Self {
        if announced.is_empty() {
            return self;
        }
        let downloads = Downloads {
            working_dir: self.working_dir.clone(),
            data_dir: self.data_dir.clone(),
            just_fetched: false,
            announced: announced.to_vec(),
            test_dir: self.test_dir.clone(),
        };
        let top = self.tree[ModuleId::TOP].module.clone();
        let is_top_partial = self.tree.is_top_partial;
        self.tree = Tree::load(&Loader::default(), top, &downloads, self.tool);
        self.tree.is_top_partial = is_top_partial;
        self
    }

    fn unit_with_copy(loader: &Loader, unit: Unit, copy: Option<&Path>, tool: Tool) -> Self {
        let unit = Arc::new(unit);
        let downloads = Downloads::in_dir(copy.unwrap_or(&unit.dir));
        // Where the source is remote or one of several, only the copy shows what ran.
        let code_dir = match unit.code_dir() {
            Some(dir) if unit.sources.len() <= 1 && !unit.has_unknown_source() => Some(dir),
            _ => copy,
        };
        Self::load_unit(loader, unit.clone(), code_dir, &downloads, tool)
    }

    fn new(dir: &Path, downloads: &Downloads, tree: Tree, tool: Tool) -> Self {
        Self {
            tool,
            dir: dir.into(),
            working_dir: downloads.working_dir.clone(),
            data_dir: downloads.data_dir.clone(),
            test_dir: downloads.test_dir.clone(),
            unit: None,
            tree,
            lock: None,
            lock_error: None,
            module_lock: Ok(None),
            rejected: BTreeMap::new(),
            resolved: BTreeMap::new(),
            local_state: OnceLock::new(),
            fetched_state: None,
            usage: OnceLock::new(),
        }
    }

    fn read_lock_in(&mut self, loader: &Loader, dir: &Path) {
        self.module_lock = ModuleLock::read_in(loader, dir);
        let Some(path) = loader
            .folder(dir)
            .ok()
            .and_then(|folder| folder.lock_path())
        else {
            return;
        };
        match loader
            .shared_file(&path)
            .and_then(|file| Lock::read(file, self.tool))
        {
            Ok(mut lock) => {
                if self.tool == Tool::Tofu {
                    lock.carry_over_to_tofu(&self.tree);
                }
                self.lock = Some(lock);
            }
            Err(error) => self.lock_error = Some(error),
        }
    }

    /// The tool that a folder is written for, when no binary is at hand to tell.
    pub fn guess_tool(loader: &Loader, dir: &Path) -> Tool {
        if let Some(program) = environment::variable("TFGUARD_TERRAFORM") {
            return Tool::of_program(program.as_ref());
        }
        let Ok(folder) = loader.folder(dir) else {
            return Tool::Terraform;
        };
        if let Some(Ok(lock)) = folder.lock_path().map(|path| loader.shared_file(&path)) {
            // OpenTofu may keep entries of Terraform's registry, but not the other way round.
            for tool in [Tool::Tofu, Tool::Terraform] {
                if lock
                    .items()
                    .any(|entry| entry.label(0).starts_with(tool.host()))
                {
                    return tool;
                }
            }
        }
        let downloads = Downloads::in_dir(dir);
        if folder.has_tofu_files()
            || Manifest::read(&downloads.data_dir, &[]).comes_from(Tool::Tofu)
        {
            Tool::Tofu
        } else {
            Tool::Terraform
        }
    }

    pub fn module(&self) -> &Module {
        self.tree.top()
    }

    /// Whether it is a Terraform Stack. Only HCP Terraform plans one, and holds its state.
    pub fn is_stack(&self) -> bool {
        self.module().folder.is_stack()
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn working_dir(&self) -> &Path {
        &self.working_dir
    }

    /// The file that one of Terraform's messages means by a relative path.
    pub fn file_in_message(&self, relative: &Path) -> PathBuf {
        let in_working_dir = self.working_dir.join(relative);
        if self.unit.is_none() || in_working_dir.starts_with(&self.data_dir) {
            return in_working_dir;
        }
        let mut top_files = self.module().files.iter();
        match top_files.find(|file| file.path.file_name() == Some(relative.as_os_str())) {
            Some(file) => file.path.clone(),
            None => self.module().dir().join(relative),
        }
    }

    /// What people type to run it.
    pub fn program(&self) -> &'static str {
        if self.unit.is_some() || is_terragrunt_copy(&self.dir) {
            return "terragrunt";
        }
        if self.is_stack() {
            return "terraform stacks";
        }
        self.tool.command()
    }

    /// Where to report what it lacks as a whole.
    pub fn heading(&self) -> Option<Location> {
        match &self.unit {
            Some(unit) => unit.heading.clone(),
            None => self.module().heading(),
        }
    }

    /// The folder that policies mean: for a Terragrunt copy, the unit that it was made for.
    pub fn governed_dir(&self) -> PathBuf {
        terragrunt_unit(&self.dir).unwrap_or(self.dir.clone())
    }

    pub fn lock_path(&self) -> PathBuf {
        match &self.unit {
            Some(unit) => unit.files_dir().join(LOCK_FILE),
            None => self.dir.join(LOCK_FILE),
        }
    }

    pub fn locked(&self, address: &ProviderAddress) -> Option<&Locked> {
        self.lock.as_ref()?.providers.get(address)
    }

    pub fn all_locked(&self) -> impl Iterator<Item = (&ProviderAddress, &Locked)> {
        self.lock.iter().flat_map(|lock| &lock.providers)
    }

    /// The folder that holds each installed version of a provider.
    pub fn plugin_dir(&self, address: &ProviderAddress) -> PathBuf {
        self.data_dir
            .join("providers")
            .join(address.in_full(self.tool))
    }

    pub fn backend(&self) -> Backend {
        Backend::from_module(self.module(), &self.data_dir)
    }

    /// Whether a module's source, the backend or the encryption depends on the root's variables.
    pub fn needs_variables_to_load(&self) -> bool {
        let mut calls = self.tree.nodes.iter().flat_map(|node| &node.module.calls);
        calls.any(|call| call.has_expression) || Backend::uses_variables(self.module())
    }

    /// Lets `state` reach a state that only Terraform can read.
    pub fn with_state(mut self, state: &LazyState) -> Self {
        self.fetched_state = Some(state.clone());
        self
    }

    /// The state, wherever it is. This may wait for a backend, so ask only when the answer matters.
    pub fn state(&self) -> Option<&State> {
        match &self.fetched_state {
            Some(state) => state.get(),
            None => self.local_state(),
        }
    }

    /// Whether `state` has tried to fetch it, and failed.
    pub fn has_unreadable_state(&self) -> bool {
        self.fetched_state
            .as_ref()
            .is_some_and(LazyState::has_failed)
    }

    /// The state, if it is in a file that can be read as it stands.
    pub fn local_state(&self) -> Option<&State> {
        let read = || match self.backend() {
            // A unit's local state lies in Terragrunt's copy.
            Backend::Local(path) if self.unit.is_none() => {
                State::parse(&State::bytes_at(&path).ok()?, self.tool, &self.tree)
            }
            _ => None,
        };
        self.local_state.get_or_init(read).as_ref()
    }

    /// Spares `role_reason` the graph, for a caller that has one.
    pub fn with_usage(self, usage: Usage) -> Self {
        Self {
            usage: OnceLock::from(usage),
            ..self
        }
    }

    /// Its role where the policy names none. The first call may read the whole repository.
    pub fn role_reason(&self, is_planned: bool) -> RoleReason {
        RoleReason::find(
            &Loader::default(),
            self.module(),
            self.usage().clone(),
            is_planned,
        )
    }

    fn usage(&self) -> &Usage {
        self.usage.get_or_init(|| {
            if is_terragrunt_copy(&self.dir) {
                return Usage::Unit;
            }
            Graph::around([self.dir()]).usage(&self.dir)
        })
    }
}
