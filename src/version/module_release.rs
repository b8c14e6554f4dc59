//! One release of a module.

use std::fmt;

use super::{GitTag, Version};

/// A version in a registry, or a tag in git.
#[derive(Clone, Debug)]
pub struct ModuleRelease {
    pub version: Version,
    pub tag: Option<GitTag>,
}

impl ModuleRelease {
    pub fn in_registry(version: Version) -> Self {
        Self { version, tag: None }
    }
}

impl fmt::Display for ModuleRelease {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.tag {
            Some(tag) => f.write_str(&tag.name),
            None => self.version.fmt(f),
        }
    }
}
