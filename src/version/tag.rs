//! A git tag that names a release.

use super::{Version, parse_version};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tag {
    pub name: String,
    pub version: Version,
    series_length: usize,
}

impl Tag {
    /// Reads `1.2.0`, `v1.2`, `vpc-v1.2.0-rc1` or `modules/vpc/v1.2.0`.
    pub fn parse(reference: &str) -> Option<Self> {
        let name = reference
            .trim_start_matches("refs/")
            .trim_start_matches("tags/");
        let separators = name.match_indices(['-', '_', '/', '@']);
        let starts = [0]
            .into_iter()
            .chain(separators.map(|(offset, _)| offset + 1));
        for start in starts {
            if let Some(version) = version_in(&name[start..]) {
                return Some(Self {
                    name: name.into(),
                    version,
                    series_length: start.saturating_sub(1),
                });
            }
        }
        None
    }

    /// What comes before the version, as in `modules/vpc`.
    pub fn series(&self) -> &str {
        &self.name[..self.series_length]
    }
}

/// Without a dot, only the `v` tells a version from a date or a hash.
fn version_in(text: &str) -> Option<Version> {
    if let Some(number) = text.strip_prefix(['v', 'V']) {
        return parse_version(number);
    }
    if !text
        .trim_start_matches(|c: char| c.is_ascii_digit())
        .starts_with('.')
    {
        return None;
    }
    parse_version(text)
}
