//! Finds the newest release that passes a trial, in few trials. Providers and modules share it.
//!
//! The likeliest releases are tried first. Once one passes, bisection finds the last that does.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::version::{Constraint, Version, next_breaking};

/// Bounds a search. Each trial may download a release.
pub const MAX_TRIALS: usize = 14;
/// Two guesses, the oldest release and a bisection of the rest make 8 trials for 30 releases.
const EARLY_GUESSES: usize = 2;
/// How many majors on each side of the failing one get a guess.
const GUESSED_MAJORS: usize = 3;
/// Learning of a release can cost a request, so a longer range is listed with gaps at first.
const LISTED_WITHOUT_GAPS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passes,
    /// It fails where the release that the search starts from fails.
    FailsAlike,
    /// That failure is gone and there is another, so one that passes may lie between the two.
    FailsOtherwise,
    /// It is listed, but cannot be installed.
    Unavailable,
}

pub trait Releases {
    fn newest_within(&mut self, range: &Constraint) -> Result<Option<Version>>;

    fn try_release(&mut self, version: &Version) -> Result<Verdict>;
}

#[derive(Debug, PartialEq, Eq)]
pub enum Found {
    Release {
        version: Version,
        /// The nearest release above it that is known not to pass.
        next_failing: Option<Version>,
    },
    /// With the releases that were tried.
    Nothing(Vec<Version>),
}

pub struct Start<'a> {
    /// The release in use.
    pub failing: &'a Version,
    /// One that is thought to have passed.
    pub earlier: Option<&'a Version>,
    /// The constraint that the search may replace.
    pub own: Constraint,
    /// What other code and the policy allow.
    pub limit: Constraint,
}

impl Start<'_> {
    /// The end of the major in which the own constraint ends.
    fn own_end(&self) -> Option<Version> {
        if !self.own.is_bounded() {
            return None;
        }
        let end_of_series = next_breaking(self.failing);
        if self.own.is_within(&Constraint::below(&end_of_series)) {
            return Some(end_of_series);
        }
        Some(major_start(self.own.highest()?.major + 1))
    }
}

/// Releases above the own upper bound come last: somebody chose to keep them out.
pub fn newest_passing(releases: &mut dyn Releases, start: &Start) -> Result<Found> {
    if let Some(end) = start.own_end() {
        let range = start.limit.and(&Constraint::below(&end));
        if let Found::Release {
            version,
            next_failing,
        } = search_within(releases, start, range)?
        {
            let next_failing = next_failing.or(Some(end));
            return Ok(Found::Release {
                version,
                next_failing,
            });
        }
    }
    search_within(releases, start, start.limit.clone())
}

fn search_within(releases: &mut dyn Releases, start: &Start, range: Constraint) -> Result<Found> {
    let failing = start.failing;
    let mut search = Search {
        releases,
        range,
        failing,
        verdicts: BTreeMap::from([(failing.clone(), Verdict::FailsAlike)]),
    };
    search.guess(start.earlier)?;
    search.bisect_between_failures()?;
    search.bisect_above_best()?;

    let Some(version) = search.best().cloned() else {
        search.verdicts.remove(failing);
        return Ok(Found::Nothing(search.verdicts.into_keys().collect()));
    };
    let next_failing = search.verdicts.into_keys().find(|tried| *tried > version);
    Ok(Found::Release {
        version,
        next_failing,
    })
}

fn major_start(major: u64) -> Version {
    Version::new(major, 0, 0)
}

pub fn next_patch(version: &Version) -> Version {
    Version::new(
        version.major,
        version.minor,
        version.patch.saturating_add(1),
    )
}

struct Search<'a> {
    releases: &'a mut dyn Releases,
    range: Constraint,
    failing: &'a Version,
    verdicts: BTreeMap<Version, Verdict>,
}

