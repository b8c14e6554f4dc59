//! A module was removed together with the provider block that its resources need.

use super::{Commands, Diagnosis, FailureContext, Step};
use crate::model::{Diagnostic, ModuleId};
use crate::text::pattern;

/// The module that held the provider block, as in `module.a.module.b`.
pub fn module_in(error: &Diagnostic) -> Option<&str> {
    error.capture(pattern!(
        r"\(orphan\) its original provider configuration at ((?:module\.[\w-]+\.)*module\.[\w-]+)\.provider"
    ))
}

pub fn advice(commands: &Commands, module: &str) -> Diagnosis {
    let destroy = commands
        .terraform(&["destroy", &format!("-target={module}")])
        .with_note("this deletes the module's real objects");
    Diagnosis::new(
        "provider-block-removed",
        format!(
            "{module} is gone with its provider block, which is needed to destroy what it made"
        ),
    )
    .with_steps([
        Step::by_hand(format!("put the block of {module} back")),
        commands.init(),
        destroy,
    ])
    .with_steps([Step::by_hand("remove the block again")])
}

pub fn diagnose(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let (module, tree) = (module_in(error)?, &context.project.tree);
    let is_still_called = module
        .split('.')
        .skip(1)
        .step_by(2)
        .try_fold(ModuleId::TOP, |node, name| tree.callee(node, name))
        .is_some();
    (!is_still_called).then(|| advice(&context.commands, module))
}
