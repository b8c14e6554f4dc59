//! What one plan of a state does that another does not. Drift and pending edits are in both.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::attributes::AttributeChange;
use super::values::{agree, is_unknown};
use super::{Action, AddressPattern, Change, Instance, Plan, Weight};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Difference {
    /// What is new after the move, the worst first.
    pub changes: Vec<Change>,
    /// What was pending before the move, and is planned no more.
    pub dropped: Vec<Change>,
    /// Both plans change a value, each to another. That may be the move's doing, or the clock's.
    pub is_in_doubt: bool,
}

type ByIdentity<'a> = HashMap<(&'a str, Option<&'a str>), &'a Instance>;

fn by_identity(plan: &Plan) -> ByIdentity<'_> {
    plan.managed().map(|it| (it.identity(), it)).collect()
}

impl Difference {
    pub fn between(before: &Plan, after: &Plan) -> Self {
        Self::between_repeated(before, after, after)
    }

    /// `again` is a later plan of the same code as `after`. It settles a doubt: a value that differs
    /// between those two changes by itself.
    pub fn between_repeated(before: &Plan, after: &Plan, again: &Plan) -> Self {
        let mut difference = Self::default();
        let [earlier, later, repeated] = [before, after, again].map(by_identity);
        for instance in after.managed() {
            let identity = instance.identity();
            difference.add_instance(Versions {
                before: earlier.get(&identity).copied(),
                after: instance,
                again: repeated.get(&identity).copied().unwrap_or(instance),
            });
        }
        for instance in before.managed() {
            let is_still_planned = later
                .get(&instance.identity())
                .is_some_and(|it| it.action.is_some());
            if let Some(action) = instance.action
                && !is_still_planned
            {
                let change = instance.change(action, Weight::Harmless, Vec::new());
                difference.dropped.push(change);
            }
        }
        difference.add_outputs(before, after, again);
        difference.put_the_worst_first();
        difference
    }

    /// Takes in what the same move does in another workspace.
    pub fn add_of_workspace(&mut self, other: Self, workspace: &str) {
        let placed = |change| Change {
            workspace: Some(workspace.into()),
            ..change
        };
        self.changes.extend(other.changes.into_iter().map(placed));
        self.dropped.extend(other.dropped.into_iter().map(placed));
        self.put_the_worst_first();
    }

    fn put_the_worst_first(&mut self) {
        self.changes.sort_by_key(|change| Reverse(change.weight));
    }

    pub fn accept(&mut self, patterns: &[AddressPattern]) {
        for change in &mut self.changes {
            change.accept(patterns);
        }
    }

