use super::{Check, Heal, Kind};
use crate::analysis::diagnose::{Commands, Diagnosis, FailureContext, Step};
use crate::analysis::pin::RootProvider;
use crate::config::{InModule, ProviderAddress, WrittenConstraint};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::version::{Constraint, Version, next_breaking, series_start};

pub static KIND: Kind = Kind {
    name: "lock-behind",
    errors: &["does not match configured version constraint; must use terraform init -upgrade", "Inconsistent dependency lock file: doesn't match the updated version constraints"],
    page: "
A constraint excludes the locked version. `init -upgrade` cures it, and may move other providers too.
If a module has drifted to a release that needs another major of the provider, take the module back.
",
    heal: Heal::Yes,
    check: Check::EachProvider(check),
    check_log: Some(check_log),
};

fn check(
    context: &FailureContext,
    error: &Diagnostic,
    address: &ProviderAddress,
) -> Option<Diagnosis> {
    if !matches!(error.kind, ErrorKind::LockExcluded { .. }) {
        return None;
    }
    let behind = find(context, address)?;
    let Some(module) = context
        .modules_that_constrain(error, address)
        .into_iter()
        .next()
    else {
        return Some(behind);
    };
    let lock = ExcludedLock::find(context, address)?;
    let is_wanted = !lock
        .provider
        .requirement
        .own_constraint()
        .allows(lock.locked);
    if is_wanted || !lock.must_change_major() {
        return Some(behind.with_notes(module.history()));
    }
    if module.was_moved_on_purpose() || !module.may_have_changed_major() {
        // A person may well want the new major. `heal` takes it only if nothing else cures.
        let cure = [&[module.trial()], &behind.cure[..]].concat();
        return Some(behind.with_notes(module.history()).cured_by(cure));
    }
    // The module has moved by itself, so taking it back changes least.
    let cause = format!(
        "{} needs another major of {address} than the lock file holds",
        module.subject()
    );
    let mut moved = module
        .diagnosis(&KIND, cause)
        .about(address)
        .with_note(lock.cause());
    moved.alternatives.push(behind.steps);
    moved.cure.extend(behind.cure);
    Some(moved)
}

fn check_log(commands: &Commands, error: &Diagnostic) -> Option<Diagnosis> {
    if !matches!(error.kind, ErrorKind::LockExcluded { .. }) {
        return None;
    }
    let address = error.provider(commands.tool)?;
    let cause = format!("a constraint excludes the locked version of {address}");
    let upgrade = commands
        .init_upgrade()
        .with_note("this may move the other providers too");
    let heal = commands
        .heal()
        .with_note(format!("moves {} only", address.name));
    let diagnosis = Diagnosis::new(&KIND, cause).about(&address);
    Some(diagnosis.with_steps([upgrade]).with_alternative([heal]))
}

/// One provider that is behind, and the constraint that excludes it.
struct ExcludedLock<'a> {
    provider: RootProvider<'a>,
    locked: &'a Version,
    excluded_by: &'a InModule<WrittenConstraint>,
    /// Why the state does not let it go where the constraints point.
    obstacle: Option<String>,
}

impl<'a> ExcludedLock<'a> {
    fn find(context: &'a FailureContext, address: &ProviderAddress) -> Option<Self> {
        let requirement = context.requirement(address)?;
        let locked = &context.project.locked(address)?.version;
        let excluded_by = requirement.excluding(locked)?;
        let wanted = requirement.constraint();
        if !wanted.is_satisfiable() {
            return None;
        }
        let provider = context.provider(address)?;
        Some(Self {
            obstacle: provider.state_obstacle(&wanted),
            provider,
            locked,
            excluded_by,
        })
    }

    fn must_change_major(&self) -> bool {
        let series = Constraint::at_least(&series_start(self.locked))
            .and(&Constraint::below(&next_breaking(self.locked)));
        !self.provider.requirement.constraint().overlaps(&series)
    }

    fn cause(&self) -> String {
        format!(
            "the lock file holds {} {}, but {}",
            self.provider.address,
            self.locked,
            self.provider.project.tree.demand(self.excluded_by)
        )
    }

    fn diagnosis(&self) -> Diagnosis {
        Diagnosis::new(&KIND, self.cause())
            .about(self.provider.address)
            .at(&self.excluded_by.location)
    }
}

/// One `init -upgrade` cures every provider that is behind, so they share a diagnosis.
pub fn find(context: &FailureContext, address: &ProviderAddress) -> Option<Diagnosis> {
    let own = ExcludedLock::find(context, address)?;
    if let Some(obstacle) = &own.obstacle {
        let location = &own.excluded_by.location;
        let step = Step::by_hand(format!("at {location}, allow {} again", own.locked));
        return Some(own.diagnosis().with_note(obstacle).with_steps([step]));
    }
    let required = context.project.tree.requirements.keys();
    let behind: Vec<ExcludedLock> = required
        .filter_map(|address| ExcludedLock::find(context, address))
        .filter(|lock| lock.obstacle.is_none())
        .collect();
    let addresses: Vec<&ProviderAddress> =
        behind.iter().map(|lock| lock.provider.address).collect();
    let (first, others) = behind.split_first()?;
    let mut diagnosis = first
        .diagnosis()
        .with_steps([context.reselect_all(&addresses)]);
    for other in others {
        diagnosis.notes.push(other.cause());
        diagnosis
            .other_providers
            .push(other.provider.address.clone());
    }
    // `heal` comes to the others in its next rounds.
    Some(diagnosis.cured_by(context.reselection(&first.provider, None)))
}
