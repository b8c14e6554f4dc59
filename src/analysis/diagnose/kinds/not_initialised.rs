use super::{Check, Heal, Kind};
use crate::analysis::diagnose::{Action, Diagnosis, FailureContext};
use crate::diagnostic::Diagnostic;

pub static KIND: Kind = Kind {
    name: "not-initialised",
    errors: &["Module not installed", "Backend initialization required"],
    page: "
The folder needs an `init`. Terraform's message is right, so only `heal` speaks.
",
    heal: Heal::Yes,
    check: Check::Error(check),
    check_log: None,
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    if !error.kind.calls_for_init() {
        return None;
    }
    let diagnosis = Diagnosis::new(&KIND, "this folder needs an init")
        .quiet_if(true)
        .with_steps([context.commands.init()]);
    Some(diagnosis.cured_by([Action::Init]))
}
