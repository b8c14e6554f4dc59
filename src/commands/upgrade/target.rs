//! What `--to` asks for, and the range that this leaves a folder.

use anyhow::{Context, Result};

use crate::analysis::pin::RootProvider;
use crate::version::{Constraint, Version, next_breaking, parse_version};

#[derive(Clone, PartialEq, Eq)]
pub enum Target {
    /// The newest release within the pin and the major.
    WithinPin,
    Major(u64),
    /// The newest patch of a minor, as in `3.6`.
    Minor(Version),
    Release(Version),
}

impl Target {
    pub fn parse(text: Option<&str>) -> Result<Self> {
        let Some(text) = text else {
            return Ok(Self::WithinPin);
        };
        let numbers = text.strip_prefix('v').unwrap_or(text);
        if let Ok(major) = numbers.parse() {
            return Ok(Self::Major(major));
        }
        let version = parse_version(numbers).with_context(|| {
            format!("--to takes a major like 3 or a release like 3.6.3, not {text:?}")
        })?;
        if numbers.split('.').count() == 2 {
            return Ok(Self::Minor(version));
        }
        Ok(Self::Release(version))
    }

    pub fn is_one_release(&self) -> bool {
        matches!(self, Self::Release(_))
    }

    pub fn named_range(&self) -> Option<Constraint> {
        match self {
            Self::WithinPin => None,
            Self::Major(major) => Some(Constraint::major(*major)),
            Self::Minor(version) => Some(Constraint::pessimistic(version, 3)),
            Self::Release(version) => Some(Constraint::exactly(version)),
        }
    }

    /// Whether a constraint allows some of what is asked for.
    pub fn fits(&self, constraint: &Constraint) -> bool {
        self.named_range()
            .is_none_or(|range| range.overlaps(constraint))
    }

    /// The range to select from. `None` if there is nothing to move.
    pub fn range(&self, provider: &RootProvider) -> Option<Constraint> {
        if *self == Self::WithinPin {
            return Some(within_pin(provider, provider.locked()?));
        }
        self.named_range()
    }
}

fn within_pin(provider: &RootProvider, locked: &Version) -> Constraint {
    let series = Constraint::below(&next_breaking(locked));
    let own = provider.requirement.own_constraint();
    // A lock that the pin or the policy excludes is moved to where they point.
    let fits = own.and(&provider.allowed()).allows(locked);
    if fits && !own.is_within(&series) {
        return own.and(&series);
    }
    if own.is_open() {
        return provider.allowed();
    }
    own
}
