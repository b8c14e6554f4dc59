//! What one search has tried, and the steps that every search is made of.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{Found, MAX_TRIALS, Releases, Verdict};
use crate::version::{Constraint, Version};

/// So few releases are tried one by one, which also finds a good one between two bad ones.
pub(super) const FEW: usize = 8;
/// Learning of a release can cost a request, so a longer range is listed with gaps at first.
const LISTED_WITHOUT_GAPS: usize = 32;

pub(super) struct Record<'a> {
    releases: &'a mut dyn Releases,
    /// No release outside it is tried.
    pub range: Constraint,
    pub verdicts: BTreeMap<Version, Verdict>,
    tried: Vec<Version>,
}

impl<'a> Record<'a> {
    pub fn new(releases: &'a mut dyn Releases, range: Constraint) -> Self {
        Self {
            releases,
            range,
            verdicts: BTreeMap::new(),
            tried: Vec::new(),
        }
    }

    /// A release that cannot be installed costs little, so those have a bound of their own.
    pub fn trials_left(&self) -> usize {
        let is_unavailable = |version: &&Version| self.verdicts[*version] == Verdict::Unavailable;
        let unavailable = self.tried.iter().filter(is_unavailable).count();
        let installed = self.tried.len() - unavailable;
        MAX_TRIALS.saturating_sub(installed.max(unavailable))
    }

    pub fn verdict_on(&mut self, version: &Version) -> Result<Verdict> {
        if let Some(verdict) = self.verdicts.get(version) {
            return Ok(*verdict);
        }
        let verdict = self.releases.try_release(version)?;
        tracing::debug!(%version, ?verdict, "tried a release");
        self.verdicts.insert(version.clone(), verdict);
        self.tried.push(version.clone());
        Ok(verdict)
    }

    /// The newest release that has passed its trial.
    pub fn best(&self) -> Option<&Version> {
        let passes = |version: &&Version| self.verdicts[*version] == Verdict::Passes;
        self.tried.iter().filter(passes).max()
    }

    pub fn is_still_looking(&self) -> bool {
        self.best().is_none() && self.trials_left() > 0
    }

    /// The newest release below a version, or the newest of all.
    pub fn newest_below(&mut self, bound: Option<&Version>) -> Result<Option<Version>> {
        let range = match bound {
            Some(bound) => self.range.narrowed_to(&Constraint::below(bound)),
            None => self.range.clone(),
        };
        if !range.is_satisfiable() {
            return Ok(None);
        }
        let newest = self.releases.newest_within(&range)?;
        // A source that answers out of range would keep a listing from ending.
        Ok(newest.filter(|newest| bound.is_none_or(|bound| newest < bound)))
    }

    /// Tries a release, unless one has passed. For one that cannot be installed, the next below
    /// stands in.
    pub fn try_guess(&mut self, version: &Version) -> Result<()> {
        let mut guess = version.clone();
        while self.is_still_looking() && self.verdict_on(&guess)? == Verdict::Unavailable {
            let Some(before) = self.newest_below(Some(&guess))? else {
                break;
            };
            guess = before;
        }
        Ok(())
    }

    /// The releases between two versions, oldest first. Of very many, only some are listed.
    pub fn releases_between(
        &mut self,
        low: Option<&Version>,
        high: &Version,
    ) -> Result<Vec<Version>> {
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

    /// Tries the release halfway between two. `false` if none is left to try there.
    pub fn try_between(&mut self, low: Option<&Version>, high: &Version) -> Result<bool> {
        let mut between = self.releases_between(low, high)?;
        between.retain(|release| !self.verdicts.contains_key(release));
        let Some(middle) = between.get(between.len() / 2) else {
            return Ok(false);
        };
        self.verdict_on(middle)?;
        Ok(true)
    }

    /// The nearest release above a version, or the oldest of all, that was installed and failed.
    pub fn failing_above(&self, low: Option<&Version>) -> Option<Version> {
        let (failing, _) = self.verdicts.iter().find(|(tried, verdict)| {
            let has_failed = matches!(verdict, Verdict::FailsAlike | Verdict::FailsOtherwise);
            has_failed && low.is_none_or(|low| *tried > low)
        })?;
        Some(failing.clone())
    }

    /// Bisects until the best release and the next that fails are neighbours. Until one has passed,
    /// the start of the range stands for the best.
    pub fn bisect_above_best(&mut self) -> Result<()> {
        while self.trials_left() > 0 {
            let best = self.best().cloned();
            let Some(failing) = self.failing_above(best.as_ref()) else {
                break;
            };
            if !self.try_between(best.as_ref(), &failing)? {
                break;
            }
        }
        Ok(())
    }

    /// Tries each release in the range, newest first, until one passes. It tries none if there are
    /// more than `most`.
    pub fn try_each(&mut self, most: usize) -> Result<()> {
        let mut all: Vec<Version> = Vec::new();
        while let Some(release) = self.newest_below(all.last())? {
            if all.len() == most {
                return Ok(());
            }
            all.push(release);
        }
        for release in &all {
            if self.trials_left() == 0 || self.verdict_on(release)? == Verdict::Passes {
                break;
            }
        }
        Ok(())
    }

    pub fn conclude(mut self) -> Found {
        let Some(version) = self.best().cloned() else {
            self.tried.sort();
            return Found::Nothing(self.tried);
        };
        let next_failing = self.verdicts.into_keys().find(|tried| *tried > version);
        Found::Release {
            version,
            next_failing,
        }
    }
}
