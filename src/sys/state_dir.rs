//! The user's folder for what a program must keep, such as backups.

use std::path::PathBuf;

use etcetera::BaseStrategy;

use super::environment::variable;

/// tfguard's image says so, as its home folder goes with the container.
fn is_home_thrown_away() -> bool {
    variable("TFGUARD_EPHEMERAL_HOME").is_some()
}

/// tfguard's own folder in it, which need not exist. `None` if it would not outlive the run.
pub fn state_dir() -> Option<PathBuf> {
    if is_home_thrown_away() && variable("XDG_STATE_HOME").is_none() {
        return None;
    }
    let folders = etcetera::choose_base_strategy().ok()?;
    Some(folders.state_dir()?.join("tfguard"))
}
