//! All that is known of one root, unit or module without running Terraform.

mod load;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::{Graph, RoleReason, Usage};
use crate::config::module_lock::ModuleLock;
use crate::config::{
    Backend, LOCK_FILE, LazyState, Loader, Lock, Locked, Module, ProviderAddress, State, Tool, Tree,
};
use crate::git;
use crate::hcl::{Location, ReadError};
use crate::terragrunt::{Unit, is_terragrunt_copy, terragrunt_unit};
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

    /// Whether its clones get the same lock file, which git may ignore.
    pub fn shares_its_lock(&self) -> bool {
        !git::is_ignored(&self.lock_path())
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
