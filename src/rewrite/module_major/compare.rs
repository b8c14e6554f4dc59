//! What a plan would show, if the project's state were what the old release made of it.

use std::collections::BTreeMap;

use super::address::{Address, Key, Moved, follow};
use super::comparer::Comparer;
use super::digest::Digests;
use super::evaluate::{Instance, Outcome, Value};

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
        /// It was not set, and is now false, zero or empty, which is most providers' default. Or it
        /// was empty text, which is how older modules left an argument out.
        stays_unset: bool,
    },
}

impl Difference {
    pub fn is_likely_no_change(&self) -> bool {
        matches!(
            self.kind,
            DifferenceKind::Argument {
                stays_unset: true,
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

    /// Whether it differs only by new resources, which may turn out to be those that are gone.
    pub fn is_no_worse_than(self, other: Self) -> bool {
        let others = |it: Self| (it.gone, it.failing, it.changed);
        others(self) == others(other) && self.new <= other.new + other.gone
    }

    /// Fewer changed arguments do not make up for a resource that was never there.
    pub fn improves_on(self, other: Self) -> bool {
        self < other
            && (self.new <= other.new || self.gone < other.gone || other.failing > self.failing)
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
            let mut gone = self.gone.keys();
            let may_be_old = gone.any(|it| it.has_unknown_key() && it.block() == address.block());
            differences.push(Difference {
                address: address.clone(),
                kind: DifferenceKind::New,
                is_certain: instance.gates.is_empty() && !may_be_old,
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
                        stays_unset: leaf.stays_unset,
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
