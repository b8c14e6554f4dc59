//! What is particular to each kind of dependency: which release it wants, the edits that take it
//! there, and the companion that it can be. A new kind is a folder here and an arm in each function.

pub mod module;
pub mod provider;
mod terraform;

use anyhow::Result;

use super::SetUp;
use super::platforms::LostPlatforms;
use super::{
    Cause, Checking, Choice, Dependency, Findings, Goal, Proposal, Rewriting, Root, module_lock,
};
use crate::policy::Terms;
use crate::sys;
use crate::version::Release;

/// Those that the goal names. Modules come first, as their releases decide what the providers may be.
pub(super) fn dependencies(root: &Root, goal: &Goal) -> Result<Vec<Dependency>> {
    let mut dependencies = module::dependencies(root, goal);
    dependencies.extend(provider::dependencies(root, goal)?);
    dependencies.extend(terraform::dependency(goal));
    Ok(dependencies)
}

/// A source that fails blocks only its own dependency.
pub(super) fn choose(root: &Root, goal: &Goal, dependency: &Dependency) -> Result<Choice> {
    let choice = match dependency {
        Dependency::Provider(address) => provider::choose(root, goal, address),
        Dependency::Module(call) => module::choose(root, goal, call),
        Dependency::Terraform(target) => Ok(terraform::choose(root, target)),
    };
    match choice {
        Err(error) if sys::interruption().is_none() => {
            Ok(Choice::Blocked(vec![Cause::failed(&error).into()]))
        }
        choice => choice,
    }
}

/// Modules come first, so that the providers' rewrites see the code that will run.
pub(super) fn rewrite(
    proposal: &mut Proposal,
    rewriting: Rewriting,
    findings: &mut Findings,
) -> Result<()> {
    module::rewrite(proposal, rewriting, findings)?;
    if rewriting == Rewriting::Nothing {
        return Ok(());
    }
    for index in 0..proposal.moves.len() {
        provider::rewrite(proposal, index, rewriting, findings)?;
    }
    terraform::rewrite(proposal, findings)
}

/// Adds to the edits what a trial has shown to be missing. Returns whether there was anything.
pub(super) fn mend(
    proposal: &mut Proposal,
    tried: &Findings,
    findings: &mut Findings,
) -> Result<bool> {
    super::module_majors::mend(proposal, tried, findings)
}

/// Records in the lock files what the trial installed.
pub(super) fn lock(
    proposal: &mut Proposal,
    tried: &SetUp,
    checking: Checking,
    findings: &mut Findings,
) -> Result<Vec<LostPlatforms>> {
    if let Some(settled) = &tried.locked_modules {
        module_lock::keep_in_step(&proposal.project, settled, &mut proposal.edits)?;
    }
    provider::lock(proposal, tried, checking, findings)
}

/// The release that the root runs, and what the policy says of the dependency.
pub(super) fn in_use<'a>(
    root: &'a Root,
    dependency: &'a Dependency,
) -> Result<Option<(Release, Terms<'a>)>> {
    let (policy, tool) = (&root.dir.policy, root.project.tool);
    let (release, terms) = match dependency {
        Dependency::Provider(address) => (
            provider::in_use(root, address)?,
            policy.provider(address, tool),
        ),
        Dependency::Module(call) => (
            module::in_use(root, call)?,
            policy.module(&call.source, tool),
        ),
        Dependency::Terraform(target) => (terraform::in_use(root, target), policy.core(tool)),
    };
    Ok(release.map(|release| (release, terms)))
}
