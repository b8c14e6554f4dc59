//! Bisects for the lowest release on which a reusable module passes `validate`.

use anyhow::Result;

use super::Selection;
use crate::analysis::pin::RootProvider;
use crate::engine::Root;
use crate::engine::search::{MAX_TRIALS, next_patch};
use crate::version::{Constraint, FIRST, Version};

/// A version above `low` and not above `high` that halves the majors between them, or else the
/// minors, or else the patches.
fn between(low: &Version, high: &Version) -> Version {
    let half = |low: u64, high: u64| low + (high - low).div_ceil(2);
    if low.major < high.major {
        return Version::new(half(low.major, high.major), 0, 0);
    }
    if low.minor < high.minor {
        return Version::new(low.major, half(low.minor, high.minor), 0);
    }
    Version::new(low.major, low.minor, half(low.patch, high.patch))
}

/// The lowest version that the catalog's schemas do not rule out.
fn lowest_possible(provider: &RootProvider, by_schemas: &Version) -> Option<Version> {
    let measured = provider.compatibility.as_ref()?.table.releases();
    let rejecting = measured.iter().rfind(|release| *release < by_schemas);
    Some(rejecting.map_or(by_schemas.clone(), next_patch))
}

impl Root<'_> {
    /// The module passes on `passing`. The answer passes too, however few trials were left.
    pub(super) fn lowest_passing(
        &self,
        provider: &RootProvider,
        passing: &Selection,
    ) -> Result<Version> {
        let mut high = passing[provider.address].clone();
        let by_schemas = provider
            .lowest_by_schemas()
            .filter(|lowest| *lowest <= high);
        let possible = by_schemas
            .as_ref()
            .and_then(|it| lowest_possible(provider, it));
        let mut low = possible.unwrap_or(FIRST);
        // The schemas are most often right, so their answer is tried first.
        let mut first_end = by_schemas
            .as_ref()
            .map(next_patch)
            .filter(|end| *end <= high);
        let mut has_failed = false;
        let mut trials_left = MAX_TRIALS;
        while low < high && high.pre.is_empty() && trials_left > 0 {
            let end = first_end.take().unwrap_or_else(|| between(&low, &high));
            let range = Constraint::at_least(&low).and(&Constraint::below(&end));
            let Some(release) = self.newest(provider, &range)? else {
                low = end;
                continue;
            };
            trials_left -= 1;
            let mut selection = passing.clone();
            selection.insert(provider.address.clone(), release.clone());
            if self.failure_with(&selection)?.is_none() {
                high = release;
            } else {
                has_failed = true;
                low = end;
            }
        }
        // A mirror may lack the older releases that the schemas vouch for.
        Ok(match by_schemas {
            Some(lowest) if !has_failed => lowest.min(high),
            _ => high,
        })
    }
}
