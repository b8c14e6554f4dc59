//! A constraint excludes the locked version.

use super::{Diagnosis, FailureContext, Step};
use crate::analysis::pin::RootProvider;
use crate::model::{Diagnostic, InModule, ProviderAddress, WrittenConstraint};
use crate::version::{Constraint, Version};

pub const PHRASES: [&str; 2] = [
    "does not match configured version constraint",
    "doesn't match the updated version constraints",
];

pub fn diagnose(context: &FailureContext, error: &Diagnostic) -> Vec<Diagnosis> {
    let providers = if error.says_any(&PHRASES) {
        context.providers_in(error)
    } else {
        Vec::new()
    };
    providers
        .iter()
        .filter_map(|address| of(context, address))
        .collect()
}

/// One provider that is behind, and the constraint that excludes it.
struct ExcludedLock<'a> {
    provider: RootProvider<'a>,
    locked: &'a Version,
    party: &'a InModule<WrittenConstraint>,
    /// Why the state does not let it go where the constraints point.
    obstacle: Option<String>,
}

impl<'a> ExcludedLock<'a> {
    fn find(context: &'a FailureContext, address: &ProviderAddress) -> Option<Self> {
        let (requirement, locked) = (
            context.project.tree.requirements.get(address)?,
            &context.project.locked(address)?.version,
        );
        let (party, wanted) = (
            requirement.excluding(locked)?,
            Some(requirement.constraint()).filter(Constraint::is_satisfiable)?,
        );
        let provider = context.provider(address)?;
        Some(Self {
            obstacle: provider.state_obstacle(&wanted),
            provider,
            locked,
            party,
        })
    }

    fn cause(&self) -> String {
        let RootProvider {
            address, project, ..
        } = self.provider;
        format!(
            "the lock file holds {address} {}, but {}",
            self.locked,
            project.tree.demand(self.party)
        )
    }

    fn diagnosis(&self) -> Diagnosis {
        Diagnosis::new("lock-behind", self.cause())
            .about(self.provider.address)
            .at(&self.party.location)
    }
}

/// One `init -upgrade` cures every provider that is behind, so they share a diagnosis.
pub fn of(context: &FailureContext, address: &ProviderAddress) -> Option<Diagnosis> {
    let own = ExcludedLock::find(context, address)?;
    if let Some(obstacle) = own.obstacle.clone() {
        let step = Step::by_hand(format!(
            "at {}, allow {} again",
            own.party.location, own.locked
        ));
        return Some(own.diagnosis().with_notes([obstacle]).with_steps([step]));
    }
    let all = context
        .project
        .tree
        .requirements
        .keys()
        .filter_map(|address| ExcludedLock::find(context, address));
    let all: Vec<ExcludedLock> = all.filter(|lag| lag.obstacle.is_none()).collect();
    let (first, others) = all.split_first()?;
    let addresses: Vec<&ProviderAddress> = all.iter().map(|lag| lag.provider.address).collect();
    let diagnosis = first
        .diagnosis()
        .with_notes(others.iter().map(ExcludedLock::cause))
        .with_steps([context.reselect_all(&addresses)]);
    let other_providers = others
        .iter()
        .map(|lag| lag.provider.address.clone())
        .collect();
    // `heal` comes to the others in its next rounds.
    Some(
        Diagnosis {
            other_providers,
            ..diagnosis
        }
        .cured_by(context.reselection(&first.provider, None)),
    )
}
