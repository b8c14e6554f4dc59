//! Which folders make an attempt when a provider moves.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::attempt::Attempt;
use super::conclusion::Mode;
use super::releases::Releases;
use super::request::Request;
use super::target::Target;
use super::together::Together;
use super::workers::attempt_all;
use crate::config::ProviderAddress;
use crate::engine::{ModuleDir, Repository};
use crate::report::upgrade::Upgrade;
use crate::repository::Role;
use crate::terraform::{Binary, Packages};

pub(super) fn upgrade(
    repository: &Repository,
    binary: Binary,
    provider: &str,
    to: Option<&str>,
    mode: Mode,
) -> Result<Upgrade> {
    let tool = binary.tool;
    ProviderAddress::parse(provider, tool)
        .with_context(|| format!("{provider:?} is not a provider's address"))?;
    let request = Request {
        provider,
        target: Target::parse(to)?,
        releases: Releases::new(binary)?,
        packages: Packages::new()?,
    };
    let dirs = repository.dirs.iter();
    let examples = dirs.filter(|dir| is_example(&request, repository, dir));
    let examples = examples.map(|dir| dir.dir.as_path()).collect();
    let attempts = attempt_each_folder(&request, repository, &examples)?;
    ensure!(!attempts.is_empty(), "no root here uses {provider}");
    let together = Together {
        repository,
        tool,
        concerns: &|project| request.concerns(project),
        examples,
    };
    together.conclude(provider, attempts, mode)
}

/// Whether a folder is a root module that was never applied, and whose `init` may take the new
/// release already. A module's move leaves such a caller no worse off.
fn is_example(request: &Request, repository: &Repository, dir: &ModuleDir) -> bool {
    let graph = &repository.graph;
    if dir.role() != Role::Root || graph.callers(&dir.dir).next().is_some() {
        return false;
    }
    let project = dir.project(&graph.loader, repository.tool);
    let module = project.module();
    let may_be_applied = project.unit.is_some()
        || project.lock.is_some()
        || module.backend_block().is_some()
        || module.folder.has_state();
    if may_be_applied {
        return false;
    }
    let mut requirements = project.tree.requirements.iter();
    requirements.all(|(address, needed)| {
        !request.names(address) || request.target.fits(&needed.own_constraint())
    })
}

/// A module that another selected folder calls moves with that one, unless it has a lock file to move.
fn makes_an_attempt(request: &Request, repository: &Repository, dir: &ModuleDir) -> bool {
    if dir.role() == Role::Root {
        return true;
    }
    if request.target == Target::WithinPin {
        return false;
    }
    let graph = &repository.graph;
    let is_selected = |caller| repository.dirs.iter().any(|other| other.dir == caller);
    let folder = graph.loader.folder(&dir.dir);
    !graph.callers(&dir.dir).any(is_selected) || folder.is_ok_and(|it| it.lock_path().is_some())
}

fn attempt_each_folder(
    request: &Request,
    repository: &Repository,
    examples: &BTreeSet<&Path>,
) -> Result<Vec<Attempt>> {
    let attempt = |dir: &ModuleDir| request.attempt(repository, dir);
    let (first, mut called): (Vec<&ModuleDir>, Vec<&ModuleDir>) = repository
        .dirs
        .iter()
        .partition(|dir| makes_an_attempt(request, repository, dir));
    let mut attempts = attempt_all(&first, attempt)?;
    if request.target == Target::WithinPin {
        return Ok(attempts);
    }
    // A module that only blocked examples call has nobody to move with.
    let is_blocked_example = |caller| {
        let mut rows = attempts.iter().map(|attempt| &attempt.row);
        examples.contains(caller) && rows.any(|row| row.dir == caller && row.is_blocked())
    };
    called.retain(|dir| repository.graph.callers(&dir.dir).all(is_blocked_example));
    attempts.extend(attempt_all(&called, attempt)?);
    Ok(attempts)
}
