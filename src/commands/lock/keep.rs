//! Carries a lock file's platforms over to the releases that `upgrade` or `heal` selected.

use anyhow::Result;

use super::coverage::{CONTENTS, Entry, ZIP, with_scheme};
use crate::edit::{Fix, PendingEdits};
use crate::model::{Project, host_platform};
use crate::policy::Policy;
use crate::report::lock::{Loss, LostPlatforms};
use crate::rewrite::lock::add_hashes;
use crate::terraform::{Packages, Runner};

/// Gives each entry that is new in `after` the checksums of the policy's platforms, and of those
/// that it had in `before`. The caller shows what could not be kept, once the edits are written.
pub fn keep_platforms(
    packages: &Packages,
    runner: &Runner,
    policy: &Policy,
    before: &Project,
    after: &Project,
    pending: &mut PendingEdits,
) -> Result<Vec<LostPlatforms>> {
    let mut edits = Vec::new();
    let mut all_lost = Vec::new();
    for (address, locked) in after.all_locked() {
        let entry = |locked| Entry {
            packages,
            runner,
            address,
            locked,
        };
        let new = entry(locked);
        let old = before.locked(address).map(entry);
        if let Some(old) = &old
            && old.locked.version == locked.version
        {
            continue;
        }

        let mut losses = Vec::new();
        let mut platforms = policy.platforms();
        let mut lacks_zips = false;
        if let Some(old) = &old {
            lacks_zips = has_zips(old) && !has_zips(&new);
            if may_cover_other_platforms(old, before) {
                let identified = old.identify(&platforms)?;
                platforms.extend(identified.platforms);
                if !identified.unknown.is_empty() {
                    losses.push(Loss::UnknownPlatforms);
                }
            }
        }
        // `init` recorded this machine's package, but from a plugin cache without the zips' checksums.
        platforms.retain(|platform| *platform != host_platform());
        if lacks_zips || locked.hashes().is_empty() {
            platforms.push(host_platform());
        }
        platforms.sort();
        platforms.dedup();
        tracing::debug!(provider = %address, ?platforms, "keeping platforms");

        let gaps = new.gaps(&platforms)?;
        if lacks_zips && with_scheme(&gaps.hashes, ZIP).is_empty() && losses.is_empty() {
            losses.push(Loss::UnknownPlatforms);
        }
        losses.extend(gaps.unavailable.into_iter().map(Loss::Unavailable));
        edits.extend(add_hashes(locked, &gaps.hashes));
        if !losses.is_empty() {
            all_lost.push(LostPlatforms {
                provider: address.clone(),
                version: locked.version.clone(),
                losses,
            });
        }
    }
    pending.apply([&Fix::safe("kept the lock file's platforms", edits)])?;
    Ok(all_lost)
}

fn has_zips(entry: &Entry) -> bool {
    !with_scheme(&entry.hashes(), ZIP).is_empty()
}

/// Finding out costs downloads, which the usual entry, as a plain `init` writes it, is spared.
fn may_cover_other_platforms(old: &Entry, before: &Project) -> bool {
    match with_scheme(&old.hashes(), CONTENTS).len() {
        0 => false,
        1 => {
            let release = before
                .plugin_dir(old.address)
                .join(old.locked.version.to_string());
            let is_installed_here = release.join(host_platform()).exists();
            !has_zips(old) && !is_installed_here
        }
        _ => true,
    }
}
