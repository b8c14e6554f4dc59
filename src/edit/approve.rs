//! The one gate for writing. A transaction takes nothing that has not passed it.

use super::basis::Basis;
use super::{Change, PendingEdits, Refusal, WriteScope};
use crate::hcl::File;

/// Edits that may be written, as long as all that they rest on stays as it is.
#[derive(Clone, Default)]
pub struct ApprovedEdits {
    edits: PendingEdits,
    pub(super) basis: Basis,
}

impl ApprovedEdits {
    pub fn edits(&self) -> &PendingEdits {
        &self.edits
    }
}

/// Asks whether each file may be written, and whether every root and unit that runs one stays whole.
pub fn approve(edits: PendingEdits, scope: &WriteScope) -> Result<ApprovedEdits, Vec<Refusal>> {
    let refusals = edits.refusals(scope);
    if !refusals.is_empty() {
        return Err(refusals);
    }
    let basis = Basis::of(&edits);
    Ok(ApprovedEdits { edits, basis })
}

impl PendingEdits {
    /// What `approve` would object to.
    pub fn refusals(&self, scope: &WriteScope) -> Vec<Refusal> {
        let mut refusals = Vec::new();
        for refusal in self.changes().filter_map(|change| change.refusal(scope)) {
            if !refusals.contains(&refusal) {
                refusals.push(refusal);
            }
        }
        let changes: Vec<&Change> = self.changes().collect();
        refusals.extend(
            self.harm_by(&changes, scope.only_dir())
                .map(|harm| Refusal::Harm(harm.into())),
        );
        refusals
    }
}

impl Change {
    fn refusal(&self, scope: &WriteScope) -> Option<Refusal> {
        let mut before = File::unparsed(self.path(), self.before.clone().unwrap_or_default());
        before.generated_at.clone_from(&self.after.generated_at);
        scope.refusal_of_file(&before)
    }
}
