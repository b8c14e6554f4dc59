use anyhow::Result;

use super::{Found, Releases, Start, Verdict, newest_passing};
use crate::version::{Constraint, Version};

/// Releases whose verdicts go by their place in the list.
struct Listed<F> {
    versions: Vec<Version>,
    verdict: F,
    trials: usize,
}

impl<F: Fn(usize) -> Verdict> Releases for Listed<F> {
    fn newest_within(&mut self, range: &Constraint) -> Result<Option<Version>> {
        let mut versions = self.versions.iter();
        Ok(versions.rfind(|version| range.allows(version)).cloned())
    }

    fn try_release(&mut self, version: &Version) -> Result<Verdict> {
        self.trials += 1;
        Ok((self.verdict)(
            self.versions.binary_search(version).unwrap(),
        ))
    }
}

/// Majors from 1 on, each with so many minors.
fn majors_of(sizes: &[u64]) -> Vec<Version> {
    let minors = |(major, size): (u64, &u64)| (0..*size).map(move |it| Version::new(major, it, 0));
    (1..).zip(sizes).flat_map(minors).collect()
}

/// The place of the release that was found, and the number of trials.
fn search(
    versions: &[Version],
    failing: usize,
    verdict: impl Fn(usize) -> Verdict,
) -> (Option<usize>, usize) {
    let mut releases = Listed {
        versions: versions.to_vec(),
        verdict,
        trials: 0,
    };
    let start = Start {
        failing: &versions[failing],
        earlier: None,
        own: Constraint::default(),
        limit: Constraint::default(),
    };
    let place = match newest_passing(&mut releases, &start).unwrap() {
        Found::Release { version, .. } => versions.binary_search(&version).ok(),
        Found::Nothing(_) => None,
    };
    (place, releases.trials)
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
fn the_last_good_one_of_30_releases_takes_at_most_8_trials() {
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
                assert!(trials <= 8, "{trials} trials from {failing} to {last_good}");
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
