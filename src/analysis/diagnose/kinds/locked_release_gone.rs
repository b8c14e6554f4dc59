use super::{Check, Heal, Kind};
use crate::analysis::diagnose::{Diagnosis, FailureContext, Step};
use crate::diagnostic::{Diagnostic, ErrorKind};

pub static KIND: Kind = Kind {
    name: "locked-release-gone",
    errors: &["previously-selected version is no longer available"],
    page: "
The source does not offer the locked release. Select another, or add that one to your mirror.
",
    heal: Heal::Yes,
    check: Check::Error(check),
    check_log: None,
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    if error.kind != ErrorKind::LockedReleaseGone {
        return None;
    }
    let address = context.provider_in(error)?;
    let provider = context.provider(&address)?;
    let locked = context.project.locked(&address)?;
    let cause = format!(
        "the lock file holds {address} {}, which its source does not offer",
        locked.version
    );
    let diagnosis = Diagnosis::new(&KIND, cause)
        .about(&address)
        .at(&locked.location)
        .with_steps([context.reselect(&address)])
        .with_alternative([Step::by_hand("if you use a mirror, add that release to it")]);
    Some(diagnosis.cured_by(context.reselection(&provider, None)))
}
