//! A package matches no recorded checksum. A changed package looks the same, so a person decides.

use super::{Commands, Diagnosis, FailureContext, Step, retire};
use crate::model::{Diagnostic, ProviderAddress};

pub fn is_mismatch(error: &Diagnostic) -> bool {
    error.says("doesn't match any of the checksums")
}

pub fn advice(commands: &Commands, address: &ProviderAddress) -> Diagnosis {
    let cause = format!(
        "the lock file has no checksum for this package of {address}: it was written on another platform, or the package changed"
    );
    let record = commands
        .providers_lock(address, &[])
        .with_note("name the platform on which init failed; this accepts whatever bytes it finds");
    let steps = [
        Step::by_hand("make sure that you trust the package's source"),
        record,
        commands.init(),
        Step::by_hand("commit the lock file"),
    ];
    Diagnosis::new("checksum-mismatch", cause)
        .about(address)
        .with_steps(steps)
}

pub fn diagnose(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let address = context
        .providers_in(error)
        .into_iter()
        .next()
        .filter(|_| is_mismatch(error))?;
    retire::if_possible(context, &address, retire::InstallFailure::Checksum).or_else(|| {
        Some(advice(&context.commands, &address).at(&context.project.locked(&address)?.location))
    })
}
