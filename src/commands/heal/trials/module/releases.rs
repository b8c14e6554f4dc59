//! One module's releases, as the search sees them: each is tried once, against the release in use.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

use super::calls::Calls;
use crate::commands::heal::trials::faults::{Fault, outcome_line, verdict_on};
use crate::commands::heal::trials::replacements;
use crate::config::{Getter, ProviderAddress, RemoteCall};
use crate::diagnostic::{Diagnostic, ErrorKind, ModuleFault};
use crate::edit::{Fix, PendingEdits};
use crate::engine::search::{Releases, Verdict, next_patch};
use crate::report::console;
use crate::repository::{ModuleRequest, Project};
use crate::rewrite::lock;
use crate::terraform::{ModuleReleases, ModuleTrial, Replacement, TrialRunner};
use crate::version::ModuleRelease;
use crate::version::{Constraint, Version};

/// Whether a release must run on the providers as they are locked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Providers {
    Stay,
    /// A later round of `heal` cures what a provider rejects.
    MayMove,
}

/// What one trial found.
#[derive(Clone, Default)]
struct Trial {
    is_unavailable: bool,
    /// Those that another release of a provider cannot cure.
    faults: Vec<Fault>,
    provider_faults: Vec<Fault>,
    /// The providers whose locked version the release excludes.
    excluded: Vec<ProviderAddress>,
    failing_keys: Vec<String>,
    downloaded: Option<Version>,
}

impl Trial {
    fn all_faults(&self) -> Vec<Fault> {
        [&self.faults[..], &self.provider_faults].concat()
    }
}

pub struct ModuleSearch<'a> {
    trials: &'a TrialRunner,
    project: &'a Project,
    listing: ModuleReleases,
    pub calls: Calls<'a>,
    /// For a branch, a version just above its newest tag. `None` if it has no tag.
    pub in_use: Option<Version>,
    pub providers: Providers,
    baseline: Trial,
    tried: BTreeMap<Version, Trial>,
}

impl<'a> ModuleSearch<'a> {
    /// Lists the releases, and tries a fresh copy of the one in use.
    pub fn new(
        trials: &'a TrialRunner,
        project: &'a Project,
        call: RemoteCall<'a>,
    ) -> Result<Self> {
        let mut search = Self {
            trials,
            project,
            listing: trials.module_releases(project, call.source)?,
            calls: Calls::like(project, call),
            in_use: call.version(),
            providers: Providers::Stay,
            baseline: Trial::default(),
            tried: BTreeMap::new(),
        };
        let mut files = Vec::new();
        if call.source.getter == Getter::Registry
            && let Some(version) = call.version()
        {
            files = search
                .calls
                .files_for(&ModuleRelease::in_registry(version))?;
        }
        search.baseline = search.run_trial(&files)?;
        search
            .calls
            .keep_those_that_fail(&search.baseline.failing_keys);
        if search.in_use.is_none() {
            search.in_use = search.version_without_a_record()?;
        }
        Ok(search)
    }

    fn version_without_a_record(&mut self) -> Result<Option<Version>> {
        if self.baseline.downloaded.is_some() {
            return Ok(self.baseline.downloaded.clone());
        }
        let newest = self.newest_within(&self.calls.own_range())?;
        if self.calls.first().source.getter == Getter::Registry {
            return Ok(newest);
        }
        Ok(newest.as_ref().map(next_patch))
    }

    /// Whether a trial can see the failure at all. Some errors only come up in a plan.
    pub fn shows_the_failure(&self) -> bool {
        self.baseline.is_unavailable || !self.baseline.failing_keys.is_empty()
    }

    /// Whether the calls are what the release in use fails on, and another failed on providers alone.
    pub fn may_fit_on_other_providers(&self) -> bool {
        let fails_on_providers = |trial: &Trial| {
            !trial.provider_faults.is_empty() && self.counting(trial.faults.clone()).is_empty()
        };
        let mut own_faults = self.baseline.faults.iter();
        own_faults.any(|fault| fault.is_attributed) && self.tried.values().any(fails_on_providers)
    }

    pub fn release(&self, version: &Version) -> Result<ModuleRelease> {
        let release = self.listed(&Constraint::exactly(version))?;
        release.with_context(|| format!("{version} is no longer on offer"))
    }

    /// The release, if it is on offer and passes its trial.
    pub fn if_it_fits(&mut self, version: &Version) -> Result<Option<ModuleRelease>> {
        let release = self.listed(&Constraint::exactly(version))?;
        if release.is_none() || self.try_release(version)? != Verdict::Passes {
            return Ok(None);
        }
        Ok(release)
    }

