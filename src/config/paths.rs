//! Paths as Terraform reads them.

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

/// Whether a folder lies among the modules that Terraform has downloaded, whatever `TF_DATA_DIR` is.
pub fn is_downloaded(dir: &Path) -> bool {
    dir.ancestors().any(|folder| {
        folder.ends_with(".terraform/modules")
            || folder.ends_with("modules") && folder.join("modules.json").exists()
    })
}
