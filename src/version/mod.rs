//! Version constraints, as sets of versions.

mod git_refs;
mod lock_form;
mod module_rules;
mod moving;
mod release;
mod tag;
mod term;

use std::fmt;

pub use git_refs::{GitRefs, GitTag};
pub use module_rules::parse_tolerantly;
pub use release::Release;
pub use semver::Version;
pub use tag::Tag;
use term::{Operator, Term};

/// Stands for "as high as it goes" in one component of a version.
const TOP: u64 = u64::MAX;

/// The set operations take time with the square of this.
const MAX_TERMS: usize = 100;

/// Terraform takes 0.0.0 for "no version", and never selects it.
pub const FIRST: Version = Version::new(0, 0, 1);

/// Reads a version as Terraform does: missing components are zeros.
pub fn parse_version(text: &str) -> Option<Version> {
    Some(Term::parse_exact(text)?.version)
}

/// The first version that may break what `version` runs. Below 1.0, each minor may.
pub fn next_breaking(version: &Version) -> Version {
    match version.major {
        0 => Version::new(0, version.minor.saturating_add(1), 0),
        major => Version::new(major.saturating_add(1), 0, 0),
    }
}

/// The first version of the series that `next_breaking` ends.
pub fn series_start(version: &Version) -> Version {
    match version.major {
        0 => Version::new(0, version.minor, 0),
        major => Version::new(major, 0, 0),
    }
}

/// Terms that must all hold. With none, every release is allowed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Constraint {
    terms: Vec<Term>,
}

impl Constraint {
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.split(',').count() > MAX_TERMS {
            return Err(format!(
                "this constraint has more than the limit of {MAX_TERMS} terms"
            ));
        }
        let mut terms = Vec::new();
        for written in text.split(',') {
            let Some(term) = Term::parse(written.trim()) else {
                return Err(format!(
                    "{text:?} is not a version constraint; write one like \"~> 2.12\" or \">= 2.0, < 3.0\""
                ));
            };
            terms.push(term);
        }
        Ok(Self { terms })
    }

    fn from_term(operator: Operator, version: &Version, components: usize) -> Self {
        Self {
            terms: vec![Term {
                operator,
                version: version.clone(),
                components,
            }],
        }
    }

    pub fn exactly(version: &Version) -> Self {
        Self::from_term(Operator::Exact, version, 3)
    }

    /// `~>` with two or three components.
    pub fn pessimistic(version: &Version, components: usize) -> Self {
        let patch = if components > 2 { version.patch } else { 0 };
        let start = Version::new(version.major, version.minor, patch);
        Self::from_term(Operator::Pessimistic, &start, components)
    }

    pub fn at_least(version: &Version) -> Self {
        Self::from_term(Operator::AtLeast, version, components_needed(version))
    }

    pub fn below(version: &Version) -> Self {
        Self::from_term(Operator::Below, version, components_needed(version))
    }

    pub fn at_most(version: &Version) -> Self {
        Self::from_term(Operator::AtMost, version, 3)
    }

    pub fn other_than(version: &Version) -> Self {
        Self::from_term(Operator::Not, version, 3)
    }

    pub fn major(major: u64) -> Self {
        Self::pessimistic(&Version::new(major, 0, 0), 2)
    }

    pub fn all_of<'a>(constraints: impl IntoIterator<Item = &'a Constraint>) -> Self {
        let mut terms: Vec<Term> = Vec::new();
        for constraint in constraints {
            for term in &constraint.terms {
                if !terms.contains(term) {
                    terms.push(term.clone());
                }
            }
        }
        Self { terms }
    }

    pub fn and(&self, other: &Constraint) -> Self {
        Self::all_of([self, other])
    }

    pub fn is_open(&self) -> bool {
        self.terms.is_empty()
    }

    pub fn allows(&self, version: &Version) -> bool {
        if version.pre.is_empty() && *version < FIRST {
            return false;
        }
        // Only its exact name selects a pre-release.
        if !version.pre.is_empty() && !self.terms.iter().any(Term::is_exact) {
            return false;
        }
        self.terms.iter().all(|term| term.holds_for(version))
    }

    /// Every set built from these terms has its lowest and highest member among these versions.
    fn edges(&self) -> impl Iterator<Item = Version> {
        self.terms
            .iter()
            .flat_map(Term::edges)
            .chain([FIRST, Version::new(TOP, TOP, TOP)])
    }

    pub fn lowest(&self) -> Option<Version> {
        self.edges().filter(|version| self.allows(version)).min()
    }

    /// The highest version allowed. A component without a limit is as high as it can be.
    pub fn highest(&self) -> Option<Version> {
        self.edges().filter(|version| self.allows(version)).max()
    }

    pub fn is_satisfiable(&self) -> bool {
        self.edges().any(|version| self.allows(&version))
    }

    pub fn is_bounded(&self) -> bool {
        !self.allows(&Version::new(TOP, TOP, TOP))
    }

    pub fn overlaps(&self, other: &Constraint) -> bool {
        self.and(other).is_satisfiable()
    }

    /// The lowest version that this allows and `outer` does not.
    pub fn first_outside(&self, outer: &Constraint) -> Option<Version> {
        self.edges()
            .chain(outer.edges())
            .filter(|version| self.allows(version) && !outer.allows(version))
            .min()
    }

    /// No limit at all holds pre-releases too, though it selects none.
    pub fn is_within(&self, outer: &Constraint) -> bool {
        outer.is_open() || self.first_outside(outer).is_none()
    }

    /// What both allow, in as few terms as say it.
    pub fn narrowed_to(&self, limit: &Constraint) -> Self {
        let mut both = self.and(limit);
        for index in (0..both.terms.len()).rev() {
            let mut fewer = both.clone();
            fewer.terms.remove(index);
            if !fewer.is_open() && fewer.is_within(&both) && both.is_within(&fewer) {
                both = fewer;
            }
        }
        both
    }
}

impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let terms: Vec<String> = self.terms.iter().map(Term::to_string).collect();
        f.write_str(&terms.join(", "))
    }
}

/// How many numbers it takes to write a bound: `2.12` for 2.12.0.
fn components_needed(version: &Version) -> usize {
    if version.patch == 0 { 2 } else { 3 }
}

#[cfg(test)]
mod tests;
