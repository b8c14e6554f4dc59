use super::{Check, Heal, Kind};
use crate::analysis::diagnose::earlier::earlier_release_note;
use crate::analysis::diagnose::rejection::{Cause, Rejection};
use crate::analysis::diagnose::{Action, Diagnosis, FailureContext, Suspicion};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::repository::EarlierRelease;

pub static KIND: Kind = Kind {
    name: "unknown-major",
    errors: &[
        "Unsupported argument",
        "Missing required argument",
        "Invalid index",
        "Conflicting configuration arguments",
    ],
    page: "
A provider rejects the code, in these or any other words, and the catalog cannot tell why. The code
may be written for another release, major or minor. `heal` [tries others](versions.md#what-heal-takes).
",
    heal: Heal::Only("by trial"),
    check: Check::Error(check),
    check_log: None,
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let Some(rejection) = Rejection::from_error(context, error) else {
        return in_configuration_without_a_block(context, error);
    };
    let provider = &rejection.provider;
    let address = provider.address;
    let version = rejection.version;
    let earlier = context.earlier_release(address);
    let has_just_moved = earlier
        .as_ref()
        .is_some_and(EarlierRelease::is_latest_change);
    let suspicion = match rejection.cause {
        Cause::Break(_) => return None,
        // An attribute that was only added is in no table.
        Cause::Mistake if !has_just_moved && !rejection.is_a_read() => Suspicion::Mistake,
        Cause::Mistake | Cause::Unknown => Suspicion::Code,
    };

    let mut cause = format!(
        "{address} {version} rejects the code at {}",
        rejection.location
    );
    if suspicion == Suspicion::Code {
        cause += ", which may be written for another release";
    }
    let known_break = rejection.cached_usage(error);
    let is_quiet = known_break.is_none()
        && !has_just_moved
        && (matches!(rejection.cause, Cause::Mistake)
            || is_unlikely_a_break(context, error, &rejection));
    let trial = Action::Trial {
        provider: address.clone(),
        suspicion,
    };
    let diagnosis = Diagnosis::new(&KIND, cause)
        .about(address)
        .at(&rejection.location)
        .with_notes(known_break.map(|usage| provider.evidence(&usage, version)))
        .with_notes(earlier_release_note(provider, earlier.as_ref()))
        .quiet_if(is_quiet || lies_outside_the_code(context, error));
    let cure = [trial].into_iter().chain(context.module_trial(error));
    Some(diagnosis.cured_by(cure))
}

/// Terraform's own message serves better than a word on releases. `heal` still tries them.
fn is_unlikely_a_break(
    context: &FailureContext,
    error: &Diagnostic,
    rejection: &Rejection,
) -> bool {
    if let ErrorKind::Schema { has_suggestion, .. } = error.kind {
        return has_suggestion;
    }
    if context
        .project
        .is_edited_under_same_lock(&rejection.location.file.path)
    {
        tracing::debug!("the code has changed since the last commit, and the lock file has not");
        return true;
    }
    false
}

/// What passes `validate` and is no `failure-after-move` fails for the cloud, or for the user's edit.
fn lies_outside_the_code(context: &FailureContext, error: &Diagnostic) -> bool {
    !error.is_about_a_name() && !context.validate_fails_at(error)
}

/// A provider can reject the empty configuration that it has when the code gives it none.
fn in_configuration_without_a_block(
    context: &FailureContext,
    error: &Diagnostic,
) -> Option<Diagnosis> {
    let address = error.configured_provider(context.project.tool)?;
    let provider = context.provider(&address)?;
    let version = provider.locked()?;
    if error.site_in(context.project).is_some() || !context.validate_fails_at(error) {
        return None;
    }
    let cause =
        format!("{address} {version} rejects its configuration, which another release may accept");
    let earlier = context.earlier_release(&address);
    let diagnosis = Diagnosis::new(&KIND, cause)
        .about(&address)
        .with_notes(earlier_release_note(&provider, earlier.as_ref()));
    Some(diagnosis.cured_by([Action::Trial {
        provider: address,
        suspicion: Suspicion::Code,
    }]))
}
