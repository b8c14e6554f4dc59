//! The constraint that selects a release which passes, and keeps out those that fail.

use super::RootProvider;
use crate::version::{Constraint, Version, next_breaking, series_start};

impl RootProvider<'_> {
    /// `failing` are releases on either side of `passing`. The root's own constraint stays if it can.
    pub fn pin_between(&self, passing: &Version, failing: &[&Version]) -> Constraint {
        let own = self.requirement.own_constraint();
        let mut pin = if self.requirement.is_pinned() && own.allows(passing) {
            own
        } else {
            self.pin_around(passing)
        };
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