    /// The harm that nobody has accepted.
    pub fn blocking(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|change| change.blocks())
    }

    pub fn blocks(&self) -> bool {
        self.blocking().next().is_some()
    }

    pub fn needs_consent(&self) -> bool {
        self.changes.iter().any(Change::needs_consent)
    }

    fn add_instance(&mut self, versions: Versions) {
        let Versions { before, after, .. } = versions;
        let mut add = |action, weight| self.changes.push(after.change(action, weight, Vec::new()));
        if after.previous_address.is_some() && before.is_none_or(|it| it.address != after.address) {
            add(Action::Move, Weight::Harmless);
        }
        if after.is_imported && before.is_none_or(|it| !it.is_imported) {
            add(Action::Import, Weight::Harmless);
        }
        let Some(action) = after.action else { return };
        match (before.and_then(|it| it.action), action) {
            (Some(Action::Create), Action::Create)
            | (Some(Action::Delete), Action::Delete | Action::Forget)
            | (Some(Action::Forget), Action::Forget) => {}
            // The old release finds the object, and the new one has lost it.
            (_, Action::Create) if before.is_some() => add(Action::Replace, Weight::Harm),
            (_, Action::Create) => add(action, Weight::NeedsConsent),
            (_, Action::Update) => self.add_update(versions),
            (_, Action::Replace) => self.add_replacement(versions),
            _ => add(action, Weight::Harm),
        }
    }

    fn add_update(&mut self, versions: Versions) {
        let after = versions.after;
        let all = after.attribute_changes();
        // Whenever a provider updates an object, it may leave open all that it computes.
        let is_computed =
            |it: &AttributeChange| it.is_unknown() && !after.may_be_written(&it.names);
        let has_a_cause = !all.iter().all(is_computed);
        let mut new = self.not_pending(versions);
        new.retain(|change| !(has_a_cause && is_computed(change)));

        let (filled_in, lost): (Vec<_>, Vec<_>) = new.iter().partition(|it| it.only_fills_in());
        let (weight, named) = match lost.is_empty() {
            true => (Weight::Harmless, filled_in),
            false => (Weight::Harm, lost),
        };
        // An update of no attribute changes only what is marked as sensitive.
        let was_at_rest = versions.before.is_none_or(|it| it.action.is_none());
        if !named.is_empty() || was_at_rest {
            let paths = after.printable(named.iter().map(|change| &change.names));
            self.changes
                .push(after.change(Action::Update, weight, paths));
        }
    }

    fn add_replacement(&mut self, versions: Versions) {
        let after = versions.after;
        let mut causes = after.replace_paths.clone();
        if let Some(before) = versions
            .before
            .filter(|it| it.action == Some(Action::Replace))
        {
            let is_new = |path: &Vec<String>| {
                before
                    .replace_paths
                    .iter()
                    .all(|earlier| earlier.first() != path.first())
            };
            // What is replaced in any case cannot be lost again, but it must come back the same.
            causes.retain(|path| is_replaced_only_in_a_copy(before) && is_new(path));
            let mut new = self.not_pending(versions);
            new.retain(|change| !change.is_unknown() && !change.only_fills_in());
            causes.extend(new.into_iter().map(|change| change.names));
            if causes.is_empty() {
                return;
            }
        }
        let paths = after.printable(causes.iter());
        self.changes
            .push(after.change(Action::Replace, Weight::Harm, paths));
    }

    /// The changes inside an object that were not planned before the move.
    fn not_pending(&mut self, versions: Versions) -> Vec<AttributeChange> {
        let pending = versions
            .before
            .map(Instance::attribute_changes)
            .unwrap_or_default();
        let repeated = versions.again.attribute_changes();
        let mut new = Vec::new();
        for change in versions.after.attribute_changes() {
            if pending.iter().any(|earlier| change.is_part_of(earlier)) {
                continue;
            }
            if !change.is_unknown() && pending.iter().any(|earlier| change.overlaps(earlier)) {
                if !repeated.iter().any(|later| change.is_part_of(later)) {
                    continue;
                }
                self.is_in_doubt = true;
            }
            new.push(change);
        }
        new
    }

    fn add_outputs(&mut self, before: &Plan, after: &Plan, again: &Plan) {
        for (name, output) in &after.outputs {
            let Some(action) = output.action else {
                continue;
            };
            if let Some(pending) = before.outputs.get(name).filter(|it| it.action.is_some()) {
                let varies = again
                    .outputs
                    .get(name)
                    .is_some_and(|it| it.planned != output.planned);
                if varies
                    || is_unknown(&pending.planned.0)
                    || agree(&pending.planned.0, &output.planned.0)
                {
                    continue;
                }
                self.is_in_doubt = true;
            }
            self.changes.push(Change {
                address: format!("output.{name}"),
                action,
                paths: Vec::new(),
                previous_address: None,
                weight: Weight::NeedsConsent,
                is_accepted: false,
                workspace: None,
            });
        }
    }
}

/// One instance as each plan has it.
#[derive(Clone, Copy)]
struct Versions<'a> {
    before: Option<&'a Instance>,
    after: &'a Instance,
    again: &'a Instance,
}

/// Whether the attributes that force a replacement differ in nothing but the copy's own path.
fn is_replaced_only_in_a_copy(instance: &Instance) -> bool {
    let changes = instance.attribute_changes();
    let really_changes = |path: &Vec<String>| {
        changes
            .iter()
            .any(|change| change.names.first() == path.first())
    };
    !instance.replace_paths.is_empty() && !instance.replace_paths.iter().any(really_changes)
}
