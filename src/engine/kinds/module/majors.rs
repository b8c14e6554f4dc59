//! Has the call rewritten for the module's new release.

use anyhow::Result;

use crate::engine::{Findings, Proposal};

pub(super) fn rewrite(_proposal: &mut Proposal, _findings: &mut Findings) -> Result<()> {
    Ok(())
}

pub(in crate::engine) fn mend(
    _proposal: &mut Proposal,
    _tried: &Findings,
    _findings: &mut Findings,
) -> Result<bool> {
    Ok(false)
}
