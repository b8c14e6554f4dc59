use super::{Check, Heal, Kind};
use crate::analysis::diagnose::module_move::ModuleMove;
use crate::analysis::diagnose::recent_move::RecentMove;
use crate::analysis::diagnose::{Action, Diagnosis, FailureContext, Suspicion};
use crate::config::ProviderAddress;
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::version::Constraint;

pub static KIND: Kind = Kind {
    name: "failure-after-move",
    errors: &[
        "Plugin did not respond",
        "Provider produced inconsistent result after apply",
        "Provider produced invalid plan",
    ],
    page: "
A plan or an apply fails, in these or any other words, right after a provider or a module moved. The
code that it fails on has not changed, and the error is not about credentials or the network. A
provider's crash counts without a move too. Take a release that works, and keep out only the one that
does not, as the next may mend it.
",
    heal: Heal::Only("by trial, if a plan shows it"),
    check: Check::Error(check),
    check_log: None,
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let is_providers_bug = matches!(
        error.kind,
        ErrorKind::PluginCrashed { .. } | ErrorKind::ProviderContradictsItself
    );
    let is_about_a_name = error.is_about_a_name();
    if !is_providers_bug && (is_about_a_name || error.is_about_the_surroundings()) {
        return None;
    }
    let provider = error.failing_provider(context.project);
    let by_provider = provider.and_then(|it| by_provider(context, error, &it, is_providers_bug));
    let by_module = (!is_providers_bug).then(|| by_module(context, error));
    let mut suspects = by_provider.into_iter().chain(by_module.flatten());
    let mut diagnosis = suspects.next()?;
    // What `validate` shows, the schemas can explain better.
    if !is_providers_bug && context.validate_fails_at(error) {
        return None;
    }
    for other in suspects {
        diagnosis.notes.push(format!("also, {}", other.cause));
        diagnosis.cure.extend(other.cure);
    }
    Some(diagnosis)
}

/// Whether the user may have changed what the failing block gets.
fn may_follow_an_edit(context: &FailureContext, error: &Diagnostic, moved: &RecentMove) -> bool {
    let site = error.site_in(context.project);
    site.is_some_and(|site| moved.may_be_edited(site.module, site.block, None))
}

fn by_provider(
    context: &FailureContext,
    error: &Diagnostic,
    address: &ProviderAddress,
    is_its_bug: bool,
) -> Option<Diagnosis> {
    let locked = &context.project.locked(address)?.version;
    let moved = RecentMove::of_provider(context, address);
    let has_crashed = matches!(error.kind, ErrorKind::PluginCrashed { .. });
    let cause = match &moved {
        Some(moved) if is_its_bug || !may_follow_an_edit(context, error, moved) => {
            let failure = match has_crashed {
                true => "it crashes".into(),
                false => format!("it fails with: {}", error.brief()),
            };
            format!(
                "{address} moved {}, and now {failure}",
                moved.describe(Some(locked))
            )
        }
        None if has_crashed => format!("{address} {locked} crashed, which another release may not"),
        _ => return None,
    };
    let diagnosis = Diagnosis::new(&KIND, cause).about(address);
    if !error.needs_an_apply() {
        return Some(diagnosis.cured_by([Action::Trial {
            provider: address.clone(),
            suspicion: Suspicion::Plan,
        }]));
    }
    // No trial applies anything, so a person has to choose.
    let provider = context.provider(address)?;
    let earlier = Constraint::exactly(&moved?.earlier.version);
    if let Some(obstacle) = provider.state_obstacle(&earlier) {
        return Some(diagnosis.with_note(obstacle));
    }
    let pin = provider.pin_without(locked);
    let mut steps = context.reselection_steps(&provider, Some(&pin));
    steps[0] = steps[0].clone().with_note(format!(
        "this takes the newest other release; \"{earlier}\" takes the one that ran before"
    ));
    Some(diagnosis.with_steps(steps))
}

fn by_module(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let call = error.suspected_calls(context.project).first()?.call;
    let moved = RecentMove::of_module(context, &call)?;
    if moved.may_be_edited(call.caller, call.call.item(), None) {
        return None;
    }
    let module = ModuleMove::new(context, call);
    let cause = format!("{} fails with: {}", module.subject(), error.brief());
    Some(module.diagnosis(&KIND, cause))
}
