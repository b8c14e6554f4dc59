//! Which repository a folder lies in.

use std::path::Path;

/// The top of the git repository or submodule that a folder lies in.
pub fn nearest_git_top(dir: &Path) -> Option<&Path> {
    dir.ancestors().find(|folder| folder.join(".git").exists())
}

/// Whether a folder is the top of a repository. A submodule is part of the one that holds it.
pub fn is_repository_top(dir: &Path) -> bool {
    let Ok(git) = dir.join(".git").metadata() else {
        return false;
    };
    // Git keeps a submodule's data in the outer repository, and leaves a file that points there.
    let points_to_outer = || {
        let pointer = std::fs::read_to_string(dir.join(".git")).unwrap_or_default();
        pointer.starts_with("gitdir: ..") && pointer.contains("/modules/")
    };
    git.is_dir() || !points_to_outer()
}

pub fn repository_top(dir: &Path) -> Option<&Path> {
    dir.ancestors().find(|folder| is_repository_top(folder))
}
