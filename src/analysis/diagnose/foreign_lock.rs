//! The other tool wrote the lock file, and an `init` would drop its versions without a word.

use super::{Diagnosis, Scene, Step};
use crate::model::Diagnostic;
use crate::text;

pub fn diagnose(scene: &Scene, error: &Diagnostic) -> Option<Diagnosis> {
    error
        .says_any(&[
            "no version is selected",
            "but that provider isn't available",
            "there is no package for",
            "Provider dependency changes detected",
        ])
        .then(|| of(scene))?
}

pub fn of(scene: &Scene) -> Option<Diagnosis> {
    let (project, lock) = (scene.project, scene.project.lock.as_ref()?);
    let (own, other, name) = (project.flavor, project.flavor.other(), scene.lock_name());
    let entries: Vec<_> = project
        .tree
        .needs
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
            .at(&entries.first()?.1.place)
            .then([Step::by_hand(switch), scene.commands.init()])
            .or([Step::by_hand(format!(
                "keep to {} for this project",
                other.command()
            ))]),
    )
}
