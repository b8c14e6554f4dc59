use super::lock_behind;
use super::{Check, Heal, Kind};
use crate::analysis::diagnose::earlier::earlier_release_note;
use crate::analysis::diagnose::rejection::{Cause, Rejection};
use crate::analysis::diagnose::{Action, Commands, Diagnosis, FailureContext, Step, Suspicion};
use crate::analysis::pin::{Choice, RootProvider};
use crate::config::ProviderAddress;
use crate::diagnostic::{Diagnostic, ErrorKind, SchemaFault};
use crate::schema::{self, Compatibility, Usage};
use crate::text::pattern;
use crate::version::{Constraint, Version};

pub static KIND: Kind = Kind {
    name: "incompatible-major",
    errors: &[
        "Unsupported argument",
        "Unsupported block type",
        "Unsupported attribute",
        "Missing required argument",
        "Invalid index",
        "Invalid resource type",
        "Invalid data source",
        "Invalid Configuration for Read-Only Attribute",
        "Value for unconfigurable attribute",
    ],
    page: "
The code is written for an older or a newer major of a provider. Pin that major, or move the code
forward with `tfguard upgrade`. If a later release undid the break, go there and leave the code. A typo
gets no diagnosis.
",
    heal: Heal::Only("by the pin, or else by `upgrade`'s rewrites"),
    check: Check::Error(check),
    check_log: Some(check_log),
};

const LISTED_PLACES: usize = 8;

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let rejection = Rejection::from_error(context, error)?;
    let Cause::Break(usage) = &rejection.cause else {
        return None;
    };
    let provider = &rejection.provider;
    let address = provider.address;
    let version = rejection.version;
    if let Some(diagnosis) = lock_behind::find(context, address) {
        return Some(diagnosis);
    }
    let cause = format!(
        "{}; the lock file holds {address} {version}",
        provider.evidence(usage, version)
    );
    let earlier = context.earlier_release(address);
    let diagnosis = Diagnosis::new(&KIND, cause)
        .about(address)
        .at(&usage.location)
        .with_notes(earlier_release_note(provider, earlier.as_ref()));
    let known = KnownBreak {
        context,
        provider,
        compatibility: provider.compatibility.as_ref()?,
        version,
    };
    if usage.broken_in(version).is_some() {
        let mut diagnosis = known.with_old_code(diagnosis);
        if diagnosis.cure.is_empty() {
            // No pin can help, but a newer release of the module may.
            diagnosis.cure.extend(context.module_trial(error));
        }
        if known.upgrade().is_some() && context.is_root() {
            let trials = diagnosis
                .cure
                .iter()
                .take_while(|it| it.is_a_trial())
                .count();
            diagnosis
                .cure
                .insert(trials, Action::Rewrite(address.clone()));
        }
        return Some(diagnosis);
    }
    known.with_new_code(usage, diagnosis)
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

/// Code that the catalog knows to fail on the locked version.
struct KnownBreak<'a> {
    context: &'a FailureContext<'a>,
    provider: &'a RootProvider<'a>,
    compatibility: &'a Compatibility,
    version: &'a Version,
}

