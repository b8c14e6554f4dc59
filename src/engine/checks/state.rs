//! A provider's new release must be able to read the state. `validate` never looks at it.

use anyhow::Result;

use super::Trial;
use crate::config::{ProviderAddress, State};
use crate::engine::{Cause, Checking, Destination, Findings, Move, Root, StateObstacle};
use crate::repository::Role;
use crate::schema::Schema;
use crate::version::{Constraint, Version, series_start};

pub(super) fn check(trial: &Trial, findings: &mut Findings) -> Result<()> {
    let proposal = trial.proposal;
    let root = proposal.root;
    let is_unavailable = |it: &crate::engine::Obstacle| matches!(it.cause, Cause::Unavailable(..));
    if root.dir.role() != Role::Root || findings.obstacles.iter().any(is_unavailable) {
        return Ok(());
    }
    for moved in &proposal.moves {
        let Some(address) = moved.provider() else {
            continue;
        };
        let destination = Destination {
            address: address.clone(),
            version: moved.to.version.clone(),
        };
        for obstacle in obstacles(trial, address, moved)? {
            findings.block(Cause::State(destination.clone(), obstacle));
        }
    }
    Ok(())
}

fn obstacles(trial: &Trial, address: &ProviderAddress, moved: &Move) -> Result<Vec<StateObstacle>> {
    let root = trial.proposal.root;
    let project = &root.project;
    let to = &moved.to.version;
    let goes_down = may_go_down(root, address, moved)?;
    if !goes_down && !moved.crosses_a_major() && moved.from.is_some() {
        return Ok(Vec::new());
    }
    let mut pulled = None;
    if trial.checking == Checking::All {
        pulled = root.plans.state(project)?;
    }
    // Where nothing is planned, a backend is asked only if a newer release may have written the state.
    let state = match &pulled {
        Some(state) => Some(state),
        None if goes_down => project.state(),
        None => project.local_state(),
    };
    let Some(state) = state else {
        let goes_down_a_major = moved.goes_down() && moved.crosses_a_major();
        let may_be_behind = goes_down_a_major || moved.from.is_none() && goes_down;
        let is_a_guess = may_be_behind && project.has_unreadable_state();
        return Ok(Vec::from_iter(is_a_guess.then_some(StateObstacle::Unread)));
    };
    if !state
        .resources_of(address)
        .any(|resource| resource.is_managed)
    {
        return Ok(Vec::new());
    }
    let schema = root.engine.releases.schema(project, address, to)?;
    Ok(unreadable(state, address, &schema))
}

/// Without a lock file, a root runs the newest release that its constraints allow.
fn may_go_down(root: &Root, address: &ProviderAddress, moved: &Move) -> Result<bool> {
    if moved.from.is_some() {
        return Ok(moved.goes_down());
    }
    let project = &root.project;
    let needed = project.tree.requirements.get(address);
    let range: Constraint = needed.map(|it| it.constraint()).unwrap_or_default();
    let newest = root.engine.releases.offer(project, address, &range)?;
    let is_later = |newest: &Version| series_start(newest) > moved.to.version;
    Ok(newest.is_some_and(|offer| is_later(&offer.version)))
}

fn unreadable(state: &State, address: &ProviderAddress, schema: &Schema) -> Vec<StateObstacle> {
    let mut obstacles = Vec::new();
    for resource in state.resources_of(address).filter(|it| it.is_managed) {
        let name = resource.address.clone();
        match schema
            .types
            .get(&format!("resource.{}", resource.resource_type))
        {
            None => obstacles.push(StateObstacle::Stranded(name)),
            Some(known) if known.version < resource.schema_version => {
                obstacles.push(StateObstacle::TooNew(name));
            }
            Some(_) => {}
        }
    }
    obstacles
}
