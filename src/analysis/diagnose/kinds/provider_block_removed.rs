use super::{Check, Heal, Kind};
use crate::analysis::diagnose::{Commands, Diagnosis, FailureContext, Step};
use crate::config::{ModuleId, Tree};
use crate::diagnostic::{Diagnostic, ErrorKind};

pub static KIND: Kind = Kind {
    name: "provider-block-removed",
    errors: &["Provider configuration not present"],
    page: "
A module was removed together with the `provider` block that its resources need. Put it back,
destroy it, and remove it again.
",
    heal: Heal::No,
    check: Check::Error(check),
    check_log: Some(check_log),
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let ErrorKind::ProviderBlockGone { module } = &error.kind else {
        return None;
    };
    if is_still_called(&context.project.tree, module) {
        return None;
    }
    check_log(&context.commands, error)
}

/// `address` is as in `module.a.module.b`.
fn is_still_called(tree: &Tree, address: &str) -> bool {
    let mut call_names = address.split('.').skip(1).step_by(2);
    call_names
        .try_fold(ModuleId::TOP, |caller, name| tree.callee(caller, name))
        .is_some()
}

fn check_log(commands: &Commands, error: &Diagnostic) -> Option<Diagnosis> {
    let ErrorKind::ProviderBlockGone { module } = &error.kind else {
        return None;
    };
    let cause = format!(
        "{module} is gone with its provider block, which is needed to destroy what it made"
    );
    let destroy = commands
        .terraform(&["destroy", &format!("-target={module}")])
        .with_note("this deletes the module's real objects");
    let steps = [
        Step::by_hand(format!("put the block of {module} back")),
        commands.init(),
        destroy,
        Step::by_hand("remove the block again"),
    ];
    Some(Diagnosis::new(&KIND, cause).with_steps(steps))
}
