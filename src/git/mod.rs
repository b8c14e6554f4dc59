//! Questions for the user's git, about the repository on disk.

mod command;
mod ignores;
mod index;
mod top;
mod uncommitted;

pub use command::{command_for_remote, command_in, output};
pub use ignores::{GitIgnores, ignore_patterns_in};
pub use index::Index;
pub use top::{checkout_of, is_in_checkout_of, is_repository_top, nearest_git_top, repository_top};
pub use uncommitted::is_withheld_from;

use std::path::Path;

use crate::version::GitRefs;

/// Whether a file is committed or staged just as it is on disk. `None` if git cannot tell.
pub fn is_recorded_as_it_is(path: &Path) -> Option<bool> {
    let mut git = command_in(path.parent()?)?;
    git.args(["status", "--porcelain", "--ignored", "--"]);
    let status = command::stdout_of(git.arg(path.file_name()?))?;
    // The second column compares the file on disk with the index.
    Some(matches!(status.get(1), None | Some(b' ')))
}

/// Whether git tracks a file, or any below a folder.
pub fn is_tracked(path: &Path) -> bool {
    tracks(path) == Some(true)
}

/// Whether git says that a file did not come with the checkout. Outside git, nothing does.
pub fn is_known_to_be_untracked(path: &Path) -> bool {
    tracks(path) == Some(false)
}

/// Whether `git add` would pass over a file, also by the user's own patterns.
pub fn is_ignored(path: &Path) -> bool {
    let listing = || {
        let mut git = command_in(path.parent()?)?;
        git.args([
            "ls-files",
            "--others",
            "--ignored",
            "--exclude-standard",
            "--",
        ]);
        command::stdout_of(git.arg(path.file_name()?))
    };
    listing().is_some_and(|listing| !listing.is_empty())
}

fn tracks(path: &Path) -> Option<bool> {
    let dir = path.parent()?.canonicalize().ok()?;
    let mut git = command::command_at(nearest_git_top(&dir)?, &dir);
    let listing = command::stdout_of(git.args(["ls-files", "--"]).arg(path.file_name()?))?;
    Some(!listing.is_empty())
}

/// The branches and tags of a clone on disk, as of its last fetch.
pub fn refs_of_clone(dir: &Path) -> Option<GitRefs> {
    let mut git = command_for_remote();
    git.args(["ls-remote", "--symref", "--"])
        .arg(dir.join(".git"));
    let listing = command::stdout_of(&mut git)?;
    Some(GitRefs::parse(&String::from_utf8_lossy(&listing)))
}
