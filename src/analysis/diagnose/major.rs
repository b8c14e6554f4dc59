//! The code was written for another major of a provider, older or newer. A typo is neither.

use super::{Action, Diagnosis, FailureContext, Step, lock_behind};
use crate::analysis::pin::{Choice, RootProvider};
use crate::hcl::Item;
use crate::model::{Diagnostic, Module, reference_to};
use crate::schema::{Compatibility, Usage};
use crate::text::{self, pattern};
use crate::version::{Constraint, Version};

const SCHEMA_ERRORS: [&str; 11] = [
    "Unsupported argument",
    "Unsupported block type",
    "Unsupported attribute",
    "Extraneous JSON object property",
    "Invalid resource type",
    "Invalid data source",
    "Invalid ephemeral resource",
    "Invalid Configuration for Read-Only Attribute",
    "Value for unconfigurable attribute",
    "Computed attributes cannot be set",
    "Invalid or unknown key",
];
/// Terraform's own words inside a resource, which no provider's release changes.
const META_ARGUMENTS: [&str; 8] = [
    "count",
    "for_each",
    "depends_on",
    "provider",
    "lifecycle",
    "provisioner",
    "connection",
    "dynamic",
];
const LISTED_PLACES: usize = 8;

pub fn is_schema_error(error: &Diagnostic) -> bool {
    SCHEMA_ERRORS
        .iter()
        .any(|summary| error.summary.starts_with(summary))
}

/// The name that the error says is not there.
pub fn name_in(error: &Diagnostic) -> Option<&str> {
    error.capture(pattern!(r#"(?:named|Blocks of type|value for) "([\w-]+)""#))
}

/// The resource whose missing attribute an expression on this line reads.
fn read_resource<'a>(module: &'a Module, block: Item, line: usize, name: &str) -> Option<Item<'a>> {
    let values = block
        .descendants()
        .filter(|item| !item.is_block() && item.whole().covers_line(line))
        .map(Item::value);
    let target = values
        .flat_map(|value| value.traversals())
        .find_map(|traversal| {
            let names = traversal.names();
            module
                .declared_part(&names)
                .filter(|target| names.get(target.split('.').count()) == Some(&name))
        })?;
    module
        .uses
        .iter()
        .map(|used| used.item())
        .find(|resource| reference_to(*resource) == target)
}

pub fn diagnose(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let (node, block, line) = context.block_at(error).filter(|_| is_schema_error(error))?;
    let module = &context.project.tree[node].module;
    let is_read = error.summary == "Unsupported attribute";
    let owner = if is_read {
        read_resource(module, block, line, name_in(error)?)?
    } else {
        block
    };
    let used = module.uses.iter().find(|used| {
        used.location.file.path == owner.file.path && used.location.span == owner.head().span
    })?;
    let address = module.address_of(&used.local_name);
    let mut provider = context.provider(&address)?;
    let version = &context.project.locked(&address)?.version;
    let location = block.file.location(block.file.line_span(line));
    if let Some(compatibility) = provider.compatibility.as_mut().filter(|_| is_read) {
        compatibility.note_read(owner, name_in(error)?, &location, node);
    }
    let is_at_fault = |usage: &&Usage| {
        let is_named = || {
            block.head().line() == line
                && block.whole().covers_line(usage.location.line())
                && error.says(usage.last_name())
        };
        usage.location.file.path == block.file.path && (usage.location.line() == line || is_named())
    };
    // The catalog is unsure of a release between two measured ones, and this error settles it.
    if let Some(compatibility) = provider
        .compatibility
        .as_mut()
        .filter(|compatibility| compatibility.table.covers(version.major))
    {
        let is_proven = |usage: &&mut Usage| {
            is_at_fault(&&**usage)
                && error.says(usage.last_name())
                && usage.row.may_reject(usage.form, version)
        };
        compatibility
            .usages
            .iter_mut()
            .filter(is_proven)
            .for_each(|usage| usage.failed_on = Some(version.clone()));
    }
    let usage = provider
        .compatibility
        .as_ref()
        .and_then(|compatibility| compatibility.rejected_by(version).find(is_at_fault))
        .cloned();
    let Some(usage) = usage else {
        let is_measured = provider
            .compatibility
            .as_ref()
            .is_some_and(|compatibility| compatibility.table.covers(version.major));
        let is_slip =
            name_in(error).is_some_and(|name| text::misspelling_of(name, META_ARGUMENTS).is_some());
        let cause = format!(
            "{address} {version} rejects the code at {location}, which may be written for another of its majors"
        );
        let diagnosis = Diagnosis::new("unknown-major", cause)
            .about(&address)
            .at(&location)
            .quiet_if(error.says("Did you mean \""));
        let trial = Action::Trial {
            provider: address.clone(),
            only_newer: false,
        };
        return (!is_measured && !is_slip).then(|| diagnosis.cured_by([trial]));
    };
    lock_behind::of(context, &address).or_else(|| {
        let cause = format!(
            "{}; the lock file holds {address} {version}",
            provider.evidence(&usage, version)
        );
        let diagnosis = Diagnosis::new("incompatible-major", cause)
            .about(&address)
            .at(&usage.location);
        if usage.broken_in(version).is_none() {
            return new_code(context, &provider, &usage, version, diagnosis);
        }
        provider.state = context.is_root().then(|| context.state()).flatten();
        Some(old_code(
            context,
            &provider,
            provider.compatibility.as_ref()?,
            version,
            diagnosis,
        ))
    })
}

