//! What can move, and a move of it from one release to another.

use std::sync::Arc;

use super::core_version::CoreTarget;
use crate::config::{ProviderAddress, RemoteSource};
use crate::repository::{ModuleRequest, Project};
use crate::version::{Constraint, Release, Version, next_breaking};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Dependency {
    Provider(ProviderAddress),
    /// Each call moves by itself, as two calls of one module may be at different releases.
    Module(ModuleCall),
    /// Or OpenTofu. It has one release to go to, as no source lists them.
    Terraform(Arc<CoreTarget>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ModuleCall {
    /// As in `network.subnets`. `None` for a unit's source.
    pub key: Option<String>,
    /// As it was before the move.
    pub source: RemoteSource,
}

#[derive(Clone, Debug)]
pub struct Move {
    pub dependency: Dependency,
    /// `None` if nothing tells which release runs.
    pub from: Option<Release>,
    pub to: Release,
    pub pin: Pin,
}

/// What a move does to the constraints in the user's code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pin {
    /// They stay, and only the lock file moves.
    Stays,
    /// Those that shut the release out give way, each in its own style.
    GivesWay,
    /// The root's own constraint, or the call's, becomes this.
    Becomes(Constraint),
}

impl Dependency {
    /// As the user would name it to `upgrade`.
    pub fn name(&self) -> String {
        match self {
            Self::Provider(address) => address.to_string(),
            Self::Module(call) => call.source.name(),
            Self::Terraform(target) => target.tool.product().to_lowercase(),
        }
    }
}

impl ModuleCall {
    pub fn of(request: &ModuleRequest) -> Self {
        Self {
            key: request.call.map(|call| call.key()),
            source: request.source.clone(),
        }
    }

    pub fn request_in<'p>(&self, project: &'p Project) -> Option<ModuleRequest<'p>> {
        let mut requests = project.module_requests().into_iter();
        requests.find(|request| request.call.map(|call| call.key()) == self.key)
    }

    /// As in `module.network.module.subnets`.
    pub fn name(&self) -> String {
        match &self.key {
            Some(key) => format!("module.{}", key.replace('.', ".module.")),
            None => super::place::UNITS_SOURCE.into(),
        }
    }
}

impl Move {
    pub fn of_provider(
        address: &ProviderAddress,
        from: Option<&Version>,
        to: &Version,
        pin: Pin,
    ) -> Self {
        Self {
            dependency: Dependency::Provider(address.clone()),
            from: from.cloned().map(Release::in_registry),
            to: Release::in_registry(to.clone()),
            pin,
        }
    }

    pub fn provider(&self) -> Option<&ProviderAddress> {
        match &self.dependency {
            Dependency::Provider(address) => Some(address),
            _ => None,
        }
    }

    pub fn module(&self) -> Option<&ModuleCall> {
        match &self.dependency {
            Dependency::Module(call) => Some(call),
            _ => None,
        }
    }

    pub fn terraform(&self) -> Option<&Arc<CoreTarget>> {
        match &self.dependency {
            Dependency::Terraform(target) => Some(target),
            _ => None,
        }
    }

    pub fn old_version(&self) -> Option<&Version> {
        Some(&self.from.as_ref()?.version)
    }

    /// Below 1.0, each minor counts as a major.
    pub fn crosses_a_major(&self) -> bool {
        let end = next_breaking(&self.to.version);
        self.old_version()
            .is_some_and(|from| next_breaking(from) != end)
    }

    pub fn goes_down(&self) -> bool {
        self.old_version() > Some(&self.to.version)
    }

    /// The same move, to another release.
    pub fn instead_to(&self, to: Release) -> Self {
        Self { to, ..self.clone() }
    }
}
