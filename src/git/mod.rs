//! Questions for the user's git, about the repository on disk.

mod command;
mod ignores;
mod top;

pub use command::{command_for_remote, command_in, output};
pub use ignores::GitIgnores;
pub use top::{checkout_of, is_in_checkout_of, is_repository_top, nearest_git_top, repository_top};

use std::ffi::OsStr;
use std::path::Path;

use crate::version::GitRefs;

fn ask_about_file(path: &Path, arguments: &[&str]) -> Option<Vec<u8>> {
    let mut all: Vec<&OsStr> = arguments.iter().map(OsStr::new).collect();
    all.extend([OsStr::new("--"), path.file_name()?]);
    output(path.parent()?, &all)
}

/// Whether a file is committed or staged just as it is on disk. `None` if git cannot tell.
pub fn is_recorded_as_it_is(path: &Path) -> Option<bool> {
    let status = ask_about_file(path, &["status", "--porcelain", "--ignored"])?;
    // The second column compares the file on disk with the index.
    Some(matches!(status.get(1), None | Some(b' ')))
}

pub fn is_tracked(path: &Path) -> bool {
    let listing = ask_about_file(path, &["ls-files"]).unwrap_or_default();
    !listing.is_empty()
}

/// The branches and tags of a clone on disk, as of its last fetch.
pub fn refs_of_clone(dir: &Path) -> Option<GitRefs> {
    let mut git = command_for_remote();
    git.args(["ls-remote", "--symref", "--"])
        .arg(dir.join(".git"));
    let listing = command::stdout_of(&mut git)?;
    Some(GitRefs::parse(&String::from_utf8_lossy(&listing)))
}
