use super::{Check, Heal, Kind};
use crate::analysis::diagnose::{Action, Commands, Diagnosis, FailureContext, Step, Suspicion};
use crate::analysis::pin::RootProvider;
use crate::config::{State, StateResource};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::version::Constraint;

pub static KIND: Kind = Kind {
    name: "state-from-newer-provider",
    errors: &[
        "Resource instance managed by newer provider version",
        "failed to decode identity",
    ],
    page: "
The provider went down after a newer release wrote the state. Raise the pin.
",
    heal: Heal::Yes,
    check: Check::Error(check),
    check_log: Some(check_log),
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let instance = match &error.kind {
        ErrorKind::StateFromNewerProvider { instance } => Some(instance),
        ErrorKind::UnknownIdentity => error.subject.as_ref(),
        _ => return None,
    };
    let state = context.state()?;
    let resource = match instance {
        Some(instance) => state
            .resources
            .iter()
            .find(|it| it.has_instance(instance))?,
        None => only_one_with_an_identity(state)?,
    };
    let instance = instance.unwrap_or(&resource.address);
    let address = &resource.provider;
    let provider = context.provider(address)?;
    let locked = &context.project.locked(address)?.version;

    let cause = format!(
        "a newer release of {address} wrote the state of {instance}, which the locked {locked} cannot read"
    );
    let mut diagnosis = Diagnosis::new(&KIND, cause).about(address);
    for written in &provider.requirement.constraints {
        if written.constraint.is_bounded() {
            diagnosis.notes.push(context.project.tree.demand(written));
            diagnosis.location.get_or_insert(written.location.clone());
        }
    }

    // The catalog holds no identities, so only a plan tells which release knows this one.
    let major = newest_major_that_reads(&provider, state, resource, locked.major);
    let Some(major) = major.filter(|_| error.kind != ErrorKind::UnknownIdentity) else {
        return Some(diagnosis.cured_by([Action::Trial {
            provider: address.clone(),
            suspicion: Suspicion::NewerState,
        }]));
    };
    let series = Constraint::major(major);
    if !series.overlaps(&provider.limit()) {
        let widen = Step::by_hand(format!(
            "the state needs {} {major}: make the called modules and the policy allow it",
            address.name
        ));
        return Some(diagnosis.with_steps([widen, context.reselect(address)]));
    }
    let mut pin = None;
    if provider.requirement.constraint().highest() != series.highest() {
        pin = Some(provider.pin_for(major));
    }
    let diagnosis = diagnosis.with_steps(context.reselection_steps(&provider, pin.as_ref()));
    Some(diagnosis.cured_by(context.reselection(&provider, pin.as_ref())))
}

/// A resource with an identity, if all such are of one provider.
fn only_one_with_an_identity(state: &State) -> Option<&StateResource> {
    let mut resources = state.resources.iter().filter(|it| it.has_identity);
    let first = resources.next()?;
    resources
        .all(|it| it.provider == first.provider)
        .then_some(first)
}

fn check_log(commands: &Commands, error: &Diagnostic) -> Option<Diagnosis> {
    let ErrorKind::StateFromNewerProvider { instance } = &error.kind else {
        return None;
    };
    let cause = format!("a newer release of its provider wrote the state of {instance}");
    let raise =
        Step::by_hand("raise the provider's constraint to the release that last applied this");
    Some(Diagnosis::new(&KIND, cause).with_steps([raise, commands.init_upgrade()]))
}

fn newest_major_that_reads(
    provider: &RootProvider,
    state: &State,
    resource: &StateResource,
    locked_major: u64,
) -> Option<u64> {
    let compatibility = provider.compatibility.as_ref()?;
    let table = &compatibility.table;
    table.majors().into_iter().rfind(|&major| {
        major >= locked_major
            && table
                .schema_version(&resource.resource_type, major)
                .is_some()
            && compatibility
                .unreadable_by(major, state, provider.address)
                .is_none()
    })
}
