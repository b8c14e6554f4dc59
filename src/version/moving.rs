//! Moves a constraint to a newer release, in the style in which it is written.

use super::term::{Operator, Term};
use super::{Constraint, Version, next_breaking};

impl Constraint {
    /// Less the terms that name a release or a minor. What is left was written to keep releases out.
    pub fn without_pins(&self) -> Self {
        let is_pin = |term: &Term| {
            term.operator == Operator::Exact
                || term.operator == Operator::Pessimistic && term.components == 3
        };
        let terms = self.terms.iter().filter(|term| !is_pin(term)).cloned();
        Self {
            terms: terms.collect(),
        }
    }

    /// The same kinds of terms, now allowing `release` and nothing below `floor`.
    pub fn moved_to(&self, release: &Version, floor: &Version) -> Self {
        // No range selects a pre-release.
        if !release.pre.is_empty() {
            return Self::exactly(release);
        }
        let mut terms = Vec::new();
        let mut has_floor = false;
        for term in &self.terms {
            let written = |operator, version: &Version| {
                let mut version = version.clone();
                // A 0.x release breaks at each minor, so that number cannot be left out.
                let components = term.components.max(if version.major == 0 { 2 } else { 1 });
                if components < 3 {
                    version.patch = 0;
                }
                if components < 2 {
                    version.minor = 0;
                }
                Term {
                    operator,
                    version,
                    components,
                }
            };
            let moved = match term.operator {
                Operator::Exact => return Self::exactly(release),
                Operator::Pessimistic if term.components == 3 => written(term.operator, release),
                Operator::Pessimistic => written(term.operator, floor),
                Operator::AtLeast | Operator::Above => written(Operator::AtLeast, floor),
                Operator::Not if term.version < *floor || !term.holds_for(release) => continue,
                _ if term.holds_for(release) => term.clone(),
                _ => written(Operator::Below, &next_breaking(release)),
            };
            has_floor |= matches!(moved.operator, Operator::Pessimistic | Operator::AtLeast);
            if !terms.contains(&moved) {
                terms.push(moved);
            }
        }
        if has_floor {
            return Self { terms };
        }
        Self::at_least(floor).and(&Self { terms })
    }
}

#[cfg(test)]
mod tests {
    use super::{Constraint, Version};

    #[test]
    fn a_constraint_keeps_its_style() {
        for (old, new) in [
            ("2.3.0", "3.7.2"),
            ("~> 2.3", "~> 3.7"),
            ("~> 2.3.0", "~> 3.7.2"),
            ("~> 2", "~> 3"),
            (">= 2.1.0, < 3.0.0", ">= 3.7.2, < 4.0.0"),
            ("> 2.1, <= 2.9, != 2.4.0", ">= 3.7, < 4.0"),
            (">= 2, < 9", ">= 3, < 9"),
            ("< 3.0", ">= 3.7.2, < 4.0"),
        ] {
            let release = Version::new(3, 7, 2);
            let moved = Constraint::parse(old).unwrap().moved_to(&release, &release);
            assert_eq!(moved.to_string(), new);
        }
    }
}