/// The way forward: every edit that the locked version calls for.
fn edits(
    context: &FailureContext,
    provider: &RootProvider,
    compatibility: &Compatibility,
    version: &Version,
) -> Vec<Step> {
    let mut texts: Vec<String> = Vec::new();
    for usage in compatibility.rejected_by(version) {
        let node = &context.project.tree[usage.node];
        let text = match node.is_downloaded {
            true => format!(
                "take a release of {} that is written for {} {}",
                node.name(),
                provider.address.name,
                version.major
            ),
            false => format!(
                "at {}, {}",
                usage.location,
                compatibility.edit_for(usage, version)
            ),
        };
        if texts.last() != Some(&text) {
            texts.push(text);
        }
    }
    let more = texts.len().saturating_sub(LISTED_PLACES);
    texts.truncate(LISTED_PLACES);
    texts.extend((more > 0).then(|| format!("fix {more} more, which `tfguard check` lists")));
    let mut steps: Vec<Step> = texts.into_iter().map(Step::by_hand).collect();
    if let (Some(guide), Some(last)) = (
        compatibility.provider.guide(version.major),
        steps.last_mut(),
    ) {
        last.note = Some(format!("see {guide}"));
    }
    steps
}

fn old_code(
    context: &FailureContext,
    provider: &RootProvider,
    compatibility: &Compatibility,
    version: &Version,
    diagnosis: Diagnosis,
) -> Diagnosis {
    let forward = edits(context, provider, compatibility, version);
    match provider.choose_by_catalog(&provider.limit()) {
        Choice::Pin(pin) if context.is_root() => diagnosis
            .with_steps([
                context.pin_step(provider, &pin.constraint),
                context.reselect(provider.address),
            ])
            .with_alternative(forward)
            .cured_by(context.reselection(provider, Some(&pin.constraint))),
        Choice::Blocked(_) => diagnosis
            .with_notes(why_no_pin(provider, compatibility, version))
            .with_steps(forward),
        _ => diagnosis.with_steps(forward),
    }
}

fn why_no_pin(
    provider: &RootProvider,
    compatibility: &Compatibility,
    version: &Version,
) -> Option<String> {
    let name = &provider.address.name;
    let Some(major) = compatibility.newest_runnable_major(&Constraint::default()) else {
        let other = provider
            .deadlock(&Constraint::major(version.major))
            .into_iter()
            .nth(1)?;
        return Some(format!("no pin can help: {other}"));
    };
    let limit = || {
        format!(
            "{name} {major} runs the code, but the called modules or the policy ask for \"{}\"",
            provider.limit()
        )
    };
    Some(format!(
        "no pin can help: {}",
        provider
            .state_obstacle(&Constraint::major(major))
            .unwrap_or_else(limit)
    ))
}

fn new_code(
    context: &FailureContext,
    provider: &RootProvider,
    usage: &Usage,
    version: &Version,
    diagnosis: Diagnosis,
) -> Option<Diagnosis> {
    let (compatibility, release) = (
        provider.compatibility.as_ref()?,
        usage.first_accepted_after(version)?,
    );
    let newer = Constraint::at_least(&Version::new(release.major, 0, 0));
    let Some(target) = compatibility
        .candidates(&provider.limit().and(&newer))
        .filter(|candidate| compatibility.runs_on(candidate))
        .last()
    else {
        let locations = provider.deadlock(&newer);
        let note = match locations.first() {
            Some(other) => format!("no pin can help: {other}"),
            None => format!(
                "{} {release} accepts it, but the called modules or the policy ask for \"{}\"",
                provider.address.name,
                provider.limit()
            ),
        };
        return Some(diagnosis.with_notes([note]).with_steps(edits(
            context,
            provider,
            compatibility,
            version,
        )));
    };
    let is_allowed = provider.requirement.constraint().highest() == Some(target.clone());
    let pin = (!is_allowed && context.is_root()).then(|| provider.pin_for(target.major));
    let steps = pin
        .iter()
        .map(|pin| context.pin_step(provider, pin))
        .chain([context.reselect(provider.address)]);
    Some(
        diagnosis
            .with_steps(steps)
            .cured_by(context.reselection(provider, pin.as_ref())),
    )
}
