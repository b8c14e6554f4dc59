//! Tries a release of one provider in a scratch copy. Terraform selects it, and `validate` decides.

use std::collections::HashMap;
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};

use super::kept_release::KeptRelease;
use super::module_fetch::complaint_in_full;
use super::probe::requiring;
use super::{
    Binary, Offer, Outcome, PluginCache, Replacement, Runner, ScratchCopy, newest_release,
};
use crate::config::{LOCK_FILE, Locked, ProviderAddress};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::invocation::Invocation;
use crate::repository::Project;
use crate::schema::{self, Schema};
use crate::sys;
use crate::version::{Constraint, Version};

/// The trials of one run. They download each release once, and threads may share them.
pub struct TrialRunner {
    binary: Binary,
    /// The user's command, whose flags the trials follow.
    command: Option<Invocation>,
    pub(super) cache: PluginCache,
    /// A release from the cache gets one platform's hash only, so its first entry's hashes are kept.
    first_entries: Mutex<HashMap<(ProviderAddress, Version), Locked>>,
}

/// A copy of the project in which `init` has installed a release of the provider.
pub struct Selection {
    pub copy: ScratchCopy,
    pub locked: Locked,
    address: ProviderAddress,
    runner: Runner,
    cache: PluginCache,
    first_entry: Locked,
}

impl TrialRunner {
    pub fn new(binary: &Binary) -> Result<Self> {
        Ok(Self {
            binary: binary.clone(),
            command: None,
            cache: PluginCache::new()?,
            first_entries: Mutex::default(),
        })
    }

    pub fn for_command(binary: &Binary, command: &Invocation) -> Result<Self> {
        let mut trials = Self::new(binary)?;
        trials.command = Some(command.clone());
        Ok(trials)
    }

    pub(super) fn runner_for(&self, project: &Project) -> Runner {
        match &self.command {
            Some(command) => Runner::for_command(&self.binary, project, command),
            None => Runner::new(&self.binary, project),
        }
    }

    /// The newest release that the project is offered under a constraint. Nothing is downloaded.
    pub fn newest_release(
        &self,
        project: &Project,
        address: &ProviderAddress,
        constraint: &Constraint,
    ) -> Result<Option<Offer>> {
        newest_release(&self.runner_for(project), address, constraint, &self.cache)
    }

    /// Runs `init` on the project with some files replaced. `None` if no release can be installed.
    pub fn select(
        &self,
        project: &Project,
        address: &ProviderAddress,
        replaced: &[Replacement],
    ) -> Result<Option<Selection>> {
        let runner = self.runner_for(project);
        let copy = ScratchCopy::new(&runner, &self.cache, project, replaced)?;
        self.install(copy, runner, address)
    }

    /// A folder that needs nothing but one release. `None` if that cannot be installed.
    pub fn install_alone(
        &self,
        project: &Project,
        address: &ProviderAddress,
        version: &Version,
    ) -> Result<Option<Selection>> {
        let runner = self.runner_for(project);
        let files = [requiring(address, &Constraint::exactly(version))];
        let copy = ScratchCopy::with_files(&runner, &self.cache, &files)?;
        self.install(copy, runner, address)
    }

    /// Like `select`, for a project that needs the same providers as `first`. It shares them, so
    /// `first` must outlive it.
    pub fn select_like(
        &self,
        first: &Selection,
        project: &Project,
        replaced: &[Replacement],
    ) -> Result<Selection> {
        let runner = self.runner_for(project);
        let copy = ScratchCopy::new(&runner, &self.cache, project, replaced)?;
        std::fs::copy(first.copy.dir.join(LOCK_FILE), copy.dir.join(LOCK_FILE))?;
        let plugins = copy.dir.join(".terraform/providers");
        std::fs::create_dir_all(&plugins)?;
        std::fs::remove_dir_all(&plugins)?;
        sys::link_dir(&first.copy.dir.join(".terraform/providers"), &plugins)?;
        if project.tree.nodes.len() > 1 {
            let outcome = copy.run(&["get"])?;
            ensure!(
                outcome.status.success(),
                "cannot fetch the modules: {}",
                outcome.complaint()
            );
        }
        Ok(Selection {
            copy,
            locked: first.locked.clone(),
            address: first.address.clone(),
            runner,
            cache: self.cache.clone(),
            first_entry: first.first_entry.clone(),
        })
    }

    fn install(
        &self,
        copy: ScratchCopy,
        runner: Runner,
        address: &ProviderAddress,
    ) -> Result<Option<Selection>> {
        let outcome = copy.init()?;
        let is_absent = |error: &Diagnostic| {
            let lacks_a_release = matches!(
                error.kind,
                ErrorKind::NoMatchingRelease { .. }
                    | ErrorKind::NoBuild { .. }
                    | ErrorKind::IncompatibleProtocol
                    | ErrorKind::ReleaseFilesGone { .. }
            );
            lacks_a_release && error.provider(self.binary.tool).as_ref() == Some(address)
        };
        if outcome.errors().iter().any(is_absent) {
            tracing::debug!(%address, why = outcome.complaint(), "no release to try");
            return Ok(None);
        }
        ensure!(
            outcome.status.success(),
            "init fails in a scratch copy: {}",
            complaint_in_full(&outcome)
        );
        let installed = copy.project();
        let locked = installed
            .locked(address)
            .context("init wrote no lock file")?;
        Ok(Some(Selection {
            first_entry: self.first_entry(address, locked),
            locked: locked.clone(),
            copy,
            address: address.clone(),
            runner,
            cache: self.cache.clone(),
        }))
    }

