//! Tells what a move does to the whole project where there is no state to plan against.

use std::collections::{BTreeMap, BTreeSet};

use super::address::Address;
use super::compare::{DifferenceKind, Matching};
use super::evaluate::{Extent, Program, Value};
use super::outcome::Rehearsal;
use crate::plan::{Action, Change, Weight};

pub fn rehearse(before: &Program, after: &Program) -> Rehearsal {
    let (before, after) = (
        before.evaluate(Extent::Whole),
        after.evaluate(Extent::Whole),
    );
    let matching = Matching::new(&before, &after);
    let mut certain: BTreeMap<(Address, Action), BTreeSet<String>> = BTreeMap::new();
    let mut doubtful: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for difference in matching.differences() {
        // Deeper names may be the keys of a map, which are values.
        let (action, argument) = match difference.kind {
            DifferenceKind::Gone(_) => (Action::Delete, None),
            DifferenceKind::New => (Action::Create, None),
            DifferenceKind::Argument { path, .. } => (Action::Update, path.into_iter().next()),
        };
        let arguments = match difference.is_certain {
            true => certain.entry((difference.address, action)).or_default(),
            false => doubtful.entry(difference.address.block()).or_default(),
        };
        arguments.extend(argument);
    }
    // What could not be evaluated is equal on both sides, and that proves nothing.
    let is_in_a_call =
        |address: &Address| after.calls.iter().any(|it| address.is_within(&it.address));
    for (address, instance) in after.instances.iter().filter(|(it, _)| is_in_a_call(it)) {
        if instance.arguments.holds_a_failure() || instance.gates.iter().any(Value::is_failed) {
            let arguments = instance.arguments.members().into_iter().flatten();
            let failing = arguments.filter(|(_, value)| value.holds_a_failure());
            let names = doubtful.entry(address.block()).or_default();
            names.extend(failing.map(|(name, _)| name.clone()));
        }
    }
    for module in before.unread.iter().chain(&after.unread) {
        doubtful.entry(module.block()).or_default();
    }

    let change = |((address, action), paths): ((Address, Action), BTreeSet<String>)| Change {
        address: address.to_string(),
        action,
        paths: paths.into_iter().collect(),
        previous_address: None,
        weight: match action {
            Action::Create => Weight::NeedsConsent,
            _ => Weight::Harm,
        },
        is_accepted: false,
        workspace: None,
    };
    let mut changes: Vec<Change> = certain.into_iter().map(change).collect();
    changes.sort_by_key(|change| std::cmp::Reverse(change.weight));
    let name = |(address, arguments): (String, BTreeSet<String>)| match arguments.is_empty() {
        true => address,
        false => format!("{address} ({})", Vec::from_iter(arguments).join(", ")),
    };
    Rehearsal {
        changes,
        unaccounted: doubtful.into_iter().map(name).collect(),
    }
}
