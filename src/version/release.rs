//! One release of a provider, a module or Terraform.

use std::fmt;

use super::{GitTag, Version};

/// A version in a registry, or a tag in git.
#[derive(Clone, Debug)]
pub struct Release {
    pub version: Version,
    pub tag: Option<GitTag>,
}

impl Release {
    pub fn in_registry(version: Version) -> Self {
        Self { version, tag: None }
    }

    /// A branch, an archive or a commit without a tag has only a name.
    pub fn is_numbered(&self) -> bool {
        self.tag.is_none() || self.version != Version::new(0, 0, 0)
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.tag {
            Some(tag) => f.write_str(&tag.name),
            None => self.version.fmt(f),
        }
    }
}
