//! The code names a provider by an address that no source knows, and the right one can be told.

use super::{Action, Diagnosis, FailureContext, Step};
use crate::analysis::rules::missing_source::{has_no_source, sourcing};
use crate::config::{InModule, Node, ProviderAddress, ProviderRequirement, RequiredProvider};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::hcl::Location;
use crate::schema;
use crate::text;

/// Where the provider of a "not found" error is published now, by the registry or the catalog.
pub fn successor(context: &FailureContext, error: &Diagnostic) -> Option<ProviderAddress> {
    let ErrorKind::ProviderNotFound { suggestion } = &error.kind else {
        return None;
    };
    if let Some(suggestion) = suggestion
        && let Some(address) = ProviderAddress::parse(suggestion, context.project.tool)
    {
        return Some(address);
    }
    schema::moved_to(&context.provider_in(error)?)
}

pub struct WrongSource<'a> {
    pub address: ProviderAddress,
    pub meant: ProviderAddress,
    /// No module that needs the provider gives it a source.
    pub is_implied: bool,
    /// Another module's entry of the same name, which tells what is meant.
    pub namesake: Option<&'a RequiredProvider>,
    requirement: &'a ProviderRequirement,
}

impl<'a> WrongSource<'a> {
    pub fn from_error(context: &FailureContext<'a>, error: &Diagnostic) -> Option<Self> {
        if !matches!(error.kind, ErrorKind::ProviderNotFound { .. }) {
            return None;
        }
        let tree = &context.project.tree;
        let address = context.provider_in(error)?;
        let requirement = context.requirement(&address)?;
        let mut modules = requirement.locations().into_keys();
        let is_implied = modules.all(|id| has_no_source(&tree[id].module, &address));
        let mut namesake = None;
        if is_implied {
            let nodes = tree.nodes.iter();
            namesake = nodes
                .filter_map(|node| node.module.entry(&address.name))
                .find(|entry| entry.address != address);
        }
        let meant = match namesake {
            Some(entry) => entry.address.clone(),
            None => successor(context, error)?,
        };
        Some(Self {
            address,
            meant,
            is_implied,
            namesake,
            requirement,
        })
    }

    pub fn first_use(&self) -> InModule<&'a Location> {
        self.requirement.first()
    }

    /// Adds the edit of each module that needs the provider.
    pub fn with_cure(&self, context: &FailureContext, diagnosis: Diagnosis) -> Diagnosis {
        let mut steps = Vec::new();
        let mut fixes = Vec::new();
        for id in self.requirement.locations().into_keys() {
            let node = &context.project.tree[id];
            steps.push(Step::by_hand(self.edit_of(node)));
            if !node.is_downloaded {
                fixes.extend(sourcing(&node.module, &self.address, &self.meant));
            }
        }
        let fixes_all = fixes.len() == steps.len();
        let diagnosis = diagnosis
            .about(&self.address)
            .at(self.first_use().item)
            .with_steps(steps)
            .with_steps([context.commands.init()]);
        if !fixes_all {
            return diagnosis;
        }
        diagnosis.cured_by(fixes.into_iter().map(Action::Edit).chain([Action::Init]))
    }

    fn edit_of(&self, node: &Node) -> String {
        let meant = &self.meant;
        if node.is_downloaded {
            let module = node.name();
            return format!("take a release of {module} that names {meant} in required_providers");
        }
        match node.module.entry_for(&self.address) {
            Some(entry) => format!(
                "at {}, write source = \"{meant}\" in required_providers",
                entry.location
            ),
            None => format!(
                "add {} = {{ source = \"{meant}\" }} to required_providers in {}",
                self.address.name,
                text::path(node.module.dir())
            ),
        }
    }
}
