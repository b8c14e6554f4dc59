//! What a failed run left in a project's folder. Only a diagnosis needs it, so it is read on demand.

use std::sync::Arc;

use super::Project;
use crate::config::ProviderAddress;
use crate::hcl::{File, Location, read_bytes};

impl Project {
    /// The versions of a provider that `init` has installed, as their folders are named.
    pub fn installed_versions(&self, address: &ProviderAddress) -> Vec<String> {
        let Ok(folders) = self.plugin_dir(address).read_dir() else {
            return Vec::new();
        };
        let mut versions: Vec<String> = folders
            .flatten()
            .map(|folder| folder.file_name().to_string_lossy().into())
            .collect();
        versions.sort();
        versions
    }

    /// Whether the locked version of a provider has a package here.
    pub fn is_installed(&self, address: &ProviderAddress) -> bool {
        let Some(locked) = self.locked(address) else {
            return false;
        };
        let folder = self.plugin_dir(address).join(locked.version.to_string());
        folder
            .read_dir()
            .is_ok_and(|mut platforms| platforms.next().is_some())
    }

    /// Where the first unresolved merge conflict of the lock file starts.
    pub fn lock_merge_conflict(&self) -> Option<Location> {
        let path = self.lock_path();
        let file = Arc::new(File::unparsed(&path, read_bytes(&path).ok()?));
        let mut lines = file.bytes.split(|&byte| byte == b'\n');
        let index = lines.position(|line| line.starts_with(b"<<<<<<<"))?;
        Some(file.location(file.line_span(index + 1)))
    }
}
