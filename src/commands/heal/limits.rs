//! What `heal` never does: go against the policy, or accept other bytes for a locked version.

use std::collections::BTreeSet;

use crate::analysis::diagnose::{Commands, Step};
use crate::analysis::rules::{Context, Finding, denied_provider, outside_allowed_versions};
use crate::edit::Fix;
use crate::model::{Locked, Project, ProviderAddress, Role};
use crate::policy::{Level, Policy};
use crate::rewrite::lock;

/// The policy's errors about which providers and versions may be used.
pub fn breaches(project: &Project, policy: &Policy) -> Vec<Finding> {
    let mut findings = Context::new(project, policy, Role::Root, &[]).findings();
    let is_locked_outside = |finding: &Finding| {
        finding.is(&outside_allowed_versions::RULE) && finding.path == project.lock_path()
    };
    findings.retain(|finding| {
        finding.level == Level::Error
            && (finding.is(&denied_provider::RULE) || is_locked_outside(finding))
    });
    findings
}

/// Each provider's entry before and after.
fn pairs<'a>(
    original: &'a Project,
    now: &'a Project,
) -> impl Iterator<Item = (&'a ProviderAddress, &'a Locked, &'a Locked)> {
    original
        .all_locked()
        .filter_map(|(address, before)| Some((address, before, now.locked(address)?)))
}

/// Puts back the entry of a version that was dropped and selected again, so that Terraform checks its hashes.
pub fn restored_entries(original: &Project, now: &Project) -> Vec<Fix> {
    let keeps_hashes = |before: &Locked, after: &Locked| {
        BTreeSet::from_iter(before.hashes()).is_subset(&BTreeSet::from_iter(after.hashes()))
    };
    let lost = pairs(original, now).filter(|(_, before, after)| {
        before.version == after.version && !keeps_hashes(before, after)
    });
    let restoring = |(address, before, _): (&ProviderAddress, &Locked, _)| {
        Fix::safe(
            "",
            vec![lock::put_entry(
                now.lock.as_ref(),
                &now.lock_path(),
                address,
                &before.text(),
            )],
        )
    };
    lost.map(restoring).collect()
}

/// The commands that record other platforms' hashes again.
pub fn lost_hashes(
    original: &Project,
    now: &Project,
    commands: &Commands,
) -> Vec<(ProviderAddress, Step)> {
    let lost = pairs(original, now)
        .filter(|(_, before, after)| before.covers_more_platforms_than(&after.hashes()));
    lost.map(|(address, ..)| (address.clone(), commands.relock(address)))
        .collect()
}
