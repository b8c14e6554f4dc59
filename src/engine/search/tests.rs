use anyhow::Result;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::record::FEW;
use super::{Found, MAX_TRIALS, Releases, Start, Verdict, cure, newest_above};
use crate::version::{Constraint, Version};

/// Releases whose verdicts go by their place in the list.
struct Listed<F> {
    versions: Vec<Version>,
    verdict: F,
    tried: Vec<usize>,
}

impl<F: Fn(usize) -> Verdict> Releases for Listed<F> {
    fn newest_within(&mut self, range: &Constraint) -> Result<Option<Version>> {
        let mut versions = self.versions.iter();
        Ok(versions.rfind(|version| range.allows(version)).cloned())
    }

    fn try_release(&mut self, version: &Version) -> Result<Verdict> {
        let place = self.versions.binary_search(version).unwrap();
        assert!(!self.tried.contains(&place), "{version} is tried twice");
        self.tried.push(place);
        Ok((self.verdict)(place))
    }
}

/// Majors from 1 on, each with so many minors.
fn majors_of(sizes: &[u64]) -> Vec<Version> {
    let minors = |(major, size): (u64, &u64)| (0..*size).map(move |it| Version::new(major, it, 0));
    (1..).zip(sizes).flat_map(minors).collect()
}

/// The place of the release that was found, and the number of trials.
fn outcome_of(
    versions: &[Version],
    verdict: impl Fn(usize) -> Verdict,
    run: impl FnOnce(&mut dyn Releases) -> Result<Found>,
) -> (Option<usize>, usize) {
    let mut releases = Listed {
        versions: versions.to_vec(),
        verdict,
        tried: Vec::new(),
    };
    let place = match run(&mut releases).unwrap() {
        Found::Release { version, .. } => versions.binary_search(&version).ok(),
        Found::Nothing(_) => None,
    };
    (place, releases.tried.len())
}

fn search(
    versions: &[Version],
    failing: usize,
    verdict: impl Fn(usize) -> Verdict,
) -> (Option<usize>, usize) {
    let start = Start {
        failing: &versions[failing],
        earlier: None,
        limit: Constraint::default(),
    };
    outcome_of(versions, verdict, |releases| cure(releases, &start))
}

fn upgrade(
    versions: &[Version],
    in_use: usize,
    verdict: impl Fn(usize) -> Verdict,
) -> (Option<usize>, usize) {
    outcome_of(versions, verdict, |releases| {
        newest_above(releases, Some(&versions[in_use]), &Constraint::default())
    })
}

fn passing_within(first: usize, last: usize) -> impl Fn(usize) -> Verdict {
    move |place| {
        if place < first {
            Verdict::FailsOtherwise
        } else if place <= last {
            Verdict::Passes
        } else {
            Verdict::FailsAlike
        }
    }
}

#[test]
fn the_last_good_one_of_30_releases_takes_at_most_9_trials() {
    let patches = (0..30).map(|patch| Version::new(0, 1, patch)).collect();
    let layouts = [
        &[30][..],
        &[15, 15],
        &[10, 10, 10],
        &[25, 1, 1, 1, 2],
        &[1; 30],
    ];
    for versions in layouts.map(majors_of).into_iter().chain([patches]) {
        for failing in 1..30 {
            for last_good in 0..failing {
                let (found, trials) = search(&versions, failing, passing_within(0, last_good));
                assert_eq!(found, Some(last_good));
                assert!(
                    trials <= 9,
                    "{trials} trials from {failing} to {last_good} of {}",
                    versions[29]
                );
            }
        }
    }
}

#[test]
fn a_few_good_releases_among_hundreds_are_found() {
    let versions = majors_of(&[60, 70, 100, 40]);
    assert_eq!(
        search(&versions, 269, passing_within(150, 153)).0,
        Some(153)
    );
}

#[test]
fn a_break_that_came_with_a_major_takes_two_trials() {
    let versions = majors_of(&[60, 70, 40]);
    assert_eq!(
        search(&versions, 169, passing_within(0, 129)),
        (Some(129), 2)
    );
}

#[test]
fn a_mistake_that_no_release_accepts_takes_few_trials() {
    let found = search(&majors_of(&[10, 10, 10]), 29, |_| Verdict::FailsAlike);
    assert_eq!(found, (None, 3));
}

#[test]
fn a_later_release_that_undid_the_break_wins_over_an_older_one() {
    let verdict = |place| match place {
        10..=12 | 20.. => Verdict::FailsAlike,
        _ => Verdict::Passes,
    };
    assert_eq!(search(&majors_of(&[10, 10, 10]), 10, verdict).0, Some(19));
}

#[test]
fn code_that_is_newer_than_the_lock_finds_its_releases_below_the_next_break() {
    let verdict = |place| match place {
        ..12 => Verdict::FailsAlike,
        12..=14 => Verdict::Passes,
        _ => Verdict::FailsOtherwise,
    };
    assert_eq!(search(&majors_of(&[30]), 3, verdict).0, Some(14));
}

