//! Names what is left of a call that the new release cannot take.

use super::call::{Call, Draft};
use super::evaluate::Value;
use super::feeds::InputPath;
use super::given::Given;
use super::inputs::Unplaced;
use super::outcome::{MisfitKind, Rewritten};
use crate::config::{EVERY, InputEdit, InputOperation};

fn dotted(paths: impl IntoIterator<Item = InputPath>) -> Vec<String> {
    paths.into_iter().map(|path| path.join(".")).collect()
}

impl Call<'_> {
    /// Takes out the dropped inputs that only repeat the old default or switch something off, and names the others.
    pub fn settle_unplaced(&self, draft: &mut Draft, unplaced: Unplaced, told: &mut Rewritten) {
        let defaults = self.old.defaults();
        for (path, candidates) in unplaced {
            let given = self.given(draft);
            let is_default = |value: &Value| {
                let codes = defaults.get(&path);
                value
                    .code()
                    .is_some_and(|code| codes.is_some_and(|it| it.contains(&code)))
            };
            // What a variable gives here may be another value in another run.
            let written = self
                .as_written(draft)
                .unwrap_or(Given(given.0.clone()))
                .at(&path);
            // A feature that is switched off, and is gone. The plan shows if that changes anything.
            let is_off = |value: &Value| value.is_empty() || matches!(value, Value::Bool(false));
            let is_gone = candidates.is_empty() && self.old.reads(&path);
            let has_no_effect = |value: &Value| is_default(value) || is_gone && is_off(value);
            let says_nothing = !written.is_empty() && written.iter().all(has_no_effect);
            let removal = InputEdit {
                path: path.clone(),
                operation: InputOperation::Delete,
            };
            let is_rejected = path.len() == 1 && !self.new.takes(&path);
            if !is_rejected && !written.is_empty() && written.iter().all(is_default) {
                continue;
            }
            if says_nothing && let Some(edited) = self.edited(draft, &given, &removal) {
                *draft = edited;
                continue;
            }
            let mut misfit = self.misfit(MisfitKind::DroppedInput {
                input: path.join("."),
                is_rejected,
                candidates: dotted(candidates),
            });
            if let Some(location) = self.location_of(&path[0]) {
                misfit.location = location;
            }
            match is_rejected {
                true => told.misfits.push(misfit),
                false => told.remarks.push(misfit),
            }
        }
    }

    fn as_written(&self, draft: &Draft) -> Option<Given> {
        let (caller, name) = self.block.as_ref()?;
        let inputs = draft.program.written_inputs(*caller, name);
        Some(Given(vec![Value::object(inputs)]))
    }

    /// `knows_all_inputs` is false for a unit whose `inputs` only Terragrunt can tell.
    pub fn check_inputs(&self, draft: &Draft, knows_all_inputs: bool, told: &mut Rewritten) {
        let given = self.given(draft);
        let missing = dotted(self.missing_inputs(&given));
        match (missing.is_empty(), knows_all_inputs) {
            (true, _) => {}
            (false, true) => told
                .misfits
                .push(self.misfit(MisfitKind::RequiredInputs(missing))),
            (false, false) => told
                .remarks
                .push(self.misfit(MisfitKind::MaybeMissing(missing))),
        }
        for path in given.paths(&self.new) {
            if self.is_unfit(draft, &given, &path) {
                let mut misfit = self.misfit(MisfitKind::UnfitInput(path.join(".")));
                misfit.location = self.location_of(&path[0]).unwrap_or(misfit.location);
                told.misfits.push(misfit);
            }
        }
        let hidden = dotted(self.maybe_dropped(&given, knows_all_inputs));
        if !hidden.is_empty() {
            told.remarks
                .push(self.misfit(MisfitKind::MaybeDropped(hidden)));
        }
    }

    /// The dropped fields that lie in a value that only a run can tell.
    fn maybe_dropped(&self, given: &Given, knows_all_inputs: bool) -> Vec<InputPath> {
        let mut paths = std::collections::BTreeSet::new();
        let declared = self.old.fields().into_keys();
        for path in declared.chain(self.old.feeds.sinks.keys().cloned()) {
            let is_dropped =
                |length: &usize| path[length - 1] != EVERY && !self.new.takes(&path[..*length]);
            let Some(length) = (1..=path.len()).find(is_dropped) else {
                continue;
            };
            let is_unknown = |depth| given.at(&path[..depth]).iter().any(Value::is_unknown);
            let is_hidden = (1..length).any(is_unknown) || length == 1 && !knows_all_inputs;
            if is_hidden && !given.sets(&path[..length]) {
                paths.insert(path[..length].to_vec());
            }
        }
        paths.into_iter().collect()
    }
}
