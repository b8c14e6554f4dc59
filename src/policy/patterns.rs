//! The patterns that a policy names paths and providers by.

use std::fmt;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet};

use crate::model::{ProviderAddress, Tool};
use crate::text;

fn glob_set<'a>(patterns: impl IntoIterator<Item = &'a str>) -> Result<GlobSet, String> {
    let globs = patterns
        .into_iter()
        .map(|pattern| GlobBuilder::new(pattern).literal_separator(true).build());
    globs
        .collect::<Result<Vec<_>, _>>()
        .and_then(GlobSet::new)
        .map_err(|error| error.to_string())
}

fn write_list(f: &mut fmt::Formatter, patterns: &[String]) -> fmt::Result {
    write!(
        f,
        "[{}]",
        patterns
            .iter()
            .map(|pattern| text::hcl_string(pattern))
            .collect::<Vec<_>>()
            .join(", ")
    )
}

pub struct Paths {
    written: Vec<String>,
    base: PathBuf,
    inside: GlobSet,
    /// Only patterns that say so reach outside the policy's folder.
    outside: GlobSet,
}

impl Paths {
    pub fn new(written: Vec<String>, base: &Path) -> Result<Self, String> {
        let patterns = written
            .iter()
            .map(|pattern| pattern.trim_start_matches("./").trim_matches('/'));
        // `legacy/**` also means `legacy` itself.
        let patterns: Vec<&str> = patterns
            .flat_map(|pattern| [pattern, pattern.trim_end_matches("/**")])
            .collect();
        Ok(Self {
            inside: glob_set(
                patterns
                    .iter()
                    .map(|&pattern| if pattern == "." { "" } else { pattern }),
            )?,
            outside: glob_set(
                patterns
                    .iter()
                    .copied()
                    .filter(|pattern| pattern.starts_with("../") || pattern.starts_with("**")),
            )?,
            base: base.into(),
            written,
        })
    }

    pub fn contain(&self, path: &Path) -> bool {
        pathdiff::diff_paths(path, &self.base).is_some_and(|relative| {
            if relative.starts_with("..") {
                &self.outside
            } else {
                &self.inside
            }
            .is_match(&relative)
        })
    }
}

impl fmt::Display for Paths {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write_list(f, &self.written)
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
        Ok(Self {
            set: glob_set(written.iter().map(String::as_str))?,
            written,
        })
    }

    pub fn contain(&self, name: &str) -> bool {
        self.set.is_match(name)
    }
}

impl fmt::Display for Names {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write_list(f, &self.written)
    }
}

pub struct ProviderPattern {
    pub written: String,
    set: GlobSet,
}

impl ProviderPattern {
    pub fn new(written: &str) -> Result<Self, String> {
        let written = written.to_lowercase();
        let example = ProviderAddress::parse(&written.replace('*', "x"), Tool::Terraform);
        let pattern = match written.split('/').count() {
            1 if written == "*" => "**".into(),
            2 if example.is_some() => format!("*/{written}"),
            3 if example.is_some() => written.clone(),
            _ => {
                return Err(format!(
                    "{written:?} is not a provider; write it like \"hashicorp/aws\" or \"examplecorp/*\""
                ));
            }
        };
        Ok(Self {
            set: glob_set([pattern.as_str()])?,
            written,
        })
    }

    /// A pattern without a host means every host.
    pub fn matches(&self, address: &ProviderAddress, tool: Tool) -> bool {
        self.set.is_match(address.in_full(tool))
    }

    pub fn exactness(&self) -> (bool, usize) {
        (
            !self.written.contains('*'),
            self.written.replace('*', "").len(),
        )
    }
}
