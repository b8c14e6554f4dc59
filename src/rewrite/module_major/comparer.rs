//! Finds the places in which the arguments of two instances differ.

use std::collections::BTreeSet;

use super::digest::Digests;
use super::evaluate::{Instance, Term, Value, from_json};

/// Bounds the time for one argument. Deeper differences count as one.
const MAX_DEPTH: usize = 16;

pub struct Leaf {
    pub path: Vec<String>,
    pub is_certain: bool,
    pub fails: bool,
    pub stays_unset: bool,
}

pub struct Comparer {
    pub old: Digests,
    pub new: Digests,
    pub found: Vec<Leaf>,
}

/// Where two values are compared.
#[derive(Clone)]
struct Place {
    path: Vec<String>,
    depth: usize,
    /// Whether another value here surely gives the argument another value.
    is_telling: bool,
}

impl Comparer {
    pub fn compare_instances(&mut self, old: &Instance, new: &Instance) {
        let top = Place {
            path: Vec::new(),
            depth: 0,
            is_telling: true,
        };
        self.compare(&old.arguments, &new.arguments, &top);
        let is_ignored = |leaf: &Leaf| {
            let mut names = new.ignored.iter();
            names.any(|name| name == "all" || Some(name) == leaf.path.first())
        };
        self.found.retain(|leaf| leaf.fails || !is_ignored(leaf));
        if self.old.of_all(&old.gates) != self.new.of_all(&new.gates) {
            self.found.push(Leaf {
                path: Vec::new(),
                is_certain: false,
                fails: new.gates.iter().any(Value::is_failed),
                stays_unset: false,
            });
        }
    }

    fn compare(&mut self, old: &Value, new: &Value, place: &Place) {
        if self.old.of(old) == self.new.of(new) {
            return;
        }
        let inner = Place {
            depth: place.depth + 1,
            ..place.clone()
        };
        match (old, new) {
            _ if place.depth >= MAX_DEPTH => self.add(old, new, place),
            (Value::Object(old), Value::Object(new)) => {
                for name in BTreeSet::from_iter(old.keys().chain(new.keys())) {
                    let mut inner = inner.clone();
                    inner.path.push(name.clone());
                    let [old, new] = [old, new].map(|it| it.get(name).unwrap_or(&Value::Null));
                    self.compare(old, new, &inner);
                }
            }
            (Value::List(old) | Value::Set(old), Value::List(new) | Value::Set(new))
                if old.len() == new.len() =>
            {
                // Only the provider knows whether the order counts.
                let (mut old_digests, mut new_digests) =
                    (self.old.of_all(old), self.new.of_all(new));
                old_digests.sort();
                new_digests.sort();
                let is_telling = place.is_telling && old_digests != new_digests;
                self.compare_all(
                    old,
                    new,
                    &Place {
                        is_telling,
                        ..inner
                    },
                );
            }
            (Value::Unknown(old), Value::Unknown(new)) if have_one_form(old, new) => {
                let is_telling = place.is_telling && old.function() == Some("jsonencode");
                self.compare_all(
                    &old.operands,
                    &new.operands,
                    &Place {
                        is_telling,
                        ..inner
                    },
                );
            }
            _ => match (as_json(old), as_json(new)) {
                (Some(old), Some(new)) => self.compare(&old, &new, &inner),
                _ => self.add(old, new, place),
            },
        }
    }

    fn compare_all(&mut self, old: &[Value], new: &[Value], place: &Place) {
        for (old, new) in old.iter().zip(new) {
            self.compare(old, new, place);
        }
    }

    fn add(&mut self, old: &Value, new: &Value, place: &Place) {
        // Where one release sets nothing, the provider's default may be what the other one sets.
        let is_definite = |value: &Value| {
            value.is_known() && !value.is_empty() && value.as_text() != Some("".into())
        };
        self.found.push(Leaf {
            path: place.path.clone(),
            is_certain: place.is_telling && is_definite(old) && is_definite(new),
            fails: new.holds_a_failure() && !old.holds_a_failure(),
            stays_unset: old.is_null()
                && matches!(new.as_text().as_deref(), Some("false" | "0" | ""))
                || new.is_null() && old.as_text().is_some_and(|text| text.is_empty()),
        });
    }
}

/// The few terms that hold whole documents, whose parts can be told apart.
fn have_one_form(old: &Term, new: &Term) -> bool {
    let holds_a_document = |term: &Term| match term.function() {
        Some(name) => name == "jsonencode" || name.starts_with("data."),
        None => term.operands.first().is_some_and(Value::is_from_a_provider),
    };
    holds_a_document(old) && old.kind == new.kind && old.operands.len() == new.operands.len()
}

/// A document is the same, however it is spaced or built.
fn as_json(value: &Value) -> Option<Value> {
    match (value, value.arguments_of("jsonencode")) {
        (_, Some([document])) => Some(document.clone()),
        (Value::Text(text), _) if text.trim_start().starts_with(['{', '[']) => from_json(text),
        _ => None,
    }
}
