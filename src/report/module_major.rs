//! The words for what `upgrade` does to a module's call, and for what it cannot do.

use crate::rewrite::module_major::{Misfit, MisfitKind, Rehearsal, Rewrite, RewriteKind};
use crate::text;

pub fn rewrite(rewrite: &Rewrite) -> String {
    let call = &rewrite.call;
    match &rewrite.kind {
        RewriteKind::RenamedInput { from, to } => format!("{call}: the input {from} is now {to}"),
        RewriteKind::ConvertedInput(input) => {
            format!("{call}: {input} is converted to its new type")
        }
        RewriteKind::RemovedInput(input) => {
            format!("{call}: the input {input} is gone, and is left out")
        }
        RewriteKind::KeptDefault(input) => {
            format!("{call}: {input} is now set, to keep what the old release did")
        }
        RewriteKind::RenamedOutput { from, to } => format!("{call}: the output {from} is now {to}"),
        RewriteKind::Moved { from, to } => format!("a moved block takes {from} to {to}"),
    }
}

/// What is wrong, and the step that mends it.
pub fn misfit(misfit: &Misfit) -> (String, Option<String>) {
    let Misfit { call, release, .. } = misfit;
    let all = |names: &[String]| names.join(", ");
    let (reason, step) = match &misfit.kind {
        MisfitKind::DroppedInput { input, candidates } => (
            match input.contains('.') {
                true => format!("{release} ignores {input}, which {call} sets"),
                false => format!("{release} takes no input \"{input}\", which {call} sets"),
            },
            match candidates.is_empty() {
                true => "remove it, or pass its value as the module's upgrade guide says".into(),
                false => format!(
                    "remove it, or move its value: the same arguments are now fed by {}",
                    text::list(candidates)
                ),
            },
        ),
        MisfitKind::RequiredInputs(inputs) => (
            format!(
                "{release} requires {}, which {call} does not set",
                all(inputs)
            ),
            "set each, together with the new version".into(),
        ),
        MisfitKind::UnfitInput(input) => (
            format!(
                "{release} gives {input} another type, which the value in {call} does not have"
            ),
            "convert the value, together with the new version".into(),
        ),
        MisfitKind::MaybeDropped(inputs) => (
            format!(
                "{release} ignores {}, and only a run can tell whether {call} sets that",
                all(inputs)
            ),
            "check the values that it passes".into(),
        ),
        MisfitKind::MaybeMissing(inputs) => (
            format!(
                "{release} requires {}, and only Terragrunt can tell this unit's inputs",
                all(inputs)
            ),
            "check that each is set".into(),
        ),
        MisfitKind::DroppedOutput { output, candidates } => (
            format!("{release} has no output \"{output}\", which is read from {call}"),
            match candidates.is_empty() {
                true => "read another output, or name its successor in a recipe".into(),
                false => format!(
                    "read another output: {} may give the same",
                    candidates.join(" or ")
                ),
            },
        ),
        MisfitKind::UnitOutputs(outputs) => {
            let fate = |(old, new): &(String, Option<String>)| match new {
                Some(new) => format!("{old} is now {new}"),
                None => format!("{old} is gone"),
            };
            let fates: Vec<String> = outputs.iter().map(fate).collect();
            (
                format!("{release} changes the unit's outputs: {}", all(&fates)),
                "after its next apply, change what reads them through `dependency` or a remote state".into(),
            )
        }
        MisfitKind::AmbiguousMove { from, candidates } => (
            format!("{from} may have become {}", candidates.join(" or ")),
            "name the right one in a `moved` recipe, or in a moved block beside the new version"
                .into(),
        ),
        MisfitKind::Advice(advice) => return (format!("{call}: {advice}"), None),
        MisfitKind::RecipeFailed(place) => (
            format!("the recipe at {place} cannot be applied to {call} as it is written"),
            "make that change by hand".into(),
        ),
        MisfitKind::NotCompared => {
            let reason = format!(
                "{call} was not compared with {release}, as the code of one release could not be had"
            );
            return (reason, None);
        }
    };
    (reason, Some(step))
}

/// What a rehearsal could not tell, if anything.
pub fn unaccounted(rehearsal: &Rehearsal) -> Option<String> {
    if rehearsal.unaccounted.is_empty() {
        return None;
    }
    Some(format!(
        "the move was rehearsed from the two releases' code, which cannot account for {}",
        rehearsal.unaccounted.join(", ")
    ))
}
