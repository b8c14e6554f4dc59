//! The facts around a failure.

use std::cell::OnceCell;

use super::Commands;
use crate::analysis::pin::RootProvider;
use crate::model::{
    Diagnostic, Invocation, Project, ProviderAddress, ProviderRequirement, Role, State,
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
        if let Some(state) = self.project.local_state() {
            return Some(state);
        }
        self.pulled.get_or_init(self.pull_state).as_ref()
    }

    pub(super) fn is_root(&self) -> bool {
        let plans = self.commands.invocation.plans();
        self.policy.role_of(self.project, plans) == Role::Root
    }

    /// The provider that an error is about.
    pub(super) fn provider_in(&self, error: &Diagnostic) -> Option<ProviderAddress> {
        error.provider(self.project.tool)
    }

    pub(super) fn provider(&self, address: &ProviderAddress) -> Option<RootProvider<'_>> {
        RootProvider::new(self.project, self.policy, address)
    }

    /// What the code asks of a provider. `None` if only the state can need it.
    pub(super) fn requirement(&self, address: &ProviderAddress) -> Option<&'a ProviderRequirement> {
        self.project.tree.requirements.get(address)
    }

    pub(super) fn lock_name(&self) -> String {
        text::path(&self.project.lock_path())
    }
}
