//! Finds a release that passes a trial, in few trials. Providers and modules share it.
//!
//! `newest_above` serves a root that runs, and `cure` one that does not. Both try the likeliest
//! releases first, and then bisect.

mod cure;
mod newest;
mod record;
#[cfg(test)]
mod tests;

use anyhow::Result;
pub use cure::{Start, cure};
pub use newest::newest_above;

use crate::version::{Constraint, Version};

/// Bounds a search. Each trial may download a release.
pub const MAX_TRIALS: usize = 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passes,
    /// It fails where the release in use fails. If that one passes, this stands for any failure.
    FailsAlike,
    /// That failure is gone and there is another, so one that passes may lie between the two.
    FailsOtherwise,
    /// It is listed, but cannot be installed.
    Unavailable,
}

/// A search tries no release twice.
pub trait Releases {
    fn newest_within(&mut self, range: &Constraint) -> Result<Option<Version>>;

    fn try_release(&mut self, version: &Version) -> Result<Verdict>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Found {
    Release {
        version: Version,
        /// The nearest release above it that is known not to pass.
        next_failing: Option<Version>,
    },
    /// With the releases that were tried, oldest first.
    Nothing(Vec<Version>),
}

pub fn next_patch(version: &Version) -> Version {
    Version::new(
        version.major,
        version.minor,
        version.patch.saturating_add(1),
    )
}
