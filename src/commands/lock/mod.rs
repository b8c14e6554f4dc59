//! `tfguard lock`: gives lock files the checksums of the policy's platforms.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::{ExitStatus, write};
use crate::edit::{Edit, Fix, PendingEdits};
use crate::engine::platforms::Entry;
pub use crate::engine::platforms::keep_platforms;
use crate::engine::{ModuleDir, Repository};
use crate::policy::POLICY_FILE;
use crate::report::lock::{EntryReport, LockReport, Outcome, SkipReason};
use crate::repository::{Project, Role};
use crate::rewrite::lock::add_hashes;
use crate::terraform::{Binary, Packages, Runner};

#[derive(clap::Args)]
pub struct Options {
    /// Folders to search for root modules and units
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write nothing, and fail if a lock file lacks a platform
    #[arg(long)]
    check: bool,
}

pub fn run(options: Options) -> Result<ExitStatus> {
    let binary = Binary::find(None)?;
    let packages = Packages::new()?;
    if !options.check {
        let repository = Repository::discover(&options.paths)?;
        write::recover_from_kills(repository.dirs.iter().map(|dir| dir.dir.as_path()))?;
    }
    let report = write::retrying(|| lock_all(&options, &binary, &packages))?;
    report.print();
    Ok(ExitStatus::failure_if(report.error_count() > 0))
}

fn lock_all(options: &Options, binary: &Binary, packages: &Packages) -> Result<LockReport> {
    let mut repository = Repository::discover(&options.paths)?;
    repository.tool = Some(binary.tool);
    let has_platforms = |dir: &ModuleDir| !dir.policy.platforms().is_empty();
    ensure!(
        repository.dirs.iter().any(has_platforms),
        "the policy names no platforms; add a line such as `platforms = [\"linux_amd64\", \"darwin_arm64\"]` to {POLICY_FILE}"
    );

    let mut skipped: BTreeMap<SkipReason, Vec<PathBuf>> = BTreeMap::new();
    let mut roots = Vec::new();
    for (dir, project) in repository.dirs.iter().zip(repository.projects()) {
        let has_lock_file = project.lock.is_some() || project.lock_error.is_some();
        let needs_providers =
            !project.tree.requirements.is_empty() || !project.tree.missing.is_empty();
        if !has_lock_file && (dir.role() == Role::Reusable || !needs_providers) {
            tracing::debug!(dir = %dir.dir.display(), "needs no lock file");
            continue;
        }
        match reason_to_skip(&repository, dir, has_lock_file) {
            Some(reason) => skipped.entry(reason).or_default().push(dir.dir.clone()),
            None => roots.push((dir, project)),
        }
    }

    let results: Vec<Completed> = roots
        .par_iter()
        .map(|(dir, project)| complete(project, &dir.policy.platforms(), binary, packages, options))
        .collect::<Result<_>>()?;
    let mut report = LockReport {
        lock_count: roots.len(),
        skipped,
        unreadable: roots
            .iter()
            .filter_map(|(_, project)| project.lock_error.clone())
            .collect(),
        entries: Vec::new(),
    };
    let mut fixes = Vec::new();
    for Completed { entries, edits } in results {
        report.entries.extend(entries);
        fixes.push(Fix::safe("added checksums", edits));
    }
    let mut pending = PendingEdits::default();
    pending.apply(&fixes)?;
    write::commit(&pending)?;
    Ok(report)
}

fn reason_to_skip(
    repository: &Repository,
    dir: &ModuleDir,
    has_lock_file: bool,
) -> Option<SkipReason> {
    if dir.role() == Role::Reusable {
        return Some(SkipReason::Reusable);
    }
    if dir.policy.platforms().is_empty() {
        return Some(SkipReason::NoPlatforms);
    }
    if !has_lock_file {
        return Some(SkipReason::NoLockFile);
    }
    if !repository.may_edit(&dir.dir) {
        return Some(SkipReason::Submodule);
    }
    None
}

/// What one lock file needs.
#[derive(Default)]
struct Completed {
    entries: Vec<EntryReport>,
    edits: Vec<Edit>,
}

fn complete(
    project: &Project,
    platforms: &[String],
    binary: &Binary,
    packages: &Packages,
    options: &Options,
) -> Result<Completed> {
    let runner = Runner::new(binary, project);
    let mut completed = Completed::default();
    for (address, locked) in project.all_locked() {
        let entry = Entry {
            packages,
            runner: &runner,
            address,
            locked,
        };
        let gaps = entry.gaps(platforms)?;
        let mut outcomes = Vec::new();
        if gaps.platforms.is_empty() {
            tracing::debug!(entry = %locked.location, "has each platform that could be fetched");
        } else if let Some(hash) = entry.vanished_hash(&gaps, platforms)? {
            outcomes.push(Outcome::Changed { hash });
        } else if options.check {
            outcomes.push(Outcome::Lacks {
                platforms: gaps.platforms,
            });
        } else {
            completed.edits.extend(add_hashes(locked, &gaps.hashes));
            outcomes.push(Outcome::Added {
                platforms: gaps.platforms,
            });
        }
        outcomes.extend(gaps.unavailable.into_iter().map(Outcome::Unavailable));
        for outcome in outcomes {
            completed.entries.push(EntryReport {
                location: locked.location.clone(),
                provider: address.clone(),
                version: locked.version.clone(),
                outcome,
            });
        }
    }
    Ok(completed)
}
