//! Joins Terraform's errors with the facts, and names the cause and the cure.

mod commands;
mod context;
mod diagnosis;
mod earlier;
mod helm_set;
pub mod kinds;
mod legacy_syntax;
mod module_move;
mod recent_move;
mod rejection;
mod remedies;
mod step;
mod unit_source;
mod wrong_source;

use std::collections::HashSet;

pub use commands::Commands;
pub use context::FailureContext;
pub use diagnosis::{Action, Diagnosis, Suspicion};
pub use kinds::foreign_lock::find as foreign_lock;
use kinds::{Check, Kind};
use step::Instruction;
pub use step::Step;
pub use unit_source::UNIT_SOURCE;

use crate::config::ProviderAddress;
use crate::diagnostic::Diagnostic;

/// Further errors are not looked at, which bounds the time for a huge log.
const MAX_ERRORS: usize = 200;

/// What the errors show together with the project.
pub fn diagnose(context: &FailureContext, errors: &[Diagnostic]) -> Vec<Diagnosis> {
    let diagnoses = diagnose_each(errors, |kind, error| match kind.check {
        Check::Error(check) => Vec::from_iter(check(context, error)),
        Check::EachProvider(check) => error
            .providers(context.project.tool)
            .iter()
            .filter_map(|address| check(context, error, address))
            .collect(),
    });
    let outside_the_cache = |diagnosis| context.outside_the_cache(diagnosis);
    diagnoses.into_iter().map(outside_the_cache).collect()
}

/// What the errors show without the project.
pub fn diagnose_log(commands: &Commands, errors: &[Diagnostic]) -> Vec<Diagnosis> {
    diagnose_each(errors, |kind, error| match kind.check_log {
        Some(check) => Vec::from_iter(check(commands, error)),
        None => Vec::new(),
    })
}

/// What will fail the next run, where new pins exclude locked versions.
pub fn diagnose_pins(context: &FailureContext, pinned: &[&ProviderAddress]) -> Vec<Diagnosis> {
    let behind = pinned
        .iter()
        .filter_map(|provider| kinds::lock_behind::find(context, provider));
    one_for_each_cause(behind.collect())
}

/// For what a plan shows after `heal`'s own moves. With nothing `destroyed`, that plan fails.
pub fn after_own_moves(cause: String, destroyed: Vec<String>, trials: Vec<Action>) -> Diagnosis {
    let kind = match destroyed[..] {
        [] => &kinds::failure_after_move::KIND,
        _ => &kinds::destroyed_after_move::KIND,
    };
    Diagnosis {
        // Until trials tell, a destruction may as well come from an edit.
        is_quiet: !destroyed.is_empty(),
        destroyed,
        ..Diagnosis::new(kind, cause).cured_by(trials)
    }
}

/// The diagnoses that add to Terraform's own message, each with `heal` where it helps.
pub fn for_people(
    diagnoses: impl IntoIterator<Item = Diagnosis>,
    commands: &Commands,
) -> Vec<Diagnosis> {
    diagnoses
        .into_iter()
        .filter(|diagnosis| !diagnosis.is_quiet)
        .map(|diagnosis| diagnosis.offer_heal(commands))
        .collect()
}

fn diagnose_each(
    errors: &[Diagnostic],
    check: impl Fn(&Kind, &Diagnostic) -> Vec<Diagnosis>,
) -> Vec<Diagnosis> {
    let mut diagnoses = Vec::new();
    for error in last_distinct(errors) {
        let mut answers = kinds::ALL.iter().map(|kind| check(kind, error));
        let found = answers.find(|found| !found.is_empty()).unwrap_or_default();
        let kind = found
            .first()
            .map_or("none fits the facts", |first| first.kind);
        tracing::debug!(error = error.brief(), kind, "looked for a diagnosis");
        diagnoses.extend(found);
    }
    one_for_each_cause(diagnoses)
}

fn last_distinct(errors: &[Diagnostic]) -> Vec<&Diagnostic> {
    let mut seen = HashSet::new();
    let mut distinct: Vec<&Diagnostic> = errors
        .iter()
        .rev()
        .filter(|error| seen.insert((&error.text, &error.location)))
        .take(MAX_ERRORS)
        .collect();
    distinct.reverse();
    distinct
}

/// Many errors can have one cause.
fn one_for_each_cause(diagnoses: Vec<Diagnosis>) -> Vec<Diagnosis> {
    let mut distinct: Vec<Diagnosis> = Vec::new();
    for diagnosis in diagnoses {
        let mut known = distinct.iter_mut();
        match known.find(|known| known.has_same_cause(&diagnosis)) {
            Some(known) if known.is_quiet && !diagnosis.is_quiet => *known = diagnosis,
            Some(known) if known.is_quiet == diagnosis.is_quiet => {
                known.destroyed.extend(diagnosis.destroyed);
            }
            Some(_) => {}
            None => distinct.push(diagnosis),
        }
    }
    // Where a provider's break is known, a guess about its other errors adds nothing.
    let known_breaks: Vec<_> = distinct
        .iter()
        .filter(|diagnosis| diagnosis.kind == kinds::incompatible_major::KIND.name)
        .map(|diagnosis| diagnosis.provider.clone())
        .collect();
    distinct.retain(|diagnosis| {
        diagnosis.kind != kinds::unknown_major::KIND.name
            || !known_breaks.contains(&diagnosis.provider)
    });
    distinct
        .into_iter()
        .map(Diagnosis::naming_the_destroyed)
        .collect()
}
