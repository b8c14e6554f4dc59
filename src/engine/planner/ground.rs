//! A real root, as the search sees it.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{Ground, Widening};
use crate::config::ProviderAddress;
use crate::engine::kinds::{module, provider};
use crate::engine::{
    Cause, Companion, Decision, Dependency, Destination, ModuleCall, Move, Obstacle, Place, Root,
};
use crate::sys;
use crate::version::{Constraint, Release};

/// How far a dependency may go, as another folder that runs the same file gets no further.
#[derive(Clone)]
pub struct Ceiling {
    /// The move that the other folder does not make.
    pub moved: Move,
    pub limit: Constraint,
    pub obstacle: Obstacle,
}

pub struct RootGround<'a> {
    pub root: &'a Root<'a>,
    pub ceilings: &'a [Ceiling],
}

impl RootGround<'_> {
    pub fn limit_of(&self, dependency: &Dependency) -> Constraint {
        let ceilings = self
            .ceilings
            .iter()
            .filter(|it| it.moved.dependency == *dependency);
        Constraint::all_of(ceilings.map(|ceiling| &ceiling.limit))
    }

    /// The user's own calls that download the code of an obstacle which a provider's move has caused.
    fn calls_in_the_way(&self, obstacles: &[Obstacle]) -> Vec<ModuleCall> {
        let is_by_a_provider = |obstacle: &&Obstacle| match &obstacle.cause {
            Cause::Needs { in_use, .. } => in_use.is_none(),
            cause => matches!(cause, Cause::Invalid(_) | Cause::Rewrite(..)),
        };
        let places: Vec<&Place> = obstacles
            .iter()
            .filter(is_by_a_provider)
            .flat_map(|it| &it.place)
            .collect();
        let project = &self.root.project;
        let mut requests = project.module_requests();
        requests.retain(|request| Place::of(project, request.location).module.is_none());
        let calls = requests.iter().map(ModuleCall::of);
        calls
            .filter(|call| places.iter().any(|place| place.is_inside(&call.name())))
            .collect()
    }
}

/// What the code asks of each provider that does not move yet.
fn unmet_needs(obstacles: &[Obstacle]) -> BTreeMap<&ProviderAddress, Constraint> {
    let mut needs: BTreeMap<&ProviderAddress, Constraint> = BTreeMap::new();
    for obstacle in obstacles {
        if let Cause::Needs {
            provider,
            range,
            in_use: Some(_),
            ..
        } = &obstacle.cause
        {
            let needed = needs.entry(provider).or_default();
            *needed = needed.and(range);
        }
    }
    needs
}

impl Ground for RootGround<'_> {
    fn newest_within(
        &self,
        dependency: &Dependency,
        range: &Constraint,
    ) -> Result<Option<Release>> {
        let range = range.and(&self.limit_of(dependency));
        self.root
            .engine
            .releases
            .newest_within(&self.root.project, dependency, &range)
    }

    fn judge(&self, moves: &[Move]) -> Result<Decision> {
        match self.root.judge(moves) {
            // A copy goes with its verdict, so scratch room does not grow with the search.
            Ok(decision) => Ok(Decision {
                tried: None,
                ..decision
            }),
            Err(error) if sys::interruption().is_some() => Err(error),
            Err(error) => Ok(Decision {
                moves: moves.to_vec(),
                ..Decision::blocked_by(Cause::failed(&error))
            }),
        }
    }

    fn widen(&self, decision: &Decision, wanted: usize) -> Result<Widening> {
        let (moves, obstacles) = (&decision.moves, &decision.findings.obstacles);
        let mut companions = Vec::new();
        // The rest would block the root with any companion.
        if obstacles.iter().any(|it| {
            matches!(
                it.cause,
                Cause::Policy {
                    is_brought: false,
                    ..
                }
            )
        }) {
            return Ok(Widening::Add(companions));
        }
        for (address, needed) in unmet_needs(obstacles) {
            companions.extend(provider::companion(self.root, address, &needed, moves)?);
        }
        let moved_provider = moves
            .iter()
            .find_map(|moved| Some((moved.provider()?, &moved.to)));
        for call in self.calls_in_the_way(obstacles) {
            let is_wanted = moves[..wanted]
                .iter()
                .any(|moved| moved.module() == Some(&call));
            let Some((address, to)) = moved_provider.filter(|_| !is_wanted) else {
                continue;
            };
            let Some(companion) = module::companion(self.root, &call, moves)? else {
                let destination = Destination {
                    address: address.clone(),
                    version: to.version.clone(),
                };
                return Ok(Widening::DeadEnd(Companion::NoneFits(
                    call.into(),
                    destination.into(),
                )));
            };
            companions.push(companion);
        }
        companions.retain(|it| self.limit_of(&it.dependency).keeps(&it.to.version));
        Ok(Widening::Add(companions))
    }

    fn works_today(&self) -> bool {
        self.root.is_valid()
    }
}