    fn first_entry(&self, address: &ProviderAddress, locked: &Locked) -> Locked {
        let mut entries = self.first_entries.lock().expect("no thread panicked");
        let release = (address.clone(), locked.version.clone());
        entries.entry(release).or_insert(locked.clone()).clone()
    }

    /// Like `select`, where the files ask for one version. Its package is kept for later runs.
    pub fn select_release(
        &self,
        project: &Project,
        address: &ProviderAddress,
        version: &Version,
        replaced: &[Replacement],
    ) -> Result<Option<Selection>> {
        let place = self.cache.place_of(address, project.tool, version);
        let kept = KeptRelease::new(address, project.tool, version);
        if let Some(kept) = &kept
            && let Some(entry) = kept.offer_at(&place)
        {
            let selection = self.select(project, address, replaced);
            if let Ok(Some(mut selection)) = selection
                && selection.has_the_package_of(&entry)
            {
                tracing::debug!(%address, %version, "an earlier run downloaded this release");
                selection.first_entry = entry.clone();
                self.replace_first_entry(address, version, Some(entry));
                return Ok(Some(selection));
            }
            tracing::debug!(%address, %version, "the kept package is damaged");
            kept.discard();
            std::fs::remove_dir_all(&place)?;
            self.replace_first_entry(address, version, None);
        }
        let selection = self.select(project, address, replaced)?;
        if let (Some(kept), Some(selection)) = (&kept, &selection) {
            kept.keep(&place, &selection.lock_entry());
        }
        Ok(selection)
    }

    fn replace_first_entry(
        &self,
        address: &ProviderAddress,
        version: &Version,
        by: Option<Locked>,
    ) {
        let mut entries = self.first_entries.lock().expect("no thread panicked");
        let release = (address.clone(), version.clone());
        match by {
            Some(entry) => entries.insert(release, entry),
            None => entries.remove(&release),
        };
    }
}

/// The errors of a `validate -json`. It is an error if it failed before it could look at the code.
pub(super) fn errors_of_validate(outcome: &Outcome) -> Result<Vec<Diagnostic>> {
    let errors = outcome.errors();
    ensure!(
        outcome.status.success() == errors.is_empty(),
        "validate cannot run: {}",
        outcome.complaint()
    );
    Ok(errors)
}

impl Selection {
    pub fn validate(&self) -> Result<Vec<Diagnostic>> {
        errors_of_validate(&self.copy.run(&["validate", "-json"])?)
    }

    fn has_the_package_of(&self, entry: &Locked) -> bool {
        let known = entry.hashes();
        self.locked.hashes().iter().any(|hash| known.contains(hash))
    }

    /// The block for the user's lock file.
    pub fn lock_entry(&self) -> String {
        let own = self.locked.item().get("hashes");
        let first = self.first_entry.item().get("hashes");
        let (Some(own), Some(first)) = (own, first) else {
            return self.locked.text();
        };
        self.locked.text().replace(&*own.source(), &first.source())
    }

    /// The release's schema, from the user's cache or else from Terraform.
    pub fn schema(&self) -> Result<Schema> {
        let tool = self.runner.binary.tool;
        let version = &self.locked.version;
        if let Some(schema) = schema::cache::schema(&self.address, tool, version) {
            return Ok(schema);
        }
        // In the project's copy, `providers schema` would want the backend.
        let files = [
            requiring(&self.address, &Constraint::default()),
            (LOCK_FILE.into(), self.locked.text().into()),
        ];
        let probe = ScratchCopy::with_files(&self.runner, &self.cache, &files)?;
        let plugins = probe.project().plugin_dir(&self.address);
        self.link_packages(&plugins.join(version.to_string()))?;
        let outcome = probe.run(&["providers", "schema", "-json"])?;
        ensure!(
            outcome.status.success(),
            "cannot read the schema of {} {version}: {}",
            self.address,
            outcome.complaint()
        );
        let (_, schema) = Schema::parse_all(&outcome.stdout)?
            .pop_first()
            .context("Terraform printed no schema")?;
        schema::cache::store(&self.address, tool, version, &schema);
        Ok(schema)
    }

    fn link_packages(&self, place: &std::path::Path) -> Result<()> {
        let plugins = self.copy.project().plugin_dir(&self.address);
        std::fs::create_dir_all(place)?;
        for package in plugins.join(self.locked.version.to_string()).read_dir()? {
            let package = package?;
            sys::link_dir(&package.path(), &place.join(package.file_name()))?;
        }
        Ok(())
    }

    /// Puts a downloaded package where the project's own `init` finds it, to spare a second download.
    pub fn hand_over_to(&self, project: &Project) {
        let version = &self.locked.version;
        if let Some(kept) = KeptRelease::new(&self.address, project.tool, version) {
            kept.copy_to(&project.plugin_dir(&self.address).join(version.to_string()));
        }
    }
}
