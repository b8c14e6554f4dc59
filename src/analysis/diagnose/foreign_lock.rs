//! The other tool wrote the lock file, and an `init` would drop its versions without a word.

use super::{Diagnosis, FailureContext, Step};
use crate::model::Diagnostic;
use crate::text;

pub fn diagnose(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    error
        .says_any(&[
            "no version is selected",
            "but that provider isn't available",
            "there is no package for",
            "Provider dependency changes detected",
        ])
        .then(|| of(context))?
}

pub fn of(context: &FailureContext) -> Option<Diagnosis> {
    let (project, lock) = (context.project, context.project.lock.as_ref()?);
    let (own, other, name) = (project.tool, project.tool.other(), context.lock_name());
    let entries: Vec<_> = project
        .tree
        .requirements
        .keys()
        .filter_map(|address| Some((address, lock.foreign_entry(address, own)?)))
        .collect();
    let versions = text::list(
        entries
            .iter()
            .map(|(address, locked)| format!("{} {}", address.name, locked.version)),
    );
    let cause = format!(
        "{} wrote {name}, and {} does not read its entries for {}",
        other.command(),
        own.command(),
        other.host()
    );
    let switch = format!(
        "to switch tools and keep {versions}: in {name}, change {} to {} and delete the hashes",
        other.host(),
        own.host()
    );
    Some(
        Diagnosis::new("foreign-lock", cause)
            .at(&entries.first()?.1.location)
            .with_steps([Step::by_hand(switch), context.commands.init()])
            .with_alternative([Step::by_hand(format!(
                "keep to {} for this project",
                other.command()
            ))]),
    )
}
