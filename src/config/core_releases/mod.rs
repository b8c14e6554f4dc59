//! Terraform's and OpenTofu's own releases: what each can read, and which one a folder asks for.

mod backend_record;
mod feature;
mod functions;
mod uses;
mod version_files;

pub use backend_record::{BackendRecord, ROLE_ARGUMENTS};
pub use feature::Feature;
pub use uses::{FeatureUse, remote_state_arguments};
pub use version_files::VersionFile;

use super::Tool;
use crate::version::Version;

impl Tool {
    pub fn product(self) -> &'static str {
        match self {
            Self::Terraform => "Terraform",
            Self::Tofu => "OpenTofu",
        }
    }

    /// The oldest release that reads today's syntax.
    pub fn first_release(self) -> Version {
        match self {
            Self::Terraform => Version::new(0, 12, 0),
            Self::Tofu => Version::new(1, 6, 0),
        }
    }
}

/// A release as people name it: `1.9` for 1.9.0.
pub fn short_name(release: &Version) -> String {
    match release.patch {
        0 => format!("{}.{}", release.major, release.minor),
        _ => release.to_string(),
    }
}
