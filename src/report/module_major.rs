//! The words for what `upgrade` does to a module's call, and for what it cannot do.

use super::plans;
use crate::plan::Change;
use crate::rewrite::module_major::{Misfit, MisfitKind, Rewrite, RewriteKind};
use crate::text;

/// One line for all that was done to a call.
pub fn rewrites(rewrites: &[Rewrite]) -> String {
    let mut groups: Vec<(&str, Vec<String>)> = Vec::new();
    for rewrite in rewrites {
        let (what, item) = match &rewrite.kind {
            RewriteKind::RenamedInput { from, to } => ("renames", format!("{from} to {to}")),
            RewriteKind::ConvertedInput(input) => ("converts", input.clone()),
            RewriteKind::RemovedInput(input) => ("leaves out", input.clone()),
            RewriteKind::KeptDefault(input) => ("keeps the old value of", input.clone()),
            RewriteKind::RenamedOutput { from, to } => ("reads", format!("{to} for {from}")),
            RewriteKind::Moved { from, .. } => ("adds a moved block for", from.clone()),
        };
        match groups.iter_mut().find(|(known, _)| *known == what) {
            Some((_, items)) => items.push(item),
            None => groups.push((what, vec![item])),
        }
    }
    let words = |(what, items): &(&str, Vec<String>)| format!("{what} {}", text::list(items));
    let parts: Vec<String> = groups.iter().map(words).collect();
    let call = rewrites.first().map_or("", |rewrite| &rewrite.call);
    format!("the rewrite of {call} {}", parts.join("; "))
}

/// What is wrong, and the step that mends it.
pub fn misfit(misfit: &Misfit) -> (String, Option<String>) {
    let Misfit { call, release, .. } = misfit;
    let all = |names: &[String]| names.join(", ");
    let (reason, step) = match &misfit.kind {
        MisfitKind::DroppedInput {
            input,
            is_rejected,
            candidates,
        } => (
            match is_rejected {
                true => format!("{release} takes no input \"{input}\", which {call} sets"),
                false => format!("{release} ignores {input}, which {call} sets"),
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
            "add each to it, and run this again".into(),
        ),
        MisfitKind::UnfitInput(input) => (
            format!(
                "{release} gives {input} another type, which the value in {call} does not have"
            ),
            "convert the value, and run this again".into(),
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
        MisfitKind::UnitOutputs { lost, followed_in } => {
            let fate = |(old, new): &(String, Option<String>)| match new {
                Some(new) => format!("{old} is now {new}"),
                None => format!("{old} is gone"),
            };
            let fates: Vec<String> = lost.iter().map(fate).collect();
            (
                format!("{release} changes the unit's outputs: {}", all(&fates)),
                match followed_in.is_empty() {
                    true => "after its next apply, change what reads them".into(),
                    false => format!(
                        "both names are now tried in {}; after its next apply, change what else reads them",
                        text::list(followed_in)
                    ),
                },
            )
        }
        MisfitKind::AmbiguousMove { from, candidates } => (
            format!("{from} may have become {}", candidates.join(" or ")),
            "write the right moved block beside the call, and run this again".into(),
        ),
        MisfitKind::OtherFolder { from, to } => {
            let reason = format!(
                "{release} has no folder {from}, so {call} goes to {to}, which has its resources"
            );
            return (reason, None);
        }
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

pub fn unaccounted(resources: &[String]) -> String {
    format!(
        "the two releases' code does not tell whether these change, so read them in the first plan: {}",
        resources.join(", ")
    )
}

pub fn harm_where_applied(changes: &[Change]) -> String {
    let changes: Vec<String> = changes.iter().map(plans::change).collect();
    format!(
        "wherever this code has been applied, the move {}",
        changes.join(", ")
    )
}
