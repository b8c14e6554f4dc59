//! The trial of one of a suspect's releases, and the verdict on it.

use anyhow::{Context, Result};

use super::fault::Blame;
use super::tried::Tried;
use super::{Event, Fault, Search};
use crate::analysis::pin::RootProvider;
use crate::engine::search::{Releases, Verdict};
use crate::engine::{Move, Pin, Rewriting};
use crate::version::{Constraint, Release, Version, next_breaking};

impl Search<'_> {
    /// A fault that is not this release's, and was there before, is for another cure.
    pub(super) fn counts(&self, fault: &Fault) -> bool {
        let is_the_releases = match fault.blame {
            Blame::Suspect => true,
            Blame::SuspectOnTheseProviders => !self.moves_providers,
            Blame::Unknown => !fault.is_among(&self.baseline.faults),
            Blame::Another => false,
        };
        is_the_releases && !fault.is_among(&self.users_own)
    }

    /// The verdict, and the fault that decides it.
    pub(super) fn verdict_on<'t>(&self, tried: &'t Tried) -> (Verdict, Option<&'t Fault>) {
        if tried.unavailable.is_some() {
            return (Verdict::Unavailable, None);
        }
        let mut faults = tried.faults.iter().filter(|fault| self.counts(fault));
        // A release that destroys is as far from what was applied as the one in use.
        let is_alike =
            |fault: &&Fault| fault.is_among(&self.baseline.faults) || fault.destroyed().is_some();
        match (faults.clone().find(is_alike), faults.next()) {
            (Some(fault), _) => (Verdict::FailsAlike, Some(fault)),
            (None, Some(fault)) => (Verdict::FailsOtherwise, Some(fault)),
            (None, None) => (Verdict::Passes, None),
        }
    }

    pub(super) fn release(&self, version: &Version) -> Result<Release> {
        let root = self.broken.root;
        if self.suspect.provider().is_some() {
            return Ok(Release::in_registry(version.clone()));
        }
        let range = Constraint::exactly(version);
        let release =
            root.engine
                .releases
                .newest_within(&root.project, self.suspect.dependency(), &range)?;
        release.with_context(|| format!("{version} is no longer on offer"))
    }

    /// The built-in table spares a download where the code fails for the reason that it fails now.
    fn is_known_to_fail(&self, version: &Version) -> bool {
        let root = self.broken.root;
        let provider = self.suspect.provider();
        let provider =
            provider.and_then(|it| RootProvider::new(&root.project, &root.dir.policy, it));
        let Some(compatibility) = provider.and_then(|provider| provider.compatibility) else {
            return false;
        };
        let mut rejected = compatibility.rejected_by(&self.suspect.in_use.version);
        compatibility.table.covers(version.major)
            && rejected.any(|usage| usage.is_rejected_by(version))
    }

    pub(super) fn rewriting_for(&self, version: &Version, companions: &[Move]) -> Rewriting {
        if companions
            .iter()
            .any(|it| it.crosses_a_major() && !it.goes_down())
        {
            return Rewriting::Code;
        }
        self.suspect.rewriting_for(version)
    }

    fn trial_with(&self, release: &Release, companions: Vec<Move>) -> Result<(Tried, Vec<Move>)> {
        let pin = Pin::Becomes(Constraint::exactly(&release.version));
        let moves = [self.suspect.moves_to(release, &pin), companions.clone()].concat();
        let decision = self
            .broken
            .judge(&moves, self.rewriting_for(&release.version, &companions))?;
        Ok((
            Tried::with_its_plan(self.broken, &decision, Some(&self.suspect))?,
            companions,
        ))
    }

    /// The providers' moves that meet what a module's release needs. Empty if one is out of reach.
    fn companions_for(&self, tried: &Tried) -> Result<Vec<Move>> {
        let root = self.broken.root;
        let mut companions: Vec<Move> = Vec::new();
        for (address, _) in &tried.needs {
            let needs = tried.needs.iter().filter(|(of, _)| of == address);
            let mut range = Constraint::all_of(needs.map(|(_, range)| range))
                .and(&self.suspect.asked_by_the_rest(&root.project, address))
                .and(
                    &root
                        .dir
                        .policy
                        .provider(address, root.project.tool)
                        .allowed(),
                );
            let locked = root.project.locked(address).map(|locked| &locked.version);
            if let Some(locked) = locked.filter(|_| !self.moves_providers) {
                range = range
                    .and(&Constraint::at_least(locked))
                    .and(&Constraint::below(&next_breaking(locked)));
            }
            let Some(offer) = root.engine.releases.offer(&root.project, address, &range)? else {
                return Ok(Vec::new());
            };
            if companions
                .iter()
                .all(|known| known.provider() != Some(address))
            {
                companions.push(Move::of_provider(
                    address,
                    locked,
                    &offer.version,
                    Pin::Stays,
                ));
            }
        }
        Ok(companions)
    }

    /// Returns whether the release had not been tried in this way yet.
    pub(super) fn run_trial(&mut self, version: &Version) -> Result<bool> {
        let release = self.release(version)?;
        let mut is_new = !self.tried.contains_key(version);
        if is_new {
            (self.broken.tell)(Event::Trying(self.suspect.dependency(), &release));
            let trial = self.trial_with(&release, Vec::new())?;
            self.tried.insert(version.clone(), trial);
        }
        let companions = self.companions_for(&self.tried[version].0)?;
        if !companions.is_empty() {
            let trial = self.trial_with(&release, companions)?;
            self.tried.insert(version.clone(), trial);
            is_new = true;
        }
        Ok(is_new)
    }

    pub(super) fn tell_verdict(&self, version: &Version) -> Result<()> {
        let (dependency, release) = (self.suspect.dependency(), &self.release(version)?);
        let (tried, _) = &self.tried[version];
        (self.broken.tell)(match (&tried.unavailable, self.verdict_on(tried).1) {
            (Some(why), _) => Event::Unavailable(dependency, release, why),
            (None, Some(fault)) => Event::Fails(dependency, release, fault),
            (None, None) => Event::Passes(dependency, release),
        });
        Ok(())
    }
}

impl Releases for Search<'_> {
    fn newest_within(&mut self, range: &Constraint) -> Result<Option<Version>> {
        let root = self.broken.root;
        let newest =
            root.engine
                .releases
                .newest_within(&root.project, self.suspect.dependency(), range)?;
        Ok(newest.map(|release| release.version))
    }

    fn try_release(&mut self, version: &Version) -> Result<Verdict> {
        if self.is_known_to_fail(version) {
            tracing::debug!(%version, "the catalog rules this release out");
            return Ok(Verdict::FailsAlike);
        }
        if self.run_trial(version)? {
            self.tell_verdict(version)?;
        }
        let (tried, _) = &self.tried[version];
        // No provider meets what it needs, so nothing else of it was seen.
        if self.moves_providers && !tried.needs.is_empty() {
            return Ok(Verdict::FailsOtherwise);
        }
        Ok(self.verdict_on(tried).0)
    }
}