    fn listed(&self, within: &Constraint) -> Result<Option<ModuleRelease>> {
        let request = ModuleRequest::from(self.calls.first());
        self.listing.newest(&request, within)
    }

    fn counting(&self, mut faults: Vec<Fault>) -> Vec<Fault> {
        let baseline = self.baseline.all_faults();
        faults.retain(|fault| fault.counts_beside(&baseline));
        faults
    }

    fn run_trial(&self, files: &[Replacement]) -> Result<Trial> {
        let mut trial = Trial::default();
        let keys = self.calls.keys();
        let ModuleTrial::Ran {
            copy,
            errors,
            announced,
        } = self.trials.try_module(self.project, &keys, files)?
        else {
            trial.is_unavailable = true;
            return Ok(trial);
        };
        let project = copy.project().with_announced(&announced);
        let mut calls = project.tree.remote_calls();
        let first = calls.find(|call| call.key() == keys[0]);
        trial.downloaded = first.and_then(|call| call.version());
        for error in &errors {
            trial.note(error, &project, &keys);
        }
        Ok(trial)
    }

    /// `init` stops at a locked version that the release excludes, before `validate` sees the calls.
    fn without_lock_entries(&self, release: &ModuleRelease, trial: &Trial) -> Result<Trial> {
        let mut pending = PendingEdits::default();
        let entries = trial
            .excluded
            .iter()
            .filter_map(|it| self.project.locked(it));
        pending.apply(&[Fix::safe("", entries.map(lock::drop_entry).collect())])?;
        let mut files = self.calls.files_for(release)?;
        files.extend(replacements(&pending));
        self.run_trial(&files)
    }
}

impl Trial {
    fn note(&mut self, error: &Diagnostic, project: &Project, keys: &[String]) {
        let mut suspects = error.suspected_calls(project);
        let is_anothers = !suspects.is_empty() || error.site_in(project).is_some();
        suspects.retain(|suspect| keys.contains(&suspect.call.key()));
        let Some(first) = suspects.first() else {
            // An error in other code is for another cure. It may only show once this module loads.
            if !is_anothers && !matches!(error.kind, ErrorKind::LockExcluded { .. }) {
                self.faults.push(Fault::anywhere(error, false));
            }
            return;
        };
        let keys = suspects.iter().map(|suspect| suspect.call.key());
        self.failing_keys.extend(keys);
        match &first.fault {
            ModuleFault::ConstrainsProvider(address) if can_be_met(project, error, address) => {
                self.excluded.push(address.clone());
                self.provider_faults.push(Fault::anywhere(error, true));
            }
            ModuleFault::FailsInside if !error.suspected_providers(project).is_empty() => {
                self.provider_faults.push(Fault::anywhere(error, true));
            }
            ModuleFault::FailsInside => self.faults.push(Fault::anywhere(error, true)),
            _ => self.faults.push(Fault::in_code(error, project, true)),
        }
    }
}

/// Whether only the lock file stands in the way of a provider's constraints.
fn can_be_met(project: &Project, error: &Diagnostic, address: &ProviderAddress) -> bool {
    let requirement = project.tree.requirements.get(address);
    matches!(error.kind, ErrorKind::LockExcluded { .. })
        && requirement.is_some_and(|requirement| requirement.constraint().is_satisfiable())
}

impl Releases for ModuleSearch<'_> {
    fn newest_within(&mut self, range: &Constraint) -> Result<Option<Version>> {
        Ok(self.listed(range)?.map(|release| release.version))
    }

    fn try_release(&mut self, version: &Version) -> Result<Verdict> {
        let release = self.release(version)?;
        let name = format!("{} {release}", self.calls.first().source.name());
        let is_new = !self.tried.contains_key(version);
        if is_new {
            console::print_status(&format!("trying {name}"));
            let trial = self.run_trial(&self.calls.files_for(&release)?)?;
            self.tried.insert(version.clone(), trial);
        }
        if self.providers == Providers::MayMove && !self.tried[version].excluded.is_empty() {
            let trial = self.without_lock_entries(&release, &self.tried[version])?;
            self.tried.insert(version.clone(), trial);
        }

        let trial = &self.tried[version];
        if trial.is_unavailable {
            console::print_status(&format!("{name} cannot be downloaded"));
            return Ok(Verdict::Unavailable);
        }
        let faults = match self.providers {
            Providers::Stay => trial.all_faults(),
            Providers::MayMove => trial.faults.clone(),
        };
        let (verdict, fault) = verdict_on(self.counting(faults), &self.baseline.all_faults());
        if is_new {
            console::print_status(&outcome_line(&name, fault.as_ref()));
        }
        Ok(verdict)
    }
}
