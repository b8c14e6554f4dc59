//! Whatever a plain `init` cures. An upgrade would pass too, and move the team's versions.

use super::{Action, Diagnosis, Scene, not_found};
use crate::model::{Address, Diagnostic};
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

pub fn diagnose(scene: &Scene, error: &Diagnostic) -> Option<Diagnosis> {
    let project = scene.project;
    let providers = || scene.providers_in(error).into_iter();
    let plain = || Diagnosis::new("not-initialised", "this folder needs an init").quiet_if(true);
    let diagnosis = if error.says_any(&STALE) {
        providers()
            .find_map(|address| stale(scene, &address))
            .unwrap_or_else(plain)
    } else if error.says_any(&UNAVAILABLE) {
        let (in_code, in_state): (Vec<Address>, Vec<Address>) =
            providers().partition(|address| project.tree.needs.contains_key(address));
        let unlocked: Vec<&Address> = in_code
            .iter()
            .filter(|address| project.locked(address).is_none())
            .collect();
        // An `init` would only fail to find a provider that a typo implies.
        let implied = unlocked
            .iter()
            .filter(|address| project.tree.needs[**address].entries.is_empty());
        let mut slips = implied
            .filter_map(|address| not_found::typo(scene, address, &project.tree.needs[*address]));
        if let Some(slip) = slips.next() {
            return Some(slip);
        }
        match (unlocked.first(), in_state.first()) {
            (Some(first), _) if project.lock.is_some() => {
                let place = project.tree.needs[*first].first().1;
                let cause = format!(
                    "the lock file has no entry for {}, which the code needs ({place})",
                    text::list(&unlocked)
                );
                Diagnosis::new("lock-lacks-provider", cause).at(place)
            }
            (None, Some(address)) => only_in_state(scene, address).unwrap_or_else(plain),
            _ => plain(),
        }
    } else {
        error.says_any(&UNINITIALISED).then(plain)?
    };
    let init = if diagnosis.is_quiet {
        scene.commands.init()
    } else {
        scene
            .commands
            .init()
            .noting("this keeps every locked version")
    };
    Some(diagnosis.then([init]).cured_by([Action::Init]))
}

fn stale(scene: &Scene, address: &Address) -> Option<Diagnosis> {
    let locked = scene.project.locked(address)?;
    let versions = scene.project.plugin_dir(address).read_dir().ok()?.flatten();
    let mut installed: Vec<String> = versions
        .map(|version| version.file_name().to_string_lossy().into())
        .collect();
    installed.sort();
    let here = match scene.is_installed(address) {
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
    Some(Diagnosis::new("stale-plugins", cause).at(&locked.place))
}

fn only_in_state(scene: &Scene, address: &Address) -> Option<Diagnosis> {
    let mut resources: Vec<_> = scene.state()?.of(address).collect();
    resources.sort_by_key(|resource| !resource.is_managed);
    let is_managed = resources.first()?.is_managed;
    let names = text::list(resources.iter().map(|resource| &resource.address));
    let cause = format!("the code has left {address}, but the state still needs it for {names}");
    let note = is_managed
        .then(|| "the next apply destroys the managed ones, as the code no longer has them".into());
    Some(
        Diagnosis::new("provider-only-in-state", cause)
            .about(address)
            .noting(note),
    )
}
