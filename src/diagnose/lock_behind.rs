//! A constraint shuts out the locked version.

use super::{Diagnosis, Scene};
use crate::terraform::Diagnostic;
use crate::workspace::Address;

pub const PHRASES: [&str; 2] =
    ["does not match configured version constraint", "doesn't match the updated version constraints"];

pub fn diagnose(scene: &Scene, error: &Diagnostic) -> Vec<Diagnosis> {
    let providers = if error.says_any(&PHRASES) { scene.providers_in(error) } else { Vec::new() };
    providers.iter().filter_map(|address| of(scene, address)).collect()
}

pub fn of(scene: &Scene, address: &Address) -> Option<Diagnosis> {
    let (subject, version) = (scene.subject(address)?, &scene.project.locked(address)?.version);
    let wanted = subject.need.constraint();
    let party = subject
        .need
        .versions
        .iter()
        .find(|(_, site)| !site.constraint.admits(version))
        .filter(|_| wanted.is_satisfiable())?;
    let cause = format!("the lock file holds {address} {version}, but {}", scene.project.tree.demand(party));
    let diagnosis = Diagnosis::new("lock-behind", cause).about(address).at(&party.1.place);
    Some(match subject.state_obstacle(&wanted) {
        Some(obstacle) => {
            let step = super::Step::by_hand(format!("at {}, admit {version} again", party.1.place));
            diagnosis.noting([obstacle]).then([step])
        }
        None => diagnosis.then([scene.reselect(address)]).cured_by(scene.reselection(&subject, None)),
    })
}
