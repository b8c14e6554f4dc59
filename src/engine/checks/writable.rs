//! Asks the gate early, so that the user hears of a file that must not be written beside the other obstacles.

use crate::engine::{Cause, Findings, Proposal};

/// Whether the edits harm another folder can only be told with that folder's own edits.
pub(in crate::engine) fn check(proposal: &Proposal, findings: &mut Findings) {
    let scope = &proposal.root.engine.scope;
    let changes = proposal.edits.changes();
    for refusal in changes.filter_map(|change| scope.refusal_of(change.path())) {
        findings.block(Cause::Refused(refusal));
    }
}
