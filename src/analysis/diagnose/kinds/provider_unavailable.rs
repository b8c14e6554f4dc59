use super::{Check, Heal, Kind};
use crate::analysis::diagnose::{Action, Commands, Diagnosis, FailureContext, Step};
use crate::analysis::rules::unused_provider::removal;
use crate::config::{Module, ProviderAddress, reference_to};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::edit::{Edit, Fix};
use crate::hcl::Item;
use crate::rewrite::template_file;
use crate::{schema, text};

pub static KIND: Kind = Kind {
    name: "provider-unavailable",
    errors: &[
        "does not have a package available for your current platform",
        "does not have a provider named",
        "was not found in any of the search locations",
    ],
    page: "
The provider cannot be installed, and it is archived or the code has left it. Take it out of the
code and the lock file, and `state rm` its data sources. A managed resource must be destroyed or
moved where the provider runs.
",
    heal: Heal::Only("if no managed resource is left"),
    check: Check::Error(check),
    check_log: Some(check_log),
};

/// Keeps a command well below the system's limit on its length.
const ADDRESSES_PER_COMMAND: usize = 500;

/// What the state holds of the provider, by address.
#[derive(Default)]
struct InState {
    is_known: bool,
    managed: Vec<String>,
    data_sources: Vec<String>,
}

impl InState {
    fn read(context: &FailureContext, address: &ProviderAddress) -> Self {
        let mut found = Self::default();
        let Some(state) = context.state() else {
            return found;
        };
        found.is_known = true;
        for resource in state.resources_of(address) {
            if resource.is_managed {
                found.managed.push(resource.address.clone());
            } else {
                found.data_sources.push(resource.address.clone());
            }
        }
        found
    }
}

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let failure = match &error.kind {
        ErrorKind::NoBuild { platform, .. } => format!("has no build for {platform}"),
        ErrorKind::ProviderNotFound { .. } => "is not offered by its source".into(),
        ErrorKind::ChecksumMismatch => "has no recorded checksum for its package here".into(),
        _ => return None,
    };
    let address = context.provider_in(error)?;
    let requirement = context.requirement(&address);
    let is_archived = schema::archived(&address).is_some();
    if requirement.is_some() && !is_archived {
        return None;
    }

    let in_state = InState::read(context, &address);
    let has_other_cure = match error.kind {
        ErrorKind::ChecksumMismatch => true,
        ErrorKind::ProviderNotFound { .. } => requirement.is_some(),
        _ => false,
    };
    if has_other_cure && may_manage_resources(context, error, &address, &in_state) {
        tracing::debug!(%address, "the provider cannot be dropped: the state may hold its resources");
        return None;
    }

    let why_needed = why_needed(context, &address, &in_state);
    let cause = if is_archived {
        format!("{address} is archived and {failure}, but {why_needed}")
    } else {
        format!("{address} {failure}, but {why_needed}")
    };
    let mut diagnosis = Diagnosis::new(&KIND, cause).about(&address);
    if let Some(requirement) = requirement {
        diagnosis = diagnosis.at(requirement.first().item);
    }
    if in_state.managed.is_empty() {
        return Some(with_removal(context, &address, &in_state, diagnosis));
    }
    let may_have_newer_build = !is_archived && matches!(error.kind, ErrorKind::NoBuild { .. });
    Some(with_managed_resources(
        context,
        &address,
        may_have_newer_build,
        diagnosis,
    ))
}

/// Without the state, the code tells of a provider that cannot be had at all.
fn may_manage_resources(
    context: &FailureContext,
    error: &Diagnostic,
    address: &ProviderAddress,
    in_state: &InState,
) -> bool {
    if in_state.is_known {
        return !in_state.managed.is_empty();
    }
    let blocks = context.project.tree.blocks_of(address);
    error.kind == ErrorKind::ChecksumMismatch || blocks.iter().any(|block| block.is("resource"))
}

fn check_log(commands: &Commands, error: &Diagnostic) -> Option<Diagnosis> {
    let ErrorKind::NoBuild { platform, .. } = &error.kind else {
        return None;
    };
    let address = error.provider(commands.tool)?;
    let successor = schema::archived(&address)?;
    let cause = format!("{address} is archived and has no build for {platform}");
    let step = Step::by_hand(
        "run `tfguard init` in the project, to learn whether the code or the state still needs it",
    );
    let diagnosis = Diagnosis::new(&KIND, cause).about(&address);
    Some(diagnosis.with_note(successor).with_steps([step]))
}

fn why_needed(context: &FailureContext, address: &ProviderAddress, in_state: &InState) -> String {
    if !in_state.managed.is_empty() {
        return format!(
            "the state holds its managed {}",
            text::list(&in_state.managed)
        );
    }
    if let Some(requirement) = context.requirement(address) {
        let location = requirement.first().item;
        if context.project.tree.has_resources_of(address) {
            return format!("the code still uses it ({location})");
        }
        if in_state.data_sources.is_empty() {
            return format!("a leftover at {location} still requires it");
        }
    }
    if in_state.data_sources.is_empty() {
        return "only the state can still require it".into();
    }
    let data_sources = text::count(in_state.data_sources.len(), "data source");
    format!("the state still holds {data_sources} of it")
}

