//! Writes a command's edits through the transaction, and tells the user what that meets.

use std::path::Path;

use anyhow::{Result, bail};

use crate::edit::{
    self, ApprovedEdits, ChangedMeanwhile, Notice, PendingEdits, Purpose, Recovery, Transaction,
    WriteScope,
};
use crate::report::console;
use crate::sys::files::scratch::remove_scratch_of_dead_runs;
use crate::text;

/// How often edits are worked out when somebody else keeps changing their files.
const ATTEMPTS: usize = 5;

fn announce(notice: Notice) {
    let run = |purpose| match purpose {
        Purpose::Write => "run",
        Purpose::Heal => "heal",
    };
    console::print_status(&match notice {
        Notice::Waiting { dir, at_most } => format!(
            "waiting up to {} s for another tfguard that is changing files in {}",
            at_most.as_secs(),
            text::path(dir)
        ),
        Notice::UndidKilledRun(purpose) => format!(
            "undid the edits of an earlier {} that was killed",
            run(purpose)
        ),
        Notice::KeptKilledRun(purpose) => format!(
            "an earlier {} was killed, and its files have been changed or committed since; going on from them as they are",
            run(purpose)
        ),
    });
}

pub fn begin(dir: &Path, purpose: Purpose) -> Result<Transaction> {
    remove_scratch_of_dead_runs();
    Transaction::begin(dir, purpose, announce)
}

/// A command that may write calls this before it reads the folders.
pub fn recover_from_kills<'a>(dirs: impl IntoIterator<Item = &'a Path>) -> Result<Recovery> {
    remove_scratch_of_dead_runs();
    edit::recover_from_kills(dirs, announce)
}

/// For a command that has nothing more to say of a refusal than its words.
pub fn approve_and_save(pending: PendingEdits, scope: &WriteScope) -> Result<()> {
    match edit::approve(pending, scope) {
        Ok(approved) => save(&approved),
        Err(refusals) => bail!("nothing was written: {}", text::list(refusals)),
    }
}

/// Writes all files or none.
pub fn save(approved: &ApprovedEdits) -> Result<()> {
    let Some(anchor) = common_folder(approved.edits()) else {
        return Ok(());
    };
    let mut transaction = begin(anchor, Purpose::Write)?;
    transaction.apply(approved)?;
    transaction.commit();
    Ok(())
}

/// Undoes what `save` wrote, unless somebody has changed one of those files since.
pub fn take_back(written: &PendingEdits) -> Result<()> {
    let Some(anchor) = common_folder(written) else {
        return Ok(());
    };
    let mut transaction = begin(anchor, Purpose::Write)?;
    transaction.take_back(written)?;
    transaction.commit();
    Ok(())
}

/// The deepest folder that holds every changed file.
fn common_folder(pending: &PendingEdits) -> Option<&Path> {
    let first = &pending.changes().next()?.target;
    let holds_all = |dir: &&Path| {
        pending
            .changes()
            .all(|change| change.target.starts_with(dir))
    };
    first.parent()?.ancestors().find(holds_all)
}

/// Reads, edits and commits again if a file was saved in between.
pub fn retrying<T>(mut edit_and_commit: impl FnMut() -> Result<T>) -> Result<T> {
    for _ in 1..ATTEMPTS {
        match edit_and_commit() {
            Err(error) if error.is::<ChangedMeanwhile>() => {
                tracing::debug!("{error}; starting over")
            }
            result => return result,
        }
    }
    edit_and_commit()
}
