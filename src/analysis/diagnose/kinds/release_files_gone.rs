use super::{Check, Heal, Kind};
use crate::analysis::diagnose::{Commands, Diagnosis, FailureContext, Step};
use crate::config::ProviderAddress;
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::version::{Constraint, Version};

pub static KIND: Kind = Kind {
    name: "release-files-gone",
    errors: &["Failed to install provider", "404 Not Found"],
    page: "
The source lists a release, but its files are gone, and Terraform does not fall back to another.
Exclude that one release.
",
    heal: Heal::Yes,
    check: Check::Error(check),
    check_log: Some(check_log),
};

fn describe(address: &ProviderAddress, version: &Version) -> Diagnosis {
    let cause = format!("the source lists {address} {version}, but its files are gone");
    Diagnosis::new(&KIND, cause).about(address)
}

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let ErrorKind::ReleaseFilesGone { version } = &error.kind else {
        return None;
    };
    let address = context.provider_in(error)?;
    let provider = context.provider(&address)?;
    let diagnosis = describe(&address, version);
    let pin = provider.pin_without(version);
    if !pin.overlaps(&provider.limit()) {
        let widen = "the called modules or the policy allow no other release: widen them";
        return Some(diagnosis.with_steps([Step::by_hand(widen)]));
    }
    let diagnosis = diagnosis.with_steps(context.reselection_steps(&provider, Some(&pin)));
    Some(diagnosis.cured_by(context.reselection(&provider, Some(&pin))))
}

fn check_log(commands: &Commands, error: &Diagnostic) -> Option<Diagnosis> {
    let ErrorKind::ReleaseFilesGone { version } = &error.kind else {
        return None;
    };
    let address = error.provider(commands.tool)?;
    let exclude = Step::by_hand(format!(
        "add \"{}\" to the root's constraint for {address}",
        Constraint::other_than(version)
    ));
    Some(describe(&address, version).with_steps([exclude, commands.init_upgrade()]))
}
