//! The move of a provider that a module's new release needs.

use anyhow::Result;

use crate::config::ProviderAddress;
use crate::engine::{Move, Pin, Place, Root};
use crate::version::{Constraint, Version, next_breaking};

/// To the newest release of the first major that will do. `None` if the provider would have to go
/// down, or the policy allows no such release.
pub(in crate::engine) fn companion(
    root: &Root,
    address: &ProviderAddress,
    needed: &Constraint,
    moves: &[Move],
) -> Result<Option<Move>> {
    let project = &root.project;
    let newest = |range: &Constraint| -> Result<Option<Version>> {
        let offer = root.engine.releases.offer(project, address, range)?;
        Ok(offer.map(|offer| offer.version))
    };
    let requirement = project.tree.requirements.get(address);
    let from = match project.locked(address) {
        Some(locked) => Some(locked.version.clone()),
        None => newest(&requirement.map(|it| it.constraint()).unwrap_or_default())?,
    };
    let mut range = needed.and(&root.dir.policy.provider(address, project.tool).allowed());
    if let Some(from) = &from {
        range = range.and(&Constraint::at_least(from));
    }
    let Some(lowest) = range.lowest() else {
        return Ok(None);
    };

    let mut limits = vec![Constraint::below(&next_breaking(&lowest))];
    for written in requirement.iter().flat_map(|it| &it.constraints) {
        let place = Place::of(project, &written.location);
        let mut calls = moves.iter().filter_map(Move::module);
        if !calls.any(|call| place.is_inside(&call.name())) {
            limits.push(written.constraint.clone());
        }
    }
    let mut release = newest(&range)?;
    for limit in limits {
        if let Some(within) = newest(&range.and(&limit))? {
            range = range.and(&limit);
            release = Some(within);
        }
    }
    Ok(release.map(|to| Move::of_provider(address, from.as_ref(), &to, Pin::GivesWay)))
}
