use super::{Check, Heal, Kind};
use crate::analysis::diagnose::module_move::ModuleMove;
use crate::analysis::diagnose::rejection::{Cause, Rejection};
use crate::analysis::diagnose::{Diagnosis, FailureContext, Step};
use crate::diagnostic::{Diagnostic, ErrorKind, ModuleFault, SuspectCall};
use crate::repository::EarlierRelease;

pub static KIND: Kind = Kind {
    name: "incompatible-module",
    errors: &[
        "Unsupported argument",
        "Missing required argument",
        "Unsupported attribute",
        "Invalid value for input variable",
        "Unreadable module subdirectory",
        "Failed to expand subdir globs",
    ],
    page: "
A module's release lacks a variable, an output or a submodule that the code uses, or fails in another
way. Unless `tfguard lock` holds it, a call without an exact version gets a new release on a fresh
`init`. Go back to one that fits, which `heal` [finds](versions.md#what-heal-takes), or change the code.
",
    heal: Heal::Only("by trial"),
    check: Check::Error(check),
    check_log: None,
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let SuspectCall { call, fault } = error.suspected_calls(context.project).into_iter().next()?;
    let module = ModuleMove::new(context, call);
    if !module.has_releases() {
        return None;
    }
    let rejection = Rejection::from_error(context, error);
    if let Some(rejection) = &rejection
        && !is_likelier_than_the_provider(context, &module, &fault, rejection)
    {
        return None;
    }
    let cause = format!("{} {}", module.subject(), describe(&fault, &module, error)?);
    let mut diagnosis = module.diagnosis(&KIND, cause);
    let inner = error.inner_call(context.project);
    let inner = inner.map(|inner| ModuleMove::new(context, inner));
    if let Some(inner) = inner.filter(|it| it.may_have_drifted() || it.is_known_to_have_moved()) {
        let note = format!("it calls {}, which does not fit it", inner.subject());
        diagnosis = diagnosis.with_notes([note]).with_notes(inner.history());
        // Nobody can edit that call, so only the module lock can hold it.
        if context.project.readable_module_lock().is_none() {
            let lock = "in a checkout that still works, run `tfguard lock`, and commit its file";
            diagnosis = diagnosis.with_alternative([Step::by_hand(lock)]);
        }
    }
    if let Some(steps) = module.steps_to_catch_up() {
        diagnosis = diagnosis.with_alternative(steps);
    }
    if !matches!(fault, ModuleFault::FailsInside | ModuleFault::FilesGone) {
        let edit = Step::by_hand("keep this release, and change the code as its changelog says");
        diagnosis = diagnosis.with_alternative([edit]);
    }
    if let Some(rejection) = rejection {
        diagnosis.cure.push(rejection.trial());
    }
    Some(diagnosis.quiet_if(!is_likely_a_break(context, error, &module, &fault)))
}

/// `None` for a fault that another kind of diagnosis speaks for.
fn describe(fault: &ModuleFault, module: &ModuleMove, error: &Diagnostic) -> Option<String> {
    Some(match fault {
        ModuleFault::LacksVariable(name) => format!("has no variable `{name}`"),
        ModuleFault::RequiresVariable(name) => match module.call.unknown_arguments().first() {
            Some(unknown) => format!("has no variable `{unknown}`, and requires `{name}`"),
            None => format!("requires the variable `{name}`"),
        },
        ModuleFault::RejectsCall => format!("rejects its call: {}", error.brief()),
        ModuleFault::LacksOutput(name) => format!("has no output `{name}`"),
        ModuleFault::OutputDoesNotFit => {
            format!("has an output that does not fit: {}", error.brief())
        }
        ModuleFault::LacksSubmodule => format!("has no submodule {}", module.call.source.subdir),
        ModuleFault::FilesGone => "is listed, but its files are gone".into(),
        ModuleFault::FailsInside => format!("does not run here: {}", error.brief()),
        ModuleFault::ConstrainsProvider(_) => return None,
    })
}

/// Where a provider rejects a downloaded module's code, either of the two may have moved.
fn is_likelier_than_the_provider(
    context: &FailureContext,
    module: &ModuleMove,
    fault: &ModuleFault,
    rejection: &Rejection,
) -> bool {
    let no_provider_accepts_it =
        *fault == ModuleFault::FailsInside && matches!(rejection.cause, Cause::Mistake);
    if no_provider_accepts_it || matches!(fault, ModuleFault::LacksOutput(_)) {
        return true;
    }
    if let Cause::Break(usage) = &rejection.cause {
        let is_written_for_a_newer_provider = usage.broken_in(rejection.version).is_none();
        return is_written_for_a_newer_provider
            && (module.is_known_to_have_moved() || module.may_have_drifted());
    }
    if module.was_moved_on_purpose() || !module.may_have_drifted() {
        return false;
    }
    let earlier = context.earlier_release(rejection.provider.address);
    if earlier
        .as_ref()
        .is_some_and(EarlierRelease::is_latest_change)
    {
        return false;
    }
    module.is_known_to_have_moved() || context.project.has_committed_lock()
}

/// Otherwise Terraform's own message serves better than a word on releases. `heal` still tries them.
fn is_likely_a_break(
    context: &FailureContext,
    error: &Diagnostic,
    module: &ModuleMove,
    fault: &ModuleFault,
) -> bool {
    let is_about_a_name = error.is_about_a_name() || *fault == ModuleFault::LacksSubmodule;
    if *fault == ModuleFault::FilesGone {
        return true;
    }
    if module.is_known_to_have_moved() {
        return is_about_a_name || context.validate_fails_at(error);
    }
    if *fault == ModuleFault::FailsInside {
        // Nobody mistypes in a download.
        return context.validate_fails_at(error);
    }
    if !module.may_have_drifted() {
        return false;
    }
    let is_committed = module.call.is_committed();
    if let ErrorKind::Schema {
        has_suggestion: true,
        ..
    } = error.kind
    {
        return is_committed == Some(true) && module.may_have_changed_major();
    }
    is_about_a_name || is_committed != Some(false) && context.validate_fails_at(error)
}
