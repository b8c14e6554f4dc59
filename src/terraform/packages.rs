//! The checksums of a release's package for any platform, from `providers lock` in a scratch folder.

mod known_checksums;

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};

use self::known_checksums::KnownChecksums;
use super::probe::requiring;
use super::{MirrorCopies, Outcome, Runner, ScratchCopy};
use crate::config::{LOCK_FILE, Lock, Locked, ProviderAddress, Tool};
use crate::hcl::File;
use crate::invocation::{ProviderSource, provider_sources};
use crate::sys::environment;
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

impl Request {
    fn name(&self, tool: Tool) -> String {
        let source = self.source.mirror_flag().unwrap_or_default();
        let address = self.address.in_full(tool);
        format!("{source} {address} {} {}", self.version, self.platform)
    }
}

/// `-plugin-dir`, which `TF_CLI_ARGS_init` may give, takes the place of every other source.
fn sources_of(address: &ProviderAddress, runner: &Runner) -> Vec<ProviderSource> {
    let mut sources = Vec::new();
    for flag in runner.init.flags_named(&["plugin-dir"]) {
        let (_, dir) = environment::split_at_equals(&flag);
        sources.extend(dir.map(|dir| ProviderSource::Folder(dir.into())));
    }
    if sources.is_empty() {
        return provider_sources(address, runner.binary.tool, &runner.dir);
    }
    sources
}

/// Fetches each package once, however many folders and threads ask for it.
pub struct Packages {
    mirrors: MirrorCopies,
    /// Whether to notice that a source which signs nothing has changed a package.
    asks_mirrors_again: bool,
    fetched: Mutex<HashMap<Request, Arc<Mutex<Option<Package>>>>>,
}

impl Packages {
    pub fn new() -> Result<Self> {
        Ok(Self {
            mirrors: MirrorCopies::default(),
            asks_mirrors_again: false,
            fetched: Mutex::default(),
        })
    }

    pub fn asking_mirrors_again(self) -> Self {
        Self {
            asks_mirrors_again: true,
            ..self
        }
    }

    /// Tries the sources that `init` would use in the runner's folder. By itself, `providers lock`
    /// ignores them and asks the registry.
    pub fn get(
        &self,
        runner: &Runner,
        address: &ProviderAddress,
        locked: &Locked,
        platform: &str,
    ) -> Result<Package> {
        let mut package = Package::Unavailable {
            cause: "the CLI configuration names no source for it that `providers lock` can use"
                .into(),
        };
        for mut source in sources_of(address, runner) {
            // Many folders can name one mirror by different relative paths.
            if let ProviderSource::Folder(mirror) = &mut source
                && let Ok(real_path) = mirror.canonicalize()
            {
                *mirror = real_path;
            }
            let request = Request {
                source,
                address: address.clone(),
                version: locked.version.clone(),
                platform: platform.into(),
            };
            package = self.recall_or_fetch(runner, &request, locked)?;
            if matches!(package, Package::Fetched { .. }) {
                break;
            }
        }
        Ok(package)
    }

    fn recall_or_fetch(
        &self,
        runner: &Runner,
        request: &Request,
        locked: &Locked,
    ) -> Result<Package> {
        // A folder costs no download, and may change at any time.
        if matches!(request.source, ProviderSource::Folder(_)) {
            return self.fetch_once(runner, request);
        }
        let name = request.name(runner.binary.tool);
        let of_the_entry: BTreeSet<String> = locked.hashes().into_iter().collect();
        let fits = |known: &KnownChecksums| {
            known.are_vouched_for_by(&of_the_entry)
                || !self.asks_mirrors_again && known.are_of_the_release_in(&of_the_entry)
        };
        if let Some(known) = KnownChecksums::of(&name).filter(fits) {
            return Ok(Package::Fetched {
                hashes: known.hashes,
                is_from_registry: request.source == ProviderSource::Registry,
            });
        }
        let package = self.fetch_once(runner, request)?;
        if let Package::Fetched { hashes, .. } = package.clone() {
            KnownChecksums {
                hashes,
                of_the_entry,
            }
            .keep(&name);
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
        let copy = ScratchCopy::with_files(runner, &self.mirrors, &[module])?;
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
