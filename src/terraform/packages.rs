//! The checksums of a release's package for any platform, from `providers lock` in a scratch folder.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};

use super::probe::requiring;
use super::{Outcome, PluginCache, Runner, ScratchCopy};
use crate::config::{LOCK_FILE, Lock, ProviderAddress};
use crate::hcl::File;
use crate::invocation::{ProviderSource, provider_sources};
use crate::text;
use crate::version::{Constraint, Version};

#[derive(Clone)]
pub enum Package {
    Fetched {
        hashes: BTreeSet<String>,
        /// A registry also gives the signed checksum of every platform's zip.
        is_from_registry: bool,
    },
    Unavailable {
        cause: String,
    },
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Request {
    source: ProviderSource,
    address: ProviderAddress,
    version: Version,
    platform: String,
}

/// Fetches each package once, however many folders and threads ask for it.
pub struct Packages {
    cache: PluginCache,
    fetched: Mutex<HashMap<Request, Arc<Mutex<Option<Package>>>>>,
}

impl Packages {
    pub fn new() -> Result<Self> {
        Ok(Self {
            cache: PluginCache::new()?,
            fetched: Mutex::default(),
        })
    }

    /// Tries the sources that `init` would use in the runner's folder. By itself, `providers lock`
    /// ignores them and asks the registry.
    pub fn get(
        &self,
        runner: &Runner,
        address: &ProviderAddress,
        version: &Version,
        platform: &str,
    ) -> Result<Package> {
        let mut package = Package::Unavailable {
            cause: "the CLI configuration names no source for it".into(),
        };
        for mut source in provider_sources(address, runner.binary.tool, &runner.dir) {
            // Many folders can name one mirror by different relative paths.
            if let ProviderSource::Folder(mirror) = &mut source
                && let Ok(real_path) = mirror.canonicalize()
            {
                *mirror = real_path;
            }
            let request = Request {
                source,
                address: address.clone(),
                version: version.clone(),
                platform: platform.into(),
            };
            package = self.fetch_once(runner, &request)?;
            if matches!(package, Package::Fetched { .. }) {
                break;
            }
        }
        Ok(package)
    }

    fn fetch_once(&self, runner: &Runner, request: &Request) -> Result<Package> {
        let mut fetched = self.fetched.lock().expect("no thread panicked");
        let slot = fetched.entry(request.clone()).or_default().clone();
        drop(fetched);

        // A second thread that wants this package waits here for the first.
        let mut slot = slot.lock().expect("no thread panicked");
        if let Some(package) = &*slot {
            return Ok(package.clone());
        }
        let package = self.fetch(runner, request)?;
        *slot = Some(package.clone());
        Ok(package)
    }

    fn fetch(&self, runner: &Runner, request: &Request) -> Result<Package> {
        let Request {
            source,
            address,
            version,
            platform,
        } = request;
        tracing::debug!(provider = %address, %version, platform, "fetching a package");
        let module = requiring(address, &Constraint::exactly(version));
        let copy = ScratchCopy::with_files(runner, &self.cache, &[module])?;
        let platform_flag = format!("-platform={platform}");
        let mirror_flag = source.mirror_flag();
        let mut arguments = vec!["providers", "lock", &platform_flag];
        arguments.extend(mirror_flag.as_deref());

        let outcome = copy.run(&arguments)?;
        if !outcome.status.success() {
            let cause = text::without_secrets(&cause_of(&outcome)).into_owned();
            tracing::debug!(provider = %address, %version, platform, cause, "no package");
            return Ok(Package::Unavailable { cause });
        }
        let lock = Lock::read(File::read(&copy.dir.join(LOCK_FILE))?, runner.binary.tool)?;
        let entry = lock.providers.values().next();
        let entry = entry.with_context(|| format!("`providers lock` did not lock {address}"))?;
        Ok(Package::Fetched {
            hashes: entry.hashes().into_iter().collect(),
            is_from_registry: *source == ProviderSource::Registry,
        })
    }
}

/// The summary of this error is always the same, and its detail says why.
fn cause_of(outcome: &Outcome) -> String {
    let Some(error) = outcome.errors().into_iter().next() else {
        return outcome.complaint();
    };
    match error.text.split_once(": ") {
        Some((_, cause)) => cause.into(),
        None => error.text,
    }
}
