//! The files of a scratch copy in which one provider is selected afresh.

use anyhow::{Context, Result};

use crate::analysis::pin::RootProvider;
use crate::edit::{Fix, PendingEdits};
use crate::rewrite::lock;
use crate::terraform::Replacement;
use crate::version::Constraint;

/// `pin` in the place of the root's own constraints, and no lock entry for the provider.
pub fn repinned(provider: &RootProvider, pin: &Constraint) -> Result<Vec<Replacement>> {
    let address = provider.address;
    let replace_pin = provider
        .replace_pin(pin)
        .with_context(|| format!("cannot write a pin for {address}"))?;
    let mut fixes = vec![replace_pin];
    if let Some(locked) = provider.project.locked(address) {
        fixes.push(Fix::safe("", vec![lock::drop_entry(locked)]));
    }
    let mut pending = PendingEdits::default();
    pending.apply(&fixes)?;
    let changes = pending.changes();
    Ok(changes
        .map(|change| (change.path().into(), change.after.bytes.clone()))
        .collect())
}
