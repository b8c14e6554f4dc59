use super::{Check, Heal, Kind};
use crate::analysis::diagnose::{Diagnosis, FailureContext, Step};
use crate::diagnostic::{Diagnostic, ErrorKind};

pub static KIND: Kind = Kind {
    name: "no-build",
    errors: &["does not have a package available for your current platform"],
    page: "
The locked or pinned release has no build for this platform. Allow a newer one.
",
    heal: Heal::Only("if only the lock file holds it"),
    check: Check::Error(check),
    check_log: None,
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let ErrorKind::NoBuild { platform, version } = &error.kind else {
        return None;
    };
    let version = version.as_ref()?;
    let address = context.provider_in(error)?;
    let provider = context.provider(&address)?;
    let failure = format!("{address} {version} has no build for {platform}");

    let highest = provider.requirement.constraint().highest();
    let allows_newer = highest.is_some_and(|highest| highest > *version);
    if allows_newer && let Some(locked) = context.project.locked(&address) {
        let reselect = context
            .reselect(&address)
            .with_note("a newer release may have a build");
        let diagnosis = Diagnosis::new(&KIND, format!("{failure}, and the lock file holds it"))
            .about(&address)
            .at(&locked.location)
            .with_steps([reselect]);
        return Some(diagnosis.cured_by(context.reselection(&provider, None)));
    }

    let constraints = provider.requirement.constraints.iter();
    let lowest_bound = constraints
        .filter(|written| written.constraint.is_bounded())
        .min_by_key(|written| written.constraint.highest())?;
    let location = &lowest_bound.location;
    let cause = format!(
        "{failure}, and {}",
        context.project.tree.demand(lowest_bound)
    );
    let edit = Step::by_hand(format!("at {location}, allow a release that has a build"));
    let diagnosis = Diagnosis::new(&KIND, cause).about(&address).at(location);
    Some(diagnosis.with_steps([edit, context.reselect(&address)]))
}