fn with_managed_resources(
    context: &FailureContext,
    address: &ProviderAddress,
    may_have_newer_build: bool,
    diagnosis: Diagnosis,
) -> Diagnosis {
    let diagnosis = diagnosis.with_note("only the provider can destroy the real objects");
    let destroy = Step::by_hand(
        "where the provider can be installed, remove those resources from the code and apply, or move them to another provider",
    );
    // `init -upgrade` does not move a provider that only the state needs.
    if may_have_newer_build && let Some(unlock) = context.unlock(address) {
        let init = context.commands.init();
        let init = init.with_note("a newer release may have a build");
        return diagnosis
            .with_steps([context.unlock_step(address), init])
            .with_alternative([destroy])
            .cured_by([unlock, Action::Init]);
    }
    diagnosis.with_steps([destroy])
}

/// Takes the provider out of the code, the lock file and the state.
fn with_removal(
    context: &FailureContext,
    address: &ProviderAddress,
    in_state: &InState,
    diagnosis: Diagnosis,
) -> Diagnosis {
    let commands = &context.commands;
    let removals = code_removals(context, address);
    let mut diagnosis = diagnosis.with_steps(removals.iter().map(|removal| removal.step.clone()));
    if !in_state.is_known && commands.invocation.is_off("backend") {
        let note = "this run has no backend; if the state holds data sources of it, a run with one will tell";
        diagnosis = diagnosis.with_note(note);
    } else if !in_state.is_known {
        let list = commands
            .state("list", &[] as &[&str])
            .with_note(format!("look for data sources of {}", address.name));
        let forget = Step::by_hand("take those data sources, and nothing else, out of the state");
        return diagnosis
            .with_note("tfguard could not read the state")
            .with_steps(context.around_state_commands(address, vec![list, forget]));
    }

    let mut state_commands = Vec::new();
    let mut state_actions = Vec::new();
    for addresses in in_state.data_sources.chunks(ADDRESSES_PER_COMMAND) {
        state_commands.push(commands.state("rm", addresses));
        state_actions.push(Action::ForgetDataSources(addresses.into()));
    }
    let diagnosis = if state_commands.is_empty() {
        diagnosis.with_steps([commands.init()])
    } else {
        diagnosis.with_steps(context.around_state_commands(address, state_commands))
    };

    let mut cure = Vec::new();
    for removal in removals {
        let Some(fix) = removal.fix else {
            return diagnosis;
        };
        cure.push(Action::Edit(fix));
    }
    cure.extend(context.unlock(address));
    cure.extend(state_actions);
    cure.push(Action::Init);
    diagnosis.cured_by(cure)
}

/// Something that must leave the code.
struct Removal {
    step: Step,
    /// `None` where only a person can do it.
    fix: Option<Fix>,
}

fn code_removals(context: &FailureContext, address: &ProviderAddress) -> Vec<Removal> {
    let tree = &context.project.tree;
    let Some(requirement) = context.requirement(address) else {
        return Vec::new();
    };
    let mut removals = Vec::new();
    for block in tree.blocks_of(address) {
        let node = &tree[block.module];
        if !node.is_downloaded {
            removals.push(block_removal(&node.module, block.item, address));
        }
    }
    for entry in &requirement.entries {
        if !tree[entry.module].is_downloaded {
            let step = Step::by_hand(format!(
                "delete {} from required_providers at {}",
                entry.local_name, entry.location
            ));
            let fix = removal(entry);
            removals.push(Removal { step, fix });
        }
    }
    for id in requirement.locations().into_keys() {
        if tree[id].is_downloaded {
            let module = tree[id].name();
            let step = Step::by_hand(format!(
                "take a release of {module} that does without {address}"
            ));
            removals.push(Removal { step, fix: None });
        }
    }
    removals
}

fn block_removal(module: &Module, block: Item, address: &ProviderAddress) -> Removal {
    let location = block.head();
    let name = reference_to(block);
    if block.is("provider") {
        let summary = format!("removed the provider block at {location}");
        return Removal {
            step: Step::by_hand(format!("delete the provider block at {location}")),
            fix: Edit::remove(block).map(|edit| Fix::safe(summary, vec![edit])),
        };
    }
    if block.is("data") && block.label(0) == "template_file" {
        let edit = format!("replace {name} at {location} with the templatefile() function");
        return Removal {
            step: Step::by_hand(edit),
            fix: template_file::conversion(module, block),
        };
    }
    let successor = schema::archived(address).unwrap_or_default();
    Removal {
        step: Step::by_hand(format!("replace {name} at {location}")).with_note(successor),
        fix: None,
    }
}
