//! Whatever a plain `init` cures. An upgrade would pass too, and move the team's versions.

use super::{Action, Diagnosis, FailureContext, not_found};
use crate::model::{Diagnostic, ProviderAddress};
use crate::text;

pub const STALE: [&str; 3] = [
    "there is no package for",
    "does not match any of the checksums recorded",
    "missing or corrupted provider plugins",
];
const UNAVAILABLE: [&str; 3] = [
    "but that provider isn't available",
    "unavailable provider",
    "no version is selected",
];
const UNINITIALISED: [&str; 4] = [
    "Module not installed",
    "Module source has changed",
    "Module version requirements have changed",
    "Initial configuration of the requested backend",
];

pub fn diagnose(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let project = context.project;
    let providers = || context.providers_in(error).into_iter();
    let plain = || Diagnosis::new("not-initialised", "this folder needs an init").quiet_if(true);
    let diagnosis = if error.says_any(&STALE) {
        providers()
            .find_map(|address| stale(context, &address))
            .unwrap_or_else(plain)
    } else if error.says_any(&UNAVAILABLE) {
        let (in_code, in_state): (Vec<ProviderAddress>, Vec<ProviderAddress>) =
            providers().partition(|address| project.tree.requirements.contains_key(address));
        let unlocked: Vec<&ProviderAddress> = in_code
            .iter()
            .filter(|address| project.locked(address).is_none())
            .collect();
        // An `init` would only fail to find a provider that a typo implies.
        let implied = unlocked
            .iter()
            .filter(|address| project.tree.requirements[**address].entries.is_empty());
        let mut slips = implied.filter_map(|address| {
            not_found::typo(context, address, &project.tree.requirements[*address])
        });
        if let Some(slip) = slips.next() {
            return Some(slip);
        }
        match (unlocked.first(), in_state.first()) {
            (Some(first), _) if project.lock.is_some() => {
                let location = project.tree.requirements[*first].first().item;
                let cause = format!(
                    "the lock file has no entry for {}, which the code needs ({location})",
                    text::list(&unlocked)
                );
                Diagnosis::new("lock-lacks-provider", cause).at(location)
            }
            (None, Some(address)) => only_in_state(context, address).unwrap_or_else(plain),
            _ => plain(),
        }
    } else {
        error.says_any(&UNINITIALISED).then(plain)?
    };
    let init = if diagnosis.is_quiet {
        context.commands.init()
    } else {
        context
            .commands
            .init()
            .with_note("this keeps every locked version")
    };
    Some(diagnosis.with_steps([init]).cured_by([Action::Init]))
}

fn stale(context: &FailureContext, address: &ProviderAddress) -> Option<Diagnosis> {
    let locked = context.project.locked(address)?;
    let versions = context
        .project
        .plugin_dir(address)
        .read_dir()
        .ok()?
        .flatten();
    let mut installed: Vec<String> = versions
        .map(|version| version.file_name().to_string_lossy().into())
        .collect();
    installed.sort();
    let here = match context.is_installed(address) {
        true => "the installed copy does not match it".into(),
        false => {
            format!(
                "only {} is installed",
                text::list(Some(installed).filter(|installed| !installed.is_empty())?)
            )
        }
    };
    let cause = format!(
        "the lock file holds {address} {}, but {here}",
        locked.version
    );
    Some(Diagnosis::new("stale-plugins", cause).at(&locked.location))
}

fn only_in_state(context: &FailureContext, address: &ProviderAddress) -> Option<Diagnosis> {
    let mut resources: Vec<_> = context.state()?.resources_of(address).collect();
    resources.sort_by_key(|resource| !resource.is_managed);
    let is_managed = resources.first()?.is_managed;
    let names = text::list(resources.iter().map(|resource| &resource.address));
    let cause = format!("the code has left {address}, but the state still needs it for {names}");
    let note = is_managed
        .then(|| "the next apply destroys the managed ones, as the code no longer has them".into());
    Some(
        Diagnosis::new("provider-only-in-state", cause)
            .about(address)
            .with_notes(note),
    )
}
