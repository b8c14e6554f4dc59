//! Puts the entries that Terraform wrote in a trial into the root's lock file.

use anyhow::Result;

use crate::config::ProviderAddress;
use crate::engine::SetUp;
use crate::engine::platforms::{LostPlatforms, keep_platforms};
use crate::engine::{Checking, Dependency, Findings, Note, Pin, Proposal};
use crate::repository::Role;
use crate::rewrite::lock::put_entry;

pub(in crate::engine) fn lock(
    proposal: &mut Proposal,
    tried: &SetUp,
    checking: Checking,
    findings: &mut Findings,
) -> Result<Vec<LostPlatforms>> {
    let root = proposal.root;
    // A pin that was chosen for a release is only half of a cure without its lock entry.
    let asks_for_a_lock = proposal
        .moves
        .iter()
        .any(|it| it.provider().is_some() && matches!(it.pin, Pin::Becomes(_)));
    if proposal.project.lock.is_none() && !asks_for_a_lock {
        note_if_init_takes_another(proposal, findings)?;
        return Ok(Vec::new());
    }
    let before = root.read(&proposal.edits.loader, proposal.downloads.as_deref())?;
    let mut has_changed = false;
    for (address, entry) in tried.project.all_locked() {
        let project = &proposal.project;
        let is_locked = project
            .locked(address)
            .is_some_and(|it| it.version == entry.version);
        if is_locked || !is_the_moves_doing(proposal, address) {
            continue;
        }
        let edit = put_entry(
            project.lock.as_ref(),
            &project.lock_path(),
            address,
            &entry.text(),
        );
        proposal.note_edit(&Dependency::Provider(address.clone()), edit.path());
        proposal.edits.apply_edit(edit)?;
        proposal.read_again()?;
        has_changed = true;
    }
    // Other platforms cost downloads, which a proposal that is not written does not need.
    if !has_changed || findings.is_blocked() || checking == Checking::WithoutPlans {
        return Ok(Vec::new());
    }
    let runner = root.engine.releases.store.runner_for(&root.project);
    let (packages, policy) = (&root.engine.platforms, &root.dir.policy);
    keep_platforms(
        packages,
        &runner,
        policy,
        &before,
        &proposal.project,
        &mut proposal.edits,
    )
}

/// It moves, or a module's new release brings it.
fn is_the_moves_doing(proposal: &Proposal, address: &ProviderAddress) -> bool {
    let was_needed = proposal
        .root
        .project
        .tree
        .requirements
        .contains_key(address);
    let is_brought = !was_needed && proposal.project.tree.requirements.contains_key(address);
    is_brought
        || proposal
            .move_of(&Dependency::Provider(address.clone()))
            .is_some()
}

fn note_if_init_takes_another(proposal: &Proposal, findings: &mut Findings) -> Result<()> {
    let root = proposal.root;
    if root.dir.role() != Role::Root {
        return Ok(());
    }
    for moved in &proposal.moves {
        let needed = moved
            .provider()
            .and_then(|it| proposal.project.tree.requirements.get(it));
        let Some(range) = needed.map(|needed| needed.constraint()) else {
            continue;
        };
        let newest =
            root.engine
                .releases
                .newest_within(&root.project, &moved.dependency, &range)?;
        if newest.is_some_and(|newest| newest.version != moved.to.version) {
            findings.note(Note::NoLockFile);
        }
    }
    Ok(())
}
