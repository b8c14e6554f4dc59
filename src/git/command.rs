//! The one place that starts git, so that it runs nothing that a checkout names.
//!
//! Git takes any folder that is laid out like its own data for a repository, and runs the programs
//! in its `config`. A commit can hold such a folder, but none named `.git`. So git is always told
//! which repository is meant, and never searches for one.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};

use super::nearest_git_top;
use crate::sys::{NULL_DEVICE, files};

/// Git sets these for a hook, where they speak of another repository than a submodule or a download.
const REPOSITORY_VARIABLES: [&str; 4] = [
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_WORK_TREE",
];

/// It takes no lock and no input, and paths are no patterns.
fn git() -> Command {
    let mut git = Command::new("git");
    git.args(["--no-optional-locks", "--literal-pathspecs"])
        .args(["-c", "core.fsmonitor="])
        .args(["-c", &format!("core.hooksPath={NULL_DEVICE}")])
        .env("GIT_TERMINAL_PROMPT", "0")
        .stdin(Stdio::null());
    for name in REPOSITORY_VARIABLES {
        git.env_remove(name);
    }
    git
}

/// Git outside any repository, as for `ls-remote`. The user's own settings hold.
pub fn command_for_remote() -> Command {
    let mut git = git();
    git.env("GIT_DIR", NULL_DEVICE);
    git
}

/// Git in a folder of a repository. `None` if the folder is in none that git trusts.
pub fn command_in(dir: &Path) -> Option<Command> {
    let dir = std::path::absolute(dir).ok()?;
    let top = nearest_git_top(&dir)?;
    if !files::is_own(&top.join(".git")) && !is_declared_safe(top) {
        return None;
    }
    Some(command_at(top, &dir))
}

/// Only for a question that runs no program of the repository's settings, whoever owns them.
pub(super) fn command_at(top: &Path, dir: &Path) -> Command {
    let mut git = git();
    git.env("GIT_DIR", top.join(".git"))
        .env("GIT_WORK_TREE", top)
        .current_dir(dir);
    git
}

/// Git minds `safe.directory` only when it finds the repository by itself.
fn is_declared_safe(top: &Path) -> bool {
    stdout_of(git().args(["rev-parse", "--git-dir"]).current_dir(top)).is_some()
}

pub(super) fn stdout_of(git: &mut Command) -> Option<Vec<u8>> {
    let output = git.output().ok()?;
    output.status.success().then_some(output.stdout)
}

/// What git prints in a folder, or `None` if it is missing or fails.
pub fn output<S: AsRef<OsStr>>(dir: &Path, arguments: &[S]) -> Option<Vec<u8>> {
    stdout_of(command_in(dir)?.args(arguments))
}
