//! Makes the attempts of many folders at once, with a line of progress for each.

use anyhow::Result;

use super::attempt::Attempt;
use crate::engine::{ModuleDir, workers};
use crate::report::upgrade::Row;
use crate::sys;

/// `attempt` gives `None` for a folder that does not use what moves. An error blocks its folder.
pub fn attempt_all(
    dirs: &[&ModuleDir],
    attempt: impl Fn(&ModuleDir) -> Result<Option<Attempt>> + Sync,
) -> Result<Vec<Attempt>> {
    let attempts = workers::side_by_side(
        dirs,
        |dir| &dir.dir,
        |dir| match attempt(dir) {
            Err(error) if sys::interruption().is_none() => {
                Ok(Some(Row::failed(&dir.dir, &error).into()))
            }
            attempt => attempt,
        },
    )?;
    Ok(attempts.into_iter().flatten().collect())
}
