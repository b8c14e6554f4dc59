//! What an error shows on its own, when the project is not at hand.

use super::helm_set::Fault;
use super::{
    Commands, Diagnosis, Step, checksums, legacy_address, lock_behind, major, malformed_lock,
    newer_state, not_found, not_installed, platform, read_only_lock, removed_configuration,
    saved_plan,
};
use crate::model::{Diagnostic, ProviderAddress};
use crate::schema::{self, Usage};
use crate::text::pattern;
use crate::version::Constraint;

pub fn diagnose(commands: &Commands, error: &Diagnostic) -> Option<Diagnosis> {
    let helm_value = |fault: Fault| {
        let (Fault::NotAList(name) | Fault::Comma(name)) = fault;
        fault.advice(name)
    };
    saved_plan::diagnose(commands, error)
        .or_else(|| Fault::from_error(error).map(helm_value))
        .or_else(|| {
            removed_configuration::module_in(error)
                .map(|module| removed_configuration::advice(commands, module))
        })
        .or_else(|| schema(commands, error))
        .or_else(|| state(commands, error))
        .or_else(|| lock(commands, error))
        .or_else(|| quoted_reference(error))
        .or_else(|| selection(commands, error))
}

fn schema(commands: &Commands, error: &Diagnostic) -> Option<Diagnosis> {
    let context = pattern!(r#"^(resource|data|provider) "([\w-]+)""#).captures(
        error
            .context
            .as_ref()
            .filter(|_| major::is_schema_error(error))?,
    )?;
    let address = ProviderAddress::implied(context[2].split('_').next()?);
    let owner = if &context[1] == "provider" {
        "provider".into()
    } else {
        format!("{}.{}", &context[1], &context[2])
    };
    let (file, line) = error.location.as_ref()?;
    let name = major::name_in(error).or(error.argument.as_deref());
    // An attribute that an expression reads belongs to another block than the one that the error names.
    let (usage, version) = Usage::removed(&address, &owner, name, error.says("Blocks of type"))
        .filter(|_| error.summary != "Unsupported attribute")?;
    let pin = schema::provider(&address)?.pin(usage.last_accepted_before(&version)?.major);
    let cause = format!(
        "{file}:{line} uses {}",
        usage.clash_with(&address.name, &version)
    );
    let step = Step::by_hand(format!(
        "pin {address} to \"{pin}\" in the root, unless a newer major has written the state"
    ));
    Some(
        Diagnosis::new("incompatible-major", cause)
            .about(&address)
            .with_steps([step, commands.init_upgrade()]),
    )
}

fn state(commands: &Commands, error: &Diagnostic) -> Option<Diagnosis> {
    if let Some(resource) = newer_state::resource_in(error) {
        let cause = format!("a newer release of its provider wrote the state of {resource}");
        let step =
            Step::by_hand("raise the provider's constraint to the release that last applied this");
        return Some(
            Diagnosis::new("state-from-newer-provider", cause)
                .with_steps([step, commands.init_upgrade()]),
        );
    }
    let name = legacy_address::name_in(error)?;
    let to = legacy_address::successor(name, None);
    let command = commands.terraform(&[
        "state",
        "replace-provider",
        "--",
        &format!("-/{name}"),
        &to.to_string(),
    ]);
    let cause = format!("the state names the provider {name} without a namespace");
    Some(Diagnosis::new("legacy-address", cause).with_steps([
        command.with_note("give the source that the code uses"),
        commands.init(),
    ]))
}

fn lock(commands: &Commands, error: &Diagnostic) -> Option<Diagnosis> {
    if error.says(read_only_lock::SUMMARY) {
        let steps = [
            commands
                .init()
                .with_note("once, where the lock file may change"),
            Step::by_hand("commit .terraform.lock.hcl"),
        ];
        return Some(
            Diagnosis::new(
                "read-only-lock",
                "the committed lock file does not list the providers that the code needs",
            )
            .with_steps(steps),
        );
    }
    let step = Step::by_hand(
        "fix .terraform.lock.hcl or restore it from version control, which keeps its versions",
    );
    malformed_lock::is_about_lock(error)
        .then(|| Diagnosis::new("malformed-lock", "the lock file is damaged").with_steps([step]))
}

fn quoted_reference(error: &Diagnostic) -> Option<Diagnosis> {
    let reference = error.capture(pattern!(r#"(?:parsing|parse|got|Value:|value) \\?"?((?:var|local)\.[\w.-]+|(?:module|data|[a-z]+_\w+)\.[\w-]+\.[\w.-]*\w)\\?(?:"|$)"#))?;
    let cause = format!(
        "a provider was given the text {reference}, which looks like a reference in quotes"
    );
    Some(
        Diagnosis::new("quoted-reference", cause).with_steps([Step::by_hand(format!(
            "find \"{reference}\" in the code, and remove its quotes"
        ))]),
    )
}

fn selection(commands: &Commands, error: &Diagnostic) -> Option<Diagnosis> {
    let address = error.providers(commands.tool).into_iter().next()?;
    let wanted = error
        .capture(pattern!(
            r#"constraints? "?((?:[<>=!~]* ?[0-9][\w.+-]*(?:, )?)+)"#
        ))
        .and_then(|text| Constraint::parse(text).ok());
    let requirers = || {
        commands
            .terraform(&["providers"])
            .with_note("this shows which module asks for what")
    };
    let diagnosis = if let Some(wanted) = wanted.filter(|wanted| !wanted.is_satisfiable()) {
        Diagnosis::new(
            "conflicting-constraints",
            format!("no version of {address} can meet \"{wanted}\""),
        )
        .with_steps([Step::by_hand(
            "run `tfguard check` in the project to see each constraint's place, and widen one",
        )])
    } else if error.says_any(&lock_behind::PHRASES) {
        Diagnosis::new(
            "lock-behind",
            format!("a constraint excludes the locked version of {address}"),
        )
        .with_steps([commands
            .init_upgrade()
            .with_note("this may move the other providers too")])
        .with_alternative([commands
            .heal()
            .with_note(format!("moves {} only", address.name))])
    } else if checksums::is_mismatch(error) {
        checksums::advice(commands, &address)
    } else if error.says_any(&not_installed::STALE) || error.says("no version is selected") {
        Diagnosis::new(
            "stale-plugins",
            format!("{address} is not installed as the code and the lock file ask"),
        )
        .with_steps([commands.init().with_note("this keeps every locked version")])
    } else if let Some(new) =
        schema::moved_to(&address).filter(|_| error.says_any(&not_found::PHRASES))
    {
        Diagnosis::new("moved-provider", format!("{address} is published as {new}")).with_steps([
            requirers(),
            Step::by_hand(format!(
                "write source = \"{new}\" in each module that uses it"
            )),
        ])
    } else {
        let (platform, successor) = (platform::platform_in(error)?, schema::archived(&address)?);
        Diagnosis::new("provider-unavailable", format!("{address} is archived and has no build for {platform}"))
            .with_notes([successor])
            .with_steps([Step::by_hand(
                "run `tfguard init` in the project, to learn whether the code or the state still needs it",
            )])
    };
    Some(diagnosis.about(&address))
}
