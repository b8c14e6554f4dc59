//! Constraints that exclude each other. Terraform's advice to upgrade cannot work then.

use super::{Diagnosis, Scene, Step, lock_behind};
use crate::model::{Address, Diagnostic};

pub fn diagnose(scene: &Scene, error: &Diagnostic) -> Vec<Diagnosis> {
    if !error.says_any(&lock_behind::PHRASES) && !error.says("no available releases match") {
        return Vec::new();
    }
    scene
        .providers_in(error)
        .iter()
        .filter_map(|address| of(scene, address))
        .collect()
}

fn of(scene: &Scene, address: &Address) -> Option<Diagnosis> {
    let tree = &scene.project.tree;
    let need = tree.needs.get(address)?;
    let parties = need.conflict();
    let diagnosis = Diagnosis::new(
        "conflicting-constraints",
        format!("no version of {address} can meet all of its constraints"),
    )
    .about(address)
    .at(&parties.first()?.1.place)
    .noting(parties.iter().map(|party| tree.demand(party)));
    let ceiling = need
        .own_versions()
        .filter_map(|site| site.constraint.highest())
        .min();
    let floor = need
        .modules_constraint()
        .lowest()
        .filter(|floor| ceiling.is_some_and(|ceiling| ceiling < *floor));
    Some(match floor {
        Some(floor) => diagnosis
            .then([scene
                .commands
                .upgrade(address, floor.major)
                .noting("moves the root's pin, or lists what stands in the way")])
            .then([scene.commands.init()])
            .or([Step::by_hand(
                "keep the pin, and go back to a release of the module that accepts it",
            )]),
        None => {
            let (node, lowest) = parties
                .iter()
                .min_by_key(|(_, site)| site.constraint.highest())?;
            let step = match tree.nodes[*node].is_downloaded {
                true => format!(
                    "take a release of {} that admits more, or lower the other constraints",
                    tree.nodes[*node].name()
                ),
                false => format!(
                    "widen \"{}\" at {}, or lower the other constraints",
                    lowest.constraint, lowest.place
                ),
            };
            diagnosis.then([Step::by_hand(step), scene.commands.init()])
        }
    })
}
