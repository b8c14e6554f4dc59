//! Reads a root, unit or module from its files.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::Project;
use crate::config::Downloads;
use crate::config::module_lock::ModuleLock;
use crate::config::{Announced, Loader, Lock, Manifest, Module, ModuleId, Tool, Tree};
use crate::hcl::eval::Value;
use crate::invocation::Invocation;
use crate::repository::Usage;
use crate::sys::environment;
use crate::terragrunt::{GapKind, Unit, copy_of_unit, terragrunt_unit};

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
}
