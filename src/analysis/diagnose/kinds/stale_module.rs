use super::{Check, Heal, Kind};
use crate::analysis::diagnose::module_move::ModuleMove;
use crate::analysis::diagnose::{Action, Diagnosis, FailureContext};
use crate::analysis::pin::{around_module, pin_between};
use crate::config::RemoteCall;
use crate::diagnostic::Diagnostic;
use crate::edit::Fix;
use crate::rewrite::module_call;
use crate::version::{Constraint, Version, next_breaking};

pub static KIND: Kind = Kind {
    name: "stale-module",
    errors: &["Unsupported argument", "Unsupported Terraform Core version"],
    page: "
An `init -upgrade` downloaded a module's new release and then failed, and Terraform 1.15 still has the
old release in its record. So no `init` fetches the old one, even after you ask for it. Fetch it again.
",
    heal: Heal::Yes,
    check: Check::Error(check),
    check_log: None,
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let suspects = error.suspected_calls(context.project);
    let call = suspects.iter().map(|it| it.call).find(is_stale)?;
    let recorded = call.download()?.version.as_ref()?;
    let module = ModuleMove::new(context, call);
    let cause = format!(
        "Terraform's record has {}, but a failed init has since replaced the files",
        module.subject()
    );
    let mut diagnosis = Diagnosis::new(&KIND, cause)
        .about_module(call.source)
        .at(call.location());
    if let Some(fix) = upper_bound(context, &call, recorded) {
        diagnosis.steps.push(module.pin_step(recorded));
        diagnosis.cure.push(Action::Edit(fix));
    }
    let refetch = [Action::Refetch(call.key()), Action::Init];
    diagnosis.cure.extend(refetch);
    Some(diagnosis.with_steps([module.refetch_step(), context.commands.init()]))
}

fn is_stale(call: &RemoteCall) -> bool {
    call.download()
        .is_some_and(|download| download.is_newer_than_its_record())
}

/// Without one, the module would be fetched at the same new major again.
fn upper_bound(context: &FailureContext, call: &RemoteCall, recorded: &Version) -> Option<Fix> {
    let wanted = call.wanted().constraint()?;
    let next_major = next_breaking(recorded);
    if wanted.is_within(&Constraint::below(&next_major)) {
        return None;
    }
    let around = around_module(context.policy, call.source, context.project.tool, recorded);
    let pin = pin_between(&wanted, around, recorded, &[&next_major]);
    let summary = format!("pinned {} to \"{pin}\" at {}", call.name(), call.location());
    Some(Fix::safe(
        summary,
        module_call::set_version(call.call, &pin)?,
    ))
}