impl Search<'_> {
    fn trials(&self) -> usize {
        self.verdicts.len() - 1
    }

    /// The newest release below a version, or the newest of all.
    fn newest_below(&mut self, bound: Option<&Version>) -> Result<Option<Version>> {
        let range = match bound {
            Some(bound) => self.range.narrowed_to(&Constraint::below(bound)),
            None => self.range.clone(),
        };
        if !range.is_satisfiable() {
            return Ok(None);
        }
        self.releases.newest_within(&range)
    }

    fn best(&self) -> Option<&Version> {
        let mut verdicts = self.verdicts.iter();
        let (version, _) = verdicts.rfind(|(_, verdict)| **verdict == Verdict::Passes)?;
        Some(version)
    }

    fn verdict_on(&mut self, version: &Version) -> Result<Verdict> {
        if let Some(verdict) = self.verdicts.get(version) {
            return Ok(*verdict);
        }
        let verdict = self.releases.try_release(version)?;
        tracing::debug!(%version, ?verdict, "tried a release");
        self.verdicts.insert(version.clone(), verdict);
        Ok(verdict)
    }

    /// Tries a release, or the one before it if it cannot be installed, unless one has passed.
    fn try_guess(&mut self, version: &Version) -> Result<()> {
        if self.best().is_some() || self.trials() >= MAX_TRIALS {
            return Ok(());
        }
        if self.verdict_on(version)? == Verdict::Unavailable
            && let Some(before) = self.newest_below(Some(version))?
        {
            self.verdict_on(&before)?;
        }
        Ok(())
    }

    /// The newest release of each major, from a bound down.
    fn major_tops(&mut self, mut bound: Option<Version>, lowest: u64) -> Result<Vec<Version>> {
        let mut tops = Vec::new();
        while tops.len() < GUESSED_MAJORS
            && let Some(top) = self.newest_below(bound.as_ref())?
            && top.major >= lowest
        {
            bound = Some(major_start(top.major));
            tops.push(top);
        }
        Ok(tops)
    }

    fn guess(&mut self, earlier: Option<&Version>) -> Result<()> {
        // A later release may have undone the break, or may be what the code was written for.
        let mut newer = self.major_tops(None, self.failing.major)?;
        newer.retain(|top| top > self.failing);
        let older = self.major_tops(Some(major_start(self.failing.major)), 0)?;

        let newest = newer.first();
        let own_top = newer.iter().find(|top| top.major == self.failing.major);
        let mut early: Vec<&Version> = newest.into_iter().chain(own_top).collect();
        early.dedup();
        for guess in &early {
            self.try_guess(guess)?;
        }
        if let Some(earlier) = earlier
            && let Some(offered) = self.newest_below(Some(&next_patch(earlier)))?
        {
            self.try_guess(&offered)?;
        }
        for guess in older.iter().take(EARLY_GUESSES - early.len()) {
            self.try_guess(guess)?;
        }
        if self.best().is_none() && self.gap_between_failures().is_none() {
            let below = self.releases_between(None, self.failing)?;
            if let Some(oldest) = below.first() {
                self.try_guess(oldest)?;
            }
        }
        // A name can come in one major and go in another, so both ends may fail alike.
        for guess in older.iter().chain(&newer) {
            self.try_guess(guess)?;
        }
        Ok(())
    }

    /// The releases between two versions, oldest first.
    fn releases_between(&mut self, low: Option<&Version>, high: &Version) -> Result<Vec<Version>> {
        let mut found = Vec::new();
        let mut bound = high.clone();
        while let Some(release) = self.newest_below(Some(&bound))?
            && low.is_none_or(|low| release > *low)
        {
            bound = release.clone();
            if found.len() >= LISTED_WITHOUT_GAPS {
                bound = Version::new(release.major, release.minor / 2, 0);
            }
            found.push(release);
        }
        found.reverse();
        Ok(found)
    }

    fn untried_between(&mut self, low: &Version, high: &Version) -> Result<Vec<Version>> {
        let mut between = self.releases_between(Some(low), high)?;
        between.retain(|release| !self.verdicts.contains_key(release));
        Ok(between)
    }

    /// Two neighbours among the tried releases, of which only one fails like the release in use.
    fn gap_between_failures(&self) -> Option<(Version, Version)> {
        let differs = |(_, verdict): &(&Version, &Verdict)| **verdict != Verdict::FailsAlike;
        let below = self.verdicts.range(..self.failing).rfind(differs);
        if let Some((low, _)) = below {
            let high = self.verdicts.keys().find(|tried| *tried > low)?;
            return Some((low.clone(), high.clone()));
        }
        let (high, _) = self.verdicts.range(self.failing..).find(differs)?;
        let low = self.verdicts.keys().rfind(|tried| *tried < high)?;
        Some((low.clone(), high.clone()))
    }

    fn bisect_between_failures(&mut self) -> Result<()> {
        while self.best().is_none()
            && self.trials() < MAX_TRIALS
            && let Some((low, high)) = self.gap_between_failures()
        {
            let between = self.untried_between(&low, &high)?;
            let Some(middle) = between.get(between.len() / 2) else {
                break;
            };
            self.verdict_on(middle)?;
        }
        Ok(())
    }

    /// The best release so far, and the nearest above it that was installed and failed.
    fn gap_above_best(&self) -> Option<(Version, Version)> {
        let best = self.best()?;
        let (failing, _) = self
            .verdicts
            .iter()
            .find(|(tried, verdict)| *tried > best && **verdict != Verdict::Unavailable)?;
        Some((best.clone(), failing.clone()))
    }

    fn bisect_above_best(&mut self) -> Result<()> {
        // Most breaks come with a major, and then its first release settles the matter.
        if self.trials() <= EARLY_GUESSES
            && let Some((best, failing)) = self.gap_above_best()
            && best.major < failing.major
        {
            let bound = Version::new(failing.major, 0, 1);
            if let Some(first) = self.newest_below(Some(&bound))? {
                self.verdict_on(&first)?;
            }
        }
        while self.trials() < MAX_TRIALS
            && let Some((best, failing)) = self.gap_above_best()
        {
            let between = self.untried_between(&best, &failing)?;
            let Some(middle) = between.get(between.len() / 2) else {
                break;
            };
            self.verdict_on(middle)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests;
