//! Gets the package of a provider's release: from what is at hand, or else from its source.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::kept::{KeptRelease, put_in_place};
use super::{ReleaseKey, Store};
use crate::config::{LOCK_FILE, Locked, ProviderAddress};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::invocation::plugin_cache_dir;
use crate::repository::Project;
use crate::schema::{self, Schema};
use crate::sys;
use crate::terraform::copier::copy_folder;
use crate::terraform::module_fetch::{complaint_in_full, message_of};
use crate::terraform::probe::requiring;
use crate::terraform::{Output, Runner, ScratchCopy, supervise};
use crate::version::{Constraint, Version};

/// Where a scratch folder has the links that it gives to `-plugin-dir`.
pub(super) const PLUGIN_DIR: &str = ".terraform/tfguard-plugins";

pub struct Package {
    pub address: ProviderAddress,
    /// With the checksums that its source gave.
    pub entry: Locked,
    /// Holds a folder for each platform.
    dir: PathBuf,
    /// It may hold the files.
    _probe: Option<ScratchCopy>,
}

#[derive(Clone)]
pub enum Fetched {
    Package(Arc<Package>),
    /// The source answers, but this release cannot be had. These are Terraform's words.
    Unavailable(String),
}

impl Package {
    /// Links it into a folder that is laid out as `.terraform/providers` is.
    pub(super) fn link_into(&self, plugins: &Path, runner: &Runner) -> Result<()> {
        let place = plugins
            .join(self.address.in_full(runner.binary.tool))
            .join(self.entry.version.to_string());
        fs_err::create_dir_all(&place)?;
        for platform in fs_err::read_dir(&self.dir)? {
            let platform = platform?;
            // OpenTofu keeps lock files beside the platforms.
            if platform.path().is_dir() {
                let files = fs_err::canonicalize(platform.path())?;
                sys::link_dir(&files, &place.join(platform.file_name()))?;
            }
        }
        Ok(())
    }

    /// Puts a download where the project's own `init` finds it, to spare a second one.
    pub fn hand_over_to(&self, project: &Project) {
        let version = self.entry.version.to_string();
        let place = project.plugin_dir(&self.address).join(version);
        if place.exists() || !self.was_downloaded() {
            return;
        }
        if let Err(error) = put_in_place(&place, |staged| copy_folder(&self.dir, staged)) {
            tracing::debug!(%error, "cannot hand a package over");
        }
    }

    /// A package from an unpacked mirror is only a link.
    fn was_downloaded(&self) -> bool {
        let mut platforms = self.dir.read_dir().into_iter().flatten().flatten();
        platforms.any(|platform| platform.file_type().is_ok_and(|it| it.is_dir()))
    }
}

impl Store {
    /// `locked` is the project's entry for this very release, if it has one. Only its checksums can
    /// tell that a package in the plugin cache or the project's folder is the source's.
    pub fn package(
        &self,
        project: &Project,
        address: &ProviderAddress,
        version: &Version,
        locked: Option<&Locked>,
    ) -> Result<Fetched> {
        let runner = self.runner_for(project);
        let key = ReleaseKey {
            address: address.clone(),
            version: version.clone(),
            own_mirrors: runner.own_mirrors(),
        };
        if let Some(locked) = locked {
            let look = || self.package_at_hand(&runner, project, address, locked);
            if let Some(package) = self.at_hand.get((key.clone(), locked.hashes()), look) {
                return Ok(Fetched::Package(package));
            }
        }
        self.downloads
            .get(key, || self.kept_or_downloaded(&runner, address, version))
    }

    fn package_at_hand(
        &self,
        runner: &Runner,
        project: &Project,
        address: &ProviderAddress,
        locked: &Locked,
    ) -> Option<Arc<Package>> {
        let shared =
            plugin_cache_dir(project.tool).map(|dir| dir.join(address.in_full(project.tool)));
        let places = [project.plugin_dir(address)].into_iter().chain(shared);
        places
            .map(|place| place.join(locked.version.to_string()))
            .find_map(|dir| self.verified(runner, address, locked.clone(), dir))
    }

    /// The package in a folder, if Terraform finds that it has one of the entry's checksums.
    fn verified(
        &self,
        runner: &Runner,
        address: &ProviderAddress,
        entry: Locked,
        dir: PathBuf,
    ) -> Option<Arc<Package>> {
        if !dir.is_dir() || entry.hashes().is_empty() {
            return None;
        }
        let package = Package {
            address: address.clone(),
            entry,
            dir,
            _probe: None,
        };
        let verify = || -> Result<()> {
            let probe = self.probe_locking(runner, &package)?;
            package.link_into(&probe.dir.join(PLUGIN_DIR), runner)?;
            let plugin_dir = format!("-plugin-dir={PLUGIN_DIR}");
            let outcome = init_without_cache(&probe, &[&plugin_dir])?;
            ensure!(outcome.status.success(), outcome.complaint());
            Ok(())
        };
        match verify() {
            Ok(()) => Some(Arc::new(package)),
            Err(error) => {
                tracing::debug!(dir = %package.dir.display(), "not the locked package: {error:#}");
                None
            }
        }
    }

