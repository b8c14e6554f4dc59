//! The constraints agree, but the source offers nothing that meets them.

use super::{Diagnosis, FailureContext, Step};
use crate::model::Diagnostic;
use crate::text;

pub fn diagnose(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let is_withdrawn =
        error.says("is no longer available") && error.says("previously-selected version");
    if !is_withdrawn && !error.says("no available releases match") {
        return None;
    }
    let address = context.providers_in(error).into_iter().next()?;
    let provider = context.provider(&address)?;
    if is_withdrawn {
        let locked = context.project.locked(&address)?;
        let cause = format!(
            "the lock file holds {address} {}, which its source does not offer",
            locked.version
        );
        let diagnosis = Diagnosis::new("locked-release-gone", cause)
            .about(&address)
            .at(&locked.location);
        let diagnosis = diagnosis
            .with_steps([context.reselect(&address)])
            .with_alternative([Step::by_hand("if you use a mirror, add that release to it")]);
        return Some(diagnosis.cured_by(context.reselection(&provider, None)));
    }
    let (wanted, parties) = (
        provider.requirement.constraint(),
        &provider.requirement.constraints,
    );
    let location = &parties.first()?.location;
    let pre_release =
        "a range never selects a pre-release; only an exact version such as \"2.0.0-rc1\" does"
            .to_owned();
    let locations = text::list(parties.iter().map(|site| &site.location));
    Some(
        Diagnosis::new(
            "no-matching-release",
            format!("the source of {address} offers no release that fits \"{wanted}\""),
        )
        .about(&address)
        .at(location)
        .with_notes(
            parties
                .iter()
                .map(|party| context.project.tree.demand(party))
                .chain([pre_release]),
        )
        .with_steps([
            Step::by_hand(format!("at {locations}, ask for a release that exists")),
            context.commands.init(),
        ]),
    )
}
