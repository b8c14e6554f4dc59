//! Joins Terraform's errors with the facts, and names the cause and the cure. One file a cause.

mod checksums;
mod commands;
mod conflict;
mod context;
mod core_version;
mod diagnosis;
mod foreign_lock;
mod helm_set;
mod legacy_address;
mod legacy_syntax;
mod lock_behind;
mod log_only;
mod major;
mod malformed_lock;
mod newer_state;
mod no_release;
mod not_found;
mod not_installed;
mod platform;
mod read_only_lock;
mod remedies;
mod removed_configuration;
mod retire;
mod saved_plan;

use std::collections::HashSet;

pub use commands::Commands;
pub use context::FailureContext;
pub use diagnosis::{Action, Diagnosis, Step};
pub use foreign_lock::of as foreign_lock;

use crate::model::{Diagnostic, ProviderAddress};

type Diagnoser = fn(&FailureContext, &Diagnostic) -> Vec<Diagnosis>;

/// The first that has something to say about an error speaks for it.
const DIAGNOSERS: [Diagnoser; 18] = [
    |context, error| {
        saved_plan::diagnose(&context.commands, error)
            .into_iter()
            .collect()
    },
    |context, error| {
        malformed_lock::diagnose(context, error)
            .into_iter()
            .collect()
    },
    |context, error| foreign_lock::diagnose(context, error).into_iter().collect(),
    conflict::diagnose,
    lock_behind::diagnose,
    |context, error| no_release::diagnose(context, error).into_iter().collect(),
    |context, error| not_found::diagnose(context, error).into_iter().collect(),
    |context, error| {
        legacy_address::diagnose(context, error)
            .into_iter()
            .collect()
    },
    |context, error| platform::diagnose(context, error).into_iter().collect(),
    |context, error| checksums::diagnose(context, error).into_iter().collect(),
    |context, error| {
        read_only_lock::diagnose(context, error)
            .into_iter()
            .collect()
    },
    |context, error| {
        not_installed::diagnose(context, error)
            .into_iter()
            .collect()
    },
    |context, error| core_version::diagnose(context, error).into_iter().collect(),
    |context, error| newer_state::diagnose(context, error).into_iter().collect(),
    |context, error| {
        removed_configuration::diagnose(context, error)
            .into_iter()
            .collect()
    },
    |context, error| {
        legacy_syntax::diagnose(context, error)
            .into_iter()
            .collect()
    },
    |context, error| helm_set::diagnose(context, error).into_iter().collect(),
    |context, error| major::diagnose(context, error).into_iter().collect(),
];

/// Further errors are not looked at, which bounds the time for a huge log.
const MAX_ERRORS: usize = 200;

fn one_for_each_cause(diagnoses: impl Iterator<Item = Diagnosis>) -> Vec<Diagnosis> {
    let mut causes = HashSet::new();
    let cause_of = |diagnosis: &Diagnosis| {
        (
            diagnosis.kind,
            diagnosis
                .provider
                .as_ref()
                .map_or_else(|| diagnosis.cause.clone(), ToString::to_string),
        )
    };
    diagnoses
        .filter(|diagnosis| causes.insert(cause_of(diagnosis)))
        .collect()
}

fn diagnose_each(
    errors: &[Diagnostic],
    diagnose: impl Fn(&Diagnostic) -> Vec<Diagnosis>,
) -> Vec<Diagnosis> {
    let mut seen = HashSet::new();
    let distinct = errors
        .iter()
        .rev()
        .filter(|error| seen.insert((&error.text, &error.location)))
        .take(MAX_ERRORS);
    let distinct: Vec<&Diagnostic> = distinct.collect();
    one_for_each_cause(distinct.into_iter().rev().flat_map(diagnose))
}

pub fn diagnose(context: &FailureContext, errors: &[Diagnostic]) -> Vec<Diagnosis> {
    diagnose_each(errors, |error| {
        DIAGNOSERS
            .iter()
            .map(|diagnoser| diagnoser(context, error))
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    })
}

/// What will fail the next run, where new pins exclude locked versions.
pub fn diagnose_pins(context: &FailureContext, pinned: &[&ProviderAddress]) -> Vec<Diagnosis> {
    one_for_each_cause(
        pinned
            .iter()
            .filter_map(|provider| lock_behind::of(context, provider)),
    )
}

/// The diagnoses that add to Terraform's own message, each with `heal` where it helps.
pub fn for_people(
    diagnoses: impl IntoIterator<Item = Diagnosis>,
    commands: &Commands,
) -> Vec<Diagnosis> {
    let news = diagnoses
        .into_iter()
        .filter(|diagnosis| !diagnosis.is_quiet);
    news.map(|diagnosis| diagnosis.offering(commands.heal()))
        .collect()
}

/// What the errors show without the project.
pub fn diagnose_log(commands: &Commands, errors: &[Diagnostic]) -> Vec<Diagnosis> {
    diagnose_each(errors, |error| {
        log_only::diagnose(commands, error).into_iter().collect()
    })
}
