use super::{Check, Heal, Kind};
use crate::analysis::diagnose::wrong_source::{WrongSource, successor};
use crate::analysis::diagnose::{Action, Commands, Diagnosis, FailureContext, Step};
use crate::config::ProviderAddress;
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::{schema, text};

pub static KIND: Kind = Kind {
    name: "moved-provider",
    errors: &[
        "does not have a provider named",
        "was not found in any of the search locations",
    ],
    page: "
The provider has a new address. Change the source, then `state replace-provider`.
",
    heal: Heal::Yes,
    check: Check::Error(check),
    check_log: Some(check_log),
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    if !matches!(error.kind, ErrorKind::ProviderNotFound { .. }) {
        return None;
    }
    let address = context.provider_in(error)?;
    if context.requirement(&address).is_none() {
        return left_in_state(context, error, &address);
    }
    let wrong = WrongSource::from_error(context, error)?;
    if wrong.is_implied {
        return None;
    }
    let location = wrong.first_use().item;
    let cause = format!("{address} ({location}) is published as {}", wrong.meant);
    Some(wrong.with_cure(context, Diagnosis::new(&KIND, cause)))
}

/// The code has the new address, and the state still the old one.
fn left_in_state(
    context: &FailureContext,
    error: &Diagnostic,
    old: &ProviderAddress,
) -> Option<Diagnosis> {
    let new = address_in_code(context, error, old)?;
    let resources = context.state()?.resources_of(old);
    let resources: Vec<&String> = resources.map(|resource| &resource.address).collect();
    if resources.is_empty() {
        return None;
    }
    let cause = format!(
        "the code uses {new}, but the state still binds {} to {old}",
        text::list(resources)
    );
    let stored = &context.state()?.resources_of(old).next()?.stored_provider;
    let operands = [stored.to_string(), new.to_string()];
    let replace = context.commands.state("replace-provider", &operands);
    let mut cure = Vec::from_iter(context.unlock(old));
    cure.push(Action::ReplaceProvider {
        from: old.clone(),
        to: new,
    });
    cure.push(Action::Init);
    let diagnosis = Diagnosis::new(&KIND, cause)
        .about(old)
        .with_steps(context.around_state_commands(old, vec![replace]));
    Some(diagnosis.cured_by(cure))
}

/// The provider's known successor, or else the only one of the same name.
fn address_in_code(
    context: &FailureContext,
    error: &Diagnostic,
    old: &ProviderAddress,
) -> Option<ProviderAddress> {
    if let Some(new) = successor(context, error)
        && context.requirement(&new).is_some()
    {
        return Some(new);
    }
    let required = context.project.tree.requirements.keys();
    let namesakes: Vec<&ProviderAddress> = required.filter(|new| new.name == old.name).collect();
    match namesakes[..] {
        [only] => Some(only.clone()),
        _ => None,
    }
}

fn check_log(commands: &Commands, error: &Diagnostic) -> Option<Diagnosis> {
    if !matches!(error.kind, ErrorKind::ProviderNotFound { .. }) {
        return None;
    }
    let old = error.provider(commands.tool)?;
    let new = schema::moved_to(&old)?;
    let list = commands
        .terraform(&["providers"])
        .with_note("this shows which module asks for what");
    let edit = Step::by_hand(format!(
        "write source = \"{new}\" in each module that uses it"
    ));
    let diagnosis = Diagnosis::new(&KIND, format!("{old} is published as {new}"));
    Some(diagnosis.about(&old).with_steps([list, edit]))
}
