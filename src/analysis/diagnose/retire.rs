//! Gets a project free of a provider that cannot be installed: code, lock file and state.

use std::fmt;

use super::{Action, Diagnosis, FailureContext, Step};
use crate::analysis::rules::unused_provider::removal;
use crate::edit::{Edit, Fix};
use crate::model::{InModule, ProviderAddress, StateResource, reference_to};
use crate::rewrite::template_file;
use crate::schema;
use crate::text;

/// Keeps a command well below the system's limit on its length.
const ADDRESSES_PER_COMMAND: usize = 500;

/// Why the provider cannot be installed.
#[derive(Clone, Copy)]
pub enum InstallFailure<'a> {
    NoBuild(&'a str),
    NotOffered,
    Checksum,
}

impl fmt::Display for InstallFailure<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoBuild(platform) => write!(f, "has no build for {platform}"),
            Self::NotOffered => f.write_str("is not offered by its source"),
            Self::Checksum => f.write_str("has no recorded checksum for its package here"),
        }
    }
}

/// Whether doing without the provider is the way out: it is archived, or the code has left it.
pub fn applies(context: &FailureContext, address: &ProviderAddress) -> bool {
    let is_only_in_state = !context.project.tree.requirements.contains_key(address);
    is_only_in_state || schema::archived(address).is_some()
}

/// Only where no managed resource stands in the way.
pub fn if_possible(
    context: &FailureContext,
    address: &ProviderAddress,
    failure: InstallFailure,
) -> Option<Diagnosis> {
    let is_free = || {
        context.state().is_some_and(|state| {
            state
                .resources_of(address)
                .all(|resource| !resource.is_managed)
        })
    };
    (applies(context, address) && is_free()).then(|| diagnose(context, address, failure))
}

/// What must leave the code, each with its fix if there is one.
fn code_steps(context: &FailureContext, address: &ProviderAddress) -> Vec<(Step, Option<Fix>)> {
    let tree = &context.project.tree;
    let Some(requirement) = tree.requirements.get(address) else {
        return Vec::new();
    };
    let mut steps = Vec::new();
    for InModule {
        module: node,
        item: block,
    } in tree
        .blocks_of(address)
        .into_iter()
        .filter(|site| !tree[site.module].is_downloaded)
    {
        let (location, name) = (block.head(), reference_to(block));
        steps.push(if block.is("provider") {
            let fix = Edit::remove(block).map(|edit| {
                Fix::safe(
                    format!("removed the provider block at {location}"),
                    vec![edit],
                )
            });
            (
                Step::by_hand(format!("delete the provider block at {location}")),
                fix,
            )
        } else if block.is("data") && block.label(0) == "template_file" {
            let step = Step::by_hand(format!(
                "replace {name} at {location} with the templatefile() function"
            ));
            (step, template_file::conversion(&tree[node].module, block))
        } else {
            (
                Step::by_hand(format!("replace {name} at {location}"))
                    .with_note(schema::archived(address).unwrap_or_default()),
                None,
            )
        });
    }
    for entry in requirement
        .entries
        .iter()
        .filter(|site| !tree[site.module].is_downloaded)
    {
        steps.push((
            Step::by_hand(format!(
                "delete {} from required_providers at {}",
                entry.local_name, entry.location
            )),
            removal(entry),
        ));
    }
    for node in requirement
        .locations()
        .into_keys()
        .map(|node| &tree[node])
        .filter(|node| node.is_downloaded)
    {
        steps.push((
            Step::by_hand(format!(
                "take a release of {} that does without {address}",
                node.name()
            )),
            None,
        ));
    }
    steps
}

pub fn diagnose(
    context: &FailureContext,
    address: &ProviderAddress,
    failure: InstallFailure,
) -> Diagnosis {
    let resources: Option<Vec<&StateResource>> = context
        .state()
        .map(|state| state.resources_of(address).collect());
    let addresses = |is_managed| -> Vec<String> {
        resources
            .iter()
            .flatten()
            .filter(|resource| resource.is_managed == is_managed)
            .map(|resource| resource.address.clone())
            .collect()
    };
    let (managed, data) = (addresses(true), addresses(false));
    let location = context
        .project
        .tree
        .requirements
        .get(address)
        .map(|requirement| requirement.first().item);
    let holder = match (location, data.len()) {
        _ if !managed.is_empty() => format!("the state holds its managed {}", text::list(&managed)),
        (Some(location), _) if context.project.tree.has_resources_of(address) => {
            format!("the code still uses it ({location})")
        }
        (Some(location), 0) => format!("a leftover at {location} still requires it"),
        (None, 0) => "only the state can still require it".into(),
        (_, count) => format!(
            "the state still holds {} of it",
            text::count(count, "data source")
        ),
    };
    let archived = if schema::archived(address).is_some() {
        " is archived and"
    } else {
        ""
    };
    let mut diagnosis = Diagnosis::new(
        "provider-unavailable",
        format!("{address}{archived} {failure}, but {holder}"),
    )
    .about(address);
    diagnosis.location = location.cloned();
    if !managed.is_empty() {
        let step = "where the provider can be installed, remove those resources from the code and apply, or move them to another provider";
        let diagnosis =
            diagnosis.with_notes(["only the provider can destroy the real objects".into()]);
        return match context
            .unlocking(address)
            .filter(|_| archived.is_empty() && matches!(failure, InstallFailure::NoBuild(_)))
        {
            // `init -upgrade` does not move a provider that only the state needs.
            Some(unlocking) => diagnosis
                .with_steps([
                    context.unlock_step(address),
                    context
                        .commands
                        .init()
                        .with_note("a newer release may have a build"),
                ])
                .with_alternative([Step::by_hand(step)])
                .cured_by([unlocking, Action::Init]),
            None => diagnosis.with_steps([Step::by_hand(step)]),
        };
    }
    let (steps, fixes): (Vec<Step>, Vec<Option<Fix>>) =
        code_steps(context, address).into_iter().unzip();
    let diagnosis = diagnosis.with_steps(steps);
    if resources.is_none() {
        let list = context
            .commands
            .terraform(&["state", "list"])
            .with_note(format!("look for data sources of {}", address.name));
        let removal = Step::by_hand("take those data sources, and nothing else, out of the state");
        let steps = context.around_state_commands(address, vec![list, removal]);
        return diagnosis
            .with_notes(["tfguard could not read the state".into()])
            .with_steps(steps);
    }
    let removals = data.chunks(ADDRESSES_PER_COMMAND).map(|chunk| {
        context.commands.terraform(
            &["state", "rm"]
                .into_iter()
                .chain(chunk.iter().map(String::as_str))
                .collect::<Vec<_>>(),
        )
    });
    let steps = if data.is_empty() {
        vec![context.commands.init()]
    } else {
        context.around_state_commands(address, removals.collect())
    };
    let forgetting = data
        .chunks(ADDRESSES_PER_COMMAND)
        .map(|chunk| Action::ForgetDataSources(chunk.into()));
    let cure = fixes
        .into_iter()
        .collect::<Option<Vec<Fix>>>()
        .map(|fixes| {
            fixes
                .into_iter()
                .map(Action::Edit)
                .chain(context.unlocking(address))
                .chain(forgetting)
                .chain([Action::Init])
                .collect::<Vec<_>>()
        });
    diagnosis
        .with_steps(steps)
        .cured_by(cure.unwrap_or_default())
}