    fn probe_locking(&self, runner: &Runner, package: &Package) -> Result<ScratchCopy> {
        let exactly = Constraint::exactly(&package.entry.version);
        let files = [
            requiring(&package.address, &exactly),
            (
                LOCK_FILE.into(),
                format!("{}\n", package.entry.text()).into(),
            ),
        ];
        ScratchCopy::with_files(runner, &self.mirrors, &files)
    }

    fn kept_or_downloaded(
        &self,
        runner: &Runner,
        address: &ProviderAddress,
        version: &Version,
    ) -> Result<Fetched> {
        let Some(kept) = KeptRelease::new(runner, address, version) else {
            return self.download(runner, address, version);
        };
        if let Some((entry, dir)) = kept.open() {
            if let Some(package) = self.verified(runner, address, entry, dir) {
                tracing::debug!(%address, %version, "an earlier run downloaded this release");
                return Ok(Fetched::Package(package));
            }
            tracing::debug!(%address, %version, "the kept package is damaged");
        }
        kept.discard();
        let fetched = self.download(runner, address, version)?;
        if let Fetched::Package(package) = &fetched
            && package.was_downloaded()
        {
            kept.keep(&package.dir, &package.entry);
        }
        Ok(fetched)
    }

    fn download(
        &self,
        runner: &Runner,
        address: &ProviderAddress,
        version: &Version,
    ) -> Result<Fetched> {
        tracing::debug!(%address, %version, "fetching a release");
        let files = [requiring(address, &Constraint::exactly(version))];
        let probe = ScratchCopy::with_files(runner, &self.mirrors, &files)?;
        let outcome = init_without_cache(&probe, &[])?;
        if let Some(error) = outcome.errors().iter().find(|it| is_about_the_release(it)) {
            return Ok(Fetched::Unavailable(message_of(error)));
        }
        if !outcome.status.success() {
            let complaint = complaint_in_full(&outcome);
            bail!("cannot install {address} {version}: {complaint}");
        }
        let installed = probe.project();
        let entry = installed.locked(address);
        let release = Path::new(&address.in_full(installed.tool)).join(version.to_string());
        let places = [own_cache_of(&probe), installed.data_dir.join("providers")];
        let mut dirs = places.iter().map(|place| place.join(&release));
        Ok(Fetched::Package(Arc::new(Package {
            address: address.clone(),
            entry: entry.context("init wrote no lock file")?.clone(),
            dir: dirs
                .find(|dir| dir.is_dir())
                .context("init installed nothing")?,
            _probe: Some(probe),
        })))
    }

    /// From the user's cache of schemas, or else from Terraform.
    pub fn schema(
        &self,
        project: &Project,
        address: &ProviderAddress,
        version: &Version,
    ) -> Result<Schema> {
        if let Some(schema) = schema::cache::schema(address, project.tool, version) {
            return Ok(schema);
        }
        let locked = project.locked(address);
        let locked = locked.filter(|it| it.version == *version && !it.is_carried_over);
        let package = match self.package(project, address, version, locked)? {
            Fetched::Package(package) => package,
            Fetched::Unavailable(why) => bail!("cannot install {address} {version}: {why}"),
        };
        // In the project's copy, `providers schema` would want the backend.
        let runner = self.runner_for(project);
        let probe = self.probe_locking(&runner, &package)?;
        package.link_into(&probe.dir.join(".terraform/providers"), &runner)?;
        let outcome = probe.run(&["providers", "schema", "-json"])?;
        ensure!(
            outcome.status.success(),
            "cannot read the schema of {address} {version}: {}",
            outcome.complaint()
        );
        let (_, schema) = Schema::parse_all(&outcome.stdout)?
            .pop_first()
            .context("Terraform printed no schema")?;
        schema::cache::store(address, project.tool, version, &schema);
        Ok(schema)
    }
}

fn own_cache_of(copy: &ScratchCopy) -> PathBuf {
    copy.dir.join(".terraform/tfguard-cache")
}

/// Only another cache takes the place of the one that the CLI configuration names. Two `init`s that
/// fill one cache at the same time can lock a wrong checksum.
pub(super) fn init_without_cache(
    copy: &ScratchCopy,
    flags: &[&str],
) -> Result<crate::terraform::Outcome> {
    let cache = own_cache_of(copy);
    fs_err::create_dir_all(&cache)?;
    let mut init = copy.command(&[&["init", "-backend=false"], flags].concat());
    init.env("TF_PLUGIN_CACHE_DIR", cache);
    Ok(supervise(init, Output::Captured)?)
}

/// Any other error is the source's, and would be the same for each release.
fn is_about_the_release(error: &Diagnostic) -> bool {
    let lacks_the_release = matches!(
        error.kind,
        ErrorKind::NoMatchingRelease { .. }
            | ErrorKind::NoBuild { .. }
            | ErrorKind::IncompatibleProtocol
            | ErrorKind::ReleaseFilesGone { .. }
    );
    lacks_the_release || error.summary.starts_with("Failed to install provider")
}
