//! Passes the values that keep what the old release did, where the plan would change without them.
//!
//! Each value comes from the old release's own code. None comes from a variable, a plan or a state.

use std::collections::{BTreeMap, BTreeSet};

use super::call::{Call, Draft};
use super::compare::{Cost, Difference, DifferenceKind};
use super::evaluate::{Type, Value};
use super::feeds::{InputPath, Role, Sink};
use super::given::Given;
use crate::config::{InputEdit, InputOperation};

/// An input, and code to pass for it.
type Candidate = (InputPath, String);

/// Where the two releases differ.
#[derive(Default)]
struct Places {
    /// The arguments, by their resource's block. A new resource has the empty path.
    paths: BTreeMap<String, Vec<Vec<String>>>,
    has_a_loss: bool,
}

impl Call<'_> {
    /// `counts` tells the differences that are worth an argument.
    pub fn keep_defaults(&self, draft: &mut Draft, counts: &dyn Fn(&Difference) -> bool) {
        let costs =
            |all: &[Difference]| (Cost::of(all.iter().filter(|it| counts(it))), Cost::of(all));
        let mut differences = self.differences(draft);
        let mut given = self.given(draft);
        loop {
            let mut has_gained = false;
            let wanted: Vec<&Difference> = differences.iter().filter(|it| counts(it)).collect();
            let mut open = self.places_of(&wanted);
            let candidates = self.candidates_for(&wanted, &given);
            for of_one_input in candidates.chunk_by(|a, b| a.0 == b.0) {
                if !self.may_mend(&of_one_input[0].0, &open) {
                    continue;
                }
                if self.is_out_of_trials() {
                    return;
                }
                // An input is set only once, so it gets the best of its values.
                let edited = of_one_input
                    .iter()
                    .filter_map(|(path, code)| self.with_default(draft, &given, path, code));
                let tried = edited.map(|it| (self.differences(&it), it));
                let Some((left, edited)) = tried.min_by_key(|(left, _)| costs(left)) else {
                    continue;
                };
                let (counted, total) = costs(&differences);
                let (now_counted, now_total) = costs(&left);
                if now_counted < counted && now_total.improves_on(total) {
                    (*draft, differences, has_gained) = (edited, left, true);
                    given = self.given(draft);
                    open =
                        self.places_of(&Vec::from_iter(differences.iter().filter(|it| counts(it))));
                }
            }
            if !has_gained {
                return;
            }
        }
    }

    fn places_of(&self, differences: &[&Difference]) -> Places {
        let mut places = Places::default();
        for (block, differences) in self.by_block(differences) {
            let paths = places.paths.entry(block).or_default();
            for difference in differences {
                match &difference.kind {
                    DifferenceKind::Argument { path, .. } => paths.push(path.clone()),
                    DifferenceKind::New => paths.push(Vec::new()),
                    DifferenceKind::Gone(_) => places.has_a_loss = true,
                }
            }
        }
        places
    }

    /// A trial evaluates the whole call, so only an input that reaches a difference gets one.
    fn may_mend(&self, input: &InputPath, places: &Places) -> bool {
        self.new.sinks_around(input).any(|sink| {
            let mut paths = places.paths.get(&sink.block).into_iter().flatten();
            places.has_a_loss && sink.is_a_gate() || paths.any(|path| overlap(path, &sink.path))
        })
    }

    fn with_default<'d>(
        &self,
        draft: &Draft<'d>,
        given: &Given,
        path: &InputPath,
        code: &str,
    ) -> Option<Draft<'d>> {
        let kind = self.new.inputs.at(path)?;
        if !given.leaves_out(path) || kind.convert(&draft.program.constant(code)).is_failed() {
            return None;
        }
        let edit = InputEdit {
            path: path.clone(),
            operation: InputOperation::Default(code.into()),
        };
        self.edited(draft, given, &edit)
    }

    /// The inputs that the new release requires and the call leaves out.
    pub fn missing_inputs(&self, given: &Given) -> Vec<InputPath> {
        let old = self.old.fields();
        let mut missing = Vec::new();
        for (path, field) in self.new.fields() {
            let parent = &path[..path.len() - 1];
            let was_required = old.get(&path).is_some_and(|it| it.default.is_none());
            let lacks_it = |it: &Value| {
                it.members()
                    .is_some_and(|all| !all.contains_key(&path[parent.len()]))
            };
            let objects = || given.at(parent);
            // A value that is not known may be merged in, and may have it.
            let is_known = || !objects().iter().any(Value::is_unknown);
            if field.default.is_none()
                && !was_required
                && objects().iter().any(lacks_it)
                && is_known()
            {
                missing.push(path);
            }
        }
        missing
    }

    /// Passes a newly required input its old default, or the constant that it has taken the place of.
    pub fn fill_required(&self, draft: &mut Draft) {
        let defaults = self.old.defaults();
        for path in self.missing_inputs(&self.given(draft)) {
            let given = self.given(draft);
            let mut codes = defaults.get(&path).into_iter().flatten();
            if let Some(edited) = codes.find_map(|it| self.with_default(draft, &given, &path, it)) {
                *draft = edited;
                continue;
            }
            let differences = self.differences(draft);
            let mut candidates = self.candidates_for(&Vec::from_iter(&differences), &given);
            candidates.retain(|(input, code)| *input == path && code != "null");
            let edited = candidates
                .iter()
                .filter_map(|(_, code)| self.with_default(draft, &given, &path, code));
            let best = edited
                .map(|it| (self.cost(&it), it))
                .min_by_key(|(cost, _)| *cost);
            if let Some((_, edited)) = best.filter(|(cost, _)| *cost < Cost::of(&differences)) {
                *draft = edited;
            }
        }
    }

    /// Changed defaults come first, as they are what a reviewer expects. Of these, the narrowest come first.
    fn candidates_for(&self, differences: &[&Difference], given: &Given) -> Vec<Candidate> {
        let (old, new) = (self.old.defaults(), self.new.defaults());
        let mut changed = Vec::new();
        for (path, codes) in &old {
            let is_the_same = new.get(path) == Some(codes);
            if !is_the_same && self.new.reads(path) && given.leaves_out(path) {
                changed.extend(codes.iter().map(|code| (path.clone(), code.clone())));
            }
        }
        changed.sort_by_key(|(path, _)| std::cmp::Reverse(path.len()));

        let by_block = self.by_block(differences);
        // A new resource may be what takes the place of one that is gone.
        let may_switch_off = Cost::of(differences.iter().copied()).gone == 0;
        let mut derived = BTreeSet::new();
        for (path, sinks) in &self.new.feeds.sinks {
            if !given.leaves_out(path) {
                continue;
            }
            let is_new = !self.old.reads(path);
            for sink in sinks {
                for difference in by_block.get(&sink.block).into_iter().flatten() {
                    let codes = match &difference.kind {
                        DifferenceKind::Argument { path: at, old, .. }
                            if overlap(at, &sink.path) =>
                        {
                            self.codes_for_argument(old, sink, path, is_new)
                        }
                        DifferenceKind::New if may_switch_off && is_new && sink.path.is_empty() => {
                            self.switches(path)
                        }
                        // A resource that was always there may now need the value that it always had.
                        DifferenceKind::Gone(old) if is_new => {
                            self.codes_for_argument(old, sink, path, is_new)
                        }
                        _ => Vec::new(),
                    };
                    derived.extend(codes.into_iter().map(|code| (path.clone(), code)));
                }
            }
        }
        let is_no_default = |(path, code): &Candidate| {
            new.get(path)
                .is_none_or(|it| it.len() > 1 || !it.contains(code))
        };
        let mut derived: Vec<Candidate> = derived.into_iter().filter(is_no_default).collect();
        derived.retain(|candidate| !changed.contains(candidate));
        // The switch of a whole feature makes those of its parts needless. Of the other inputs,
        // one that feeds few places is the least likely to do more than is wanted.
        derived.sort_by_cached_key(|(path, _)| {
            let sinks = || self.new.sinks_of(path);
            let is_a_switch = matches!(self.new.inputs.at(path), Some(Type::Bool));
            let gates = sinks().filter(|it| is_a_switch && it.is_a_gate());
            (std::cmp::Reverse(gates.count()), sinks().count())
        });
        changed.extend(derived);
        changed
    }

    /// By the address of the resource's block inside the module.
    fn by_block<'d>(
        &self,
        differences: &[&'d Difference],
    ) -> BTreeMap<String, Vec<&'d Difference>> {
        let depth = self.before.calls.first().map_or(0, |it| it.address.0.len());
        let mut by_block: BTreeMap<String, Vec<&Difference>> = BTreeMap::new();
        for difference in differences {
            let (_, inside) = difference.address.split_at(depth);
            by_block.entry(inside.block()).or_default().push(difference);
        }
        by_block
    }

    /// What an argument was, where the old release's code says so, as in a constant or a nested call's default.
    fn codes_for_argument(
        &self,
        old_arguments: &Value,
        sink: &Sink,
        input: &InputPath,
        is_new: bool,
    ) -> Vec<String> {
        if sink.role == Role::Condition {
            return if is_new {
                self.switches(input)
            } else {
                Vec::new()
            };
        }
        let is_from_the_module = |value: &&Value| {
            matches!(value, Value::Null | Value::Bool(_))
                || value
                    .code()
                    .is_some_and(|code| self.old.has_constant(&code))
        };
        let values = values_at(old_arguments, &sink.path);
        values
            .iter()
            .filter(is_from_the_module)
            .filter_map(Value::code)
            .collect()
    }

    /// The values that turn something on or off.
    fn switches(&self, input: &InputPath) -> Vec<String> {
        let codes: &[&str] = match self.new.inputs.at(input) {
            Some(Type::Bool) => &["false", "true"],
            Some(Type::List(_) | Type::Set(_)) => &["[]"],
            Some(Type::Map(_)) => &["{}"],
            Some(Type::Any) => &["false", "true", "{}"],
            _ => &["null"],
        };
        codes.iter().map(ToString::to_string).collect()
    }
}

fn overlap(a: &[String], b: &[String]) -> bool {
    a.starts_with(b) || b.starts_with(a)
}

/// The values at some names, through lists of blocks and through documents.
fn values_at(value: &Value, path: &[String]) -> Vec<Value> {
    let Some((name, rest)) = path.split_first() else {
        return vec![value.clone()];
    };
    let inner = match value {
        Value::Object(members) => {
            return values_at(members.get(name).unwrap_or(&Value::Null), rest);
        }
        Value::Unknown(term) if value.is_filled_in() => &term.operands[..],
        _ if value.is_empty() => return vec![Value::Null],
        _ => value.elements().unwrap_or_default(),
    };
    inner.iter().flat_map(|it| values_at(it, path)).collect()
}
