//! The inventory by provider and by module: which versions are in use, and who is behind.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::{Inventory, NextMajor};
use crate::config::ProviderAddress;
use crate::schema;
use crate::version::{Release, Version, next_breaking, series_start};

/// The roots and units that run one major of a provider, or below 1.0 one minor.
#[derive(Default)]
pub struct Series<'a> {
    pub dirs: Vec<&'a Path>,
    next_majors: Vec<&'a NextMajor>,
}

impl<'a> Series<'a> {
    pub fn blocked_count(&self) -> usize {
        self.next_majors
            .iter()
            .filter(|next| !next.obstacles.is_empty())
            .count()
    }

    /// How many have no obstacle, in code that was all checked.
    pub fn ready_count(&self) -> usize {
        let is_ready = |next: &&&NextMajor| next.is_code_checked && next.obstacles.is_empty();
        self.next_majors.iter().filter(is_ready).count()
    }

    /// Each obstacle with the number of roots that it holds back, the worst first.
    pub fn obstacles(&self) -> Vec<(&'a str, usize)> {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for next in &self.next_majors {
            for obstacle in BTreeSet::from_iter(&next.obstacles) {
                *counts.entry(obstacle).or_default() += 1;
            }
        }
        let mut obstacles = Vec::from_iter(counts);
        obstacles.sort_by_key(|(_, count)| Reverse(*count));
        obstacles
    }
}

pub struct ProviderSummary<'a> {
    pub address: &'a ProviderAddress,
    /// The roots and units that need it, locked or not.
    pub user_count: usize,
    pub locked_versions: BTreeSet<&'a Version>,
    /// By their first version.
    pub series: BTreeMap<Version, Series<'a>>,
    /// Known only if Terraform was asked.
    pub newest_release: Option<&'a Version>,
}

impl ProviderSummary<'_> {
    /// How many lock nothing, and allow more than one series.
    pub fn floating_count(&self) -> usize {
        let settled: usize = self.series.values().map(|series| series.dirs.len()).sum();
        self.user_count - settled
    }

    pub fn is_behind(&self, series: &Version) -> bool {
        let newest_here = self.series.keys().last().cloned();
        let newest = self.newest_release.map(series_start).max(newest_here);
        newest.is_some_and(|newest| newest > *series)
    }

    /// Whether a later series is known to exist, here, at the source or in the catalog.
    pub fn has_successor(&self, series: &Version) -> bool {
        let table = schema::provider(self.address).and_then(|provider| provider.table());
        self.is_behind(series)
            || table.is_some_and(|table| *table.newest() >= next_breaking(series))
    }

    fn behind_count(&self) -> usize {
        let behind = self
            .series
            .iter()
            .filter(|(start, _)| self.is_behind(start));
        behind.map(|(_, series)| series.dirs.len()).sum()
    }
}

/// The calls of one module that is not in the repository.
#[derive(Default)]
pub struct ModuleSummary<'a> {
    /// Without the part that names the version.
    pub source: &'a str,
    /// `None` is a call that names no version.
    pub calls_by_version: BTreeMap<Option<&'a str>, usize>,
    /// The releases that module locks hold of it.
    pub locked: BTreeSet<&'a str>,
    pub newest: Option<&'a Release>,
    /// Each file and line that keeps a version of it.
    pub places: BTreeSet<String>,
}

impl ModuleSummary<'_> {
    pub fn call_count(&self) -> usize {
        self.calls_by_version.values().sum()
    }
}

/// The folders that are behind one release, within its major.
pub struct Lagging<'a> {
    /// A provider or a module.
    pub name: &'a str,
    pub release: String,
    pub dirs: Vec<&'a Path>,
}

impl Inventory {
    /// What has the most folders behind comes first. The newest release is the source's if that was
    /// asked, and else the newest that is locked here.
    pub fn lagging(&self) -> Vec<Lagging<'_>> {
        let run = self.folders.iter().filter(|folder| folder.is_run());
        let providers = run.flat_map(|folder| folder.providers.iter().map(|it| (&folder.dir, it)));
        let mut newest: BTreeMap<_, Option<&Version>> = BTreeMap::new();
        for (_, provider) in providers.clone() {
            let known = newest
                .entry((&provider.address, provider.series()))
                .or_default();
            *known = (*known).max(provider.locked.as_ref());
        }

