//! No source knows a provider: a missing `source`, a typo, a move, or a leftover in the state.

use super::{Action, Diagnosis, FailureContext, Step, retire};
use crate::analysis::rules::missing_source::{has_no_source, sourcing};
use crate::hcl::Location;
use crate::model::{Diagnostic, InModule, ProviderAddress, ProviderRequirement};
use crate::schema;
use crate::text::{self, pattern};

pub const PHRASES: [&str; 2] = [
    "was not found in any of the search locations",
    "does not have a provider named",
];

pub fn diagnose(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let address = context
        .providers_in(error)
        .into_iter()
        .next()
        .filter(|_| error.says_any(&PHRASES))?;
    let suggested = error
        .capture(pattern!(r"Did you intend to use ([^ ?]+)\?"))
        .and_then(|name| ProviderAddress::parse(name, context.project.tool));
    let successor = suggested.or_else(|| schema::moved_to(&address));
    let diagnosis = match context.project.tree.requirements.get(&address) {
        Some(requirement) => wrong_source(context, &address, requirement, successor)
            .or_else(|| typo(context, &address, requirement))
            .or_else(|| retire::if_possible(context, &address, retire::InstallFailure::NotOffered))
            .or_else(|| implied(context, &address, requirement)),
        None => moved_in_code_only(context, &address, successor).or_else(|| {
            Some(retire::diagnose(
                context,
                &address,
                retire::InstallFailure::NotOffered,
            ))
        }),
    };
    Some(diagnosis?.about(&address))
}

fn wrong_source(
    context: &FailureContext,
    address: &ProviderAddress,
    requirement: &ProviderRequirement,
    successor: Option<ProviderAddress>,
) -> Option<Diagnosis> {
    let tree = &context.project.tree;
    let sites = requirement.locations();
    let is_implied = sites
        .keys()
        .all(|&node| has_no_source(&tree[node].module, address));
    let mut entries = tree
        .nodes
        .iter()
        .filter_map(|node| node.module.entry(&address.name));
    let declared = entries
        .find(|entry| entry.address != *address)
        .filter(|_| is_implied);
    let meant = declared.map(|entry| entry.address.clone()).or(successor)?;
    let (&node, &location) = sites.first_key_value()?;
    let mut diagnosis = if is_implied {
        let cause = format!(
            "{} ({location}) gives {} no source, so it means {address}, not {meant}",
            tree[node].name(),
            address.name
        );
        let inherited = declared.map(|entry| {
            format!(
                "the source at {} holds for that module only",
                entry.location
            )
        });
        Diagnosis::new("missing-source", cause).with_notes(inherited)
    } else {
        Diagnosis::new(
            "moved-provider",
            format!("{address} ({location}) is published as {meant}"),
        )
    };
    let mut fixes = Vec::new();
    for node in sites.keys().map(|&node| &tree[node]) {
        diagnosis
            .steps
            .push(Step::by_hand(match node.module.entry_for(address) {
                _ if node.is_downloaded => {
                    format!(
                        "take a release of {} that names {meant} in required_providers",
                        node.name()
                    )
                }
                Some(entry) => format!(
                    "at {}, write source = \"{meant}\" in required_providers",
                    entry.location
                ),
                None => format!(
                    "add {} = {{ source = \"{meant}\" }} to required_providers in {}",
                    address.name,
                    text::path(node.module.dir())
                ),
            }));
        fixes.push(
            sourcing(&node.module, address, &meant)
                .filter(|_| !node.is_downloaded)
                .map(Action::Edit),
        );
    }
    let cure = fixes
        .into_iter()
        .chain([Some(Action::Init)])
        .collect::<Option<Vec<_>>>()
        .unwrap_or_default();
    Some(
        diagnosis
            .at(location)
            .with_steps([context.commands.init()])
            .cured_by(cure),
    )
}

