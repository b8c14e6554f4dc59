//! What a module and the modules below it ask of one provider.

use std::collections::BTreeMap;
use std::ops::Deref;

use super::declarations::Use;
use super::{ModuleId, RequiredProvider, WrittenConstraint};
use crate::hcl::Location;
use crate::version::{Constraint, Version};

/// Something that one module of a tree says.
#[derive(Clone, Copy, Debug)]
pub struct InModule<T> {
    pub module: ModuleId,
    pub item: T,
}

impl<T> Deref for InModule<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.item
    }
}

/// Everything in a tree that requires one provider.
#[derive(Debug, Default)]
pub struct ProviderRequirement {
    pub entries: Vec<InModule<RequiredProvider>>,
    pub constraints: Vec<InModule<WrittenConstraint>>,
    /// The first use in each module.
    pub uses: Vec<InModule<Use>>,
}

impl ProviderRequirement {
    /// What the whole tree asks for.
    pub fn constraint(&self) -> Constraint {
        Constraint::all_of(self.constraints.iter().map(|written| &written.constraint))
    }

    /// What the called modules ask for.
    pub fn modules_constraint(&self) -> Constraint {
        let below_top = self
            .constraints
            .iter()
            .filter(|written| written.module != ModuleId::TOP);
        Constraint::all_of(below_top.map(|written| &written.constraint))
    }

    /// The top module's own constraints.
    pub fn own_constraints(&self) -> impl Iterator<Item = &WrittenConstraint> {
        self.constraints
            .iter()
            .filter(|written| written.module == ModuleId::TOP)
            .map(|written| &written.item)
    }

    pub fn own_constraint(&self) -> Constraint {
        Constraint::all_of(self.own_constraints().map(|written| &written.constraint))
    }

    pub fn is_pinned(&self) -> bool {
        self.own_constraints().next().is_some()
    }

    /// The first constraint that excludes a version.
    pub fn excluding(&self, version: &Version) -> Option<&InModule<WrittenConstraint>> {
        self.constraints
            .iter()
            .find(|written| !written.constraint.allows(version))
    }

    /// Where each module that needs the provider first says so: its entry, or else its first use.
    pub fn locations(&self) -> BTreeMap<ModuleId, &Location> {
        let mut locations = BTreeMap::new();
        for entry in &self.entries {
            locations.entry(entry.module).or_insert(&entry.location);
        }
        for used in &self.uses {
            locations.entry(used.module).or_insert(&used.location);
        }
        locations
    }

    /// The entry or use nearest to the top.
    pub fn first(&self) -> InModule<&Location> {
        let (module, item) = self
            .locations()
            .pop_first()
            .expect("a requirement comes from an entry or a use");
        InModule { module, item }
    }

    /// The constraints that leave no version between them, without those that play no part.
    pub fn conflict(&self) -> Vec<&InModule<WrittenConstraint>> {
        if self.constraint().is_satisfiable() {
            return Vec::new();
        }
        let excludes_another = |written: &&InModule<WrittenConstraint>| {
            self.constraints
                .iter()
                .any(|other| !written.constraint.overlaps(&other.constraint))
        };
        let in_pairs: Vec<_> = self.constraints.iter().filter(excludes_another).collect();
        if in_pairs.is_empty() {
            // Any two agree, and only all together leave nothing.
            return self.constraints.iter().collect();
        }
        in_pairs
    }
}
