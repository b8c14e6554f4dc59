//! The values of a plan, and when two of them say the same.

use std::fmt;

use serde_json::Value;

use super::attributes::attribute_changes;

/// Stands for a value that is known only after `apply`.
const UNKNOWN: &str = "\0unknown";

/// An object's attributes or an output's value. They may be secret, so they cannot be printed.
#[derive(Clone, Default, PartialEq)]
pub struct Values(pub(super) Value);

impl fmt::Debug for Values {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Values")
    }
}

impl Values {
    /// Puts a mark in each place that the mask `after_unknown` names.
    pub(super) fn planned(mut after: Value, unknown: &Value) -> Self {
        mark_unknown(&mut after, unknown);
        Self(after)
    }

    /// The values in clear, with null for what is not known yet. Never print or store them.
    pub fn expose(&self) -> Value {
        let mut known = self.0.clone();
        for_each_scalar(&mut known, &mut |value| {
            if is_unknown(value) {
                *value = Value::Null;
            }
        });
        known
    }

    /// The names that lead to each value that is not known yet. Positions in lists are left out.
    pub fn unknown_paths(&self) -> Vec<Vec<String>> {
        let changes = attribute_changes(&self.expose(), &self.0).into_iter();
        changes.map(|change| change.names).collect()
    }

    /// Takes a piece out of every string.
    pub(super) fn remove_text(&mut self, piece: &str) {
        for_each_scalar(&mut self.0, &mut |value| {
            if let Value::String(text) = value
                && text.contains(piece)
            {
                *text = text.replace(piece, "");
            }
        });
    }
}

fn for_each_scalar(value: &mut Value, visit: &mut impl FnMut(&mut Value)) {
    match value {
        Value::Array(elements) => {
            for element in elements {
                for_each_scalar(element, visit);
            }
        }
        Value::Object(members) => {
            for member in members.values_mut() {
                for_each_scalar(member, visit);
            }
        }
        _ => visit(value),
    }
}

fn mark_unknown(value: &mut Value, mask: &Value) {
    match (value, mask) {
        (value, Value::Bool(true)) => *value = UNKNOWN.into(),
        (Value::Array(elements), Value::Array(masks)) => {
            for (element, mask) in elements.iter_mut().zip(masks) {
                mark_unknown(element, mask);
            }
        }
        (Value::Object(members), Value::Object(masks)) => {
            for (name, mask) in masks {
                mark_unknown(members.entry(name).or_insert(Value::Null), mask);
            }
        }
        _ => {}
    }
}

pub(super) fn is_unknown(value: &Value) -> bool {
    value == UNKNOWN
}

/// Providers store an argument that was left out in each of these ways.
pub(super) fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(elements) => elements.is_empty(),
        Value::Object(members) => members.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

fn as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// Whether two releases say the same, each in its own form. They may differ in an object's
/// attributes, in the order of a set, in a scalar's type, and in whether a block is a list of one.
pub(super) fn agree(first: &Value, second: &Value) -> bool {
    if first == second || is_blank(first) && is_blank(second) {
        return true;
    }
    match (first, second) {
        (Value::Object(first), Value::Object(second)) => {
            let mut shared = first
                .iter()
                .filter(|(name, _)| second.contains_key(*name))
                .peekable();
            shared.peek().is_some() && shared.all(|(name, value)| agree(value, &second[name]))
        }
        (Value::Array(first), Value::Array(second)) => {
            let is_among = |some: &[Value], others: &[Value]| {
                some.iter()
                    .all(|one| others.iter().any(|other| agree(one, other)))
            };
            first.len() == second.len() && is_among(first, second) && is_among(second, first)
        }
        (Value::Array(list), object @ Value::Object(_))
        | (object @ Value::Object(_), Value::Array(list)) => {
            matches!(&list[..], [only] if agree(only, object))
        }
        _ => as_text(first) == as_text(second),
    }
}