        let mut dirs: BTreeMap<(&str, String), BTreeSet<&Path>> = BTreeMap::new();
        for (dir, provider) in providers {
            let locked_here = newest[&(&provider.address, provider.series())];
            let release = provider.newest_in_major.as_ref().or(locked_here);
            if let Some(release) = release.filter(|release| provider.is_below(release)) {
                let key = (provider.address.name.as_str(), release.to_string());
                dirs.entry(key).or_default().insert(dir);
            }
        }
        for folder in &self.folders {
            for module in &folder.modules {
                if let Some(release) = module.missed_release() {
                    let name = module.short_source();
                    dirs.entry((name, release.to_string()))
                        .or_default()
                        .insert(&folder.dir);
                }
            }
        }
        let lagging = |((name, release), dirs)| Lagging {
            name,
            release,
            dirs: Vec::from_iter(dirs),
        };
        let mut all: Vec<Lagging> = dirs.into_iter().map(lagging).collect();
        all.sort_by_key(|lagging| Reverse(lagging.dirs.len()));
        all
    }

    /// Those with the most roots behind come first, and then the most used.
    pub fn by_provider(&self) -> Vec<ProviderSummary<'_>> {
        let mut summaries: BTreeMap<&ProviderAddress, ProviderSummary> = BTreeMap::new();
        for folder in self.folders.iter().filter(|folder| folder.is_run()) {
            for provider in &folder.providers {
                let summary =
                    summaries
                        .entry(&provider.address)
                        .or_insert_with(|| ProviderSummary {
                            address: &provider.address,
                            user_count: 0,
                            locked_versions: BTreeSet::new(),
                            series: BTreeMap::new(),
                            newest_release: None,
                        });
                summary.user_count += 1;
                summary.newest_release = summary.newest_release.max(provider.newest.as_ref());
                summary.locked_versions.extend(&provider.locked);
                if let Some(start) = provider.series() {
                    let series = summary.series.entry(start).or_default();
                    series.dirs.push(&folder.dir);
                    series.next_majors.extend(&provider.next_major);
                }
            }
        }
        let mut summaries: Vec<_> = summaries.into_values().collect();
        summaries
            .sort_by_cached_key(|summary| Reverse((summary.behind_count(), summary.user_count)));
        summaries
    }

    /// Those with the most versions in use come first, and then the most called.
    pub fn by_module(&self) -> Vec<ModuleSummary<'_>> {
        let mut summaries: BTreeMap<&str, ModuleSummary> = BTreeMap::new();

        for module in self.folders.iter().flat_map(|folder| &folder.modules) {
            if module.is_local || module.is_nested {
                continue;
            }
            let source = module.short_source();
            let summary = summaries.entry(source).or_default();
            summary.source = source;
            summary.locked.extend(module.locked.as_deref());
            summary.newest = summary.newest.or(module.newest.as_ref());
            summary
                .places
                .extend(module.written_at.as_ref().map(ToString::to_string));
            *summary
                .calls_by_version
                .entry(module.version.as_deref())
                .or_default() += 1;
        }
        let mut summaries: Vec<_> = summaries.into_values().collect();
        summaries
            .sort_by_key(|summary| Reverse((summary.calls_by_version.len(), summary.call_count())));
        summaries
    }

    /// Each `required_version` of the roots and units with how many ask for it, the commonest first.
    pub fn by_required_version(&self) -> Vec<(Option<&str>, usize)> {
        let mut counts: BTreeMap<Option<&str>, usize> = BTreeMap::new();
        for folder in self.folders.iter().filter(|folder| folder.is_run()) {
            *counts
                .entry(folder.required_version.as_deref())
                .or_default() += 1;
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|(_, count)| Reverse(*count));
        counts
    }
}
