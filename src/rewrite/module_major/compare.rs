//! What a plan would show, if the project's state were what the old release made of it.

use std::collections::{BTreeMap, BTreeSet};

use super::address::{Address, Key, Moved, follow};
use super::digest::Digests;
use super::evaluate::{Instance, Outcome, Term, Value, from_json};

/// Bounds the time for one argument. Deeper differences count as one.
const MAX_DEPTH: usize = 16;

pub struct Difference {
    pub address: Address,
    pub kind: DifferenceKind,
    /// Whether a real plan is sure to show it, whatever the unknown values and the provider's defaults are.
    pub is_certain: bool,
}

pub enum DifferenceKind {
    /// With the arguments that it had.
    Gone(Value),
    New,
    Argument {
        /// The names of the blocks and keys that lead to it.
        path: Vec<String>,
        /// All the arguments that the instance had.
        old: Value,
        fails: bool,
        /// It was not set, and is now false, zero or empty, which is most providers' default.
        fills_in_a_zero: bool,
    },
}

impl Difference {
    pub fn only_fills_in_a_zero(&self) -> bool {
        matches!(
            self.kind,
            DifferenceKind::Argument {
                fills_in_a_zero: true,
                ..
            }
        )
    }
}

/// How far a call is from keeping the plan. The worst comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost {
    pub gone: usize,
    failing: usize,
    changed: usize,
    new: usize,
}

impl Cost {
    /// Whether something is lost, or no plan could be made.
    pub fn breaks(self) -> bool {
        self.gone + self.failing > 0
    }

    pub fn of<'a>(differences: impl IntoIterator<Item = &'a Difference>) -> Self {
        let mut cost = Self::default();
        for difference in differences {
            *match difference.kind {
                DifferenceKind::Gone(_) => &mut cost.gone,
                DifferenceKind::Argument { fails: true, .. } => &mut cost.failing,
                DifferenceKind::Argument { .. } => &mut cost.changed,
                DifferenceKind::New => &mut cost.new,
            } += 1;
        }
        cost
    }
}

/// Which instance of the new release each old one becomes.
pub struct Matching<'a> {
    pub before: &'a Outcome,
    pub after: &'a Outcome,
    /// The old instances, by their new addresses.
    pub kept: BTreeMap<Address, &'a Instance>,
    /// Those without a place, by the address that the `moved` blocks leave them at.
    pub gone: BTreeMap<Address, &'a Instance>,
    /// The moves that no block tells yet.
    pub paired: Vec<Moved>,
}

impl<'a> Matching<'a> {
    /// As Terraform matches them: by address, and by the `moved` blocks that there are.
    pub fn new(before: &'a Outcome, after: &'a Outcome) -> Self {
        let mut matching = Self {
            before,
            after,
            kept: BTreeMap::new(),
            gone: BTreeMap::new(),
            paired: Vec::new(),
        };
        for (address, instance) in &before.instances {
            let moved = follow(&after.moved, address);
            let with_or_without_count = match moved.key() {
                Key::None => moved.with_key(Key::Index(0)),
                Key::Index(0) => moved.with_key(Key::None),
                _ => moved.clone(),
            };
            let is_free =
                |it: &Address| after.instances.contains_key(it) && !matching.kept.contains_key(it);
            match [moved.clone(), with_or_without_count]
                .into_iter()
                .find(is_free)
            {
                Some(place) => matching.kept.insert(place, instance),
                None => matching.gone.insert(moved, instance),
            };
        }
        matching
    }

    pub fn new_instances(&self) -> impl Iterator<Item = (&'a Address, &'a Instance)> + '_ {
        let instances = self.after.instances.iter();
        instances.filter(|(address, _)| !self.kept.contains_key(address))
    }

    pub fn pair(&mut self, moved: Moved) {
        if let Some(instance) = self.gone.remove(&moved.from) {
            self.kept.insert(moved.to.clone(), instance);
            self.paired.push(moved);
        }
    }

    /// For the values of the old release.
    pub fn old_digests(&self) -> Digests {
        Digests::after_moves(&self.after.moved, &self.paired)
    }

    pub fn differences(&self) -> Vec<Difference> {
        let mut differences = Vec::new();
        for (address, instance) in &self.gone {
            differences.push(Difference {
                address: address.clone(),
                kind: DifferenceKind::Gone(instance.arguments.clone()),
                is_certain: self.is_surely_gone(address, instance),
            });
        }
        for (address, instance) in self.new_instances() {
            differences.push(Difference {
                address: address.clone(),
                kind: DifferenceKind::New,
                is_certain: instance.gates.is_empty(),
            });
        }
        let mut comparer = Comparer {
            old: self.old_digests(),
            new: Digests::default(),
            found: Vec::new(),
        };
        for (address, old) in &self.kept {
            let new = &self.after.instances[address];
            comparer.compare_instances(old, new);
            for leaf in comparer.found.drain(..) {
                differences.push(Difference {
                    address: address.clone(),
                    is_certain: leaf.is_certain && old.gates.is_empty(),
                    kind: DifferenceKind::Argument {
                        path: leaf.path,
                        old: old.arguments.clone(),
                        fails: leaf.fails,
                        fills_in_a_zero: leaf.fills_in_a_zero,
                    },
                });
            }
        }
        differences
    }

    fn is_surely_gone(&self, address: &Address, instance: &Instance) -> bool {
        let block = address.block();
        let may_be_it = |other: &Address| other.has_unknown_key() && other.block() == block;
        let is_in_unread_code = self.after.unread.iter().any(|it| address.is_within(it));
        if is_in_unread_code || self.after.instances.keys().any(may_be_it) {
            return false;
        }
        let is_declared = self.after.declared.contains(&address.with_key(Key::None));
        instance.gates.is_empty() || address.has_unknown_key() && !is_declared
    }
}

struct Leaf {
    path: Vec<String>,
    is_certain: bool,
    fails: bool,
    fills_in_a_zero: bool,
}

struct Comparer {
    old: Digests,
    new: Digests,
    found: Vec<Leaf>,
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
    fn compare_instances(&mut self, old: &Instance, new: &Instance) {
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
                fills_in_a_zero: false,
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
            fills_in_a_zero: old.is_null()
                && matches!(new.as_text().as_deref(), Some("false" | "0" | "")),
        });
    }
}

/// The few terms that hold whole documents, whose parts can be told apart.
fn have_one_form(old: &Term, new: &Term) -> bool {
    let holds_a_document = |term: &Term| match term.function() {
        Some(name) => name == "jsonencode" || name.starts_with("data."),
        None => term.operands.first().is_some_and(Value::is_from_a_provider),
    };
    holds_a_document(old)
        && format!("{:?}", old.kind) == format!("{:?}", new.kind)
        && old.operands.len() == new.operands.len()
}

/// A document is the same, however it is spaced or built.
fn as_json(value: &Value) -> Option<Value> {
    match (value, value.arguments_of("jsonencode")) {
        (_, Some([document])) => Some(document.clone()),
        (Value::Text(text), _) if text.trim_start().starts_with(['{', '[']) => from_json(text),
        _ => None,
    }
}
