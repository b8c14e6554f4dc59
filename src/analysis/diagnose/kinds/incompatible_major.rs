use super::lock_behind;
use super::{Check, Heal, Kind};
use crate::analysis::diagnose::rejection::Rejection;
use crate::analysis::diagnose::{Commands, Diagnosis, FailureContext, Step};
use crate::analysis::pin::{Choice, RootProvider};
use crate::model::{Diagnostic, ErrorKind, ProviderAddress, SchemaFault};
use crate::schema::{self, Compatibility, Usage};
use crate::text::pattern;
use crate::version::{Constraint, Version};

pub static KIND: Kind = Kind {
    name: "incompatible-major",
    errors: &[
        "Unsupported argument",
        "Unsupported block type",
        "Unsupported attribute",
        "Invalid resource type",
        "Invalid data source",
        "Invalid Configuration for Read-Only Attribute",
        "Value for unconfigurable attribute",
    ],
    page: "
The code is written for an older or a newer major of a provider. Pin that major, or make the edit. A
typo gets no diagnosis.
",
    heal: Heal::Only("by the pin"),
    check: Check::Error(check),
    check_log: Some(check_log),
};

const LISTED_PLACES: usize = 8;

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let rejection = Rejection::from_error(context, error)?;
    let usage = rejection.usage?;
    let version = rejection.version;
    let provider = rejection.provider;
    let address = provider.address;
    if let Some(diagnosis) = lock_behind::find(context, address) {
        return Some(diagnosis);
    }
    let cause = format!(
        "{}; the lock file holds {address} {version}",
        provider.evidence(&usage, version)
    );
    let diagnosis = Diagnosis::new(&KIND, cause)
        .about(address)
        .at(&usage.location);
    if usage.broken_in(version).is_none() {
        return new_code(context, &provider, &usage, version, diagnosis);
    }
    let compatibility = provider.compatibility.as_ref()?;
    Some(old_code(
        context,
        &provider,
        compatibility,
        version,
        diagnosis,
    ))
}

fn check_log(commands: &Commands, error: &Diagnostic) -> Option<Diagnosis> {
    let ErrorKind::Schema { fault, name, .. } = &error.kind else {
        return None;
    };
    // An attribute that an expression reads belongs to another block than the one that the error names.
    if *fault == SchemaFault::UnknownAttribute {
        return None;
    }
    let (file, line) = error.location.as_ref()?;
    let block =
        pattern!(r#"^(resource|data|provider) "([\w-]+)""#).captures(error.context.as_ref()?)?;
    let address = ProviderAddress::implied(block[2].split('_').next()?);
    let owner = match &block[1] {
        "provider" => "provider".into(),
        mode => format!("{mode}.{}", &block[2]),
    };
    let name = name.as_deref().or(error.argument.as_deref());
    let is_block = *fault == SchemaFault::UnknownBlock;
    let (usage, version) = Usage::removed(&address, &owner, name, is_block)?;
    let pin = schema::provider(&address)?.pin(usage.last_accepted_before(&version)?.major);
    let cause = format!(
        "{file}:{line} uses {}",
        usage.clash_with(&address.name, &version)
    );
    let edit = Step::by_hand(format!(
        "pin {address} to \"{pin}\" in the root, unless a newer major has written the state"
    ));
    let diagnosis = Diagnosis::new(&KIND, cause).about(&address);
    Some(diagnosis.with_steps([edit, commands.init_upgrade()]))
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
