//! A newer release of a provider wrote the state than the one that is selected.

use super::{Action, Diagnosis, Scene, Step};
use crate::model::Diagnostic;
use crate::schema::Fit;
use crate::text::pattern;
use crate::version::Constraint;

pub fn resource_in(error: &Diagnostic) -> Option<&str> {
    error.capture(pattern!(
        r"The current state of (.+?) was created by a newer provider version"
    ))
}

pub fn diagnose(scene: &Scene, error: &Diagnostic) -> Option<Diagnosis> {
    let instance = resource_in(error)?;
    let state = scene.state()?;
    let is_it = |address: &str| {
        instance
            .strip_prefix(address)
            .is_some_and(|key| key.is_empty() || key.starts_with(['[', ' ']))
    };
    let resource = state
        .resources
        .iter()
        .find(|resource| is_it(&resource.address))?;
    let (address, subject) = (&resource.provider, scene.subject(&resource.provider)?);
    let locked = &scene.project.locked(address)?.version;
    let cause = format!(
        "a newer release of {address} wrote the state of {instance}, which the locked {locked} cannot read"
    );
    let tree = &scene.project.tree;
    let caps = subject
        .need
        .versions
        .iter()
        .filter(|(_, site)| site.constraint.is_bounded());
    let mut diagnosis = Diagnosis::new("state-from-newer-provider", cause)
        .about(address)
        .noting(caps.clone().map(|cap| tree.demand(cap)));
    diagnosis.place = caps.map(|(_, site)| site.place.clone()).next();

    let reads_it = |fit: &Fit, major: u64| {
        fit.table
            .schema_version(&resource.resource_type, major)
            .is_some()
            && fit.unreadable_by(major, state, address).is_none()
    };
    let major = subject.fit.as_ref().and_then(|fit| {
        fit.table
            .majors()
            .into_iter()
            .rfind(|&major| major >= locked.major && reads_it(fit, major))
    });
    let Some(major) = major else {
        return Some(diagnosis.cured_by([Action::Trial {
            provider: address.clone(),
            only_newer: true,
        }]));
    };
    let series = Constraint::major(major);
    if !series.overlaps(&subject.limit()) {
        let step = format!(
            "the state needs {} {major}: make the called modules and the policy admit it",
            address.name
        );
        return Some(diagnosis.then([Step::by_hand(step), scene.reselect(address)]));
    }
    let pin = Some(subject.pin_for(major))
        .filter(|_| subject.need.constraint().highest() != series.highest());
    let steps = pin
        .iter()
        .map(|pin| scene.pin_step(&subject, pin))
        .chain([scene.reselect(address)]);
    Some(
        diagnosis
            .then(steps)
            .cured_by(scene.reselection(&subject, pin.as_ref())),
    )
}
