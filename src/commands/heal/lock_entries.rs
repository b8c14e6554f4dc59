//! What the `init`s of a `heal` must not do to the lock file: accept other bytes, or drop a version.

use crate::config::{Locked, ProviderAddress};
use crate::edit::Fix;
use crate::repository::Project;
use crate::rewrite::lock;

/// One provider's lock entry when `heal` began, and now.
struct EntryPair<'a> {
    address: &'a ProviderAddress,
    before: &'a Locked,
    after: &'a Locked,
}

fn entry_pairs<'a>(original: &'a Project, now: &'a Project) -> Vec<EntryPair<'a>> {
    let mut pairs = Vec::new();
    for (address, before) in original.all_locked() {
        if let Some(after) = now.locked(address) {
            pairs.push(EntryPair {
                address,
                before,
                after,
            });
        }
    }
    pairs
}

/// Puts back the entry of a version that was dropped and selected again, so that Terraform checks its hashes.
pub fn restored_entries(original: &Project, now: &Project) -> Vec<Fix> {
    let mut fixes = Vec::new();
    for pair in entry_pairs(original, now) {
        let hashes = pair.after.hashes();
        let keeps_hashes = pair.before.hashes().iter().all(|old| hashes.contains(old));
        if keeps_hashes || pair.before.is_carried_over || pair.before.version != pair.after.version
        {
            continue;
        }
        let entry = pair.before.text();
        let edit = lock::put_entry(now.lock.as_ref(), &now.lock_path(), pair.address, &entry);
        fixes.push(Fix::safe("", vec![edit]));
    }
    fixes
}

/// The providers that Terraform had locked, and that OpenTofu has selected afresh.
pub fn not_carried_over<'a>(original: &'a Project, now: &'a Project) -> Vec<&'a ProviderAddress> {
    let mut pairs = entry_pairs(original, now);
    pairs.retain(|pair| pair.before.is_carried_over && pair.before.version != pair.after.version);
    pairs.iter().map(|pair| pair.address).collect()
}
