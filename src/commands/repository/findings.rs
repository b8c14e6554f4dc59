//! Runs the rules on every folder, and again only on those that an edit reaches.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use rayon::prelude::*;

use crate::analysis::rules::unused_waiver::{self, Coverage};
use crate::analysis::rules::{self, Context, Finding, denied_provider};
use crate::config::Loader;
use crate::engine::{ModuleDir, Repository};
use crate::report::Report;
use crate::repository::{Project, Role, Surroundings};

/// The repository's projects at one moment, and what the rules find in them.
pub struct Checked<'a> {
    pub(super) repository: &'a Repository,
    /// Those of `dirs`, and then those of `outside_callers`.
    pub(super) projects: Vec<Project>,
    /// For each of `dirs`, the waived ones too.
    findings: Vec<Vec<Finding>>,
    /// For each of `stack_dirs`.
    stack_findings: Vec<Vec<Finding>>,
}

impl Repository {
    fn all_dirs(&self) -> impl IndexedParallelIterator<Item = &ModuleDir> {
        self.dirs.par_iter().chain(&self.outside_callers)
    }

    fn stack_findings(&self) -> Vec<Vec<Finding>> {
        let mut findings = Vec::new();
        for (dir, policy) in &self.stack_dirs {
            findings.push(match self.graph.stack(dir) {
                Some(stack) => rules::stack_findings(stack, dir, policy),
                None => Vec::new(),
            });
        }
        findings
    }

    pub fn check(&self) -> Checked<'_> {
        let loader = &self.graph.loader;
        let mut checked = Checked {
            repository: self,
            projects: self
                .all_dirs()
                .map(|dir| dir.project(loader, self.tool))
                .collect(),
            findings: vec![Vec::new(); self.dirs.len()],
            stack_findings: self.stack_findings(),
        };
        checked.run_rules(loader, |_| true);
        checked
    }
}

impl Checked<'_> {
    /// `loader` assumes the new text of the `changed` files.
    pub(super) fn update(&mut self, loader: &Loader, changed: &[&Path]) {
        let repository = self.repository;
        let affected: BTreeSet<&Path> = changed
            .iter()
            .flat_map(|file| repository.graph.affected_by(file))
            .collect();
        self.projects
            .par_iter_mut()
            .zip(repository.all_dirs())
            .for_each(|(project, dir)| {
                if affected.contains(dir.dir.as_path()) {
                    *project = dir.project(loader, repository.tool);
                }
            });
        self.run_rules(loader, |project| affected.contains(project.dir()));
    }

    /// A module's findings depend on its callers too, so it is checked again with them.
    fn run_rules(&mut self, loader: &Loader, has_changed: impl Fn(&Project) -> bool + Sync) {
        let repository = self.repository;
        let callers = callers_by_dir(&self.projects);
        let checked_dirs: HashSet<&Path> =
            repository.dirs.iter().map(|it| it.dir.as_path()).collect();
        let is_checked = |dir: &Path| checked_dirs.contains(dir);
        let folders = self
            .findings
            .par_iter_mut()
            .zip(&repository.dirs)
            .zip(&self.projects);
        folders.for_each(|((findings, dir), project)| {
            let callers = callers.get(project.dir()).map_or(&[][..], Vec::as_slice);
            if has_changed(project) || callers.iter().any(|caller| has_changed(caller)) {
                *findings = Context::new(project, &dir.policy, dir.role(), callers)
                    .with_surroundings(Surroundings::read(
                        &repository.graph,
                        loader,
                        project,
                        is_checked,
                    ))
                    .findings_for_check();
                if dir.role() == Role::Reusable {
                    findings.retain(|finding| !is_in_ignored_lock(loader, project, finding));
                }
                findings.extend(denials_under_other_tool(loader, dir, project));
            }
        });
    }

    pub fn report(&self) -> Report {
        let every_finding = || self.findings_by_dir().map(|(_, finding)| finding);
        let (mut waived, mut findings): (Vec<Finding>, Vec<Finding>) = every_finding()
            .cloned()
            .partition(|finding| finding.is_waived);
        let policies = self.repository.dirs.iter().map(|dir| &dir.policy);
        findings.extend(unused_waiver::findings(
            policies,
            every_finding(),
            &self.coverage(),
        ));
        rules::sort_and_merge(&mut findings);
        rules::sort_and_merge(&mut waived);
        Report {
            findings,
            waived_count: waived.len(),
            notes: self.notes(),
            module_count: self.repository.dirs.len(),
            ..Report::default()
        }
    }

    /// Each finding, waived or not, with the folder whose check gave it.
    pub fn findings_by_dir(&self) -> impl Iterator<Item = (&Path, &Finding)> {
        let module_dirs = self.repository.dirs.iter().map(|dir| dir.dir.as_path());
        let stack_dirs = self
            .repository
            .stack_dirs
            .iter()
            .map(|(dir, _)| dir.as_path());
        module_dirs
            .zip(&self.findings)
            .chain(stack_dirs.zip(&self.stack_findings))
            .flat_map(|(dir, findings)| findings.iter().map(move |finding| (dir, finding)))
    }

    /// Every finding that is not waived, also those that several roots have of one shared module.
    pub(super) fn all_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings
            .iter()
            .flatten()
            .filter(|finding| !finding.is_waived)
    }

    fn coverage(&self) -> Coverage {
        let repository = self.repository;
        let mut incomplete = Vec::new();
        for (index, project) in self.projects.iter().enumerate() {
            let is_checked = index < repository.dirs.len();
            if !is_checked || !project.tree.missing.is_empty() || !project.tree.is_top_known() {
                incomplete.push(project.dir().into());
                incomplete.extend(
                    project
                        .tree
                        .nodes
                        .iter()
                        .map(|node| node.module.dir().into()),
                );
            }
        }
        incomplete.extend(repository.skipped.iter().map(|skipped| skipped.dir.clone()));
        Coverage {
            searched: repository.searched_dirs.clone(),
            incomplete,
        }
    }
}

/// For each folder, the projects that have it in their tree.
fn callers_by_dir(projects: &[Project]) -> HashMap<&Path, Vec<&Project>> {
    let mut callers: HashMap<&Path, Vec<&Project>> = HashMap::new();
    for project in projects {
        let dirs = project.tree.nodes.iter().map(|node| node.module.dir());
        let other_sources = project
            .unit
            .iter()
            .flat_map(|unit| unit.local_sources().skip(1));
        for dir in dirs
            .chain(other_sources)
            .filter(|dir| *dir != project.dir())
        {
            callers.entry(dir).or_default().push(project);
        }
    }
    callers
}

/// A module's lock file that git ignores is only the trace of somebody's `init`.
fn is_in_ignored_lock(loader: &Loader, project: &Project, finding: &Finding) -> bool {
    finding.path == project.lock_path() && loader.is_ignored_by_git(&finding.path)
}

/// With `.tofu` files, each tool loads other code, and a denied provider may be in either.
fn denials_under_other_tool(loader: &Loader, dir: &ModuleDir, project: &Project) -> Vec<Finding> {
    if !project.tree.has_tofu_files() {
        return Vec::new();
    }
    let mut other = dir.project(loader, Some(project.tool.other()));
    other.lock = None;
    Context::new(&other, &dir.policy, dir.role(), &[]).findings_of(&denied_provider::RULE)
}
