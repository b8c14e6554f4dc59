//! Finds the newest release of one dependency that passes beside the moves that were taken.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

use super::Planner;
use crate::engine::search::{self, Verdict};
use crate::engine::{Cause, Decision, Want};
use crate::version::{Constraint, Release, Version};

impl Planner<'_> {
    pub(super) fn take_one(&mut self, want: &Want) -> Result<()> {
        let mut candidates = Candidates {
            planner: self,
            want,
            offered: BTreeMap::new(),
            best: None,
            is_hopeless: false,
        };
        search::newest_above(&mut candidates, want.fallback(), &want.range)?;
        if let Some((_, decision)) = candidates.best {
            self.found.decision = decision;
        }
        Ok(())
    }
}

struct Candidates<'a, 'p> {
    planner: &'a mut Planner<'p>,
    want: &'a Want,
    offered: BTreeMap<Version, Release>,
    best: Option<(Version, Decision)>,
    /// A release has failed for a reason that no other would be free of.
    is_hopeless: bool,
}

impl search::Releases for Candidates<'_, '_> {
    fn newest_within(&mut self, range: &Constraint) -> Result<Option<Version>> {
        if self.is_hopeless {
            return Ok(None);
        }
        let newest = self
            .planner
            .ground
            .newest_within(self.want.dependency(), range)?;
        Ok(newest.map(|release| {
            let version = release.version.clone();
            self.offered.insert(version.clone(), release);
            version
        }))
    }

    fn try_release(&mut self, version: &Version) -> Result<Verdict> {
        if self.is_hopeless {
            return Ok(Verdict::FailsAlike);
        }
        let release = self
            .offered
            .get(version)
            .context("the release was never offered")?;
        let moved = self.want.newest.instead_to(release.clone());
        let wants = std::slice::from_ref(self.want);
        let decision = self
            .planner
            .try_beside_the_taken(wants, vec![moved.clone()])?;
        if decision.passes() {
            if self.best.as_ref().is_none_or(|(best, _)| best < version) {
                self.best = Some((version.clone(), decision));
            }
            return Ok(Verdict::Passes);
        }
        let mut causes = decision
            .findings
            .obstacles
            .iter()
            .map(|obstacle| &obstacle.cause);
        self.is_hopeless = !causes.all(Cause::depends_on_the_release);
        self.planner.hold_back(self.want, moved, decision.findings);
        let held = self.planner.found.held_back.last();
        if held.is_some_and(|held| held.is_unavailable()) {
            return Ok(Verdict::Unavailable);
        }
        Ok(Verdict::FailsAlike)
    }
}
