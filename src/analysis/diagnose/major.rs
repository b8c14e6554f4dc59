//! The code was written for another major of a provider, older or newer. A typo is neither.

use super::{Action, Diagnosis, Scene, Step, lock_behind};
use crate::analysis::pin::{Choice, Subject};
use crate::hcl::Item;
use crate::model::{Diagnostic, Module, reference_to};
use crate::schema::{Fit, Usage};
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

pub fn diagnose(scene: &Scene, error: &Diagnostic) -> Option<Diagnosis> {
    let (node, block, line) = scene.block_at(error).filter(|_| is_schema_error(error))?;
    let module = &scene.project.tree.nodes[node].module;
    let is_read = error.summary == "Unsupported attribute";
    let owner = if is_read {
        read_resource(module, block, line, name_in(error)?)?
    } else {
        block
    };
    let used = module.uses.iter().find(|used| {
        used.place.file.path == owner.file.path && used.place.span == owner.head().span
    })?;
    let address = module.address_of(&used.local_name);
    let mut subject = scene.subject(&address)?;
    let version = &scene.project.locked(&address)?.version;
    let place = block.file.place(block.file.line_span(line));
    if let Some(fit) = subject.fit.as_mut().filter(|_| is_read) {
        fit.note_read(owner, name_in(error)?, &place, node);
    }
    let is_at_fault = |usage: &&Usage| {
        let is_named = || {
            block.head().line() == line
                && block.whole().covers_line(usage.place.line())
                && error.says(usage.last_name())
        };
        usage.place.file.path == block.file.path && (usage.place.line() == line || is_named())
    };
    // The catalog is unsure of a release between two measured ones, and this error settles it.
    if let Some(fit) = subject
        .fit
        .as_mut()
        .filter(|fit| fit.table.covers(version.major))
    {
        let is_proven = |usage: &&mut Usage| {
            is_at_fault(&&**usage)
                && error.says(usage.last_name())
                && usage.row.may_reject(usage.form, version)
        };
        fit.usages
            .iter_mut()
            .filter(is_proven)
            .for_each(|usage| usage.failed_on = Some(version.clone()));
    }
    let usage = subject
        .fit
        .as_ref()
        .and_then(|fit| fit.rejected_by(version).find(is_at_fault))
        .cloned();
    let Some(usage) = usage else {
        let is_measured = subject
            .fit
            .as_ref()
            .is_some_and(|fit| fit.table.covers(version.major));
        let is_slip =
            name_in(error).is_some_and(|name| text::misspelling_of(name, META_ARGUMENTS).is_some());
        let cause = format!(
            "{address} {version} rejects the code at {place}, which may be written for another of its majors"
        );
        let diagnosis = Diagnosis::new("unknown-major", cause)
            .about(&address)
            .at(&place)
            .quiet_if(error.says("Did you mean \""));
        let trial = Action::Trial {
            provider: address.clone(),
            only_newer: false,
        };
        return (!is_measured && !is_slip).then(|| diagnosis.cured_by([trial]));
    };
    lock_behind::of(scene, &address).or_else(|| {
        let cause = format!(
            "{}; the lock file holds {address} {version}",
            subject.evidence(&usage, version)
        );
        let diagnosis = Diagnosis::new("incompatible-major", cause)
            .about(&address)
            .at(&usage.place);
        if usage.broken_in(version).is_none() {
            return new_code(scene, &subject, &usage, version, diagnosis);
        }
        subject.state = scene.is_root().then(|| scene.state()).flatten();
        Some(old_code(
            scene,
            &subject,
            subject.fit.as_ref()?,
            version,
            diagnosis,
        ))
    })
}

/// The way forward: every edit that the locked version calls for.
fn edits(scene: &Scene, subject: &Subject, fit: &Fit, version: &Version) -> Vec<Step> {
    let mut texts: Vec<String> = Vec::new();
    for usage in fit.rejected_by(version) {
        let node = &scene.project.tree.nodes[usage.node];
        let text = match node.is_downloaded {
            true => format!(
                "take a release of {} that is written for {} {}",
                node.name(),
                subject.address.name,
                version.major
            ),
            false => format!("at {}, {}", usage.place, fit.edit_for(usage, version)),
        };
        if texts.last() != Some(&text) {
            texts.push(text);
        }
    }
    let more = texts.len().saturating_sub(LISTED_PLACES);
    texts.truncate(LISTED_PLACES);
    texts.extend((more > 0).then(|| format!("mend {more} more, which `tfguard check` lists")));
    let mut steps: Vec<Step> = texts.into_iter().map(Step::by_hand).collect();
    if let (Some(guide), Some(last)) = (fit.provider.guide(version.major), steps.last_mut()) {
        last.note = Some(format!("see {guide}"));
    }
    steps
}

fn old_code(
    scene: &Scene,
    subject: &Subject,
    fit: &Fit,
    version: &Version,
    diagnosis: Diagnosis,
) -> Diagnosis {
    let forward = edits(scene, subject, fit, version);
    match subject.choose_by_catalog(&subject.limit()) {
        Choice::Pin(pin) if scene.is_root() => diagnosis
            .then([
                scene.pin_step(subject, &pin.constraint),
                scene.reselect(subject.address),
            ])
            .or(forward)
            .cured_by(scene.reselection(subject, Some(&pin.constraint))),
        Choice::Blocked(_) => diagnosis
            .noting(why_no_pin(subject, fit, version))
            .then(forward),
        _ => diagnosis.then(forward),
    }
}

fn why_no_pin(subject: &Subject, fit: &Fit, version: &Version) -> Option<String> {
    let name = &subject.address.name;
    let Some(major) = fit.newest_runnable_major(&Constraint::default()) else {
        let other = subject
            .deadlock(&Constraint::major(version.major))
            .into_iter()
            .nth(1)?;
        return Some(format!("no pin can help: {other}"));
    };
    let limit = || {
        format!(
            "{name} {major} runs the code, but the called modules or the policy ask for \"{}\"",
            subject.limit()
        )
    };
    Some(format!(
        "no pin can help: {}",
        subject
            .state_obstacle(&Constraint::major(major))
            .unwrap_or_else(limit)
    ))
}

fn new_code(
    scene: &Scene,
    subject: &Subject,
    usage: &Usage,
    version: &Version,
    diagnosis: Diagnosis,
) -> Option<Diagnosis> {
    let (fit, release) = (subject.fit.as_ref()?, usage.first_accepted_after(version)?);
    let newer = Constraint::at_least(&Version::new(release.major, 0, 0));
    let Some(target) = fit
        .candidates(&subject.limit().and(&newer))
        .filter(|candidate| fit.runs_on(candidate))
        .last()
    else {
        let places = subject.deadlock(&newer);
        let note = match places.first() {
            Some(other) => format!("no pin can help: {other}"),
            None => format!(
                "{} {release} accepts it, but the called modules or the policy ask for \"{}\"",
                subject.address.name,
                subject.limit()
            ),
        };
        return Some(
            diagnosis
                .noting([note])
                .then(edits(scene, subject, fit, version)),
        );
    };
    let is_admitted = subject.need.constraint().highest() == Some(target.clone());
    let pin = (!is_admitted && scene.is_root()).then(|| subject.pin_for(target.major));
    let steps = pin
        .iter()
        .map(|pin| scene.pin_step(subject, pin))
        .chain([scene.reselect(subject.address)]);
    Some(
        diagnosis
            .then(steps)
            .cured_by(scene.reselection(subject, pin.as_ref())),
    )
}
