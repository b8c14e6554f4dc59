//! Finds the new place of each input that a release drops, by what the input feeds.

use std::collections::BTreeSet;

use super::call::{Call, Draft};
use super::compare::Cost;
use super::evaluate::{Type, Value};
use super::feeds::InputPath;
use super::footprint::{ALIKE, Footprint};
use super::given::Given;
use super::interface::{Interface, element_of, inside, leads_to};
use super::reshape::formulas_for;
use crate::config::{EVERY, InputEdit, InputOperation};

/// So many of the inputs that feed the same arguments are tried.
const MAX_CANDIDATES: usize = 6;
/// More inputs that are equally alike are no help to a reader.
const MAX_HINTS: usize = 3;

/// The dropped inputs that stay, each with the inputs that it might have become.
pub type Unplaced = Vec<(InputPath, Vec<InputPath>)>;

/// An edit that places a dropped input.
struct Placing<'d> {
    to: InputPath,
    draft: Draft<'d>,
    cost: Cost,
    likeness: usize,
}

impl Call<'_> {
    /// Renames what it can. One rename may bring the fields of an input to light, or let another one count.
    pub fn follow_inputs(&mut self, draft: &mut Draft) -> Unplaced {
        loop {
            let mut unplaced = Vec::new();
            let done_before = draft.rewrites.len();
            for path in self.dropped_inputs(&self.given(draft)) {
                if let Err(candidates) = self.follow_input(draft, &path) {
                    unplaced.push((path, candidates));
                }
            }
            self.reshape_inputs(draft);
            if draft.rewrites.len() == done_before || draft.rewrites.len() > super::MAX_REWRITES {
                return unplaced;
            }
        }
    }

    /// Fails with the inputs that it might be. The fields of an object may each have a place, though it has none.
    fn follow_input(&mut self, draft: &mut Draft, path: &InputPath) -> Result<(), Vec<InputPath>> {
        if self.is_out_of_trials() {
            return Err(Vec::new());
        }
        let given = self.given(draft);
        let candidates = match self.place(draft, &given, path) {
            Ok(placing) => {
                *draft = placing.draft;
                self.old.rename_input(path, &placing.to);
                return Ok(());
            }
            Err(candidates) => candidates,
        };
        if self.old.names_fields_of(path) {
            let objects = given.at(path);
            let names = objects.iter().filter_map(Value::members).flatten();
            for name in BTreeSet::from_iter(names.map(|(name, _)| name)) {
                // One that stays is named with its object.
                let _ = self.follow_input(draft, &inside(path, name));
            }
        }
        Err(candidates)
    }

    /// Those that the call sets, and that the new release rejects or no longer reads.
    fn dropped_inputs(&self, given: &Given) -> Vec<InputPath> {
        let mut paths = given.paths(&self.new);
        paths.retain(|path| match (self.new.takes(path), path.len()) {
            (true, _) => self.new.is_whole && self.old.reads(path) && !self.new.reads(path),
            // Terragrunt passes over an input that is no variable.
            (false, 1) => self.block.is_some() || self.old.takes(path),
            (false, _) => self.old.reads(path) && !given.repeats_its_key(path),
        });
        paths
    }

    /// Fails with the inputs that it might be.
    fn place<'d>(
        &self,
        draft: &Draft<'d>,
        given: &Given,
        path: &InputPath,
    ) -> Result<Placing<'d>, Vec<InputPath>> {
        let candidates = self.candidates(given, path);
        // One that is only ignored stays if it is required, or if the plan gains nothing without it.
        let is_declared = self.new.takes(path);
        let is_required = self.new.field(path).is_some_and(|it| it.default.is_none());
        if candidates.is_empty() || is_required {
            return Err(Vec::new());
        }
        let cost_if_dropped = self.cost(draft);
        let mut placings: Vec<Placing> = Vec::new();
        for (likeness, to) in &candidates {
            let is_settled = |it: &Placing| it.likeness >= ALIKE && it.likeness > *likeness;
            if placings.iter().any(is_settled) {
                break;
            }
            let Some((draft, cost)) = self.best_form(draft, given, path, to) else {
                continue;
            };
            let is_alike = !is_declared && *likeness >= ALIKE && self.is_likeliest_source(path, to);
            if cost < cost_if_dropped || is_alike && cost.is_no_worse_than(cost_if_dropped) {
                placings.push(Placing {
                    to: to.clone(),
                    draft,
                    cost,
                    likeness: *likeness,
                });
            }
        }
        let is_spread = |it: &Placing| element_of(&it.to) != element_of(path);
        let rank = |it: &Placing| (it.cost, is_spread(it), std::cmp::Reverse(it.likeness));
        let best = placings.iter().map(rank).min();
        placings.retain(|it| Some(rank(it)) == best);
        match placings.len() {
            0 => Err(self.worth_naming(given, path, candidates)),
            1 => Ok(placings.remove(0)),
            _ => Err(placings.into_iter().map(|it| it.to).collect()),
        }
    }

    /// A hint names only new inputs that stand out, and whose kind of value is the same.
    fn worth_naming(
        &self,
        given: &Given,
        path: &InputPath,
        mut candidates: Vec<(usize, InputPath)>,
    ) -> Vec<InputPath> {
        let best = candidates.first().map_or(0, |(likeness, _)| *likeness);
        candidates.retain(|(likeness, _)| *likeness == best);
        if candidates.len() > MAX_HINTS {
            return Vec::new();
        }
        let was_a_switch = matches!(self.old.inputs.at(path), Some(Type::Bool))
            || given.at(path).iter().any(|it| matches!(it, Value::Bool(_)));
        let fits = |to: &InputPath| {
            !self.old.takes(to)
                && was_a_switch == matches!(self.new.inputs.at(to), Some(Type::Bool))
        };
        candidates
            .into_iter()
            .map(|(_, to)| to)
            .filter(fits)
            .collect()
    }

    /// The inputs that are still free and feed some of the same places, the most alike first.
    fn candidates(&self, given: &Given, path: &InputPath) -> Vec<(usize, InputPath)> {
        let element = element_of(path);
        let mut places = BTreeSet::new();
        let fed = self.new.feeds.sinks.keys();
        for fed in fed.filter(|fed| fed.starts_with(element)) {
            let starts = (element.len() + 1..=fed.len()).map(|length| &fed[..length]);
            places.extend(starts.filter(|it| it[it.len() - 1] != EVERY));
        }
        // What was set once for all elements may now be set in each.
        places.retain(|place| match element_of(place) {
            same if same == element => !given.sets(place),
            each => given.sets(each) && !leads_to(path, each),
        });
        let old = Footprint::new(&self.old, &self.new, path);
        let mut candidates = Vec::new();
        for place in places {
            let new = Footprint::new(&self.new, &self.old, place);
            if old.touches(&new) && !leads_to(place, path) {
                candidates.push((old.likeness(&new), place.to_vec()));
            }
        }
        // A name is no evidence. It only tells which of many equals are worth a trial.
        let letters = |it: &[String]| it[it.len() - 1].replace('_', "").to_lowercase();
        candidates.sort_by_cached_key(|(likeness, to)| {
            (std::cmp::Reverse(*likeness), letters(to) != letters(path))
        });
        candidates.truncate(MAX_CANDIDATES);
        candidates
    }

    /// Whether no other dropped input has a better claim, and a switch has kept its sense.
    fn is_likeliest_source(&self, path: &InputPath, to: &InputPath) -> bool {
        let switch =
            |release: &Interface, path: &[String]| release.field(path)?.default.as_ref()?.as_bool();
        if let (Some(old), Some(new)) = (switch(&self.old, path), switch(&self.new, to))
            && old != new
        {
            return false;
        }
        let new = Footprint::new(&self.new, &self.old, to);
        let likeness = |path: &[String]| Footprint::new(&self.old, &self.new, path).likeness(&new);
        let parent = &path[..path.len() - 1];
        let fed = self.old.feeds.sinks.keys();
        let beside =
            fed.filter_map(|fed| fed.get(..path.len()).filter(|it| it.starts_with(parent)));
        let rivals =
            BTreeSet::from_iter(beside.filter(|it| *it != &path[..] && !self.new.takes(it)));
        let own = likeness(path);
        rivals.into_iter().all(|rival| likeness(rival) <= own)
    }

    /// The rename that keeps most of the plan: with the value as it is, or converted.
    fn best_form<'d>(
        &self,
        draft: &Draft<'d>,
        given: &Given,
        path: &InputPath,
        to: &InputPath,
    ) -> Option<(Draft<'d>, Cost)> {
        let kind = self.new.inputs.at(to)?;
        let values = given.at(path);
        let mut operations = Vec::new();
        if given.has_form_of(path, kind) && self.has_same_form(&values, to) {
            operations.push(InputOperation::Rename(to.clone()));
        }
        if to[..to.len() - 1] == path[..path.len() - 1] {
            let mut formulas = formulas_for(self.old.inputs.at(path), kind, &values);
            if matches!(
                (self.old.inputs.at(path), kind),
                (Some(Type::Bool), Type::Bool)
            ) {
                formulas.push("!value".into());
            }
            let convert = |it| InputOperation::Convert(vec![(to[to.len() - 1].clone(), it)]);
            operations.extend(formulas.into_iter().map(convert));
        }
        let edited = operations.into_iter().filter_map(|operation| {
            let path = path.clone();
            let edited = self.edited(draft, given, &InputEdit { path, operation })?;
            let cost = self.cost(&edited);
            self.given(&edited)
                .has_form_of(to, kind)
                .then_some((edited, cost))
        });
        edited.min_by_key(|(_, cost)| *cost)
    }

    /// An input without a type still shows by its fields that it is no place for a plain value.
    fn has_same_form(&self, values: &[Value], to: &InputPath) -> bool {
        let is_plain = values.iter().any(|value| value.as_text().is_some());
        !(is_plain && self.new.names_fields_of(to))
    }
}
