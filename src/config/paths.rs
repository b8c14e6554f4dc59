//! Paths as Terraform reads them.

use std::path::{Component, Path, PathBuf};

use serde_json::Value;

use crate::hcl::read_bytes;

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
    dir.ancestors()
        .any(|folder| folder.ends_with(".terraform/modules") || holds_downloads(folder))
}

/// Whether a folder has Terraform's record of downloads. A team may have a `modules.json` of its own.
fn holds_downloads(dir: &Path) -> bool {
    let record = || serde_json::from_slice(&read_bytes(&dir.join("modules.json")).ok()?).ok();
    dir.ends_with("modules") && record().is_some_and(|record: Value| record["Modules"].is_array())
}
