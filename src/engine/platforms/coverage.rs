//! Compares a lock entry's checksums with a release's packages.
//!
//! A checksum does not name its platform. An `h1:` is that of one package's contents, and a `zh:`
//! that of one zip. So the only way to learn what an entry covers is to fetch the packages.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::config::{COMMON_PLATFORMS, Locked, ProviderAddress, host_platform};
use crate::terraform::{Package, Packages, Runner};

pub const CONTENTS: &str = "h1:";
pub const ZIP: &str = "zh:";

pub fn with_scheme(hashes: &BTreeSet<String>, scheme: &str) -> BTreeSet<String> {
    let matching = hashes.iter().filter(|hash| hash.starts_with(scheme));
    matching.cloned().collect()
}

/// One entry of a lock file, and the means to fetch its release.
pub struct Entry<'a> {
    pub packages: &'a Packages,
    pub runner: &'a Runner,
    pub address: &'a ProviderAddress,
    pub locked: &'a Locked,
}

/// A platform whose package could not be fetched.
pub struct Unavailable {
    pub platform: String,
    pub cause: String,
}

/// What an entry lacks.
#[derive(Default)]
pub struct Gaps {
    pub platforms: Vec<String>,
    /// The checksums that fill them.
    pub hashes: BTreeSet<String>,
    pub unavailable: Vec<Unavailable>,
    /// The registry's checksums of every platform's zip. Empty for a mirror.
    signed_zips: BTreeSet<String>,
}

/// Which packages an entry's `h1:` checksums belong to.
pub struct Identified {
    pub platforms: Vec<String>,
    pub unknown: BTreeSet<String>,
}

impl Entry<'_> {
    pub fn hashes(&self) -> BTreeSet<String> {
        self.locked.hashes().into_iter().collect()
    }

    fn package(&self, platform: &str) -> Result<Package> {
        self.packages
            .get(self.runner, self.address, self.locked, platform)
    }

    pub fn gaps(&self, platforms: &[String]) -> Result<Gaps> {
        let recorded = self.hashes();
        let mut gaps = Gaps::default();
        for platform in platforms {
            match self.package(platform)? {
                Package::Unavailable { cause } => gaps.unavailable.push(Unavailable {
                    platform: platform.clone(),
                    cause,
                }),
                Package::Fetched {
                    hashes,
                    is_from_registry,
                } => {
                    if is_from_registry {
                        gaps.signed_zips = with_scheme(&hashes, ZIP);
                    }
                    if !with_scheme(&hashes, CONTENTS).is_subset(&recorded) {
                        gaps.platforms.push(platform.clone());
                    }
                    gaps.hashes.extend(hashes.difference(&recorded).cloned());
                }
            }
        }
        Ok(gaps)
    }

    /// Fetches the likely platforms and then the common ones, until each checksum has its package.
    pub fn identify(&self, likely: &[String]) -> Result<Identified> {
        let mut candidates = likely.to_vec();
        candidates.push(host_platform());
        candidates.extend(COMMON_PLATFORMS.map(String::from));

        let mut platforms = Vec::new();
        let mut unknown = with_scheme(&self.hashes(), CONTENTS);
        for platform in candidates {
            if unknown.is_empty() {
                break;
            }
            if let Package::Fetched { hashes, .. } = self.package(&platform)?
                && !unknown.is_disjoint(&hashes)
            {
                unknown.retain(|hash| !hashes.contains(hash));
                platforms.push(platform);
            }
        }
        Ok(Identified { platforms, unknown })
    }

    /// A recorded checksum that no package has any more. What seems to be a gap may then be the
    /// same platform's package with other bytes.
    pub fn vanished_hash(&self, gaps: &Gaps, platforms: &[String]) -> Result<Option<String>> {
        let recorded_zips = with_scheme(&self.hashes(), ZIP);
        if !gaps.signed_zips.is_empty() {
            if recorded_zips == gaps.signed_zips {
                tracing::debug!(provider = %self.address, "every zip is still the recorded one");
                return Ok(None);
            }
            if let Some(hash) = recorded_zips.difference(&gaps.signed_zips).next() {
                return Ok(Some(hash.clone()));
            }
        }
        Ok(self.identify(platforms)?.unknown.pop_first())
    }
}