#[test]
fn a_release_that_cannot_be_installed_is_passed_over() {
    let verdict = |place| match place {
        14 | 15 | 20 => Verdict::Unavailable,
        ..=20 => Verdict::Passes,
        _ => Verdict::FailsAlike,
    };
    assert_eq!(search(&majors_of(&[30]), 29, verdict).0, Some(19));
}

#[test]
fn a_cure_within_the_major_wins_over_a_newer_major() {
    let verdict = |place| match place {
        15..20 => Verdict::FailsAlike,
        _ => Verdict::Passes,
    };
    assert_eq!(search(&majors_of(&[10, 10, 10]), 17, verdict).0, Some(14));
}

#[test]
fn a_good_release_between_two_bad_ones_wins_over_an_older_major() {
    let verdict = |place| match place {
        5 | 6 | 8 => Verdict::FailsAlike,
        _ => Verdict::Passes,
    };
    assert_eq!(search(&majors_of(&[5, 4]), 8, verdict).0, Some(7));
}

#[test]
fn a_cure_crosses_no_more_majors_than_it_must() {
    let verdict = |place| match place {
        ..10 => Verdict::FailsAlike,
        _ => Verdict::Passes,
    };
    assert_eq!(search(&majors_of(&[10, 10, 10]), 5, verdict).0, Some(19));
}

#[test]
fn an_upgrade_takes_one_trial_if_the_newest_passes_and_two_if_only_that_fails() {
    let versions = majors_of(&[100]);
    assert_eq!(upgrade(&versions, 3, |_| Verdict::Passes), (Some(99), 1));
    assert_eq!(upgrade(&versions, 3, passing_within(0, 98)), (Some(98), 2));
    assert_eq!(upgrade(&versions, 99, |_| Verdict::Passes), (None, 0));
}

#[test]
fn an_upgrade_stops_just_below_a_break_that_lasts() {
    let versions = majors_of(&[100]);
    for last_good in 3..99 {
        let (found, trials) = upgrade(&versions, 3, passing_within(0, last_good));
        assert_eq!(found, Some(last_good).filter(|place| *place > 3));
        assert!(trials <= 11, "{trials} trials to {last_good}");
    }
}

/// Made-up releases with any verdicts, and the place of the one in use.
fn any_releases() -> impl Strategy<Value = (Vec<Version>, Vec<Verdict>, usize)> {
    let verdict = prop_oneof![
        1 => Just(Verdict::Passes),
        4 => Just(Verdict::FailsAlike),
        2 => Just(Verdict::FailsOtherwise),
        1 => Just(Verdict::Unavailable),
    ];
    let numbers = (0..4u64, 0..4u64, 1..3u64);
    let releases = prop::collection::btree_map(numbers, verdict, 1..24);
    (releases, any::<prop::sample::Index>()).prop_map(|(releases, in_use)| {
        let versions = releases.keys().map(|&(a, b, c)| Version::new(a, b, c));
        let in_use = in_use.index(releases.len());
        (
            versions.collect(),
            releases.values().copied().collect(),
            in_use,
        )
    })
}

proptest! {
    #![proptest_config(Config {
        cases: 400,
        rng_seed: RngSeed::Fixed(20),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn an_upgrade_finds_a_release_that_passes_or_none_exists((versions, verdicts, in_use) in any_releases()) {
        let (found, trials) = upgrade(&versions, in_use, |place| verdicts[place]);
        let above = in_use + 1..versions.len();
        let newest_passing = above.clone().rfind(|place| verdicts[*place] == Verdict::Passes);
        prop_assert!(found.is_none_or(|place| place > in_use && verdicts[place] == Verdict::Passes));
        prop_assert!(trials <= 2 * MAX_TRIALS);
        if above.len() <= FEW {
            prop_assert_eq!(found, newest_passing);
        }
        if above.len() <= MAX_TRIALS {
            prop_assert_eq!(found.is_some(), newest_passing.is_some());
        }
    }

    #[test]
    fn a_cure_is_a_release_that_passes_or_none_exists((versions, verdicts, failing) in any_releases()) {
        let (found, trials) = search(&versions, failing, |place| verdicts[place]);
        let passes = |place: usize| place != failing && verdicts[place] == Verdict::Passes;
        prop_assert!(found.is_none_or(passes));
        prop_assert!(trials <= 2 * MAX_TRIALS);
        if versions.len() <= FEW {
            prop_assert_eq!(found.is_some(), (0..versions.len()).any(passes));
        }
        let series_of = |place: usize| crate::version::series_start(&versions[place]);
        let own: Vec<usize> = (0..versions.len()).filter(|place| series_of(*place) == series_of(failing)).collect();
        if own.len() <= FEW / 2 && own.iter().any(|place| passes(*place)) {
            prop_assert!(found.is_some_and(|place| own.contains(&place)));
        }
    }
}
