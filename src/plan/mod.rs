//! Plans as Terraform prints them in JSON, and how two of them differ.
//!
//! A plan holds secrets in clear. What comes out of here names addresses and attributes, never a value.

mod accept;
mod attributes;
mod change;
mod difference;
mod instance;
mod parse;
#[cfg(test)]
mod tests;
mod values;

use std::collections::BTreeMap;

pub use accept::AddressPattern;
pub use change::{Action, Change, Weight};
pub use difference::Difference;
pub use instance::Instance;
pub use values::Values;

use crate::text::pattern;

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// Those that stay as they are, too.
    pub instances: Vec<Instance>,
    outputs: BTreeMap<String, Output>,
}

/// An output of the root module.
#[derive(Clone, Debug)]
struct Output {
    action: Option<Action>,
    planned: Values,
}

impl Plan {
    /// The instances of `resource` blocks.
    pub fn managed(&self) -> impl Iterator<Item = &Instance> {
        self.instances.iter().filter(|instance| instance.is_managed)
    }

    /// Whether an `apply` would do nothing at all.
    pub fn is_empty(&self) -> bool {
        let is_at_rest = |instance: &Instance| {
            instance.action.is_none()
                && instance.previous_address.is_none()
                && !instance.is_imported
        };
        self.managed().all(is_at_rest) && self.outputs.values().all(|it| it.action.is_none())
    }

    /// All that it would do. It is the difference from a plan that does nothing.
    pub fn changes(&self) -> Vec<Change> {
        Difference::between(&Self::default(), self).changes
    }

    /// What it deletes, replaces or forgets.
    pub fn destroyed(&self) -> Vec<Change> {
        let mut changes = self.changes();
        changes.retain(|change| change.is_harm() && change.action != Action::Update);
        changes
    }
}

/// The address of the block that an instance comes from.
pub fn without_keys(address: &str) -> String {
    let key = pattern!(r#"\[(?:[0-9]+|"(?:[^"\\]|\\.)*")\]"#);
    key.replace_all(address, "").into()
}
