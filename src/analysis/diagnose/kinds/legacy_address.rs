use super::{Check, Heal, Kind};
use crate::analysis::diagnose::{Action, Commands, Diagnosis, FailureContext, Step};
use crate::config::{ProviderAddress, Tree};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::{schema, text};

pub static KIND: Kind = Kind {
    name: "legacy-address",
    errors: &["Invalid legacy provider address"],
    page: "
The state is from before Terraform 0.13, and names a provider without a namespace. Run
`state replace-provider`.
",
    heal: Heal::Yes,
    check: Check::Error(check),
    check_log: Some(check_log),
};

/// Terraform has an error for each provider, and `init` passes only when all are replaced.
fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let ErrorKind::LegacyProviderAddress { name } = &error.kind else {
        return None;
    };
    let named = ProviderAddress::parse(&format!("-/{name}"), context.project.tool)?;
    if context.requirement(&named).is_some() {
        return None;
    }
    let mut legacy = std::collections::BTreeSet::from([&named]);
    if let Some(state) = context.state() {
        let providers = state.resources.iter().map(|resource| &resource.provider);
        legacy.extend(providers.filter(|address| needs_replacing(address)));
    }

    let mut commands = Vec::new();
    let mut cure = Vec::new();
    for &from in &legacy {
        let to = address_in_code(&context.project.tree, &from.name);
        commands.push(replace_provider(&context.commands, &from.name, &to));
        cure.push(Action::ReplaceProvider {
            from: from.clone(),
            to,
        });
    }
    cure.push(Action::Init);
    let names = text::list(legacy.iter().map(|address| &address.name));
    let cause =
        format!("the state is from before Terraform 0.13, and names {names} without a namespace");
    let diagnosis = Diagnosis::new(&KIND, cause)
        .about(legacy.first()?)
        .with_steps(context.around_state_commands(&named, commands));
    Some(diagnosis.cured_by(cure))
}

fn check_log(commands: &Commands, error: &Diagnostic) -> Option<Diagnosis> {
    let ErrorKind::LegacyProviderAddress { name } = &error.kind else {
        return None;
    };
    let cause = format!("the state names the provider {name} without a namespace");
    let replace = replace_provider(commands, name, &usual_address(name))
        .with_note("give the source that the code uses");
    Some(Diagnosis::new(&KIND, cause).with_steps([replace, commands.init()]))
}

/// Terraform knows its built-in provider by the old name too.
fn needs_replacing(address: &ProviderAddress) -> bool {
    address.namespace == "-" && address.name != "terraform"
}

fn address_in_code(tree: &Tree, name: &str) -> ProviderAddress {
    match tree.nodes.iter().find_map(|node| node.module.entry(name)) {
        Some(entry) => entry.address.clone(),
        None => usual_address(name),
    }
}

fn usual_address(name: &str) -> ProviderAddress {
    let implied = ProviderAddress::implied(name);
    schema::moved_to(&implied).unwrap_or(implied)
}

fn replace_provider(commands: &Commands, name: &str, to: &ProviderAddress) -> Step {
    let from = format!("-/{name}");
    commands.state("replace-provider", &["--", &from, &to.to_string()])
}
