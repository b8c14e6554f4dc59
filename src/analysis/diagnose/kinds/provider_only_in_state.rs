use super::{Check, Heal, Kind};
use crate::analysis::diagnose::{Action, Diagnosis, FailureContext};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::text;

pub static KIND: Kind = Kind {
    name: "provider-only-in-state",
    errors: &[
        "Missing required provider",
        "failed to read provider configuration schema",
        "failed to read schema for",
    ],
    page: "
The code has left a provider whose resources remain in the state. A plain `init` installs it.
",
    heal: Heal::Yes,
    check: Check::Error(check),
    check_log: None,
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    if !matches!(
        error.kind,
        ErrorKind::ProviderNotLocked | ErrorKind::ProviderNotLoaded
    ) {
        return None;
    }
    let providers = error.providers(context.project.tool);
    let address = providers
        .iter()
        .find(|address| context.requirement(address).is_none())?;
    let mut resources: Vec<_> = context.state()?.resources_of(address).collect();
    // The list is cut short, and the managed ones matter most.
    resources.sort_by_key(|resource| !resource.is_managed);
    let has_managed = resources.first()?.is_managed;
    let names = text::list(resources.iter().map(|resource| &resource.address));
    let cause = format!("the code has left {address}, but the state still needs it for {names}");
    let mut diagnosis = Diagnosis::new(&KIND, cause).about(address);
    if has_managed {
        let warning = "the next apply destroys the managed ones, as the code no longer has them";
        diagnosis = diagnosis.with_note(warning);
    }
    let diagnosis = diagnosis.with_steps([context.init_keeping_versions()]);
    Some(diagnosis.cured_by([Action::Init]))
}
