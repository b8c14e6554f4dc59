//! Looks among one suspect's releases for the one that cures the root. Each is tried once.

use std::collections::BTreeMap;

use anyhow::Result;

use super::fault::Blame;
use super::tried::Tried;
use super::{BrokenRoot, Cure, Fault, KnownCures, Suspect};
use crate::engine::search::{self, Found, Releases, Start, Verdict};
use crate::engine::{Move, Obstacle, Rewriting};
use crate::version::{Constraint, Version, next_breaking, series_start};

pub struct Search<'a> {
    pub(super) broken: &'a BrokenRoot<'a>,
    pub suspect: Suspect,
    /// The trial of the release in use.
    pub(super) baseline: Tried,
    /// Each with the providers' moves that went with it.
    pub(super) tried: BTreeMap<Version, (Tried, Vec<Move>)>,
    /// Faults of plans that are no release's doing.
    pub(super) users_own: Vec<Fault>,
    /// Whether a module's release may take a provider to another major, or leave that to the next cure.
    pub(super) moves_providers: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// The major in use, and that of the release which ran before.
    WithinMajor,
    AnyMajor,
}

pub enum Conclusion {
    Cure(Box<Cure>),
    /// A release would cure it, and its edits cannot be made.
    Blocked(Vec<Obstacle>),
    /// The plan destroys these instances on any release that works.
    UsersOwn {
        instances: Vec<String>,
        /// Otherwise the release that ran before is unknown, or could not be planned.
        is_so_on_the_earlier_release: bool,
    },
    /// The plan fails in the same way on the release that ran before.
    FailedBefore(Version),
    /// With the releases that were tried.
    Nothing(Vec<Version>),
}

impl<'a> Search<'a> {
    /// Tries the release in use. It is planned only if a plan is where the root fails.
    pub fn new(
        broken: &'a BrokenRoot<'a>,
        mut suspect: Suspect,
        fails_in_its_plan: bool,
    ) -> Result<Self> {
        let decision =
            broken.judge(&suspect.staying(&broken.root.project)?, Rewriting::Versions)?;
        let baseline = match fails_in_its_plan {
            true => Tried::with_its_plan(broken, &decision, Some(&suspect))?,
            false => Tried::without_a_plan(broken, &decision, Some(&suspect)),
        };
        if baseline.unavailable.is_none() {
            suspect.keep_calls(&baseline.failing_calls);
        }
        Ok(Self {
            broken,
            suspect,
            baseline,
            tried: BTreeMap::new(),
            users_own: Vec::new(),
            moves_providers: false,
        })
    }

    /// Whether a trial can see the failure at all.
    pub fn shows_the_failure(&self) -> bool {
        self.baseline.unavailable.is_some() || self.failure().next().is_some()
    }

    /// What the release in use fails on in a copy, if that is not the suspect's doing.
    pub fn other_fault(&self) -> Option<&Fault> {
        self.baseline.faults.first()
    }

    pub fn was_planned(&self) -> bool {
        matches!(self.baseline.plan, Some(Ok(())))
    }

    /// What the release in use fails on.
    pub(super) fn failure(&self) -> impl Iterator<Item = &Fault> {
        self.baseline
            .faults
            .iter()
            .filter(|fault| fault.is_the_suspects())
    }

    fn all_faults(&self) -> impl Iterator<Item = &Fault> {
        let others = self.tried.values().flat_map(|(tried, _)| &tried.faults);
        others.chain(&self.baseline.faults)
    }

    /// Whether the code alone is not to blame.
    pub fn has_met_a_state_fault(&self) -> bool {
        self.all_faults().any(Fault::is_about_the_state)
    }

    /// Whether some release runs the code, and fails only in its plan.
    pub fn has_met_a_plans_fault(&self) -> bool {
        self.all_faults().any(Fault::needs_a_plan)
    }

    pub fn find(&mut self, reach: Reach, known: &KnownCures) -> Result<Conclusion> {
        if !self.shows_the_failure() {
            return self.go_back();
        }
        if let Some(conclusion) = self.learn_from_the_earlier_release()? {
            return Ok(conclusion);
        }
        let limit = self.limit(reach);
        let mut found = self.as_in_another_root(known, &limit)?;
        if matches!(found, Found::Nothing(_)) {
            found = self.search(&limit)?;
        }
        if matches!(found, Found::Nothing(_))
            && reach == Reach::AnyMajor
            && self.may_fit_on_other_providers()
        {
            self.moves_providers = true;
            found = self.search(&limit)?;
        }
        if matches!(found, Found::Nothing(_))
            && reach == Reach::AnyMajor
            && self.learn_what_all_share()
        {
            if let Some(conclusion) = self.is_the_users_own() {
                return Ok(conclusion);
            }
            found = self.search(&limit)?;
        }
        let Found::Release {
            version,
            next_failing,
        } = &found
        else {
            return Ok(Conclusion::Nothing(self.tried.keys().cloned().collect()));
        };
        let conclusion = self.conclude(version, next_failing.as_ref());
        known.0.borrow_mut().insert(self.signature(), found);
        conclusion
    }

    fn limit(&self, reach: Reach) -> Constraint {
        let in_use = &self.suspect.in_use.version;
        if reach == Reach::AnyMajor {
            return self.suspect.limit.clone();
        }
        let recent = self.suspect.recent().unwrap_or(in_use);
        let start = Constraint::at_least(&series_start(in_use.min(recent)));
        let end = Constraint::below(&next_breaking(in_use.max(recent)));
        self.suspect.limit.and(&start).and(&end)
    }

