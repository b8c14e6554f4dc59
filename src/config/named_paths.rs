//! The files that a module's code may read, as far as its strings tell.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::{LOCK_FILE, Module, is_configuration};
use crate::text::pattern;

/// Whether a file is Terraform's own business, and no data that the code reads.
pub fn is_terraforms_own(name: &OsStr) -> bool {
    let text = name.to_string_lossy();
    is_configuration(name)
        || name == LOCK_FILE
        || text.starts_with("terraform-provider-")
        || pattern!(r"\.tfstate|\.(tftest|tofutest|tfquery)\.(hcl|json)$").is_match(&text)
}

/// Whether a folder is neither a tool's nor another module's.
pub fn may_hold_data(dir: &Path) -> bool {
    let name = dir.file_name().unwrap_or_default().to_string_lossy();
    let is_for_tools = pattern!(r"^\.|^node_modules$|^terraform\.(tfstate\.)?d$").is_match(&name);
    let entries = || dir.read_dir().into_iter().flatten().flatten();
    !is_for_tools && !entries().any(|entry| is_configuration(&entry.file_name()))
}

impl Module {
    /// Whether it may call a function such as `file`, `fileset` or `templatefile`.
    pub fn may_read_files(&self) -> bool {
        let call = pattern!(r"(?-u:\b)(file[a-z0-9]*|templatefile) *\(");
        let mut files = self.files.iter();
        files.any(|file| call.is_match(&String::from_utf8_lossy(&file.bytes)))
    }

    /// The constant start of each string that may be a path, as in `"${path.module}/../x"`.
    pub fn possible_paths(&self) -> HashSet<PathBuf> {
        let quoted = pattern!(r#""(?:\$\{path\.\w+\}/|%s/)?([^"$%*{\\\n]+)(["$%*{])"#);
        let mut paths = HashSet::new();
        for file in &self.files {
            let text = String::from_utf8_lossy(&file.bytes);
            // The quote that ends one match may start the next.
            let mut offset = 0;
            while let Some(found) = quoted.captures_at(&text, offset) {
                offset = found.get_match().end() - 1;
                if &found[2] == "\"" {
                    paths.insert(found[1].into());
                } else if let Some((folder, _)) = found[1].rsplit_once('/') {
                    paths.insert(folder.into());
                }
            }
        }
        paths.retain(|path: &PathBuf| path.is_relative());
        paths
    }
}
