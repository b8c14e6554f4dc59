use super::{Check, Heal, Kind};
use crate::analysis::diagnose::module_move::ModuleMove;
use crate::analysis::diagnose::recent_move::RecentMove;
use crate::analysis::diagnose::{Action, Diagnosis, FailureContext, Suspicion};
use crate::config::{ModuleId, RemoteCall};
use crate::diagnostic::{DestroyReason, Destruction, Diagnostic, ErrorKind, InstanceSite};
use crate::hcl::Item;
use crate::text;

pub static KIND: Kind = Kind {
    name: "destroyed-after-move",
    errors: &[
        "must be replaced",
        "will be destroyed",
        "Instance cannot be destroyed",
    ],
    page: "
A plan destroys or replaces something right after a provider or a module moved, and no edit of yours
explains it. Do not apply it, and leave `prevent_destroy` as it is. `heal` [finds](versions.md#what-heal-takes) a release
that keeps the resource.
",
    heal: Heal::Only("by trial"),
    check: Check::Error(check),
    check_log: None,
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let ErrorKind::Destroys(destruction) = &error.kind else {
        return None;
    };
    let site = InstanceSite::of(&context.project.tree, &destruction.instance);
    let mut suspects = Vec::new();
    suspects.extend(by_a_module(context, destruction, &site));
    suspects.extend(by_the_unit_source(context, destruction, &site));
    suspects.extend(by_its_provider(context, destruction, &site));
    suspects.sort_by_key(|diagnosis| diagnosis.is_quiet);

    let mut suspects = suspects.into_iter();
    let mut diagnosis = suspects.next()?;
    for other in suspects {
        diagnosis.notes.push(format!("also, {}", other.cause));
        diagnosis.cure.extend(other.cure);
    }
    if let DestroyReason::Forced(arguments) = &destruction.reason
        && !arguments.is_empty()
    {
        let forcing = text::list(arguments.iter().map(|name| format!("`{name}`")));
        diagnosis
            .notes
            .push(format!("the replacement is forced by {forcing}"));
    }
    if destruction.is_protected {
        let advice = "prevent_destroy has done its job; leave it as it is";
        diagnosis.notes.push(advice.into());
    }
    diagnosis.cause += ", and the plan destroys what exists";
    diagnosis.destroyed.push(destruction.instance.clone());
    Some(diagnosis)
}

/// Whether the user may have changed what makes Terraform replace the instance.
fn may_be_forced_by_an_edit(moved: &RecentMove, site: &InstanceSite, arguments: &[String]) -> bool {
    let Some((module, block)) = site.declared else {
        return true;
    };
    if arguments.is_empty() {
        return moved.may_be_edited(module, block, None);
    }
    let mut arguments = arguments.iter();
    arguments.all(|name| {
        moved.may_be_edited(module, block, Some(name))
            || moved.reads_another_block(module, block, name)
    })
}

fn by_its_provider(
    context: &FailureContext,
    destruction: &Destruction,
    site: &InstanceSite,
) -> Option<Diagnosis> {
    let DestroyReason::Forced(arguments) = &destruction.reason else {
        return None;
    };
    let address = site.provider()?;
    let locked = &context.project.locked(&address)?.version;
    let moved = RecentMove::of_provider(context, &address)?;
    let cause = format!("{address} moved {}", moved.describe(Some(locked)));
    let diagnosis = Diagnosis::new(&KIND, cause)
        .about(&address)
        .quiet_if(may_be_forced_by_an_edit(&moved, site, arguments));
    Some(diagnosis.cured_by([Action::Trial {
        provider: address,
        suspicion: Suspicion::Plan,
    }]))
}

fn by_a_module(
    context: &FailureContext,
    destruction: &Destruction,
    site: &InstanceSite,
) -> Option<Diagnosis> {
    let calls = site.calls();
    let own = ModuleMove::new(context, *calls.first()?);
    let recent = |call: &RemoteCall<'_>| {
        Some((
            call.name(),
            call.version(),
            RecentMove::of_module(context, call)?,
        ))
    };
    let diagnosis = match calls.iter().find_map(recent) {
        Some((name, version, moved)) => {
            let cause = format!("{name} moved {}", moved.describe(version.as_ref()));
            let may_be_edited = match &destruction.reason {
                DestroyReason::BlockGone => false,
                DestroyReason::KeyGone => may_repeat_by_an_edit(&moved, site),
                DestroyReason::Forced(arguments) => {
                    may_be_forced_by_an_edit(&moved, site, arguments)
                }
            };
            Diagnosis::new(&KIND, cause).quiet_if(may_be_edited)
        }
        None => after_a_drift(context, destruction, &calls)?,
    };
    // An instance of the call that is gone takes its resources along, and the block is still there.
    let is_a_calls_key = destruction.instance.contains("].") && site.declared.is_some();
    let may_be_asked_for = is_a_calls_key && destruction.reason == DestroyReason::BlockGone;
    let is_quiet = diagnosis.is_quiet || may_be_asked_for;
    let diagnosis = diagnosis
        .about_module(own.call.source)
        .at(own.call.location())
        .quiet_if(is_quiet);
    Some(diagnosis.cured_by(own.has_releases().then(|| own.trial())))
}

/// On a fresh checkout only the state tells of a move: it holds what the download does not declare.
fn after_a_drift(
    context: &FailureContext,
    destruction: &Destruction,
    calls: &[RemoteCall],
) -> Option<Diagnosis> {
    let is_edited = calls[0].is_committed() == Some(false);
    if destruction.reason != DestroyReason::BlockGone || is_edited {
        return None;
    }
    let mut modules = calls
        .iter()
        .rev()
        .map(|call| ModuleMove::new(context, *call));
    let floating = modules.find(ModuleMove::may_have_drifted)?;
    let cause = format!(
        "{} may not be the release that was last applied",
        floating.subject()
    );
    Some(Diagnosis::new(&KIND, cause).with_notes(floating.history()))
}

/// Whether the user may have changed what the block's `count` or `for_each` gets.
fn may_repeat_by_an_edit(moved: &RecentMove, site: &InstanceSite) -> bool {
    let is_edited = |(module, block): (ModuleId, _)| {
        let mut arguments = ["count", "for_each"].into_iter();
        arguments.any(|name| moved.may_be_edited(module, block, Some(name)))
    };
    site.declared.is_none_or(is_edited)
}

fn by_the_unit_source(
    context: &FailureContext,
    destruction: &Destruction,
    site: &InstanceSite,
) -> Option<Diagnosis> {
    let source = context.unit_source()?;
    let is_the_units_own = |(_, block): (ModuleId, Item)| !context.is_in_unit_source(&block.head());
    if site.declared.is_some_and(is_the_units_own) {
        return None;
    }
    let moved = RecentMove::new(context, context.earlier_unit_source())?;
    let version = source.version();
    let cause = format!(
        "the unit's source moved {}",
        moved.describe(version.as_ref())
    );
    let follows_an_input =
        destruction.reason != DestroyReason::BlockGone && moved.may_have_other_inputs();
    let diagnosis = Diagnosis::new(&KIND, cause)
        .about_module(source.source)
        .at(source.location)
        .quiet_if(follows_an_input);
    Some(diagnosis.cured_by(context.unit_source_trial()))
}