    fn search(&mut self, limit: &Constraint) -> Result<Found> {
        let suspect = self.suspect.clone();
        let start = Start {
            failing: &suspect.in_use.version,
            earlier: suspect.earlier.as_ref().map(|earlier| &earlier.version),
            limit: limit.clone(),
        };
        let found = search::cure(self, &start)?;
        Ok(match (found, self.passing_earlier_release()) {
            (Found::Nothing(_), Some(earlier)) => Found::Release {
                version: earlier.clone(),
                next_failing: None,
            },
            (found, _) => found,
        })
    }

    fn signature(&self) -> Vec<String> {
        let mut faults: Vec<String> = self.failure().map(Fault::signature).collect();
        faults.sort();
        faults.dedup();
        faults.push(format!(
            "{} {}",
            self.suspect.dependency().name(),
            self.suspect.in_use
        ));
        faults
    }

    /// What cured a root that failed alike, if it passes here too.
    fn as_in_another_root(&mut self, known: &KnownCures, limit: &Constraint) -> Result<Found> {
        let found = known.0.borrow().get(&self.signature()).cloned();
        if let Some(Found::Release {
            version,
            next_failing,
        }) = found
            && limit.allows(&version)
            && self.try_release(&version)? == Verdict::Passes
        {
            return Ok(Found::Release {
                version,
                next_failing,
            });
        }
        Ok(Found::Nothing(Vec::new()))
    }

    /// The release that ran before, if it is still on offer.
    fn offered_earlier_release(&mut self) -> Result<Option<Version>> {
        let Some(recent) = self.suspect.recent() else {
            return Ok(None);
        };
        let range = self.suspect.limit.and(&Constraint::exactly(recent));
        self.newest_within(&range)
    }

    pub(super) fn passing_earlier_release(&self) -> Option<&Version> {
        let recent = self.suspect.recent()?;
        let (tried, _) = self.tried.get(recent)?;
        (self.verdict_on(tried).0 == Verdict::Passes).then_some(recent)
    }

    /// For a failure that no trial shows. The user's own command then tells whether this cures it.
    fn go_back(&mut self) -> Result<Conclusion> {
        self.learn_from_the_earlier_release()?;
        match self.passing_earlier_release().cloned() {
            // Nothing is known of the releases between the two.
            Some(earlier) => self.conclude(&earlier, Some(&search::next_patch(&earlier))),
            None => Ok(Conclusion::Nothing(self.tried.keys().cloned().collect())),
        }
    }

    /// What the plan does on the release that ran before is no move's doing.
    fn learn_from_the_earlier_release(&mut self) -> Result<Option<Conclusion>> {
        let Some(earlier) = self.offered_earlier_release()? else {
            return Ok(None);
        };
        let is_new = self.run_trial(&earlier)?;
        let faults = self.tried[&earlier].0.faults.iter();
        self.users_own = faults
            .filter(|fault| fault.may_be_the_users())
            .cloned()
            .collect();
        let conclusion = match self.is_the_users_own() {
            Some(Conclusion::UsersOwn { instances, .. }) if instances.is_empty() => {
                Some(Conclusion::FailedBefore(earlier.clone()))
            }
            conclusion => conclusion,
        };
        if is_new && conclusion.is_none() {
            self.tell_verdict(&earlier)?;
        }
        Ok(conclusion)
    }

    /// Takes what the plans of all releases that work have in common for the user's own. Returns
    /// whether there is anything.
    fn learn_what_all_share(&mut self) -> bool {
        let trials = self
            .tried
            .values()
            .map(|(tried, _)| tried)
            .chain([&self.baseline]);
        let working: Vec<&Tried> = trials.filter(|tried| tried.works()).collect();
        let Some(first) = working.first() else {
            return false;
        };
        let mut shared = first.faults.clone();
        shared.retain(|fault| {
            let is_the_failure =
                fault.destroyed().is_none() && fault.is_among(&self.baseline.faults);
            fault.may_be_the_users()
                && !is_the_failure
                && working.iter().all(|it| fault.is_among(&it.faults))
        });
        self.users_own = shared;
        !self.users_own.is_empty()
    }

    fn is_the_users_own(&self) -> Option<Conclusion> {
        let is_all_their_own = self.failure().all(|fault| fault.is_among(&self.users_own));
        if !self.baseline.works() || !self.shows_the_failure() || !is_all_their_own {
            return None;
        }
        let instances = self
            .failure()
            .filter_map(Fault::destroyed)
            .map(String::from);
        let earlier = self
            .suspect
            .recent()
            .and_then(|recent| self.tried.get(recent));
        Some(Conclusion::UsersOwn {
            instances: instances.collect(),
            is_so_on_the_earlier_release: earlier.is_some_and(|(tried, _)| tried.works()),
        })
    }

    /// Whether the calls are what the release in use fails on, and another failed on providers alone.
    fn may_fit_on_other_providers(&self) -> bool {
        let fails_on_providers = |(tried, _): &(Tried, Vec<Move>)| {
            let mut faults = tried
                .faults
                .iter()
                .filter(|fault| self.counts(fault))
                .peekable();
            faults.peek().is_some()
                && faults.all(|fault| fault.blame == Blame::SuspectOnTheseProviders)
        };
        self.failure().any(|fault| fault.blame == Blame::Suspect)
            && self.tried.values().any(fails_on_providers)
    }
}
