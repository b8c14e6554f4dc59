//! Cures a failure by finding the newest release of a provider or a module that runs the code.

mod faults;
mod module;
mod provider;

use anyhow::{Result, ensure};

use super::Healer;
use super::cure::CureOutcome;
use crate::edit::PendingEdits;
use crate::report::console;
use crate::repository::Project;
use crate::terraform::{Replacement, Runner, core_version};
use crate::version::Version;

/// A release that passes its trial may still fail the user's command, which leads to another search.
const MAX_SEARCHES: usize = 12;
/// Every run in a scratch copy gets there by `-chdir`.
const FIRST_WITH_CHDIR: Version = Version::new(0, 14, 0);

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
    /// Says why if it cannot.
    pub(super) fn can_run_trials(&self, project: &Project) -> bool {
        let runner = Runner::for_command(self.binary, project, &self.goals[0]);
        if let Ok(version) = core_version(&runner)
            && version < FIRST_WITH_CHDIR
        {
            console::print_status(&format!(
                "trials need Terraform 0.14 or newer, and this is {version}"
            ));
            return false;
        }
        true
    }

    fn count_search(&mut self) -> Result<()> {
        self.searches += 1;
        ensure!(
            self.searches <= MAX_SEARCHES,
            "gave up after {MAX_SEARCHES} searches for a release"
        );
        Ok(())
    }
}
