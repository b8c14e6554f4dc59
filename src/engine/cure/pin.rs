//! Which of the releases that pass a cure takes, and the constraint that it writes.

use anyhow::{Context, Result};

use super::{Conclusion, Cure, Fault, PlanProof, Search};
use crate::analysis::pin::{RootProvider, around_module, pin_between};
use crate::engine::Pin;
use crate::engine::search::next_patch;
use crate::version::{Constraint, Version, next_breaking, series_start};

/// A break in more releases than this is meant to last, and gets an upper bound.
const MAX_EXCLUDED: usize = 5;

fn without(range: Constraint, excluded: &[Version]) -> Constraint {
    let mut pin = range.clone();
    for release in excluded.iter().filter(|release| range.allows(release)) {
        pin = pin.and(&Constraint::other_than(release));
    }
    pin
}

impl Search<'_> {
    /// `best` is the newest release that the search found to pass.
    pub(super) fn conclude(
        &self,
        best: &Version,
        next_failing: Option<&Version>,
    ) -> Result<Conclusion> {
        let (version, pin) = match self.suspect.provider() {
            Some(_) => self.provider_pin(best, next_failing)?,
            None => self.module_pin(best, next_failing)?,
        };
        let (tried, companions) = &self.tried[&version];
        let release = self.release(&version)?;
        let pin = match pin == self.suspect.own
            && release.tag.is_none()
            && self.suspect.provider().is_none()
        {
            true => Pin::Stays,
            false => Pin::Becomes(pin),
        };
        let moves = [self.suspect.moves_to(&release, &pin), companions.clone()].concat();
        let rewriting = self.rewriting_for(&version, companions);
        let mut decision = self.broken.judge(&moves, rewriting)?;
        decision.tried = None;
        let own = tried
            .faults
            .iter()
            .filter(|fault| fault.is_among(&self.users_own));
        let destroyed = own.filter_map(Fault::destroyed);
        let cure = Cure {
            decision,
            plan: match &tried.plan {
                Some(Ok(())) => PlanProof::Planned {
                    users_own: destroyed.map(String::from).collect(),
                },
                Some(Err(reason)) => PlanProof::NotPlanned(reason.clone()),
                None => PlanProof::Pending,
            },
            evidence: self.evidence(&version, next_failing),
            rewriting,
        };
        Ok(match cure.obstacles_to_writing() {
            obstacles if obstacles.is_empty() => Conclusion::Cure(cure.into()),
            obstacles => Conclusion::Blocked(obstacles),
        })
    }

    /// What ran before is known to work. It gives way only to a cure within what the user has asked
    /// for since.
    fn preferred<'v>(&'v self, best: &'v Version) -> &'v Version {
        let Some(earlier) = self.passing_earlier_release() else {
            return best;
        };
        let major_in_use = series_start(&self.suspect.in_use.version);
        let own = &self.suspect.own;
        let keeps_the_new_major =
            series_start(earlier) != major_in_use && series_start(best) == major_in_use;
        if !own.allows(earlier) && (own.allows(best) || keeps_the_new_major) {
            return best;
        }
        earlier
    }

    fn module_pin(
        &self,
        best: &Version,
        next_failing: Option<&Version>,
    ) -> Result<(Version, Constraint)> {
        let root = self.broken.root;
        let suspect = &self.suspect;
        if suspect.own.only_version().is_some() {
            let version = self.preferred(best);
            return Ok((version.clone(), Constraint::exactly(version)));
        }
        let source = &suspect
            .calls()
            .next()
            .context("no call is suspected")?
            .source;
        let (policy, tool) = (&root.dir.policy, root.project.tool);
        let pin_below = |failing: &[&Version]| {
            let around = around_module(policy, source, tool, best);
            policy
                .module(source, tool)
                .narrow(pin_between(&suspect.own, around, best, failing))
        };
        let end = next_breaking(best);
        if self.may_meet_the_next_release()
            && let Some(excluded) = self.releases_to_exclude(best, best, next_failing)?
        {
            return Ok((best.clone(), without(pin_below(&[&end]), &excluded)));
        }
        let failing = [next_failing.unwrap_or(&end), &suspect.in_use.version];
        Ok((best.clone(), pin_below(&failing)))
    }

    /// Without a module lock, a fresh checkout takes a module's next release unasked. That may fail
    /// once more, but it must not destroy.
    fn may_meet_the_next_release(&self) -> bool {
        let is_locked = self.broken.root.project.readable_module_lock().is_some();
        is_locked || self.failure().all(|fault| fault.destroyed().is_none())
    }

    fn provider_pin(
        &self,
        best: &Version,
        next_failing: Option<&Version>,
    ) -> Result<(Version, Constraint)> {
        let root = self.broken.root;
        let address = self
            .suspect
            .provider()
            .context("no provider is suspected")?;
        let provider = RootProvider::new(&root.project, &root.dir.policy, address);
        let provider = provider.context("the provider is not in the code")?;
        let in_use = &self.suspect.in_use.version;
        let version = self.preferred(best);
        if self.suspect.own.only_version().is_some() {
            return Ok((version.clone(), Constraint::exactly(version)));
        }
        let end = next_breaking(version);
        if let Some(excluded) = self.releases_to_exclude(version, best, next_failing)? {
            let major = provider.pin_between(version, &[&end]);
            return Ok((version.clone(), without(major, &excluded)));
        }
        let is_parted_from_the_best = in_use > version && in_use < best;
        let version = if is_parted_from_the_best {
            best
        } else {
            version
        };
        let end = next_breaking(version);
        let failing = [
            next_failing.filter(|it| *it > version).unwrap_or(&end),
            in_use,
        ];
        Ok((version.clone(), provider.pin_between(version, &failing)))
    }

    /// A bug is mended by a later release, which must stay within reach. `None` if the break is no
    /// such thing: it lasts, or it is a change to the schema that nothing has undone.
    fn releases_to_exclude(
        &self,
        version: &Version,
        best: &Version,
        next_failing: Option<&Version>,
    ) -> Result<Option<Vec<Version>>> {
        let in_use = &self.suspect.in_use.version;
        let is_mended = best > in_use;
        let is_a_bug = is_mended || self.failure().all(Fault::needs_a_plan);
        if !is_a_bug || in_use < version || *in_use >= next_breaking(version) {
            return Ok(None);
        }
        let (first, end) = match is_mended {
            true => (next_patch(version), best.clone()),
            false => (
                next_failing.unwrap_or(in_use).clone(),
                next_breaking(version),
            ),
        };
        let root = self.broken.root;
        let mut excluded: Vec<Version> = Vec::new();
        while excluded.len() <= MAX_EXCLUDED {
            let range = Constraint::at_least(&first)
                .and(&Constraint::below(excluded.first().unwrap_or(&end)));
            match root.engine.releases.newest_within(
                &root.project,
                self.suspect.dependency(),
                &range,
            )? {
                Some(release) => excluded.insert(0, release.version),
                None => return Ok(Some(excluded)),
            }
        }
        Ok(None)
    }
}
