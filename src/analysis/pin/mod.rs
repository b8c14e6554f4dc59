//! Chooses the constraint that a root should have for a provider.

mod bound;
mod choice;
mod edits;
mod floor;
mod obstacles;
mod state;

pub use bound::pin_between;
pub use choice::Choice;
pub use floor::floor;

use crate::config::{ProviderAddress, ProviderRequirement, RemoteSource, Tool};
use crate::policy::{PinStyle, Policy, Terms};
use crate::repository::Project;
use crate::schema::Compatibility;
use crate::version::{Constraint, Version};

/// The pin that keeps a version's series.
pub fn around(version: &Version, style: PinStyle) -> Constraint {
    // No range selects a pre-release or a particular build.
    if !version.pre.is_empty() || !version.build.is_empty() {
        return Constraint::exactly(version);
    }
    match style {
        PinStyle::Exact => Constraint::exactly(version),
        PinStyle::Minor if version.major > 0 => Constraint::pessimistic(version, 2),
        PinStyle::Minor | PinStyle::Patch => Constraint::pessimistic(version, 3),
    }
}

/// The pin around a module's release, in the policy's style and within what it allows.
pub fn around_module(
    policy: &Policy,
    source: &RemoteSource,
    tool: Tool,
    version: &Version,
) -> Constraint {
    let pin = around(version, policy.pin_style().value);
    policy.module(source, tool).narrow(pin)
}

/// One provider of one root.
pub struct RootProvider<'a> {
    pub project: &'a Project,
    pub policy: &'a Policy,
    pub address: &'a ProviderAddress,
    pub requirement: &'a ProviderRequirement,
    pub compatibility: Option<Compatibility>,
}

impl<'a> RootProvider<'a> {
    /// `None` if the code does not require the provider.
    pub fn new(
        project: &'a Project,
        policy: &'a Policy,
        address: &ProviderAddress,
    ) -> Option<Self> {
        let (address, requirement) = project.tree.requirements.get_key_value(address)?;
        Some(Self {
            project,
            policy,
            address,
            requirement,
            compatibility: Compatibility::new(&project.tree, address),
        })
    }

    pub fn all(project: &'a Project, policy: &'a Policy) -> Vec<Self> {
        let addresses = project.tree.requirements.keys();
        addresses
            .filter_map(|address| Self::new(project, policy, address))
            .collect()
    }

    pub fn terms(&self) -> Terms<'a> {
        self.policy.provider(self.address, self.project.tool)
    }

    pub fn allowed(&self) -> Constraint {
        self.terms().allowed()
    }

    /// What a new pin of the root must respect: the called modules and the policy.
    pub fn limit(&self) -> Constraint {
        let limit = self.requirement.modules_constraint().and(&self.allowed());
        match self.terms().pin() {
            Some(pin) => limit.and(&pin.value),
            None => limit,
        }
    }

    /// The pin for a whole major: the policy's, the catalog's, or the plain one.
    pub fn pin_for(&self, major: u64) -> Constraint {
        let plain = Constraint::major(major);
        let pin = match (self.terms().pin(), &self.compatibility) {
            (Some(pin), _) if pin.value.is_within(&plain) => pin.value.clone(),
            (_, Some(compatibility)) => compatibility.provider.pin(major),
            (_, None) => plain,
        };
        self.terms().narrow(pin)
    }

    /// The pin around a version, in the policy's style and within what it allows.
    pub fn pin_around(&self, version: &Version) -> Constraint {
        self.terms()
            .narrow(around(version, self.policy.pin_style().value))
    }

    /// Whether nothing is known that keeps the code from running on a version.
    pub fn runs_on(&self, version: &Version) -> bool {
        self.compatibility
            .as_ref()
            .is_none_or(|compatibility| compatibility.runs_on(version))
    }

    pub fn locked(&self) -> Option<&'a Version> {
        Some(&self.project.locked(self.address)?.version)
    }

    /// The version that is locked or that Terraform said it would take, if the constraints allow it.
    pub fn selected(&self) -> Option<&'a Version> {
        let version = self.locked().or(self.project.resolved.get(self.address));
        version.filter(|version| self.requirement.constraint().allows(version))
    }

    /// The selected version, if the code runs on it.
    pub fn working(&self) -> Option<&'a Version> {
        self.selected().filter(|version| self.runs_on(version))
    }

    /// Code that was not read may rule out any version, but not the one that is selected.
    pub fn is_sure_to_fit(&self, constraint: &Constraint) -> bool {
        self.project.tree.is_complete()
            || self
                .selected()
                .is_some_and(|version| constraint.allows(version))
    }
}
