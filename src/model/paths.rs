//! Where a folder lies: in which repository, and whether among downloads.

use std::path::{Component, Path, PathBuf};

/// Resolves `.` and `..` without asking the disk, for a path that need not exist.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = normal.pop(),
            Component::CurDir => {}
            other => normal.push(other),
        }
    }
    normal
}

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

/// Whether a folder lies among the modules that Terraform has downloaded, whatever `TF_DATA_DIR` is.
pub fn is_downloaded(dir: &Path) -> bool {
    dir.ancestors().any(|folder| {
        folder.ends_with(".terraform/modules")
            || folder.ends_with("modules") && folder.join("modules.json").exists()
    })
}
