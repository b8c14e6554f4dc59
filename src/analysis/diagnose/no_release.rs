//! The constraints agree, but the source offers nothing that meets them.

use super::{Diagnosis, Scene, Step};
use crate::model::Diagnostic;
use crate::text;

pub fn diagnose(scene: &Scene, error: &Diagnostic) -> Option<Diagnosis> {
    let is_withdrawn =
        error.says("is no longer available") && error.says("previously-selected version");
    if !is_withdrawn && !error.says("no available releases match") {
        return None;
    }
    let address = scene.providers_in(error).into_iter().next()?;
    let subject = scene.subject(&address)?;
    if is_withdrawn {
        let locked = scene.project.locked(&address)?;
        let cause = format!(
            "the lock file holds {address} {}, which its source does not offer",
            locked.version
        );
        let diagnosis = Diagnosis::new("locked-release-gone", cause)
            .about(&address)
            .at(&locked.place);
        let diagnosis = diagnosis
            .then([scene.reselect(&address)])
            .or([Step::by_hand("if you use a mirror, add that release to it")]);
        return Some(diagnosis.cured_by(scene.reselection(&subject, None)));
    }
    let (wanted, parties) = (subject.need.constraint(), &subject.need.versions);
    let place = &parties.first()?.1.place;
    let pre_release =
        "a range never selects a pre-release; only an exact version such as \"2.0.0-rc1\" does"
            .to_owned();
    let places = text::list(parties.iter().map(|(_, site)| &site.place));
    Some(
        Diagnosis::new(
            "no-matching-release",
            format!("the source of {address} offers no release that fits \"{wanted}\""),
        )
        .about(&address)
        .at(place)
        .noting(
            parties
                .iter()
                .map(|party| scene.project.tree.demand(party))
                .chain([pre_release]),
        )
        .then([
            Step::by_hand(format!("at {places}, ask for a release that exists")),
            scene.commands.init(),
        ]),
    )
}
