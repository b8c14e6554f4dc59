use super::{Check, Heal, Kind};
use crate::analysis::diagnose::{Diagnosis, FailureContext, Step};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::text;

pub static KIND: Kind = Kind {
    name: "no-matching-release",
    errors: &["no available releases match the given constraints"],
    page: "
The constraints agree, but the source has no such release. A range never selects a pre-release.
",
    heal: Heal::No,
    check: Check::Error(check),
    check_log: None,
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    if !matches!(error.kind, ErrorKind::NoMatchingRelease { .. }) {
        return None;
    }
    let tree = &context.project.tree;
    let address = context.provider_in(error)?;
    let requirement = context.requirement(&address)?;
    let constraints = &requirement.constraints;
    let cause = format!(
        "the source of {address} offers no release that fits \"{}\"",
        requirement.constraint()
    );
    let locations = text::list(constraints.iter().map(|written| &written.location));
    let edit = Step::by_hand(format!("at {locations}, ask for a release that exists"));
    let pre_releases =
        "a range never selects a pre-release; only an exact version such as \"2.0.0-rc1\" does";
    let diagnosis = Diagnosis::new(&KIND, cause)
        .about(&address)
        .at(&constraints.first()?.location)
        .with_notes(constraints.iter().map(|written| tree.demand(written)))
        .with_note(pre_releases);
    Some(diagnosis.with_steps([edit, context.commands.init()]))
}
