//! One comparison of a constraint.

use std::fmt;

use semver::{BuildMetadata, Prerelease, Version};

use super::TOP;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Exact,
    Not,
    AtLeast,
    AtMost,
    Above,
    Below,
    Pessimistic,
}

/// Longer signs come before the signs that they start with.
const SIGNS: [(&str, Operator); 7] = [
    ("~>", Operator::Pessimistic),
    (">=", Operator::AtLeast),
    ("<=", Operator::AtMost),
    ("!=", Operator::Not),
    (">", Operator::Above),
    ("<", Operator::Below),
    ("=", Operator::Exact),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Term {
    pub operator: Operator,
    pub version: Version,
    /// How many numbers were written, which `~>` depends on.
    pub components: usize,
}

fn previous_release(version: &Version) -> Version {
    match (version.major, version.minor, version.patch) {
        (major, 0, 0) => Version::new(major.saturating_sub(1), TOP, TOP),
        (major, minor, 0) => Version::new(major, minor - 1, TOP),
        (major, minor, patch) => Version::new(major, minor, patch - 1),
    }
}

impl Term {
    pub fn parse(text: &str) -> Option<Self> {
        let (operator, rest) = SIGNS
            .iter()
            .find_map(|&(sign, operator)| Some((operator, text.strip_prefix(sign)?)))
            .unwrap_or((Operator::Exact, text));
        let mut term = Self::parse_exact(rest.strip_prefix(' ').unwrap_or(rest))?;
        term.operator = operator;
        Some(term)
    }

    /// A version without a sign.
    pub fn parse_exact(text: &str) -> Option<Self> {
        let (text, build) = text.split_once('+').unwrap_or((text, ""));
        let (numbers, pre) = text.split_once('-').unwrap_or((text, ""));
        let mut parsed = [0; 3];
        let mut components = 0;
        for number in numbers.split('.') {
            *parsed.get_mut(components)? = number.parse().ok()?;
            components += 1;
        }
        let [major, minor, patch] = parsed;
        let mut version = Version::new(major, minor, patch);
        version.pre = Prerelease::new(pre).ok()?;
        version.build = BuildMetadata::new(build).ok()?;
        Some(Self {
            operator: Operator::Exact,
            version,
            components,
        })
    }

    pub fn is_exact(&self) -> bool {
        self.operator == Operator::Exact
    }

    /// Where `~>` ends.
    fn ceiling(&self) -> Version {
        match self.components {
            3 => Version::new(self.version.major, self.version.minor.saturating_add(1), 0),
            _ => Version::new(self.version.major.saturating_add(1), 0, 0),
        }
    }

    pub fn holds_for(&self, version: &Version) -> bool {
        let order = version.cmp_precedence(&self.version);
        match self.operator {
            Operator::Exact => *version == self.version,
            Operator::Not => *version != self.version,
            Operator::AtLeast => order.is_ge(),
            Operator::AtMost => order.is_le(),
            Operator::Above => order.is_gt(),
            Operator::Below => order.is_lt(),
            Operator::Pessimistic => {
                order.is_ge() && version.cmp_precedence(&self.ceiling()).is_lt()
            }
        }
    }

    /// The versions on both sides of each point where the term starts or stops to hold.
    pub fn edges(&self) -> [Version; 6] {
        let Version {
            major,
            minor,
            patch,
            ..
        } = self.version;
        let release = Version::new(major, minor, patch);
        let next = Version::new(major, minor, patch.saturating_add(1));
        [
            self.version.clone(),
            previous_release(&release),
            release,
            next,
            previous_release(&self.ceiling()),
            self.ceiling(),
        ]
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (sign, operator) in SIGNS {
            if operator == self.operator && !self.is_exact() {
                write!(f, "{sign} ")?;
            }
        }
        let Version {
            major,
            minor,
            patch,
            pre,
            build,
        } = &self.version;
        let numbers = [major, minor, patch].map(u64::to_string);
        f.write_str(&numbers[..self.components].join("."))?;
        if !pre.is_empty() {
            write!(f, "-{pre}")?;
        }
        if !build.is_empty() {
            write!(f, "+{build}")?;
        }
        Ok(())
    }
}
