//! The facts around a failure.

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
}

impl<'a> FailureContext<'a> {
    pub fn new(project: &'a Project, policy: &'a Policy, invocation: &'a Invocation) -> Self {
        let commands = Commands {
            tool: project.tool,
            invocation,
        };
        Self {
            project,
            policy,
            commands,
        }
    }

    pub(super) fn state(&self) -> Option<&State> {
        self.project.state()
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
