//! The files that lie in a checkout and did not come with it, as a CI job's credentials do.

use std::path::Path;
use std::sync::LazyLock;

use super::{GitIgnores, Index, nearest_git_top, repository_top};

/// Whether committed code, a file or a folder, asks for a file that was not committed with it. Code
/// that git does not track is the user's own, and outside git nothing tells.
pub fn is_withheld_from(asker: &Path, real_file: &Path) -> bool {
    let Some(top) = repository_top(asker).filter(|_| real_file.is_file()) else {
        return false;
    };
    // A job may clone another repository into its checkout.
    let is_in_a_clone =
        repository_top(real_file).is_some_and(|it| it != top && it.starts_with(top));
    if !is_in_a_clone && (is_committed(real_file) || is_new_code(real_file)) {
        return false;
    }
    is_committed(asker) || asker.canonicalize().is_ok_and(|real| is_committed(&real))
}

/// Such as a `root.hcl` that the user has written and not added yet.
fn is_new_code(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "hcl") && !matches_a_pattern(path)
}

fn matches_a_pattern(path: &Path) -> bool {
    let ignores = GitIgnores::default();
    ignores.ignore_file(path) || ignores.ignored_folder_around(path).is_some()
}

/// Without git, its patterns are all there is to go by.
fn is_committed(path: &Path) -> bool {
    static INDEX: LazyLock<Index> = LazyLock::new(Index::default);
    let Some(top) = nearest_git_top(path).filter(|top| *top != path) else {
        return true;
    };
    INDEX
        .tracks(top, path)
        .unwrap_or_else(|| !matches_a_pattern(path))
}
