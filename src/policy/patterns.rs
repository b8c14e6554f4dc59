//! The patterns that a policy names paths and providers by.

use std::fmt;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet};

use crate::config::{ProviderAddress, Tool};
use crate::text;

/// `*` stays within one part of a path or an address.
pub(super) fn glob_set(patterns: &[impl AsRef<str>]) -> Result<GlobSet, String> {
    let mut globs = Vec::new();
    for pattern in patterns {
        let glob = GlobBuilder::new(pattern.as_ref())
            .literal_separator(true)
            .build();
        globs.push(glob.map_err(|error| error.to_string())?);
    }
    GlobSet::new(globs).map_err(|error| error.to_string())
}

/// Files and folders, relative to the folder of the policy that names them.
pub struct Paths {
    pub written: Vec<String>,
    base: PathBuf,
    /// Two globs for each written pattern, in order.
    globs: GlobSet,
}

fn normalised(pattern: &str) -> &str {
    let pattern = pattern.trim_start_matches("./").trim_matches('/');
    // The policy's own folder is the empty relative path.
    if pattern == "." { "" } else { pattern }
}

/// Only patterns that say so reach outside the policy's folder.
fn reaches_outside(pattern: &str) -> bool {
    let pattern = normalised(pattern);
    pattern.starts_with("../") || pattern.starts_with("**")
}

impl Paths {
    pub fn new(written: Vec<String>, base: &Path) -> Result<Self, String> {
        let mut globs = Vec::new();
        for pattern in &written {
            let pattern = normalised(pattern);
            globs.push(pattern);
            // `legacy/**` also means `legacy` itself.
            globs.push(pattern.trim_end_matches("/**"));
        }
        Ok(Self {
            globs: glob_set(&globs)?,
            written,
            base: base.into(),
        })
    }

    /// The pattern that means this one path and no other.
    pub fn pattern_for(path: &Path, base: &Path) -> String {
        let relative = pathdiff::diff_paths(path, base).unwrap_or_else(|| path.into());
        if relative.as_os_str().is_empty() {
            return ".".into();
        }
        globset::escape(&relative.to_string_lossy().replace('\\', r"\\"))
    }

    /// The patterns that a path matches, as they are written.
    pub fn matching(&self, path: &Path) -> Vec<&str> {
        let Some(relative) = pathdiff::diff_paths(path, &self.base) else {
            return Vec::new();
        };
        let globs = self.globs.matches(&relative).into_iter();
        let mut patterns: Vec<&str> = globs.map(|glob| self.written[glob / 2].as_str()).collect();
        if relative.starts_with("..") {
            patterns.retain(|pattern| reaches_outside(pattern));
        }
        patterns
    }

    pub fn contain(&self, path: &Path) -> bool {
        !self.matching(path).is_empty()
    }

    /// The deepest path at or below which everything lies that one of the patterns can match.
    pub fn reach_of(&self, pattern: &str) -> PathBuf {
        let mut reach = self.base.clone();
        for part in normalised(pattern).split('/') {
            if part.contains(['*', '?', '[', '{', '\\']) {
                break;
            }
            if part == ".." {
                reach.pop();
            } else {
                reach.push(part);
            }
        }
        reach
    }
}

impl fmt::Display for Paths {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&text::hcl_list(&self.written))
    }
}

/// Namespaces or hosts.
pub struct Names {
    written: Vec<String>,
    set: GlobSet,
}

impl Names {
    pub fn new(written: Vec<String>) -> Result<Self, String> {
        let written: Vec<String> = written.iter().map(|name| name.to_lowercase()).collect();
        let set = glob_set(&written)?;
        Ok(Self { written, set })
    }

    pub fn contain(&self, name: &str) -> bool {
        self.set.is_match(name)
    }
}

impl fmt::Display for Names {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&text::hcl_list(&self.written))
    }
}

/// Orders patterns: any name beats any wildcard, and then the longer pattern wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Exactness {
    has_no_wildcard: bool,
    literal_length: usize,
}

impl Exactness {
    pub fn new(pattern: &str) -> Self {
        Self {
            has_no_wildcard: !pattern.contains('*'),
            literal_length: pattern.replace('*', "").len(),
        }
    }
}

pub struct ProviderPattern {
    pub written: String,
    set: GlobSet,
}

impl ProviderPattern {
    pub fn new(written: &str) -> Result<Self, String> {
        let written = written.to_lowercase();
        let example = written.replace('*', "x");
        let is_address = ProviderAddress::parse(&example, Tool::Terraform).is_some();
        let pattern = match written.split('/').count() {
            1 if written == "*" => "**".into(),
            // A pattern without a host means every host.
            2 if is_address => format!("*/{written}"),
            3 if is_address => written.clone(),
            _ => {
                return Err(format!(
                    "{written:?} is not a provider; write it like \"hashicorp/aws\" or \"examplecorp/*\""
                ));
            }
        };
        let set = glob_set(&[pattern])?;
        Ok(Self { written, set })
    }

    pub fn matches(&self, address: &ProviderAddress, tool: Tool) -> bool {
        self.set.is_match(address.in_full(tool))
    }
}
