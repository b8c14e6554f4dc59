//! Applies those of some fixes that can be made and that break nothing in the repository.

use std::path::Path;

use super::{Change, Edit, Fix, PendingEdits, Refusal, WriteScope};

pub enum FixOutcome {
    Applied,
    /// Another fix has changed its file, so it must be worked out again.
    Outdated,
    Declined(Declined),
}

/// Why a fix is not made.
#[derive(Debug, thiserror::Error)]
pub enum Declined {
    #[error(transparent)]
    Refused(Refusal),
    #[error("{0:#}")]
    Failed(anyhow::Error),
}

impl PendingEdits {
    /// Applies the fixes that `approve` would pass, and gives an outcome for each. One that is
    /// declined does not stop the others.
    pub fn apply_within(&mut self, scope: &WriteScope, fixes: &[&Fix]) -> Vec<FixOutcome> {
        let mut outcomes = Vec::new();
        let mut allowed = Vec::new();
        for (index, fix) in fixes.iter().enumerate() {
            match scope.refusal_of_fix(fix) {
                Some(refusal) => outcomes.push(FixOutcome::Declined(Declined::Refused(refusal))),
                None => {
                    outcomes.push(FixOutcome::Outdated);
                    allowed.push((index, *fix));
                }
            }
        }
        self.apply_or_halve(scope, &allowed, &mut outcomes);
        outcomes
    }

    /// Nearly always all can be applied at once. If not, halving finds the ones that cannot.
    fn apply_or_halve(
        &mut self,
        scope: &WriteScope,
        fixes: &[(usize, &Fix)],
        outcomes: &mut [FixOutcome],
    ) {
        let mut fixes = fixes.to_vec();
        fixes.retain(|(_, fix)| {
            fix.edits
                .iter()
                .all(|edit| self.is_current(&edit.location.file))
        });
        match (self.apply_all_or_none(scope, &fixes), fixes.as_slice()) {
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
                self.apply_or_halve(scope, first, outcomes);
                self.apply_or_halve(scope, second, outcomes);
            }
        }
    }

    fn apply_all_or_none(
        &mut self,
        scope: &WriteScope,
        fixes: &[(usize, &Fix)],
    ) -> Result<Vec<bool>, Declined> {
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
        let changes: Vec<&Change> = paths.iter().flat_map(|path| self.change_of(path)).collect();
        let Some(harm) = self.harm_by(&changes, scope.only_dir()) else {
            return Ok(applied);
        };
        for (path, change) in paths.into_iter().zip(earlier) {
            self.go_back(path, change);
        }
        Err(Declined::Refused(Refusal::Harm(harm.into())))
    }
}
