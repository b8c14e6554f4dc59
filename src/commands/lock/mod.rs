//! `tfguard lock`: locks each root's modules, and gives its providers the policy's platforms.

mod modules;
mod providers;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use self::modules::{CallPattern, ModuleLocker};
use self::providers::Completed;
use super::{ExitStatus, write};
use crate::analysis::rules::{Context, Finding, missing_module_lock, stale_module_lock};
use crate::config::module_lock::ModuleLock;
use crate::edit::{PendingEdits, WriteScope};
use crate::engine::{ModuleDir, Repository, workers};
use crate::policy::POLICY_FILE;
use crate::report::console;
use crate::report::lock::{LockReport, ModuleOutcome, SkipReason};
use crate::repository::{Project, Role, RoleReason};
use crate::rewrite::module_lock::write_entries;
use crate::terraform::locked_modules::ModuleStore;
use crate::terraform::{Binary, Packages, Runner};

const EXAMPLES: &str = "\
Examples:
  tfguard lock                      Lock every root and unit below this folder
  tfguard lock --check              In CI: fail if a lock is stale or lacks a platform
  tfguard lock --accept module.vpc  Take what the source of module.vpc serves now

Exit codes: 0 if every lock is complete, 1 if one is not, 2 if the command could not run.
Manual: docs/lock.md";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// Folders to search for root modules and units
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write nothing, and fail if a lock is stale, or lacks a provider or a platform
    #[arg(long)]
    check: bool,
    /// Take other contents under a locked release, for the calls that match; * stands for any text
    #[arg(long, value_name = "PATTERN", value_parser = CallPattern::parse, conflicts_with = "check")]
    accept: Vec<CallPattern>,
}

/// One root or unit, and what there is to do in it.
struct Job<'a> {
    dir: &'a ModuleDir,
    project: &'a Project,
    has_platforms_to_add: bool,
    has_modules_to_lock: bool,
}

struct Locker<'a> {
    options: &'a Options,
    binary: Binary,
    packages: Packages,
    store: ModuleStore,
}

pub fn run(options: Options) -> Result<ExitStatus> {
    let locker = Locker {
        options: &options,
        binary: Binary::find(None)?,
        packages: Packages::new()?.asking_mirrors_again(),
        store: ModuleStore::default(),
    };
    if !options.check {
        let repository = Repository::discover(&options.paths)?;
        write::recover_from_kills(repository.dirs.iter().map(|dir| dir.dir.as_path()))?;
    }
    let report = write::retrying(|| locker.lock_all())?;
    report.print();
    Ok(ExitStatus::failure_if(report.error_count() > 0))
}

