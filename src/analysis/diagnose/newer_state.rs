//! A newer release of a provider wrote the state than the one that is selected.

use super::{Action, Diagnosis, FailureContext, Step};
use crate::model::Diagnostic;
use crate::schema::Compatibility;
use crate::text::pattern;
use crate::version::Constraint;

pub fn resource_in(error: &Diagnostic) -> Option<&str> {
    error.capture(pattern!(
        r"The current state of (.+?) was created by a newer provider version"
    ))
}

pub fn diagnose(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let instance = resource_in(error)?;
    let state = context.state()?;
    let is_it = |address: &str| {
        instance
            .strip_prefix(address)
            .is_some_and(|key| key.is_empty() || key.starts_with(['[', ' ']))
    };
    let resource = state
        .resources
        .iter()
        .find(|resource| is_it(&resource.address))?;
    let (address, provider) = (&resource.provider, context.provider(&resource.provider)?);
    let locked = &context.project.locked(address)?.version;
    let cause = format!(
        "a newer release of {address} wrote the state of {instance}, which the locked {locked} cannot read"
    );
    let tree = &context.project.tree;
    let caps = provider
        .requirement
        .constraints
        .iter()
        .filter(|site| site.constraint.is_bounded());
    let mut diagnosis = Diagnosis::new("state-from-newer-provider", cause)
        .about(address)
        .with_notes(caps.clone().map(|cap| tree.demand(cap)));
    diagnosis.location = caps.map(|site| site.location.clone()).next();

    let reads_it = |compatibility: &Compatibility, major: u64| {
        compatibility
            .table
            .schema_version(&resource.resource_type, major)
            .is_some()
            && compatibility.unreadable_by(major, state, address).is_none()
    };
    let major = provider.compatibility.as_ref().and_then(|compatibility| {
        compatibility
            .table
            .majors()
            .into_iter()
            .rfind(|&major| major >= locked.major && reads_it(compatibility, major))
    });
    let Some(major) = major else {
        return Some(diagnosis.cured_by([Action::Trial {
            provider: address.clone(),
            only_newer: true,
        }]));
    };
    let series = Constraint::major(major);
    if !series.overlaps(&provider.limit()) {
        let step = format!(
            "the state needs {} {major}: make the called modules and the policy allow it",
            address.name
        );
        return Some(diagnosis.with_steps([Step::by_hand(step), context.reselect(address)]));
    }
    let pin = Some(provider.pin_for(major))
        .filter(|_| provider.requirement.constraint().highest() != series.highest());
    let steps = pin
        .iter()
        .map(|pin| context.pin_step(&provider, pin))
        .chain([context.reselect(address)]);
    Some(
        diagnosis
            .with_steps(steps)
            .cured_by(context.reselection(&provider, pin.as_ref())),
    )
}
