//! Tries a release of one provider in a scratch copy, with Terraform as the resolver and the judge.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};

use super::{Binary, PluginCache, Replacement, Runner, ScratchCopy};
use crate::analysis::pin::RootProvider;
use crate::edit::{Fix, PendingEdits};
use crate::model::{Diagnostic, Locked, ProviderAddress};
use crate::rewrite::lock;
use crate::version::{Constraint, Version};

pub struct TrialRunner<'a> {
    binary: &'a Binary,
    cache: PluginCache,
    /// A release from the cache gets one platform's hash only, so its first entry's hashes are kept.
    first_entries: HashMap<(ProviderAddress, Version), Locked>,
}

/// A copy of the project in which `init` has selected the provider afresh.
pub struct Selection {
    copy: ScratchCopy,
    pub locked: Locked,
}

impl<'a> TrialRunner<'a> {
    pub fn new(binary: &'a Binary) -> Result<Self> {
        Ok(Self {
            binary,
            cache: PluginCache::new()?,
            first_entries: HashMap::new(),
        })
    }

    /// Selects under `pin`, in the place of the root's own constraints. `None` if no release fits.
    pub fn select(
        &mut self,
        provider: &RootProvider,
        pin: &Constraint,
    ) -> Result<Option<Selection>> {
        let (project, address) = (provider.project, provider.address);
        let replace_pin = provider
            .replace_pin(pin)
            .with_context(|| format!("cannot write a pin for {address}"))?;
        let unlocking = project
            .locked(address)
            .map(|locked| Fix::safe("", vec![lock::drop_entry(locked)]));
        let mut pending = PendingEdits::default();
        pending.apply([&replace_pin].into_iter().chain(&unlocking))?;
        let replaced: Vec<Replacement> = pending
            .changes()
            .map(|change| (change.path().into(), change.after.bytes.clone()))
            .collect();
        let runner = Runner::new(self.binary, project);
        let copy = ScratchCopy::new(&runner, &self.cache, project, &replaced)?;
        let outcome = copy.init()?;
        let is_absent = |error: &Diagnostic| {
            error.says_any(&[
                "no available releases match",
                "does not have a package available",
                "is not compatible with",
            ]) && error.providers(project.tool).first() == Some(address)
        };
        if outcome.errors().iter().any(is_absent) {
            return Ok(None);
        }
        ensure!(
            outcome.status.success(),
            "init fails in a scratch copy: {}",
            outcome.complaint()
        );
        let locked = copy
            .project()
            .locked(address)
            .context("init wrote no lock file")?
            .clone();
        self.first_entries
            .entry((address.clone(), locked.version.clone()))
            .or_insert_with(|| locked.clone());
        Ok(Some(Selection { copy, locked }))
    }

    /// The errors of `validate`.
    pub fn validate(&self, selection: &Selection) -> Result<Vec<Diagnostic>> {
        let outcome = selection.copy.run(&["validate", "-json"])?;
        let errors = outcome.errors();
        ensure!(
            outcome.status.success() == errors.is_empty(),
            "validate fails in a scratch copy: {}",
            outcome.complaint()
        );
        Ok(errors)
    }

    pub fn hashes(&self, address: &ProviderAddress, version: &Version) -> Vec<String> {
        self.first_entries[&(address.clone(), version.clone())].hashes()
    }

    /// The block for the user's lock file.
    pub fn lock_entry(
        &self,
        address: &ProviderAddress,
        Selection { locked, .. }: &Selection,
    ) -> String {
        let hashes = |locked: &Locked| {
            locked
                .item()
                .get("hashes")
                .map(|hashes| hashes.source().into_owned())
        };
        match (
            hashes(locked),
            hashes(&self.first_entries[&(address.clone(), locked.version.clone())]),
        ) {
            (Some(own), Some(first)) => locked.text().replace(&own, &first),
            _ => locked.text(),
        }
    }
}
