//! Cures a failure by finding the newest release of a provider or a module that runs the code.

mod faults;
mod module;
mod provider;

use anyhow::{Result, ensure};

use super::Healer;
use super::cure::CureOutcome;
use crate::edit::PendingEdits;
use crate::report::console;
use crate::terraform::Replacement;

/// A release that passes its trial may still fail the user's command, which leads to another search.
const MAX_SEARCHES: usize = 12;

fn nothing_fits(reason: &str) -> Result<CureOutcome> {
    console::print_status(reason);
    Ok(CureOutcome::NothingFits)
}

/// The edited files, for a scratch copy.
fn replacements(pending: &PendingEdits) -> Vec<Replacement> {
    let changes = pending.changes();
    changes
        .map(|change| (change.path().into(), change.after.bytes.clone()))
        .collect()
}

impl Healer<'_> {
    fn count_search(&mut self) -> Result<()> {
        self.searches += 1;
        ensure!(
            self.searches <= MAX_SEARCHES,
            "gave up after {MAX_SEARCHES} searches for a release"
        );
        Ok(())
    }
}
