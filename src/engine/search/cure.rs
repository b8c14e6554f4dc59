//! The search of a root that fails: a release that cures it, across a major only if none within does.

use anyhow::Result;

use super::record::{FEW, Record};
use super::{Found, MAX_TRIALS, Releases, Verdict, next_patch};
use crate::version::{Constraint, Version, next_breaking, series_start};

/// Two guesses, the oldest release and a bisection of the rest make 8 trials for 30 releases.
const EARLY_GUESSES: usize = 2;
/// How many majors on each side of the failing one get a guess.
const GUESSED_MAJORS: usize = 3;

pub struct Start<'a> {
    /// The release in use.
    pub failing: &'a Version,
    /// One that is thought to have passed.
    pub earlier: Option<&'a Version>,
    /// What other code and the policy allow.
    pub limit: Constraint,
}

/// The newest release that passes in the failing one's major, or else below it, or else in the
/// nearest major above. A state can go up a major and not come back, so those come last.
pub fn cure(releases: &mut dyn Releases, start: &Start) -> Result<Found> {
    let failing = start.failing;
    let mut search = Search {
        record: Record::new(releases, Constraint::default()),
        start,
    };
    let verdicts = &mut search.record.verdicts;
    verdicts.insert(failing.clone(), Verdict::FailsAlike);

    search.within_its_major_and_below()?;
    if search.record.is_still_looking() {
        search.above_its_major()?;
    }
    if search.record.is_still_looking() {
        search.look_within(&Constraint::default());
        search.record.try_each(FEW)?;
    }
    Ok(search.record.conclude())
}

fn major_start(major: u64) -> Version {
    Version::new(major, 0, 0)
}

struct Search<'a> {
    record: Record<'a>,
    start: &'a Start<'a>,
}

impl Search<'_> {
    fn look_within(&mut self, range: &Constraint) {
        self.record.range = self.start.limit.and(range);
    }

    fn trials(&self) -> usize {
        MAX_TRIALS - self.record.trials_left()
    }

    fn within_its_major_and_below(&mut self) -> Result<()> {
        let failing = self.start.failing;
        let up_to_its_end = Constraint::below(&next_breaking(failing));
        self.look_within(&up_to_its_end);
        self.guess()?;
        self.bisect_between_failures()?;

        // Bisection misses a good release between two bad ones, which is worth more than a crossing.
        let own_start = series_start(failing);
        if self.record.best().is_none_or(|best| *best < own_start) {
            self.look_within(&up_to_its_end.and(&Constraint::at_least(&own_start)));
            self.record.try_each(FEW / 2)?;
            self.look_within(&up_to_its_end);
        }
        self.bisect_above_best()
    }

    fn above_its_major(&mut self) -> Result<()> {
        let mut start = next_breaking(self.start.failing);
        for _ in 1..GUESSED_MAJORS {
            let end = major_start(start.major.saturating_add(1));
            self.down_from_the_top_of(&Constraint::at_least(&start).and(&Constraint::below(&end)))?;
            start = end;
        }
        self.down_from_the_top_of(&Constraint::at_least(&start))
    }

    fn down_from_the_top_of(&mut self, range: &Constraint) -> Result<()> {
        if !self.record.is_still_looking() {
            return Ok(());
        }
        self.look_within(range);
        let Some(top) = self.record.newest_below(None)? else {
            return Ok(());
        };
        self.record.try_guess(&top)?;
        while self.record.is_still_looking()
            && let Some((low, high)) = self.gap_below(&top)
            && self.record.try_between(Some(&low), &high)?
        {}
        self.bisect_above_best()
    }

    /// The newest release of each major below the failing one's.
    fn older_tops(&mut self) -> Result<Vec<Version>> {
        let mut bound = series_start(self.start.failing);
        let mut tops = Vec::new();
        while tops.len() < GUESSED_MAJORS
            && let Some(top) = self.record.newest_below(Some(&bound))?
        {
            bound = series_start(&top);
            tops.push(top);
        }
        Ok(tops)
    }

    fn guess(&mut self) -> Result<()> {
        let failing = self.start.failing;
        // A later release may have undone the break, or may be what the code was written for.
        if let Some(top) = self.record.newest_below(None)?
            && top > *failing
        {
            self.record.try_guess(&top)?;
        }
        // The failure is gone at the top, so the cure is likelier there than in another major.
        self.bisect_between_failures()?;
        if !self.record.is_still_looking() {
            return Ok(());
        }
        if let Some(earlier) = self.start.earlier
            && let Some(offered) = self.record.newest_below(Some(&next_patch(earlier)))?
        {
            self.record.try_guess(&offered)?;
        }
        let older = self.older_tops()?;
        for guess in older
            .iter()
            .take(EARLY_GUESSES.saturating_sub(self.trials()))
        {
            self.record.try_guess(guess)?;
        }
        if self.record.is_still_looking() && self.gap_below_failing().is_none() {
            let below = self.record.releases_between(None, failing)?;
            if let Some(oldest) = below.first() {
                self.record.try_guess(oldest)?;
            }
        }
        // A name can come in one major and go in another, so both ends may fail alike.
        for guess in &older {
            self.record.try_guess(guess)?;
        }
        Ok(())
    }

    /// The nearest release below the failing one that fails otherwise, and the next that fails alike.
    fn gap_below_failing(&self) -> Option<(Version, Version)> {
        let verdicts = &self.record.verdicts;
        let mut below = verdicts.range(..self.start.failing);
        let (low, _) = below.rfind(|(_, verdict)| **verdict == Verdict::FailsOtherwise)?;
        let mut above = verdicts.range(low..);
        let (high, _) = above.find(|(_, verdict)| **verdict == Verdict::FailsAlike)?;
        Some((low.clone(), high.clone()))
    }

    /// The last release up to `top` that fails alike, and the next that fails otherwise.
    fn gap_below(&self, top: &Version) -> Option<(Version, Version)> {
        let verdicts = &self.record.verdicts;
        let mut up_to_top = verdicts.range(..=top);
        let (low, _) = up_to_top.rfind(|(_, verdict)| **verdict == Verdict::FailsAlike)?;
        let mut above = verdicts.range(low..=top);
        let (high, _) = above.find(|(_, verdict)| **verdict == Verdict::FailsOtherwise)?;
        Some((low.clone(), high.clone()))
    }

    /// One that passes may lie between two that fail in different places.
    fn bisect_between_failures(&mut self) -> Result<()> {
        let end = next_breaking(self.start.failing);
        while self.record.is_still_looking()
            && let Some((low, high)) = self.gap_below(&end)
            && self.record.try_between(Some(&low), &high)?
        {}
        while self.record.is_still_looking()
            && let Some((low, high)) = self.gap_below_failing()
            && self.record.try_between(Some(&low), &high)?
        {}
        Ok(())
    }

    fn bisect_above_best(&mut self) -> Result<()> {
        let Some(best) = self.record.best().cloned() else {
            return Ok(());
        };
        // Most breaks come with a major, and then its first release settles the matter.
        if self.trials() <= EARLY_GUESSES
            && let Some(failing) = self.record.failing_above(Some(&best))
            && best.major < failing.major
        {
            let bound = Version::new(failing.major, 0, 1);
            if let Some(first) = self.record.newest_below(Some(&bound))? {
                self.record.verdict_on(&first)?;
            }
        }
        self.record.bisect_above_best()
    }
}
