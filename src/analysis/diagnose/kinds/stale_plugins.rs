use super::{Check, Heal, Kind};
use crate::analysis::diagnose::{Action, Commands, Diagnosis, FailureContext};
use crate::config::ProviderAddress;
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::text;

pub static KIND: Kind = Kind {
    name: "stale-plugins",
    errors: &["Required plugins are not installed: there is no package for"],
    page: "
The lock file changed since the last `init`. A plain `init` cures it. An upgrade would pass too, and
move the team's versions.
",
    heal: Heal::Yes,
    check: Check::Error(check),
    check_log: Some(check_log),
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    if error.kind != ErrorKind::PluginNotInstalled {
        return None;
    }
    let providers = error.providers(context.project.tool);
    providers.iter().find_map(|address| find(context, address))
}

fn find(context: &FailureContext, address: &ProviderAddress) -> Option<Diagnosis> {
    let locked = context.project.locked(address)?;
    let installed = context.project.installed_versions(address);
    if installed.is_empty() {
        return None;
    }
    let on_disk = if context.project.is_installed(address) {
        "the installed copy does not match it".into()
    } else {
        format!("only {} is installed", text::list(installed))
    };
    let cause = format!(
        "the lock file holds {address} {}, but {on_disk}",
        locked.version
    );
    let diagnosis = Diagnosis::new(&KIND, cause)
        .at(&locked.location)
        .with_steps([context.init_keeping_versions()]);
    Some(diagnosis.cured_by([Action::Init]))
}

fn check_log(commands: &Commands, error: &Diagnostic) -> Option<Diagnosis> {
    if !matches!(
        error.kind,
        ErrorKind::PluginNotInstalled | ErrorKind::ProviderNotLocked
    ) {
        return None;
    }
    let address = error.provider(commands.tool)?;
    let cause = format!("{address} is not installed as the code and the lock file ask");
    let init = commands.init().with_note("this keeps every locked version");
    Some(
        Diagnosis::new(&KIND, cause)
            .about(&address)
            .with_steps([init]),
    )
}
