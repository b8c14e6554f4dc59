//! The search of a root that runs: the newest release that it can move up to.

use anyhow::Result;

use super::record::{FEW, Record};
use super::{Found, MAX_TRIALS, Releases};
use crate::version::{Constraint, Version};

/// The newest release in `range` that passes and lies above the one in use.
///
/// Among few releases the answer is exact. Among many it is exact if a break lasts, or came with the
/// newest release.
pub fn newest_above(
    releases: &mut dyn Releases,
    in_use: Option<&Version>,
    range: &Constraint,
) -> Result<Found> {
    let mut record = Record::new(releases, range.clone());
    // The first question is the plain range, which other roots ask too.
    let newest = record.newest_below(None)?;
    let Some(newest) = newest.filter(|newest| in_use.is_none_or(|in_use| newest > in_use)) else {
        return Ok(record.conclude());
    };
    if let Some(in_use) = in_use {
        record.range = range.and(&above(in_use));
    }
    record.try_guess(&newest)?;
    if record.is_still_looking()
        && let Some(before) = record.newest_below(Some(&newest))?
    {
        record.try_guess(&before)?;
    }
    if record.is_still_looking() {
        record.try_each(FEW)?;
    }
    record.bisect_above_best()?;
    // A release may mend what an earlier one broke, and a later one break something else.
    if record.is_still_looking() {
        record.try_each(MAX_TRIALS)?;
    }
    Ok(record.conclude())
}

fn above(version: &Version) -> Constraint {
    if version.pre.is_empty() {
        return Constraint::at_least(&super::next_patch(version));
    }
    Constraint::at_least(&Version::new(version.major, version.minor, version.patch))
}
