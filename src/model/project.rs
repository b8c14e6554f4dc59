//! All that is known of one module's folder without running Terraform.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::{
    Backend, LOCK_FILE, Loader, Lock, Locked, Module, ProviderAddress, State, Tool, Tree,
    repository_top, terragrunt_unit,
};
use crate::hcl::ReadError;
use crate::sys::environment;
use crate::version::Version;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Root,
    Reusable,
}

#[derive(Debug)]
pub struct Project {
    pub tool: Tool,
    pub data_dir: PathBuf,
    pub tree: Tree,
    pub lock: Option<Lock>,
    pub lock_error: Option<ReadError>,
    /// What Terraform said it would select, where it was asked.
    pub resolved: BTreeMap<ProviderAddress, Version>,
    local_state: OnceLock<Option<State>>,
}

impl Project {
    /// `dir` is canonical. See `Tree::load` for `just_fetched`.
    pub fn load(loader: &Loader, dir: &Path, tool: Tool, just_fetched: bool) -> Self {
        let data_dir =
            dir.join(environment::variable("TF_DATA_DIR").unwrap_or(".terraform".into()));
        Self::load_with(loader, dir, data_dir, tool, just_fetched)
    }

    pub fn load_with(
        loader: &Loader,
        dir: &Path,
        data_dir: PathBuf,
        tool: Tool,
        just_fetched: bool,
    ) -> Self {
        let tree = Tree::load(loader, dir, &data_dir, tool, just_fetched);
        let lock = tree
            .top()
            .folder
            .lock_path()
            .map(|path| Lock::read(loader.file(&path)?, tool))
            .transpose();
        let (lock, lock_error) = lock.map_or_else(|error| (None, Some(error)), |lock| (lock, None));
        Self {
            tool,
            data_dir,
            tree,
            lock,
            lock_error,
            resolved: BTreeMap::new(),
            local_state: OnceLock::new(),
        }
    }

    /// Reads the folder as it is on disk now.
    pub fn read(dir: &Path, tool: Tool) -> Self {
        Self::load(&Loader::default(), dir, tool, false)
    }

    /// The tool that a folder is written for, when no binary is at hand to tell.
    pub fn guess_tool(loader: &Loader, dir: &Path) -> Tool {
        let Ok(folder) = loader.folder(dir) else {
            return Tool::Terraform;
        };
        let locks = |tool: Tool| {
            let lock = folder.lock_path().and_then(|path| loader.file(&path).ok());
            lock.is_some_and(|lock| {
                lock.items()
                    .any(|entry| entry.label(0).starts_with(tool.host()))
            })
        };
        let named = environment::variable("TFGUARD_TERRAFORM")
            .map(|program| Tool::of_program(program.as_ref()));
        named.unwrap_or_else(|| {
            if folder.has_tofu_files() || locks(Tool::Tofu) {
                Tool::Tofu
            } else {
                Tool::Terraform
            }
        })
    }

    pub fn module(&self) -> &Module {
        self.tree.top()
    }

    pub fn dir(&self) -> &Path {
        self.module().dir()
    }

    /// The folder that policies mean: for a Terragrunt copy, the one that it was made for.
    pub fn governed_dir(&self) -> &Path {
        terragrunt_unit(self.dir()).unwrap_or(self.dir())
    }

    pub fn lock_path(&self) -> PathBuf {
        self.dir().join(LOCK_FILE)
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

    /// The state, if it is in a file that can be read as it stands.
    pub fn local_state(&self) -> Option<&State> {
        let read = || match self.backend() {
            Backend::Local(path) => State::parse(&State::bytes_at(&path).ok()?, self.tool),
            Backend::Remote => None,
        };
        self.local_state.get_or_init(read).as_ref()
    }

    /// What the folder looks like, where the policy does not say and no plan runs in it.
    pub fn apparent_role(&self, is_called: bool) -> Role {
        let module = self.module();
        let has = |kind| module.blocks(kind).next().is_some();
        let lies_below_modules = || {
            let has_modules_above = |path: &Path| {
                path.parent()
                    .is_some_and(|above| above.iter().any(|name| name == "modules"))
            };
            let dir = self.dir();
            has_modules_above(dir)
                && repository_top(dir)
                    .and_then(|top| dir.strip_prefix(top).ok())
                    .is_none_or(has_modules_above)
        };
        let is_root = module.backend_block().is_some()
            || has("provider")
            || module.folder.has_state_or_variable_values();
        if !is_root && (has("variable") || is_called || lies_below_modules()) {
            Role::Reusable
        } else {
            Role::Root
        }
    }
}
