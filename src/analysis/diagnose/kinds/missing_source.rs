use super::{Check, Heal, Kind};
use crate::analysis::diagnose::wrong_source::WrongSource;
use crate::analysis::diagnose::{Diagnosis, FailureContext, Step};
use crate::analysis::rules::missing_source::has_no_source;
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::{schema, text};

pub static KIND: Kind = Kind {
    name: "missing-source",
    errors: &[
        "does not have a provider named",
        "was not found in any of the search locations",
    ],
    page: "
A module without `source` means `hashicorp/NAME`, whatever its caller says. Add the source.
",
    heal: Heal::Only("if the source is known"),
    check: Check::Error(check),
    check_log: None,
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    if !matches!(error.kind, ErrorKind::ProviderNotFound { .. }) {
        return None;
    }
    let address = context.provider_in(error)?;
    let first_use = context.requirement(&address)?.first();
    let node = &context.project.tree[first_use.module];
    let cause = format!(
        "{} ({}) gives {} no source, so it means {address}",
        node.name(),
        first_use.item,
        address.name
    );

    if let Some(wrong) = WrongSource::from_error(context, error) {
        let mut diagnosis = Diagnosis::new(&KIND, format!("{cause}, not {}", wrong.meant));
        if let Some(entry) = wrong.namesake {
            let note = format!(
                "the source at {} holds for that module only",
                entry.location
            );
            diagnosis.notes.push(note);
        }
        return Some(wrong.with_cure(context, diagnosis));
    }

    // Nothing tells the right source, but the place that lacks one is known.
    if !has_no_source(&node.module, &address) || schema::provider(&address).is_some() {
        return None;
    }
    let edit = Step::by_hand(format!(
        "if that is not the provider meant, add its source to required_providers in {}",
        text::path(node.module.dir())
    ));
    let diagnosis = Diagnosis::new(&KIND, cause)
        .about(&address)
        .at(first_use.item);
    Some(diagnosis.with_steps([edit, context.commands.init()]))
}
