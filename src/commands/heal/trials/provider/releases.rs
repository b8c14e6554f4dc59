//! One provider's releases, as the search sees them: each is asked for once, and tried once.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

use super::baseline::Baseline;
use crate::analysis::pin::RootProvider;
use crate::commands::heal::trials::faults::{Fault, outcome_line};
use crate::commands::heal::trials::replacements;
use crate::edit::{Fix, PendingEdits};
use crate::engine::search::{Releases, Verdict};
use crate::report::console;
use crate::rewrite::lock;
use crate::terraform::{Offer, Selection, TrialRunner};
use crate::version::{Constraint, Version};

pub struct ProviderReleases<'a> {
    trials: &'a TrialRunner,
    provider: &'a RootProvider<'a>,
    locked: &'a Version,
    baseline: Baseline<'a>,

    /// Some release failed on the state, so the code alone is not to blame.
    pub has_met_a_state_fault: bool,
    /// By the text of the constraint that was asked for.
    offers: BTreeMap<String, Option<Offer>>,
    verdicts: BTreeMap<Version, Verdict>,
    /// The scratch copies of the releases that were tried, whose schemas explain the result.
    pub tried: BTreeMap<Version, Selection>,
}

impl<'a> ProviderReleases<'a> {
    pub fn new(
        trials: &'a TrialRunner,
        provider: &'a RootProvider<'a>,
        locked: &'a Version,
        baseline: Baseline<'a>,
    ) -> Self {
        Self {
            trials,
            provider,
            locked,
            baseline,

            has_met_a_state_fault: false,
            offers: BTreeMap::new(),
            verdicts: BTreeMap::new(),
            tried: BTreeMap::new(),
        }
    }

    /// A scratch copy in which `pin` selects this version.
    pub fn select(&self, version: &Version, pin: &Constraint) -> Result<Option<Selection>> {
        let project = self.provider.project;
        let address = self.provider.address;
        let replace_pin = self.provider.replace_pin(pin);
        let mut fixes =
            vec![replace_pin.with_context(|| format!("cannot write a pin for {address}"))?];
        if let Some(locked) = project.locked(address) {
            fixes.push(Fix::safe("", vec![lock::drop_entry(locked)]));
        }
        let mut pending = PendingEdits::default();
        pending.apply(&fixes)?;
        let files = replacements(&pending);
        self.trials
            .select_release(project, address, version, &files)
    }

    /// The built-in table spares a download where the code fails for the reason that it fails now.
    fn is_known_to_fail(&self, version: &Version) -> bool {
        let Some(compatibility) = &self.provider.compatibility else {
            return false;
        };
        let mut rejected = compatibility.rejected_by(self.locked);
        compatibility.table.covers(version.major)
            && rejected.any(|usage| usage.is_rejected_by(version))
    }

    fn is_listed_without_a_build(&self, version: &Version) -> bool {
        let mut offers = self.offers.values().flatten();
        offers.any(|offer| offer.version == *version && !offer.is_installable)
    }

    fn run_trial(&mut self, version: &Version) -> Result<Verdict> {
        let address = self.provider.address;
        if self.is_known_to_fail(version) {
            tracing::debug!(%address, %version, "the catalog rules this release out");
            return Ok(Verdict::FailsAlike);
        }
        let mut selection = None;
        if !self.is_listed_without_a_build(version) {
            console::print_status(&format!("trying {address} {version}"));
            selection = self.select(version, &Constraint::exactly(version))?;
        }
        let Some(selection) = selection else {
            console::print_status(&format!("{address} {version} cannot be installed here"));
            return Ok(Verdict::Unavailable);
        };
        let (verdict, fault) = self.baseline.compare(&selection)?;
        self.has_met_a_state_fault |= fault.as_ref().is_some_and(Fault::is_in_the_state);
        console::print_status(&outcome_line(
            &format!("{address} {version}"),
            fault.as_ref(),
        ));
        self.tried.insert(version.clone(), selection);
        Ok(verdict)
    }
}

impl Releases for ProviderReleases<'_> {
    fn newest_within(&mut self, range: &Constraint) -> Result<Option<Version>> {
        let key = range.to_string();
        if !self.offers.contains_key(&key) {
            let project = self.provider.project;
            let address = self.provider.address;
            let offer = self.trials.newest_release(project, address, range)?;
            self.offers.insert(key.clone(), offer);
        }
        let offer = self.offers[&key].as_ref();
        Ok(offer.map(|offer| offer.version.clone()))
    }

    fn try_release(&mut self, version: &Version) -> Result<Verdict> {
        if let Some(verdict) = self.verdicts.get(version) {
            return Ok(*verdict);
        }
        let verdict = self.run_trial(version)?;
        self.verdicts.insert(version.clone(), verdict);
        Ok(verdict)
    }
}
