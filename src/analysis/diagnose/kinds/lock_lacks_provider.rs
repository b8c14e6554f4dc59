use super::{Check, Heal, Kind};
use crate::analysis::diagnose::{Action, Diagnosis, FailureContext};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::text;

pub static KIND: Kind = Kind {
    name: "lock-lacks-provider",
    errors: &["Inconsistent dependency lock file: no version is selected"],
    page: "
The code needs a provider that the lock file lacks. A plain `init` adds the entry and keeps every
other version.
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
    let project = context.project;
    // With no lock file at all, Terraform's own message is right.
    project.lock.as_ref()?;
    let mut unlocked = error.providers(project.tool);
    unlocked.retain(|address| {
        context.requirement(address).is_some() && project.locked(address).is_none()
    });
    let location = context.requirement(unlocked.first()?)?.first().item;
    let cause = format!(
        "the lock file has no entry for {}, which the code needs ({location})",
        text::list(&unlocked)
    );
    let diagnosis = Diagnosis::new(&KIND, cause)
        .at(location)
        .with_steps([context.init_keeping_versions()]);
    Some(diagnosis.cured_by([Action::Init]))
}