impl Locker<'_> {
    fn lock_all(&self) -> Result<LockReport> {
        let mut repository = Repository::discover(&self.options.paths)?;
        repository.tool = Some(self.binary.tool);
        let scope = repository.scope_for_folders();
        let projects = repository.projects();

        let mut report = LockReport {
            is_check: self.options.check,
            ..LockReport::default()
        };
        let mut jobs = Vec::new();
        for (dir, project) in repository.dirs.iter().zip(&projects) {
            let job = Job {
                dir,
                project,
                has_platforms_to_add: self.look_at_providers(dir, project, &scope, &mut report),
                has_modules_to_lock: self.look_at_modules(dir, project, &scope, &mut report),
            };
            if job.has_platforms_to_add || job.has_modules_to_lock {
                jobs.push(job);
            }
        }
        let has_platforms = |dir: &ModuleDir| !dir.policy.platforms().is_empty();
        if !repository.dirs.iter().any(has_platforms) {
            if report.error_count() == 0 && !projects.iter().any(concerns_modules) {
                let hint = format!(
                    "no root calls a remote module, and the policy names no platforms; add a line such as `platforms = [\"linux_amd64\", \"darwin_arm64\"]` to {POLICY_FILE}"
                );
                // A required check that looks at nothing must not pass.
                ensure!(!self.options.check, hint);
                console::print_status(&hint);
            }
            report.skipped.remove(&SkipReason::NoPlatforms);
        }

        let results = workers::side_by_side(&jobs, |job| &job.dir.dir, |job| self.carry_out(job))?;
        let mut pending = PendingEdits::in_graph(&repository.graph);
        for (completed, modules) in results {
            report.entries.extend(completed.entries);
            pending.apply_edits(completed.edits)?;
            if let Some(outcome) = modules.as_ref().filter(|it| it.is_worth_writing()) {
                write_entries(&mut pending, &outcome.dir, &outcome.settled.entries)?;
            }
            report.modules.extend(modules);
        }
        self.refuse_idle_patterns(&report.modules)?;
        if !self.options.check {
            write::approve_and_save(pending, &scope)?;
        }
        Ok(report)
    }

    fn carry_out(&self, job: &Job) -> Result<(Completed, Option<ModuleOutcome>)> {
        let mut completed = Completed::default();
        if job.has_platforms_to_add {
            let runner = Runner::new(&self.binary, job.project);
            let platforms = job.dir.policy.platforms();
            completed = providers::complete(job.project, &platforms, &runner, &self.packages)?;
        }
        let locker = ModuleLocker {
            binary: &self.binary,
            store: &self.store,
            accepted: &self.options.accept,
        };
        let modules = job
            .has_modules_to_lock
            .then(|| locker.lock(job.dir, job.project));
        Ok((completed, modules.transpose()?))
    }

    /// A pattern with a slip in it must not pass for one that was obeyed.
    fn refuse_idle_patterns(&self, outcomes: &[ModuleOutcome]) -> Result<()> {
        for pattern in &self.options.accept {
            let entries = outcomes
                .iter()
                .flat_map(|it| [&it.before, &it.settled.entries]);
            let mut keys = entries.flat_map(|entries| entries.keys());
            ensure!(
                keys.any(|key| pattern.matches(key)),
                "--accept {}: no call has such a name; give one like module.vpc",
                pattern.text()
            );
        }
        Ok(())
    }

    /// Reports what needs no download, and says whether there are packages to fetch.
    fn look_at_providers(
        &self,
        dir: &ModuleDir,
        project: &Project,
        scope: &WriteScope,
        report: &mut LockReport,
    ) -> bool {
        let has_lock_file = project.lock.is_some() || project.lock_error.is_some();
        let is_root = dir.role() != Role::Reusable;
        let tree = &project.tree;
        let may_need_providers = !tree.requirements.is_empty() || !tree.missing.is_empty();
        let needs_a_lock_file = is_root && may_need_providers;
        if !has_lock_file && !needs_a_lock_file {
            return false;
        }
        if is_root {
            report.unreadable.extend(project.lock_error.clone());
            report.findings.extend(unlocked_providers(project));
        }
        let reason = if !is_root {
            Some(SkipReason::Reusable)
        } else if dir.policy.platforms().is_empty() {
            Some(SkipReason::NoPlatforms)
        } else if !has_lock_file {
            Some(SkipReason::NoLockFile)
        } else {
            self.refusal(scope, &project.lock_path())
        };
        report.take_or_skip(&dir.dir, reason)
    }

    fn look_at_modules(
        &self,
        dir: &ModuleDir,
        project: &Project,
        scope: &WriteScope,
        report: &mut LockReport,
    ) -> bool {
        if !concerns_modules(project) {
            return false;
        }
        if dir.role() == Role::Reusable && matches!(project.module_lock, Ok(None)) {
            // With variables and no other sign, it may as well be a root.
            if dir.role_reason != RoleReason::HasVariables || self.options.check {
                return false;
            }
            let is_named = |path: &PathBuf| path.canonicalize().is_ok_and(|it| it == dir.dir);
            if !self.options.paths.iter().any(is_named) {
                return report.take_or_skip(&dir.dir, Some(SkipReason::MayBeReusable));
            }
        }
        if let Err(error) = &project.module_lock {
            report.unreadable.push(error.clone());
            report.lock_count += 1;
            return false;
        }
        if self.options.check {
            let context = Context::new(project, &dir.policy, dir.role(), &[]);
            for rule in [&stale_module_lock::RULE, &missing_module_lock::RULE] {
                let findings = context.findings_of(rule).into_iter();
                report.findings.extend(findings.filter(|it| !it.is_waived));
            }
            report.lock_count += usize::from(project.readable_module_lock().is_some());
            return false;
        }
        let reason = if project.lock_dir() != project.dir() {
            Some(SkipReason::UnitOfAStack)
        } else {
            self.refusal(scope, &ModuleLock::path_in(project.dir()))
        };
        report.take_or_skip(&dir.dir, reason)
    }

    /// `--check` writes nothing, so it also looks at what may not be written.
    fn refusal(&self, scope: &WriteScope, path: &Path) -> Option<SkipReason> {
        let refusal = scope.refusal_of(path).filter(|_| !self.options.check)?;
        Some(SkipReason::Refused(refusal.to_string()))
    }
}

fn concerns_modules(project: &Project) -> bool {
    !matches!(project.module_lock, Ok(None)) || project.has_modules_to_lock()
}

/// Only `init` selects a release, so `lock` cannot add such an entry.
fn unlocked_providers(project: &Project) -> Vec<Finding> {
    let Some(lock) = &project.lock else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    for address in project.tree.requirements.keys() {
        if project.locked(address).is_none() {
            let first_line = lock.file.location(lock.file.line_span(1));
            let message = format!("the lock file has no entry for {address}");
            let help = format!("run `{} init`, and then `tfguard lock`", project.program());
            findings.push(Finding::new(first_line, message).help(help));
        }
    }
    findings
}
