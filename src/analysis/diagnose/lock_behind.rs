//! A constraint shuts out the locked version.

use super::{Diagnosis, Scene, Step};
use crate::analysis::pin::Subject;
use crate::model::{Address, Diagnostic, VersionSite};
use crate::version::{Constraint, Version};

pub const PHRASES: [&str; 2] = [
    "does not match configured version constraint",
    "doesn't match the updated version constraints",
];

pub fn diagnose(scene: &Scene, error: &Diagnostic) -> Vec<Diagnosis> {
    let providers = if error.says_any(&PHRASES) {
        scene.providers_in(error)
    } else {
        Vec::new()
    };
    providers
        .iter()
        .filter_map(|address| of(scene, address))
        .collect()
}

/// One provider that is behind, and the constraint that shuts it out.
struct Lag<'a> {
    subject: Subject<'a>,
    locked: &'a Version,
    party: &'a (usize, VersionSite),
    /// Why the state does not let it go where the constraints point.
    obstacle: Option<String>,
}

impl<'a> Lag<'a> {
    fn of(scene: &'a Scene, address: &Address) -> Option<Self> {
        let (need, locked) = (
            scene.project.tree.needs.get(address)?,
            &scene.project.locked(address)?.version,
        );
        let (party, wanted) = (
            need.excluding(locked)?,
            Some(need.constraint()).filter(Constraint::is_satisfiable)?,
        );
        let subject = scene.subject(address)?;
        Some(Self {
            obstacle: subject.state_obstacle(&wanted),
            subject,
            locked,
            party,
        })
    }

    fn cause(&self) -> String {
        let Subject {
            address, project, ..
        } = self.subject;
        format!(
            "the lock file holds {address} {}, but {}",
            self.locked,
            project.tree.demand(self.party)
        )
    }

    fn diagnosis(&self) -> Diagnosis {
        Diagnosis::new("lock-behind", self.cause())
            .about(self.subject.address)
            .at(&self.party.1.place)
    }
}

/// One `init -upgrade` cures every provider that is behind, so they share a diagnosis.
pub fn of(scene: &Scene, address: &Address) -> Option<Diagnosis> {
    let own = Lag::of(scene, address)?;
    if let Some(obstacle) = own.obstacle.clone() {
        let step = Step::by_hand(format!(
            "at {}, admit {} again",
            own.party.1.place, own.locked
        ));
        return Some(own.diagnosis().noting([obstacle]).then([step]));
    }
    let all = scene
        .project
        .tree
        .needs
        .keys()
        .filter_map(|address| Lag::of(scene, address));
    let all: Vec<Lag> = all.filter(|lag| lag.obstacle.is_none()).collect();
    let (first, others) = all.split_first()?;
    let addresses: Vec<&Address> = all.iter().map(|lag| lag.subject.address).collect();
    let diagnosis = first
        .diagnosis()
        .noting(others.iter().map(Lag::cause))
        .then([scene.reselect_all(&addresses)]);
    let other_providers = others
        .iter()
        .map(|lag| lag.subject.address.clone())
        .collect();
    // `heal` comes to the others in its next rounds.
    Some(
        Diagnosis {
            other_providers,
            ..diagnosis
        }
        .cured_by(scene.reselection(&first.subject, None)),
    )
}
