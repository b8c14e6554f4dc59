//! Carries a lock file's platforms over to the releases that `upgrade` or `heal` selected.

mod coverage;

use std::collections::BTreeSet;

use anyhow::Result;

use self::coverage::{CONTENTS, ZIP, with_scheme};
pub use self::coverage::{Entry, Unavailable};
use crate::config::{ProviderAddress, host_platform};
use crate::edit::{Fix, PendingEdits};
use crate::policy::Policy;
use crate::repository::Project;
use crate::rewrite::lock::add_hashes;
use crate::terraform::{Packages, Runner};
use crate::version::Version;

pub enum Loss {
    Unavailable(Unavailable),
    /// The old entry had checksums whose platform could not be told.
    UnknownPlatforms,
}

/// What a provider's new lock entry could not take over from the old one.
pub struct LostPlatforms {
    pub provider: ProviderAddress,
    pub version: Version,
    pub losses: Vec<Loss>,
}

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
        // An entry that OpenTofu takes over from Terraform has the checksums of other builds.
        let old = before.locked(address).filter(|old| !old.is_carried_over);
        if locked.is_carried_over || old.is_some_and(|old| old.version == locked.version) {
            continue;
        }
        let kept = keep(old.map(entry), &entry(locked), policy, before)?;
        edits.extend(add_hashes(locked, &kept.hashes));
        if !kept.losses.is_empty() {
            all_lost.push(LostPlatforms {
                provider: address.clone(),
                version: locked.version.clone(),
                losses: kept.losses,
            });
        }
    }
    pending.apply([&Fix::safe("kept the lock file's platforms", edits)])?;
    Ok(all_lost)
}

struct Kept {
    /// What the new entry lacks.
    hashes: BTreeSet<String>,
    losses: Vec<Loss>,
}

fn keep(old: Option<Entry>, new: &Entry, policy: &Policy, before: &Project) -> Result<Kept> {
    let mut platforms = policy.platforms();
    let mut has_unknown_platforms = false;
    let mut lacks_zips = false;
    if let Some(old) = &old {
        lacks_zips = has_zips(old) && !has_zips(new);
        if may_cover_other_platforms(old, before) {
            let identified = old.identify(&platforms)?;
            platforms.extend(identified.platforms);
            has_unknown_platforms = !identified.unknown.is_empty();
        }
    }
    // `init` recorded this machine's package, but from a plugin cache without the zips' checksums.
    platforms.retain(|platform| *platform != host_platform());
    if lacks_zips {
        platforms.push(host_platform());
    }
    platforms.sort();
    platforms.dedup();
    tracing::debug!(provider = %new.address, ?platforms, "keeping platforms");

    let gaps = new.gaps(&platforms)?;
    let mut losses = Vec::new();
    // The checksums of the zips covered every platform, and a mirror has none to give.
    let has_lost_zips = lacks_zips && with_scheme(&gaps.hashes, ZIP).is_empty();
    if has_unknown_platforms || has_lost_zips {
        losses.push(Loss::UnknownPlatforms);
    }
    losses.extend(gaps.unavailable.into_iter().map(Loss::Unavailable));
    Ok(Kept {
        hashes: gaps.hashes,
        losses,
    })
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