pub fn typo(
    context: &FailureContext,
    address: &ProviderAddress,
    requirement: &ProviderRequirement,
) -> Option<Diagnosis> {
    let tree = &context.project.tree;
    if schema::provider(address).is_some() {
        return None;
    }
    if let Some(entry) = requirement
        .entries
        .iter()
        .find(|entry| entry.source.is_some())
    {
        let known: Vec<String> = schema::addresses().map(|known| known.to_string()).collect();
        let meant = text::misspelling_of(&address.to_string(), known.iter().map(String::as_str))?;
        let location = entry.source.as_ref()?;
        let diagnosis = Diagnosis::new(
            "misspelt-provider",
            format!("the source {address} at {location} looks like a slip for {meant}"),
        );
        return Some(diagnosis.at(location).with_steps([
            Step::by_hand(format!("at {location}, write \"{meant}\"")),
            context.commands.init(),
        ]));
    }
    let in_tree = tree.nodes.iter().flat_map(|node| {
        node.module
            .entries
            .iter()
            .map(|entry| &entry.local_name)
            .chain(node.module.uses.iter().map(|used| &used.local_name))
    });
    let names: Vec<String> = in_tree
        .cloned()
        .chain(schema::addresses().map(|known| known.name))
        .filter(|name| *name != address.name)
        .collect();
    let meant = text::misspelling_of(&address.name, names.iter().map(String::as_str))?;
    let uses = requirement
        .uses
        .iter()
        .flat_map(|used| &tree[used.module].module.uses)
        .filter(|used| used.local_name == address.name);
    let slips: Vec<(&Location, String)> = uses
        .map(|used| {
            (
                &used.location,
                used.item()
                    .get("provider")
                    .map_or_else(|| used.item().label(0), |reference| reference.key())
                    .into(),
            )
        })
        .chain(
            requirement
                .entries
                .iter()
                .map(|entry| (&entry.location, entry.local_name.clone())),
        )
        .collect();
    let (location, written) = slips.first()?;
    let steps = slips.iter().map(|(location, written)| {
        Step::by_hand(format!(
            "at {location}, write {}",
            written.replacen(&address.name, meant, 1)
        ))
    });
    let cause = format!(
        "{written} at {location} makes Terraform look for a provider {}, which looks like a slip for {meant}",
        address.name
    );
    Some(
        Diagnosis::new("misspelt-provider", cause)
            .at(location)
            .with_steps(steps)
            .with_steps([context.commands.init()]),
    )
}

/// Nothing tells the right source, but the place that lacks one is known.
fn implied(
    context: &FailureContext,
    address: &ProviderAddress,
    requirement: &ProviderRequirement,
) -> Option<Diagnosis> {
    let InModule {
        module: node,
        item: location,
    } = requirement.first();
    let node = &context.project.tree[node];
    let lacks_source = has_no_source(&node.module, address) && schema::provider(address).is_none();
    let cause = format!(
        "{} ({location}) gives {} no source, so it means {address}",
        node.name(),
        address.name
    );
    let step = format!(
        "if that is not the provider meant, add its source to required_providers in {}",
        text::path(node.module.dir())
    );
    lacks_source.then(|| {
        Diagnosis::new("missing-source", cause)
            .at(location)
            .with_steps([Step::by_hand(step), context.commands.init()])
    })
}

fn moved_in_code_only(
    context: &FailureContext,
    old: &ProviderAddress,
    successor: Option<ProviderAddress>,
) -> Option<Diagnosis> {
    let requirements = &context.project.tree.requirements;
    let namesakes: Vec<&ProviderAddress> = requirements
        .keys()
        .filter(|address| address.name == old.name)
        .collect();
    let new = successor
        .filter(|new| requirements.contains_key(new))
        .or_else(|| (namesakes.len() == 1).then(|| namesakes[0].clone()))?;
    let resources: Vec<&str> = context
        .state()?
        .resources_of(old)
        .map(|resource| resource.address.as_str())
        .collect();
    let cause = format!(
        "the code uses {new}, but the state still binds {} to {old}",
        text::list(&resources)
    );
    let command = context.commands.terraform(&[
        "state",
        "replace-provider",
        &old.to_string(),
        &new.to_string(),
    ]);
    let cure = context.unlocking(old).into_iter().chain([
        Action::ReplaceProvider {
            from: old.clone(),
            to: new,
        },
        Action::Init,
    ]);
    (!resources.is_empty()).then(|| {
        Diagnosis::new("moved-provider", cause)
            .with_steps(context.around_state_commands(old, vec![command]))
            .cured_by(cure)
    })
}
