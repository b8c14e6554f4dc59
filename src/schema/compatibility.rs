//! Which versions of a provider a tree's code can run on.

use std::sync::Arc;

use super::{Provider, SyntaxForm, Table, Usage, cache, key_of, scan};
use crate::config::{ModuleId, ProviderAddress, State, StateResource, Tool, Tree};
use crate::hcl::{Item, Location};
use crate::version::{Constraint, Version};

pub struct Compatibility {
    /// The catalog's notes, which are empty for a provider that it lacks.
    pub provider: Arc<Provider>,
    pub table: Arc<Table>,
    pub usages: Vec<Usage>,
}

impl Compatibility {
    /// By the built-in table, which is the same on every machine. `None` if there is none.
    pub fn new(tree: &Tree, address: &ProviderAddress) -> Option<Self> {
        let table = super::provider(address)?.table()?;
        Some(Self::with_table(tree, address, table))
    }

    /// By the schemas that trials have left in the user's cache.
    pub fn from_cache(tree: &Tree, address: &ProviderAddress, tool: Tool) -> Option<Self> {
        let table = cache::table(address, tool)?;
        Some(Self::with_table(tree, address, table))
    }

    pub fn with_table(tree: &Tree, address: &ProviderAddress, table: Arc<Table>) -> Self {
        Self {
            provider: super::provider(address).unwrap_or_default(),
            usages: scan::usages(tree, address, &table),
            table,
        }
    }

    /// Adds an expression that reads a resource's attribute. Only an error proves it is evaluated.
    pub fn note_read(
        &mut self,
        resource: Item,
        attribute: &str,
        location: &Location,
        node: ModuleId,
    ) {
        let owner = key_of(resource);
        let key = format!("{owner}.{attribute}");
        let Some(row) = self.table.section(&owner).row(&key) else {
            return;
        };
        self.usages.push(Usage {
            key,
            form: SyntaxForm::Read,
            row,
            location: location.clone(),
            node,
            failed_on: None,
        });
    }

    pub fn rejected_by<'a>(
        &'a self,
        version: &Version,
    ) -> impl Iterator<Item = &'a Usage> + use<'a> {
        let version = version.clone();
        self.usages
            .iter()
            .filter(move |usage| usage.is_rejected_by(&version))
    }

    pub fn runs_on(&self, version: &Version) -> bool {
        self.rejected_by(version).next().is_none()
    }

    /// What Terraform would take under a constraint, as far as the table knows.
    pub fn newest_within(&self, constraint: &Constraint) -> Option<Version> {
        let unknown_major = Version::new(self.table.newest().major + 1, 0, 0);
        constraint.and(&Constraint::below(&unknown_major)).highest()
    }

    /// The newest version that a constraint allows in each known major, from the newest down.
    pub fn candidates(&self, constraint: &Constraint) -> impl Iterator<Item = Version> {
        let majors = self.table.majors().into_iter();
        majors.filter_map(|major| constraint.and(&Constraint::major(major)).highest())
    }

    pub fn newest_runnable_major(&self, constraint: &Constraint) -> Option<u64> {
        self.candidates(constraint)
            .find(|version| self.runs_on(version))
            .map(|version| version.major)
    }

    /// A resource whose state is in a newer format than a major can read.
    pub fn unreadable_by<'a>(
        &self,
        major: u64,
        state: &'a State,
        address: &'a ProviderAddress,
    ) -> Option<&'a StateResource> {
        let is_newer = |resource: &&StateResource| {
            let known = self.table.schema_version(&resource.resource_type, major);
            known.is_some_and(|known| resource.schema_version > known)
        };
        state
            .resources_of(address)
            .filter(|resource| resource.is_managed)
            .find(is_newer)
    }

    /// The edit that makes a usage run on a version that rejects it.
    pub fn edit_for(&self, usage: &Usage, version: &Version) -> String {
        // The notes are about names that were taken away.
        if !matches!(usage.form, SyntaxForm::Omitted | SyntaxForm::Indexed)
            && let Some(advice) = self.provider.replacement(&usage.key)
        {
            return advice;
        }
        usage.edit_for(version)
    }
}
