use super::{Check, Heal, Kind};
use crate::analysis::diagnose::earlier::earlier_release_note;
use crate::analysis::diagnose::{Action, Commands, Diagnosis, FailureContext, Step, Suspicion};
use crate::config::{StateResource, reference_to};
use crate::diagnostic::{Diagnostic, ErrorKind};

pub static KIND: Kind = Kind {
    name: "unreadable-state",
    errors: &[
        "no schema available for",
        "Failed to decode resource from state",
        "Unable to Read Previously Saved State",
        "Unable to Upgrade Resource State",
        "missing expected {",
    ],
    page: "
The state holds a type of resource, an attribute or a value that the locked release of its provider
cannot read. Go to a release that can. A new major may read only what the last releases of the one before
it wrote, so refresh the state with the newest of those first. Removing the resource from the state would orphan it.
",
    heal: Heal::Only("by trial"),
    check: Check::Error(check),
    check_log: Some(check_log),
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let ErrorKind::UnreadableState {
        instance,
        may_be_too_old,
    } = &error.kind
    else {
        return None;
    };
    let resource = match instance {
        Some(instance) => {
            let mut resources = context.state()?.resources.iter();
            resources.find(|resource| resource.has_instance(instance))?
        }
        None => resource_at(context, error)?,
    };
    let address = &resource.provider;
    let provider = context.provider(address)?;
    let locked = &context.project.locked(address)?.version;
    let cause = format!(
        "the state holds {}, which {address} {locked} cannot read",
        resource.address
    );
    let earlier = context.earlier_release(address);
    let has_gone_down = earlier
        .as_ref()
        .is_some_and(|it| it.version.major > locked.major);
    let is_too_old = *may_be_too_old && !has_gone_down && locked.major > 0;
    let trial = Action::Trial {
        provider: address.clone(),
        suspicion: if is_too_old {
            Suspicion::OlderState
        } else {
            Suspicion::State
        },
    };
    let diagnosis = Diagnosis::new(&KIND, cause)
        .about(address)
        .with_notes(earlier_release_note(&provider, earlier.as_ref()))
        .cured_by([trial]);
    if !is_too_old {
        return Some(diagnosis);
    }
    let name = &address.name;
    let (old, new) = (locked.major - 1, locked.major);
    let through = format!(
        "to stay on {name} {new}: with the code as it was, take the newest {name} {old}, run `apply -refresh-only` to bring the state up to date, and then move again"
    );
    Some(diagnosis.with_alternative([Step::by_hand(through)]))
}

/// The state's resource for the block that the error points at.
fn resource_at<'a>(context: &'a FailureContext, error: &Diagnostic) -> Option<&'a StateResource> {
    let block = error.site_in(context.project)?.block;
    let reference = reference_to(block);
    let mut resources = context.state()?.resources.iter();
    resources.find(|resource| {
        resource.resource_type == block.label(0) && resource.address.ends_with(&reference)
    })
}

fn check_log(commands: &Commands, error: &Diagnostic) -> Option<Diagnosis> {
    let ErrorKind::UnreadableState { instance, .. } = &error.kind else {
        return None;
    };
    let cause = format!(
        "the state holds {}, which the selected release of its provider cannot read",
        instance.as_ref()?
    );
    let pin = Step::by_hand("pin the provider to the release that last applied this");
    Some(Diagnosis::new(&KIND, cause).with_steps([pin, commands.init_upgrade()]))
}
