//! Reads the attributes of a policy file or of one of its blocks.

use std::collections::HashSet;

use super::Word;
use super::layer::{Origin, Setting};
use crate::hcl::{Item, Items, ReadError, Value};
use crate::text;
use crate::version::Constraint;

/// A kind of block that a body may hold.
pub struct BlockKind {
    pub name: &'static str,
    pub has_label: bool,
    /// Whether two blocks may have the same label.
    pub may_repeat: bool,
}

impl BlockKind {
    pub const fn once(name: &'static str) -> Self {
        Self {
            name,
            has_label: false,
            may_repeat: false,
        }
    }

    pub const fn once_per_label(name: &'static str) -> Self {
        Self {
            name,
            has_label: true,
            may_repeat: false,
        }
    }

    pub const fn repeatable(name: &'static str) -> Self {
        Self {
            name,
            has_label: true,
            may_repeat: true,
        }
    }
}

pub struct Body<'a> {
    items: Items<'a>,
}

impl<'a> Body<'a> {
    /// Refuses any item that is not one of `keys` or `blocks`, and any that is there twice.
    pub fn new(items: Items<'a>, keys: &[&str], blocks: &[BlockKind]) -> Result<Self, ReadError> {
        let mut seen = HashSet::new();
        for item in items.clone() {
            let name = item.name();
            let kind = blocks.iter().find(|kind| kind.name == name);
            if let Some(kind) = kind {
                check_block(item, kind).map_err(|cause| item.head().error(cause))?;
            } else if !keys.contains(&name.as_ref()) {
                let block_names = blocks.iter().map(|kind| kind.name);
                let valid = keys.iter().copied().chain(block_names);
                return Err(item.head().error(text::unknown("key", &name, valid)));
            } else if item.is_block() {
                let cause = format!("{name} takes `= VALUE`, not a block");
                return Err(item.head().error(cause));
            }

            let may_repeat = kind.is_some_and(|kind| kind.may_repeat);
            if !may_repeat && !seen.insert((name.clone(), item.label(0))) {
                return Err(item.head().error(format!("this {name} is set twice")));
            }
        }
        Ok(Self { items })
    }

    /// For reading one attribute before the rest is checked.
    pub fn unchecked(items: Items<'a>) -> Self {
        Self { items }
    }

    pub fn value<T>(
        &self,
        key: &str,
        read: impl FnOnce(Value) -> Result<T, String>,
    ) -> Result<Option<T>, ReadError> {
        let Some(attribute) = self.items.clone().attribute(key) else {
            return Ok(None);
        };
        match read(attribute.value()) {
            Ok(value) => Ok(Some(value)),
            Err(cause) => Err(attribute.head().error(format!("{key}: {cause}"))),
        }
    }

    /// A value with its origin and the body's `reason`.
    pub fn setting<T>(
        &self,
        key: &str,
        read: impl FnOnce(Value) -> Result<T, String>,
    ) -> Result<Option<Setting<T>>, ReadError> {
        let reason = self.value("reason", string)?;
        self.value(key, |value| {
            Ok(Setting {
                value: read(value)?,
                origin: Origin::File(value.location()),
                reason,
            })
        })
    }
}

fn check_block(item: Item, kind: &BlockKind) -> Result<(), String> {
    let name = kind.name;
    if !item.is_block() {
        let label = if kind.has_label { " \"NAME\"" } else { "" };
        return Err(format!("{name} is a block: write {name}{label} {{ ... }}"));
    }
    let has_a_label = item.label_value(0).is_some();
    let has_more_labels = item.label_value(1).is_some();
    if kind.has_label && (!has_a_label || has_more_labels) {
        return Err(format!("a {name} block takes one label"));
    }
    if !kind.has_label && has_a_label {
        return Err(format!("a {name} block takes no label"));
    }
    Ok(())
}

pub fn string(value: Value) -> Result<String, String> {
    let text = value.string().ok_or("expected a string in quotes")?;
    Ok(text.into())
}

pub fn strings(value: Value) -> Result<Vec<String>, String> {
    let elements = value
        .elements()
        .ok_or("expected a list of strings, in brackets")?;
    elements.into_iter().map(string).collect()
}

pub fn boolean(value: Value) -> Result<bool, String> {
    Ok(value.boolean().ok_or("expected true or false")?)
}

pub fn word<T: Word>(value: Value) -> Result<T, String> {
    T::parse(&string(value)?, "value")
}

pub fn provider_constraint(value: Value) -> Result<Constraint, String> {
    satisfiable(Constraint::parse(&string(value)?)?)
}

/// Terraform's own version follows these rules too.
pub fn module_constraint(value: Value) -> Result<Constraint, String> {
    satisfiable(Constraint::parse_for_module(&string(value)?)?)
}

fn satisfiable(constraint: Constraint) -> Result<Constraint, String> {
    if !constraint.is_satisfiable() {
        return Err(format!("no version fits \"{constraint}\""));
    }
    Ok(constraint)
}
