//! One resource instance in a plan.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::attributes::{AttributeChange, attribute_changes};
use super::{Action, Change, Values, Weight};

#[derive(Clone, Debug)]
pub struct Instance {
    pub address: String,
    /// The address that the state has, if the plan moves it.
    pub previous_address: Option<String>,
    pub resource_type: String,
    /// The key of an object that a failed replacement has left behind.
    pub deposed: Option<String>,
    /// In full, as in `registry.terraform.io/hashicorp/tls`.
    pub provider: String,
    /// It is not for a data source or an ephemeral resource.
    pub is_managed: bool,
    /// `None` if the object stays as it is. Never `Import` or `Move`, which go with any action.
    pub action: Option<Action>,
    pub is_imported: bool,
    /// The object as the refresh found it. Null if there is none.
    pub stored: Values,
    /// Null if there will be none.
    pub planned: Values,
    pub(super) replace_paths: Vec<Vec<String>>,
    pub(super) written: Arc<Written>,
}

/// The names that a block of the code sets. `dynamic` blocks are not among them.
#[derive(Debug, Default)]
pub(super) struct Written {
    pub arguments: BTreeSet<String>,
    pub blocks: BTreeMap<String, Written>,
}

impl Instance {
    /// The attributes whose planned value is known, and is not the one that `existing` has stored.
    /// With none, this instance could take that object over as it is.
    pub fn paths_unlike(&self, existing: &Self) -> Vec<String> {
        let mut changes = attribute_changes(&existing.stored.0, &self.planned.0);
        changes.retain(|change| !change.is_unknown() && !change.only_fills_in());
        self.printable(changes.iter().map(|change| &change.names))
    }

    /// What stays the same from one plan of a state to the next.
    pub(super) fn identity(&self) -> (&str, Option<&str>) {
        let address = self.previous_address.as_ref().unwrap_or(&self.address);
        (address, self.deposed.as_deref())
    }

    pub(super) fn attribute_changes(&self) -> Vec<AttributeChange> {
        match self.action {
            Some(Action::Update | Action::Replace) => {
                attribute_changes(&self.stored.0, &self.planned.0)
            }
            _ => Vec::new(),
        }
    }

    /// Whether the value at a place may come from the code, and not from the provider.
    pub(super) fn may_be_written(&self, names: &[String]) -> bool {
        let mut block = &*self.written;
        for (depth, name) in names.iter().enumerate() {
            match block.blocks.get(name) {
                Some(inner) => block = inner,
                None => {
                    let may_be_in_a_dynamic_block = depth + 1 < names.len();
                    return block.arguments.contains(name) || may_be_in_a_dynamic_block;
                }
            }
        }
        true
    }

    /// A map's keys are values too, so a path ends at the first name that is no block of the code.
    pub(super) fn printable<'a>(
        &self,
        places: impl Iterator<Item = &'a Vec<String>>,
    ) -> Vec<String> {
        let mut paths = BTreeSet::new();
        for names in places.filter(|names| !names.is_empty()) {
            let mut block = Some(&*self.written);
            let mut shown = Vec::new();
            for name in names {
                let Some(outer) = block else { break };
                shown.push(name.as_str());
                block = outer.blocks.get(name);
            }
            paths.insert(shown.join("."));
        }
        let is_inside_another = |path: &&String| {
            let mut outer = path.match_indices('.').map(|(end, _)| &path[..end]);
            outer.any(|outer| paths.contains(outer))
        };
        paths
            .iter()
            .filter(|path| !is_inside_another(path))
            .cloned()
            .collect()
    }

    pub(super) fn change(&self, action: Action, weight: Weight, paths: Vec<String>) -> Change {
        let address = match &self.deposed {
            Some(key) => format!("{} (deposed object {key})", self.address),
            None => self.address.clone(),
        };
        Change {
            address,
            action,
            paths,
            previous_address: self.previous_address.clone(),
            weight,
            is_accepted: false,
            workspace: None,
        }
    }
}
