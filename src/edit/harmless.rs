//! Applies those of some fixes that can be made and that break nothing in the repository.

use std::fmt;
use std::path::Path;

use super::{Edit, Fix, PendingEdits, Refusal};
use crate::config::is_configuration;
use crate::repository::Harm;

pub enum FixOutcome {
    Applied,
    /// Another fix has changed its file, so it must be worked out again.
    Outdated,
    Declined(Declined),
}

/// Why a fix is not made.
pub enum Declined {
    Refused(Refusal),
    Harmful(Box<Harm>),
    Failed(anyhow::Error),
}

impl fmt::Display for Declined {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Refused(refusal) => refusal.fmt(f),
            Self::Harmful(harm) => harm.fmt(f),
            Self::Failed(error) => write!(f, "{error:#}"),
        }
    }
}

impl PendingEdits {
    /// Gives an outcome for each fix. One that is declined does not stop the others.
    pub fn apply_harmless(&mut self, fixes: &[&Fix]) -> Vec<FixOutcome> {
        let mut outcomes = Vec::new();
        let mut allowed = Vec::new();
        for (index, fix) in fixes.iter().enumerate() {
            match self.refusal_of(fix) {
                Some(refusal) => outcomes.push(FixOutcome::Declined(Declined::Refused(refusal))),
                None => {
                    outcomes.push(FixOutcome::Outdated);
                    allowed.push((index, *fix));
                }
            }
        }
        self.apply_or_halve(&allowed, &mut outcomes);
        outcomes
    }

    fn refusal_of(&self, fix: &Fix) -> Option<Refusal> {
        if let Some(refusal) = fix.refusal() {
            return Some(refusal);
        }
        let ignored = fix.edits.iter().map(Edit::path).find(|path| {
            path.file_name().is_some_and(is_configuration) && self.loader.is_ignored_by_git(path)
        })?;
        Some(Refusal::IgnoredByGit(ignored.into()))
    }

    /// Nearly always all can be applied at once. If not, halving finds the ones that cannot.
    fn apply_or_halve(&mut self, fixes: &[(usize, &Fix)], outcomes: &mut [FixOutcome]) {
        let mut fixes = fixes.to_vec();
        fixes.retain(|(_, fix)| {
            fix.edits
                .iter()
                .all(|edit| self.is_current(&edit.location.file))
        });
        match (self.apply_all_or_none(&fixes), fixes.as_slice()) {
            (Ok(applied), _) => {
                for ((index, _), is_applied) in fixes.iter().zip(applied) {
                    if is_applied {
                        outcomes[*index] = FixOutcome::Applied;
                    }
                }
            }
            (Err(declined), [(index, fix)]) => {
                tracing::debug!(fix = fix.summary, %declined, "declined");
                outcomes[*index] = FixOutcome::Declined(declined);
            }
            (Err(_), _) => {
                let (first, second) = fixes.split_at(fixes.len() / 2);
                self.apply_or_halve(first, outcomes);
                self.apply_or_halve(second, outcomes);
            }
        }
    }

    fn apply_all_or_none(&mut self, fixes: &[(usize, &Fix)]) -> Result<Vec<bool>, Declined> {
        let mut paths: Vec<&Path> = fixes
            .iter()
            .flat_map(|(_, fix)| &fix.edits)
            .map(Edit::path)
            .collect();
        paths.sort();
        paths.dedup();
        let earlier: Vec<_> = paths
            .iter()
            .map(|path| self.change_of(path).cloned())
            .collect();

        let applied = self
            .apply(fixes.iter().map(|(_, fix)| *fix))
            .map_err(Declined::Failed)?;
        let Some(harm) = self.harm_by(&paths) else {
            return Ok(applied);
        };
        for (path, change) in paths.into_iter().zip(earlier) {
            self.go_back(path, change);
        }
        Err(Declined::Harmful(harm.into()))
    }
}
