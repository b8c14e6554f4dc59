use super::{Check, Heal, Kind};
use crate::analysis::diagnose::{Commands, Diagnosis, FailureContext, Step};
use crate::diagnostic::{Diagnostic, ErrorKind};

pub static KIND: Kind = Kind {
    name: "checksum-mismatch",
    errors: &["Failed to install provider: doesn't match any of the checksums"],
    page: "
The lock file is from another platform, or the package changed. Both look the same, so a person
decides. If you trust the source, run `providers lock`.
",
    heal: Heal::No,
    check: Check::Error(check),
    check_log: Some(check_log),
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let diagnosis = check_log(&context.commands, error)?;
    let locked = context.project.locked(diagnosis.provider.as_ref()?)?;
    Some(diagnosis.at(&locked.location))
}

fn check_log(commands: &Commands, error: &Diagnostic) -> Option<Diagnosis> {
    if error.kind != ErrorKind::ChecksumMismatch {
        return None;
    }
    let address = error.provider(commands.tool)?;
    let cause = format!(
        "the lock file has no checksum for this package of {address}: it was written on another platform, or the package changed"
    );
    let record = commands
        .providers_lock(&address, &[])
        .with_note("name the platform on which init failed; this accepts whatever bytes it finds");
    let steps = [
        Step::by_hand("make sure that you trust the package's source"),
        record,
        commands.init(),
        Step::by_hand("commit the lock file"),
    ];
    Some(
        Diagnosis::new(&KIND, cause)
            .about(&address)
            .with_steps(steps),
    )
}
