//! The rules of a module's `version` and of `required_version`, which are not those of a provider's.
//!
//! A `v` and any spacing are allowed, `~> 1` has no upper bound, and a range can hold pre-releases.

use super::term::{Operator, Term};
use super::{Constraint, TOP, Version, next_breaking, parse_version};

/// Reads a module's release, which may start with a `v`.
pub fn parse_tolerantly(text: &str) -> Option<Version> {
    parse_version(text.strip_prefix('v').unwrap_or(text))
}

impl Constraint {
    pub fn parse_for_module(text: &str) -> Result<Self, String> {
        let terms: Vec<String> = text.split(',').map(without_spaces_and_v).collect();
        let mut constraint = Self::parse(&terms.join(", "))?;
        for term in &mut constraint.terms {
            if term.operator == Operator::Pessimistic && term.components == 1 {
                term.operator = Operator::AtLeast;
            }
        }
        Ok(constraint)
    }

    /// Whether Terraform keeps a module's release that it has downloaded. It would not select all of these.
    pub fn keeps(&self, version: &Version) -> bool {
        self.terms.iter().all(|term| term_keeps(term, version))
    }

    /// Whether `required_version` accepts a Terraform. A pre-release counts as its release.
    pub fn accepts_core(&self, version: &Version) -> bool {
        self.keeps(&release_of(version))
    }

    /// The one version that this allows, if there is no other.
    pub fn only_version(&self) -> Option<Version> {
        let lowest = self.lowest()?;
        if self.highest()? != lowest {
            return None;
        }
        Some(lowest)
    }

    /// The first version that may break what this allows. `None` if it has no upper bound.
    pub fn end_of_series(&self) -> Option<Version> {
        let highest = self.highest()?;
        match (highest.major, highest.minor) {
            (TOP, _) => None,
            (major, TOP) => Some(Version::new(major + 1, 0, 0)),
            _ => Some(next_breaking(&highest)),
        }
    }
}

fn release_of(version: &Version) -> Version {
    Version::new(version.major, version.minor, version.patch)
}

fn term_keeps(term: &Term, version: &Version) -> bool {
    let is_same = version.cmp_precedence(&term.version).is_eq();
    let names_pre_release = !term.version.pre.is_empty();
    match term.operator {
        Operator::Exact => is_same,
        Operator::Not => !is_same,
        _ if !version.pre.is_empty() => {
            names_pre_release
                && release_of(version) == release_of(&term.version)
                && term.holds_for(version)
        }
        Operator::Pessimistic if names_pre_release => false,
        _ => term.holds_for(version),
    }
}

fn without_spaces_and_v(term: &str) -> String {
    let term = term.trim();
    let Some(first_digit) = term.find(|c: char| c.is_ascii_digit()) else {
        return term.into();
    };
    let (sign, version) = term.split_at(first_digit);
    format!("{}{version}", sign.trim_end_matches('v').trim_end())
}

#[cfg(test)]
mod tests {
    use crate::version::{Constraint, Tag, parse_version};

    #[test]
    fn a_download_is_kept_by_the_rules_for_modules() {
        let cases = [
            ("~> 1", "2.0.0", true),
            ("~> 1.0", "2.0.0", false),
            (">=  v1.2", "1.2.0", true),
            ("1.2.0", "1.2.0+build", true),
            (">= 1.0", "2.0.0-rc1", false),
            (">= 2.0.0-rc1", "2.0.0-rc2", true),
            (">= 1.0.0-rc1", "2.0.0-rc2", false),
            ("!= 1.0.0", "2.0.0-rc1", true),
            ("~> 2.0.0-rc1", "2.0.0", false),
        ];
        for (constraint, version, is_kept) in cases {
            let parsed = Constraint::parse_for_module(constraint).unwrap();
            let version = parse_version(version).unwrap();
            assert_eq!(parsed.keeps(&version), is_kept, "{constraint} {version}");
        }
    }

    #[test]
    fn a_tag_has_a_series_and_a_version() {
        let read = |name| Tag::parse(name).map(|tag| format!("{}|{}", tag.series(), tag.version));
        assert_eq!(read("tags/0.25.0").as_deref(), Some("|0.25.0"));
        assert_eq!(read("v2").as_deref(), Some("|2.0.0"));
        assert_eq!(read("v1.2.0-rc-1.1").as_deref(), Some("|1.2.0-rc-1.1"));
        assert_eq!(read("aws/s3-v1.2").as_deref(), Some("aws/s3|1.2.0"));
        assert_eq!(read("1234567"), None);
        assert_eq!(read("main"), None);
    }
}