impl KnownBreak<'_> {
    /// The way forward: every edit that the locked version calls for.
    fn edits(&self) -> Vec<Step> {
        let rejected = self.compatibility.rejected_by(self.version);
        let mut texts: Vec<String> = rejected.map(|usage| self.edit_for(usage)).collect();
        texts.dedup();
        if texts.len() > LISTED_PLACES {
            let more = texts.split_off(LISTED_PLACES).len();
            texts.push(format!("fix {more} more, which `tfguard check` lists"));
        }
        let mut steps: Vec<Step> = texts.into_iter().map(Step::by_hand).collect();
        if let Some(guide) = self.compatibility.provider.guide(self.version.major)
            && let Some(last) = steps.last_mut()
        {
            last.note = Some(format!("see {guide}"));
        }
        steps
    }

    /// The way forward by a rewrite, which cannot edit a download.
    fn upgrade(&self) -> Option<Step> {
        let tree = &self.context.project.tree;
        let mut rejected = self.compatibility.rejected_by(self.version);
        if rejected.any(|usage| tree[usage.node].is_downloaded) {
            return None;
        }
        let address = self.provider.address;
        let major = self.version.major;
        let note = format!(
            "rewrites the code for {} {major}, or lists what stands in the way",
            address.name
        );
        Some(
            self.context
                .commands
                .upgrade(address, major)
                .with_note(note),
        )
    }

    fn edit_for(&self, usage: &Usage) -> String {
        let node = &self.context.project.tree[usage.node];
        if node.is_downloaded {
            return format!(
                "take a release of {} that is written for {} {}",
                node.name(),
                self.provider.address.name,
                self.version.major
            );
        }
        let edit = self.compatibility.edit_for(usage, self.version);
        format!("at {}, {edit}", usage.location)
    }

    fn trial(&self) -> [Action; 1] {
        [Action::Trial {
            provider: self.provider.address.clone(),
            suspicion: Suspicion::Code,
        }]
    }

    /// The catalog's releases that run the code and may be selected, oldest first.
    fn releases_that_run(&self) -> Vec<&Version> {
        let limit = self.provider.limit();
        let releases = self.compatibility.table.releases().iter();
        releases
            .filter(|release| limit.allows(release) && self.compatibility.runs_on(release))
            .collect()
    }

    fn with_old_code(&self, diagnosis: Diagnosis) -> Diagnosis {
        let context = self.context;
        let provider = self.provider;
        if !context.is_root() {
            return diagnosis.with_steps(self.edits());
        }
        let running = self.releases_that_run();
        if let Some(later) = running.iter().find(|release| **release > self.version) {
            return self.with_later_release(later, diagnosis);
        }
        let choice = provider.choose_by_catalog(&provider.limit());
        if let Choice::Pin(pin) = choice {
            let pin = Some(&pin.constraint);
            let mut diagnosis = diagnosis.with_steps(context.reselection_steps(provider, pin));
            diagnosis
                .alternatives
                .extend(self.upgrade().map(|step| vec![step]));
            return diagnosis
                .with_alternative(self.edits())
                .cured_by(context.reselection(provider, pin));
        }
        // The break came within a major, so only trials can tell the last release before it.
        if let Some(older) = running.last()
            && provider
                .state_obstacle(&Constraint::exactly(older))
                .is_none()
        {
            let note = format!("{} {older} accepts it", provider.address.name);
            return diagnosis.with_note(note).cured_by(self.trial());
        }
        let mut diagnosis = diagnosis.with_steps(self.edits());
        diagnosis
            .alternatives
            .extend(self.upgrade().map(|step| vec![step]));
        match choice {
            Choice::Blocked(_) => diagnosis.with_notes(self.why_no_pin()),
            _ => diagnosis,
        }
    }

    /// A later release undid the break, so the code needs no edit.
    fn with_later_release(&self, later: &Version, diagnosis: Diagnosis) -> Diagnosis {
        let provider = self.provider;
        let wanted = provider.requirement.constraint();
        let newest = self.compatibility.newest_within(&wanted);
        let mut pin = None;
        if !newest.is_some_and(|newest| newest >= *later && self.compatibility.runs_on(&newest)) {
            pin = Some(provider.pin_around(later));
        }
        diagnosis
            .with_note(format!(
                "{} {later} accepts it again",
                provider.address.name
            ))
            .with_steps(self.context.reselection_steps(provider, pin.as_ref()))
            .cured_by(self.trial())
    }

    fn why_no_pin(&self) -> Option<String> {
        let provider = self.provider;
        let runnable = self
            .compatibility
            .newest_runnable_major(&Constraint::default());
        let Some(major) = runnable else {
            let obstacles = provider.deadlock(&Constraint::major(self.version.major));
            return Some(format!("no pin can help: {}", obstacles.get(1)?));
        };
        if let Some(obstacle) = provider.state_obstacle(&Constraint::major(major)) {
            return Some(format!("no pin can help: {obstacle}"));
        }
        Some(format!(
            "no pin can help: {} {major} runs the code, but the called modules or the policy ask for \"{}\"",
            provider.address.name,
            provider.limit()
        ))
    }

    fn with_new_code(&self, usage: &Usage, diagnosis: Diagnosis) -> Option<Diagnosis> {
        let context = self.context;
        let provider = self.provider;
        let release = usage.first_accepted_after(self.version)?;
        let newer = Constraint::at_least(&Version::new(release.major, 0, 0));
        let allowed = provider.limit().and(&newer);
        let candidates = self.compatibility.candidates(&allowed);
        let nearest = candidates
            .filter(|candidate| self.compatibility.runs_on(candidate))
            .last();
        let Some(target) = nearest else {
            let note = match provider.deadlock(&newer).first() {
                Some(other) => format!("no pin can help: {other}"),
                None => format!(
                    "{} {release} accepts it, but the called modules or the policy ask for \"{}\"",
                    provider.address.name,
                    provider.limit()
                ),
            };
            return Some(diagnosis.with_note(note).with_steps(self.edits()));
        };
        let is_allowed = provider.requirement.constraint().highest().as_ref() == Some(&target);
        let mut pin = None;
        if !is_allowed && context.is_root() {
            pin = Some(provider.pin_for(target.major));
        }
        let diagnosis = diagnosis.with_steps(context.reselection_steps(provider, pin.as_ref()));
        Some(diagnosis.cured_by(context.reselection(provider, pin.as_ref())))
    }
}
