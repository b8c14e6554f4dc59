//! The search on made-up releases and obstacles, with no Terraform.

use std::cell::Cell;

use anyhow::Result;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{Found, Ground, Widening, search};
use crate::config::ProviderAddress;
use crate::engine::{Aim, Cause, Decision, Dependency, InUse, Move, Pin, Want};
use crate::version::{Constraint, Release, Version};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Quality {
    Sound,
    Harmful,
    Unavailable,
}

/// Dependency `n` runs 1.0.0, and has a release 1.`m`.0 for each quality in `releases[n]`.
#[derive(Debug, Default)]
struct World {
    releases: Vec<Vec<Quality>>,
    /// From this minor on, the first dependency needs that minor of the last one.
    floor: Option<(u64, u64)>,
    trials: Cell<usize>,
}

fn address(index: usize) -> ProviderAddress {
    ProviderAddress::implied(&format!("p{index}"))
}

fn minor(minor: u64) -> Version {
    Version::new(1, minor, 0)
}

fn move_to(index: usize, to: u64) -> Move {
    Move::of_provider(&address(index), Some(&minor(0)), &minor(to), Pin::GivesWay)
}

impl World {
    fn index_of(&self, dependency: &Dependency) -> usize {
        let is_it = |index: &usize| Dependency::Provider(address(*index)) == *dependency;
        (0..self.releases.len()).find(is_it).unwrap()
    }

    fn last(&self) -> usize {
        self.releases.len() - 1
    }

    fn minors(&self, moves: &[Move]) -> Vec<u64> {
        let mut minors = vec![0; self.releases.len()];
        for moved in moves {
            minors[self.index_of(&moved.dependency)] = moved.to.version.minor;
        }
        minors
    }

    fn causes(&self, minors: &[u64]) -> Vec<Cause> {
        let mut causes = Vec::new();
        for (index, &to) in minors.iter().enumerate().filter(|(_, to)| **to > 0) {
            let Move {
                dependency,
                to: release,
                ..
            } = move_to(index, to);
            match self.releases[index][to as usize - 1] {
                Quality::Sound => {}
                Quality::Harmful => causes.push(Cause::Invalid(Box::default())),
                Quality::Unavailable => {
                    causes.push(Cause::Unavailable(dependency, release, "gone".into()))
                }
            }
        }
        let in_use = minors[self.last()];
        if let Some((_, floor)) = self
            .floor
            .filter(|(from, floor)| minors[0] >= *from && in_use < *floor)
        {
            causes.push(Cause::Needs {
                provider: address(self.last()),
                range: Constraint::at_least(&minor(floor)),
                asked_by: "the first".into(),
                in_use: (in_use == 0).then(|| InUse::Locked(minor(0))),
            });
        }
        causes
    }

    fn search(&self, wanted: usize, aim: Aim) -> Found {
        let want = |index: usize| Want {
            newest: move_to(index, self.releases[index].len() as u64),
            range: Constraint::major(1),
            aim,
        };
        search(self, (0..wanted).map(want).collect()).unwrap()
    }

    fn newest_that_is(&self, index: usize, is_fit: impl Fn(Quality) -> bool) -> u64 {
        let position = self.releases[index].iter().rposition(|it| is_fit(*it));
        position.map_or(0, |position| position as u64 + 1)
    }
}

impl Ground for World {
    fn newest_within(
        &self,
        dependency: &Dependency,
        range: &Constraint,
    ) -> Result<Option<Release>> {
        let count = self.releases[self.index_of(dependency)].len() as u64;
        let newest = (0..=count)
            .map(minor)
            .rfind(|version| range.allows(version));
        Ok(newest.map(Release::in_registry))
    }

    fn judge(&self, moves: &[Move]) -> Result<Decision> {
        self.trials.set(self.trials.get() + 1);
        let mut decision = Decision {
            moves: moves.to_vec(),
            ..Decision::default()
        };
        for cause in self.causes(&self.minors(moves)) {
            decision.findings.block(cause);
        }
        Ok(decision)
    }

    fn widen(&self, decision: &Decision, _wanted: usize) -> Result<Widening> {
        let mut companions = Vec::new();
        for obstacle in &decision.findings.obstacles {
            if let Cause::Needs {
                range,
                in_use: Some(_),
                ..
            } = &obstacle.cause
            {
                let newest =
                    self.newest_within(&Dependency::Provider(address(self.last())), range)?;
                companions.extend(newest.map(|to| move_to(self.last(), to.version.minor)));
            }
        }
        Ok(Widening::Add(companions))
    }

    fn works_today(&self) -> bool {
        true
    }
}

fn releases() -> impl Strategy<Value = Vec<Vec<Quality>>> {
    let quality = prop_oneof![3 => Just(Quality::Sound), 2 => Just(Quality::Harmful), 1 => Just(Quality::Unavailable)];
    prop::collection::vec(prop::collection::vec(quality, 1..7), 2..6)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(20), failure_persistence: None, ..Config::default() })]

    #[test]
    fn each_dependency_gets_its_newest_release_that_passes(releases in releases()) {
        let world = World { releases, ..World::default() };
        let found = world.search(world.releases.len(), Aim::Newer);
        prop_assert!(found.decision.passes());
        for (index, taken) in world.minors(&found.decision.moves).into_iter().enumerate() {
            prop_assert_eq!(taken, world.newest_that_is(index, |it| it == Quality::Sound));
            let is_named = found.held_back.iter().any(|held| world.index_of(&held.dependency) == index);
            prop_assert_eq!(is_named, taken < world.releases[index].len() as u64);
        }
    }

    #[test]
    fn what_is_taken_passes_and_nothing_is_taken_only_if_nothing_passes(
        releases in releases(),
        floor in (1..7u64, 1..7u64),
    ) {
        let world = World { releases, floor: Some(floor), ..World::default() };
        let found = world.search(world.releases.len(), Aim::Newer);
        prop_assert!(world.causes(&world.minors(&found.decision.moves)).is_empty());
        if found.decision.moves.is_empty() {
            for (index, releases) in world.releases.iter().enumerate() {
                for to in 1..=releases.len() as u64 {
                    prop_assert!(!world.causes(&world.minors(&[move_to(index, to)])).is_empty());
                }
            }
        }
    }

    #[test]
    fn a_named_range_passes_over_only_what_cannot_be_had(releases in releases()) {
        let world = World { releases, ..World::default() };
        let found = world.search(1, Aim::Named);
        let newest = world.newest_that_is(0, |it| it != Quality::Unavailable);
        let is_sound = newest > 0 && newest == world.newest_that_is(0, |it| it == Quality::Sound);
        prop_assert_eq!(found.decision.passes(), is_sound);
        prop_assert_eq!(world.minors(&found.decision.moves)[0], newest.max(1));
    }
}

#[test]
fn a_companion_comes_along() {
    let world = World {
        releases: vec![vec![Quality::Sound; 2], vec![Quality::Sound; 3]],
        floor: Some((2, 2)),
        ..World::default()
    };
    assert_eq!(
        world.minors(&world.search(1, Aim::Newer).decision.moves),
        [2, 3]
    );
}

#[test]
fn harmless_moves_take_one_trial_however_many_they_are() {
    let world = World {
        releases: vec![vec![Quality::Sound; 4]; 15],
        ..World::default()
    };
    assert_eq!(world.search(15, Aim::Newer).decision.moves.len(), 15);
    assert_eq!(world.trials.get(), 1);
}
