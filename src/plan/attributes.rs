//! What a plan does inside one object, attribute by attribute.

use serde_json::{Map, Value};

use super::values::{agree, is_blank, is_unknown};

/// The innermost place at which the stored and the planned object differ.
pub(super) struct AttributeChange {
    /// Attributes and the keys of maps. Positions are left out, as a set has none.
    pub names: Vec<String>,
    /// `None` for a key that a map lacks.
    stored: Option<Value>,
    planned: Value,
}

impl AttributeChange {
    pub fn is_unknown(&self) -> bool {
        is_unknown(&self.planned)
    }

    /// Whether the state holds no value that would be lost.
    pub fn only_fills_in(&self) -> bool {
        match &self.stored {
            Some(Value::Null) => true,
            Some(stored) => is_blank(stored) && is_blank(&self.planned),
            None => self.planned.is_null(),
        }
    }

    /// Whether one lies at or inside the place of the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.names.starts_with(&other.names) || other.names.starts_with(&self.names)
    }

    /// Whether another plan does just this too, or leaves open what it does here.
    pub fn is_part_of(&self, other: &Self) -> bool {
        if other.is_unknown() {
            return self.names.starts_with(&other.names);
        }
        let stored = |change: &Self| change.stored.clone().unwrap_or_default();
        self.names == other.names
            && agree(&self.planned, &other.planned)
            && (!self.planned.is_array() || agree(&stored(self), &stored(other)))
    }
}

pub(super) fn attribute_changes(stored: &Value, planned: &Value) -> Vec<AttributeChange> {
    let mut walk = Walk::default();
    walk.compare(Some(stored), planned);
    walk.changes
}

#[derive(Default)]
struct Walk {
    names: Vec<String>,
    changes: Vec<AttributeChange>,
}

impl Walk {
    fn record(&mut self, stored: Option<Value>, planned: Value) {
        self.changes.push(AttributeChange {
            names: self.names.clone(),
            stored,
            planned,
        });
    }

    fn compare(&mut self, stored: Option<&Value>, planned: &Value) {
        match (stored, planned) {
            (Some(stored), planned) if stored == planned => {}
            (Some(Value::Object(stored)), Value::Object(planned)) => {
                self.compare_members(stored, planned);
            }
            (Some(Value::Array(stored)), Value::Array(planned)) => {
                self.compare_elements(stored, planned);
            }
            _ => self.record(stored.cloned(), planned.clone()),
        }
    }

    fn compare_members(&mut self, stored: &Map<String, Value>, planned: &Map<String, Value>) {
        let added = planned.keys().filter(|name| !stored.contains_key(*name));
        for name in stored.keys().chain(added) {
            self.names.push(name.clone());
            self.compare(stored.get(name), planned.get(name).unwrap_or(&Value::Null));
            self.names.pop();
        }
    }

    /// Elements that both have are set aside first, so that one new element does not shift the rest.
    fn compare_elements(&mut self, stored: &[Value], planned: &[Value]) {
        let mut added: Vec<&Value> = planned.iter().collect();
        let mut removed = Vec::new();
        for element in stored {
            match added.iter().position(|other| *other == element) {
                Some(index) => _ = added.remove(index),
                None => removed.push(element),
            }
        }
        let is_only_reordered = added.is_empty() && removed.is_empty();
        if is_only_reordered {
            self.record(Some(stored.into()), planned.into());
        } else if added.len() == removed.len() {
            for element in removed {
                let partner = added.remove(closest(element, &added));
                self.compare(Some(element), partner);
            }
        } else {
            let as_list = |elements: Vec<&Value>| elements.into_iter().cloned().collect();
            self.record(Some(as_list(removed)), as_list(added));
        }
    }
}

/// The index of the candidate that has most members in common with an element.
fn closest(element: &Value, candidates: &[&Value]) -> usize {
    let unequal_members = |index: &usize| {
        let members = element.as_object().into_iter().flatten();
        members
            .filter(|(name, value)| candidates[*index][name.as_str()] != **value)
            .count()
    };
    (0..candidates.len())
        .min_by_key(unequal_members)
        .unwrap_or_default()
}
