//! Constraints that exclude each other. Terraform's advice to upgrade cannot work then.

use super::{Diagnosis, FailureContext, Step, lock_behind};
use crate::model::{Diagnostic, ProviderAddress};

pub fn diagnose(context: &FailureContext, error: &Diagnostic) -> Vec<Diagnosis> {
    if !error.says_any(&lock_behind::PHRASES) && !error.says("no available releases match") {
        return Vec::new();
    }
    context
        .providers_in(error)
        .iter()
        .filter_map(|address| of(context, address))
        .collect()
}

fn of(context: &FailureContext, address: &ProviderAddress) -> Option<Diagnosis> {
    let tree = &context.project.tree;
    let requirement = tree.requirements.get(address)?;
    let parties = requirement.conflict();
    let diagnosis = Diagnosis::new(
        "conflicting-constraints",
        format!("no version of {address} can meet all of its constraints"),
    )
    .about(address)
    .at(&parties.first()?.location)
    .with_notes(parties.iter().map(|party| tree.demand(party)));
    let ceiling = requirement
        .own_constraints()
        .filter_map(|site| site.constraint.highest())
        .min();
    let floor = requirement
        .modules_constraint()
        .lowest()
        .filter(|floor| ceiling.is_some_and(|ceiling| ceiling < *floor));
    Some(match floor {
        Some(floor) => diagnosis
            .with_steps([context
                .commands
                .upgrade(address, floor.major)
                .with_note("moves the root's pin, or lists what stands in the way")])
            .with_steps([context.commands.init()])
            .with_alternative([Step::by_hand(
                "keep the pin, and go back to a release of the module that accepts it",
            )]),
        None => {
            let lowest = parties
                .iter()
                .min_by_key(|site| site.constraint.highest())?;
            let step = match tree[lowest.module].is_downloaded {
                true => format!(
                    "take a release of {} that allows more, or lower the other constraints",
                    tree[lowest.module].name()
                ),
                false => format!(
                    "widen \"{}\" at {}, or lower the other constraints",
                    lowest.constraint, lowest.location
                ),
            };
            diagnosis.with_steps([Step::by_hand(step), context.commands.init()])
        }
    })
}
