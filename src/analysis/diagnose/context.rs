//! The facts around a failure.

use std::cell::OnceCell;

use super::Commands;
use crate::analysis::pin::RootProvider;
use crate::hcl::Item;
use crate::model::{
    Diagnostic, Invocation, Locked, ModuleId, Project, ProviderAddress, Role, State,
};
use crate::policy::Policy;
use crate::text;

pub struct FailureContext<'a> {
    pub project: &'a Project,
    pub policy: &'a Policy,
    pub commands: Commands<'a>,
    pull_state: &'a dyn Fn() -> Option<State>,
    pulled: OnceCell<Option<State>>,
}

impl<'a> FailureContext<'a> {
    /// `pull_state` is called at most once, and only if a diagnosis needs a state that is not in a plain file.
    pub fn new(
        project: &'a Project,
        policy: &'a Policy,
        invocation: &'a Invocation,
        pull_state: &'a dyn Fn() -> Option<State>,
    ) -> Self {
        let commands = Commands {
            tool: project.tool,
            invocation,
        };
        Self {
            project,
            policy,
            commands,
            pull_state,
            pulled: OnceCell::new(),
        }
    }

    pub(super) fn state(&self) -> Option<&State> {
        self.project
            .local_state()
            .or_else(|| self.pulled.get_or_init(self.pull_state).as_ref())
    }

    pub(super) fn is_root(&self) -> bool {
        self.policy
            .role_of(self.project, self.commands.invocation.plans(), false)
            == Role::Root
    }

    pub(super) fn providers_in(&self, error: &Diagnostic) -> Vec<ProviderAddress> {
        error.providers(self.project.tool)
    }

    pub(super) fn provider(&self, address: &ProviderAddress) -> Option<RootProvider<'_>> {
        RootProvider::new(self.project, self.policy, address)
    }

    /// The node and the top-level block that an error points into, and the line.
    pub(super) fn block_at(&self, error: &Diagnostic) -> Option<(ModuleId, Item<'a>, usize)> {
        let (name, line) = error.location.as_ref()?;
        let path = self.project.dir().join(name);
        let (dir, name) = (path.parent()?.canonicalize().ok()?, path.file_name()?);
        let tree = &self.project.tree;
        let node = tree.ids().find(|&id| tree[id].module.dir() == dir)?;
        let file = tree[node]
            .module
            .files
            .iter()
            .find(|file| file.path.file_name() == Some(name))?;
        Some((
            node,
            file.items()
                .find(|block| block.whole().covers_line(*line))?,
            *line,
        ))
    }

    pub(super) fn lock_name(&self) -> String {
        text::path(&self.project.lock_path())
    }

    pub(super) fn is_installed(&self, address: &ProviderAddress) -> bool {
        let platforms = |locked: &Locked| {
            self.project
                .plugin_dir(address)
                .join(locked.version.to_string())
                .read_dir()
                .ok()
        };
        self.project
            .locked(address)
            .and_then(platforms)
            .is_some_and(|mut platforms| platforms.next().is_some())
    }
}
