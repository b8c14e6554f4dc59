use super::{Check, Heal, Kind};
use crate::analysis::diagnose::module_move::ModuleMove;
use crate::analysis::diagnose::{Commands, Diagnosis, FailureContext, Step};
use crate::config::{ProviderAddress, ProviderRequirement};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::version::Version;

pub static KIND: Kind = Kind {
    name: "conflicting-constraints",
    errors: &[
        "does not match configured version constraint",
        "no available releases match the given constraints",
    ],
    page: "
Two modules' constraints exclude each other, so Terraform's advice to upgrade cannot work. Widen
one, or move the root's pin with `tfguard upgrade`. If a module's new release brought the conflict,
take the module back, which `heal` does.
",
    heal: Heal::Only("for a downloaded module, by trial"),
    check: Check::EachProvider(check),
    check_log: Some(check_log),
};

fn check(
    context: &FailureContext,
    error: &Diagnostic,
    address: &ProviderAddress,
) -> Option<Diagnosis> {
    if !matches!(
        error.kind,
        ErrorKind::LockExcluded { .. } | ErrorKind::NoMatchingRelease { .. }
    ) {
        return None;
    }
    let diagnosis = between_constraints(context, address)?;
    let modules = context.modules_that_constrain(error, address);
    let Some(module) = modules.first() else {
        return Some(diagnosis);
    };
    let trials = modules.iter().map(ModuleMove::trial);
    if module.was_moved_on_purpose() || !module.may_have_drifted() {
        return Some(diagnosis.with_notes(module.history()).cured_by(trials));
    }
    // The module has moved by itself, so taking it back changes least.
    let cause = format!(
        "{} asks for a version of {address} that the other constraints exclude",
        module.subject()
    );
    let mut moved = module
        .diagnosis(&KIND, cause)
        .about(address)
        .with_notes(diagnosis.notes);
    moved.alternatives.push(diagnosis.steps);
    Some(moved.cured_by(trials))
}

fn between_constraints(context: &FailureContext, address: &ProviderAddress) -> Option<Diagnosis> {
    let tree = &context.project.tree;
    let requirement = context.requirement(address)?;
    let parties = requirement.conflict();
    let cause = format!("no version of {address} can meet all of its constraints");
    let diagnosis = Diagnosis::new(&KIND, cause)
        .about(address)
        .at(&parties.first()?.location)
        .with_notes(parties.iter().map(|party| tree.demand(party)));

    if let Some(floor) = floor_above_the_pin(requirement) {
        let upgrade = context
            .commands
            .upgrade(address, floor.major)
            .with_note("moves the root's pin, or lists what stands in the way");
        let go_back =
            Step::by_hand("keep the pin, and go back to a release of the module that accepts it");
        let diagnosis = diagnosis.with_steps([upgrade, context.commands.init()]);
        return Some(diagnosis.with_alternative([go_back]));
    }
    let lowest = parties
        .iter()
        .min_by_key(|party| party.constraint.highest())?;
    let module = &tree[lowest.module];
    let edit = if module.is_downloaded {
        format!("take a release of {} that allows more", module.name())
    } else {
        format!("widen \"{}\" at {}", lowest.constraint, lowest.location)
    };
    let step = Step::by_hand(format!("{edit}, or lower the other constraints"));
    Some(diagnosis.with_steps([step, context.commands.init()]))
}

/// The lowest version that the called modules allow, if the root's own pin ends below it.
fn floor_above_the_pin(requirement: &ProviderRequirement) -> Option<Version> {
    let floor = requirement.modules_constraint().lowest()?;
    let ceiling = requirement
        .own_constraints()
        .filter_map(|written| written.constraint.highest())
        .min()?;
    if ceiling < floor { Some(floor) } else { None }
}

fn check_log(commands: &Commands, error: &Diagnostic) -> Option<Diagnosis> {
    let wanted = match &error.kind {
        ErrorKind::LockExcluded { wanted } | ErrorKind::NoMatchingRelease { wanted } => {
            wanted.as_ref()?
        }
        _ => return None,
    };
    if wanted.is_satisfiable() {
        return None;
    }
    let address = error.provider(commands.tool)?;
    let cause = format!("no version of {address} can meet \"{wanted}\"");
    let step = Step::by_hand(
        "run `tfguard check` in the project to see each constraint's place, and widen one",
    );
    Some(
        Diagnosis::new(&KIND, cause)
            .about(&address)
            .with_steps([step]),
    )
}
