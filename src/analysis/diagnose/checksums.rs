//! A package matches no recorded checksum. A changed package looks the same, so a person decides.

use super::{Commands, Diagnosis, Scene, Step, retire};
use crate::model::{Address, Diagnostic};

pub fn is_mismatch(error: &Diagnostic) -> bool {
    error.says("doesn't match any of the checksums")
}

pub fn advice(commands: &Commands, address: &Address) -> Diagnosis {
    let cause = format!(
        "the lock file has no checksum for this package of {address}: it was written on another platform, or the package changed"
    );
    let record = commands
        .providers_lock(address, &[])
        .noting("name the platform on which init failed; this accepts whatever bytes it finds");
    let steps = [
        Step::by_hand("make sure that you trust the package's source"),
        record,
        commands.init(),
        Step::by_hand("commit the lock file"),
    ];
    Diagnosis::new("checksum-mismatch", cause)
        .about(address)
        .then(steps)
}

pub fn diagnose(scene: &Scene, error: &Diagnostic) -> Option<Diagnosis> {
    let address = scene
        .providers_in(error)
        .into_iter()
        .next()
        .filter(|_| is_mismatch(error))?;
    retire::if_possible(scene, &address, retire::Trouble::Checksum).or_else(|| {
        Some(advice(&scene.commands, &address).at(&scene.project.locked(&address)?.place))
    })
}
