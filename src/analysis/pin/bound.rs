//! The constraint that selects a release which passes, and keeps out those that fail.

use super::RootProvider;
use crate::version::{Constraint, Version, next_breaking, series_start};

/// `own` stays if it allows `passing`, and else `around` takes its place. `failing` are releases on
/// either side of `passing`.
pub fn pin_between(
    own: &Constraint,
    around: Constraint,
    passing: &Version,
    failing: &[&Version],
) -> Constraint {
    let mut pin = around;
    if !own.is_open() && own.allows(passing) {
        pin = own.clone();
    }
    for bad in failing {
        if !pin.allows(bad) {
            continue;
        }
        let bound = if *bad < passing {
            Constraint::at_least(passing)
        } else {
            Constraint::below(&next_breaking(passing).min((*bad).clone()))
        };
        pin = pin.narrowed_to(&bound);
    }
    pin
}

impl RootProvider<'_> {
    pub fn pin_between(&self, passing: &Version, failing: &[&Version]) -> Constraint {
        let own = self.requirement.own_constraint();
        pin_between(&own, self.pin_around(passing), passing, failing)
    }

    /// The root's constraint, less one release that cannot be installed.
    pub fn pin_without(&self, gone: &Version) -> Constraint {
        let others = self
            .requirement
            .own_constraint()
            .and(&Constraint::other_than(gone));
        if self.requirement.is_pinned() && others.is_satisfiable() {
            return others;
        }
        let series = Constraint::at_least(&series_start(gone));
        if self.requirement.is_pinned() && series.overlaps(&Constraint::below(gone)) {
            return series.and(&Constraint::below(gone));
        }
        Constraint::below(gone)
    }
}
