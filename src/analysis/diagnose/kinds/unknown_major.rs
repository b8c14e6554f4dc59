use super::{Check, Heal, Kind};
use crate::analysis::diagnose::rejection::Rejection;
use crate::analysis::diagnose::{Action, Diagnosis, FailureContext};
use crate::model::{Diagnostic, ErrorKind};
use crate::text;

pub static KIND: Kind = Kind {
    name: "unknown-major",
    errors: &[
        "Unsupported argument",
        "Unsupported block type",
        "Unsupported attribute",
        "Invalid resource type",
        "Invalid data source",
    ],
    page: "
A provider outside the catalog rejects the code, which may be written for another of its majors.
`heal` tries other releases.
",
    heal: Heal::Only("by trial"),
    check: Check::Error(check),
    check_log: None,
};

/// Terraform's own words inside a resource, which no provider's release changes.
const META_ARGUMENTS: [&str; 8] = [
    "count",
    "for_each",
    "depends_on",
    "provider",
    "lifecycle",
    "provisioner",
    "connection",
    "dynamic",
];

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let ErrorKind::Schema {
        name,
        has_suggestion,
        ..
    } = &error.kind
    else {
        return None;
    };
    if let Some(name) = name
        && text::misspelling_of(name, META_ARGUMENTS).is_some()
    {
        return None;
    }
    let rejection = Rejection::from_error(context, error)?;
    if rejection.is_measured || rejection.usage.is_some() {
        return None;
    }
    let address = rejection.provider.address;
    let cause = format!(
        "{address} {} rejects the code at {}, which may be written for another of its majors",
        rejection.version, rejection.location
    );
    let trial = Action::Trial {
        provider: address.clone(),
        only_newer: false,
    };
    let diagnosis = Diagnosis::new(&KIND, cause)
        .about(address)
        .at(&rejection.location)
        .quiet_if(*has_suggestion);
    Some(diagnosis.cured_by([trial]))
}
