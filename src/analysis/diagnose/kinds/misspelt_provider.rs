use super::{Check, Heal, Kind};
use crate::analysis::diagnose::wrong_source::WrongSource;
use crate::analysis::diagnose::{Diagnosis, FailureContext, Step};
use crate::config::{ProviderAddress, ProviderRequirement, Tree};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::hcl::Location;
use crate::{schema, text};

pub static KIND: Kind = Kind {
    name: "misspelt-provider",
    errors: &[
        "does not have a provider named",
        "was not found in any of the search locations",
    ],
    page: "
A typo in a resource type or a source implies another provider.
",
    heal: Heal::No,
    check: Check::Error(check),
    check_log: None,
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    match error.kind {
        ErrorKind::ProviderNotFound { .. } => {
            if WrongSource::from_error(context, error).is_some() {
                return None;
            }
            let address = context.provider_in(error)?;
            Some(find_typo(context, &address)?.about(&address))
        }
        // Terraform asks for an `init`, which would only fail to find what the typo implies.
        ErrorKind::ProviderNotLocked | ErrorKind::ProviderNotLoaded => error
            .providers(context.project.tool)
            .iter()
            .filter(|address| is_new_and_undeclared(context, address))
            .find_map(|address| find_typo(context, address)),
        _ => None,
    }
}

fn is_new_and_undeclared(context: &FailureContext, address: &ProviderAddress) -> bool {
    let Some(requirement) = context.requirement(address) else {
        return false;
    };
    requirement.entries.is_empty() && context.project.locked(address).is_none()
}

fn find_typo(context: &FailureContext, address: &ProviderAddress) -> Option<Diagnosis> {
    if schema::provider(address).is_some() {
        return None;
    }
    let requirement = context.requirement(address)?;
    let mut entries = requirement.entries.iter();
    let diagnosis = match entries.find_map(|entry| entry.source.as_ref()) {
        Some(source) => in_source(address, source)?,
        None => in_name(&context.project.tree, address, requirement)?,
    };
    Some(diagnosis.with_steps([context.commands.init()]))
}

fn in_source(address: &ProviderAddress, source: &Location) -> Option<Diagnosis> {
    let known: Vec<String> = schema::addresses().map(|known| known.to_string()).collect();
    let meant = text::misspelling_of(&address.to_string(), known.iter().map(String::as_str))?;
    let cause = format!("the source {address} at {source} looks like a slip for {meant}");
    let edit = Step::by_hand(format!("at {source}, write \"{meant}\""));
    Some(Diagnosis::new(&KIND, cause).at(source).with_steps([edit]))
}

fn in_name(
    tree: &Tree,
    address: &ProviderAddress,
    requirement: &ProviderRequirement,
) -> Option<Diagnosis> {
    let name = &address.name;
    let mut known = known_names(tree);
    known.retain(|known| known != name);
    let meant = text::misspelling_of(name, known.iter().map(String::as_str))?;

    let typos = places_of(tree, name, requirement);
    let (location, written) = typos.first()?;
    let cause = format!(
        "{written} at {location} makes Terraform look for a provider {name}, which looks like a slip for {meant}"
    );
    let edits = typos.iter().map(|(location, written)| {
        let corrected = written.replacen(name, meant, 1);
        Step::by_hand(format!("at {location}, write {corrected}"))
    });
    Some(Diagnosis::new(&KIND, cause).at(location).with_steps(edits))
}

/// The local names in the tree, then the catalog's names.
fn known_names(tree: &Tree) -> Vec<String> {
    let mut names = Vec::new();
    for node in &tree.nodes {
        let module = &node.module;
        names.extend(module.entries.iter().map(|entry| entry.local_name.clone()));
        names.extend(module.uses.iter().map(|used| used.local_name.clone()));
    }
    names.extend(schema::addresses().map(|known| known.name));
    names
}

/// Each place that implies the provider, with the word that is written there.
fn places_of<'a>(
    tree: &'a Tree,
    name: &str,
    requirement: &'a ProviderRequirement,
) -> Vec<(&'a Location, String)> {
    let mut places = Vec::new();
    for first in &requirement.uses {
        let uses = tree[first.module].module.uses.iter();
        for used in uses.filter(|used| used.local_name == name) {
            let written = match used.item().get("provider") {
                Some(reference) => reference.key(),
                None => used.item().label(0),
            };
            places.push((&used.location, written.into()));
        }
    }
    for entry in &requirement.entries {
        places.push((&entry.location, entry.local_name.clone()));
    }
    places
}
