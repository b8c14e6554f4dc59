//! Every module below some paths, checked together.

mod fix;
mod walk;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use tempfile::TempDir;

use crate::analysis::rules::{self, Context};
use crate::model::{Loader, Project, ProviderAddress, Role, Tool};
use crate::policy::{Policy, PolicyStore};
use crate::report::Report;
use crate::text;
use crate::version::Version;

/// One folder of the survey.
pub struct ModuleDir {
    pub dir: PathBuf,
    pub policy: Policy,
    /// Modules that were downloaded for this run alone.
    pub downloads: Option<TempDir>,
    resolved: BTreeMap<ProviderAddress, Version>,
}

impl ModuleDir {
    pub fn project(&self, loader: &Loader, tool: Option<Tool>) -> Project {
        let tool = tool.unwrap_or_else(|| Project::guess_tool(loader, &self.dir));
        let mut project = match &self.downloads {
            Some(downloads) => {
                Project::load_with(loader, &self.dir, downloads.path().into(), tool, true)
            }
            None => Project::load(loader, &self.dir, tool, false),
        };
        project.resolved.clone_from(&self.resolved);
        project
    }
}

pub struct Repository {
    pub sites: Vec<ModuleDir>,
    /// Set once a binary is in use. Until then each folder's files tell.
    pub tool: Option<Tool>,
}

/// The sites' projects, and who calls whom among them.
pub struct RepositoryGraph<'a> {
    sites: &'a [ModuleDir],
    pub projects: Vec<Project>,
}

impl Repository {
    pub fn discover(paths: &[PathBuf]) -> Result<Self> {
        let mut store = PolicyStore::default();
        let site = |dir: PathBuf| {
            Ok(ModuleDir {
                policy: store.policy_for(&dir)?,
                dir,
                downloads: None,
                resolved: BTreeMap::new(),
            })
        };
        Ok(Self {
            sites: walk::module_folders(paths)?
                .into_iter()
                .map(site)
                .collect::<Result<_>>()?,
            tool: None,
        })
    }

    pub fn facts(&self, loader: &Loader) -> RepositoryGraph<'_> {
        RepositoryGraph {
            sites: &self.sites,
            projects: self
                .sites
                .par_iter()
                .map(|site| site.project(loader, self.tool))
                .collect(),
        }
    }
}

impl RepositoryGraph<'_> {
    fn callers(&self) -> HashMap<&Path, Vec<&Project>> {
        let mut callers: HashMap<&Path, Vec<&Project>> = HashMap::new();
        for project in &self.projects {
            project.tree.nodes[1..]
                .iter()
                .for_each(|node| callers.entry(node.module.dir()).or_default().push(project));
        }
        callers
    }

    pub fn roles(&self) -> Vec<Role> {
        let callers = self.callers();
        let role = |(site, project): (&ModuleDir, &Project)| {
            site.policy
                .role_of(project, false, callers.contains_key(project.dir()))
        };
        self.sites.iter().zip(&self.projects).map(role).collect()
    }

    pub fn report(&self) -> Report {
        let callers = self.callers();
        let judge = |(site, project): (&ModuleDir, &Project)| {
            let callers = callers.get(project.dir()).map_or(&[][..], Vec::as_slice);
            Context::new(
                project,
                &site.policy,
                site.policy.role_of(project, false, !callers.is_empty()),
                callers,
            )
            .findings()
        };
        let mut findings: Vec<_> = self
            .sites
            .par_iter()
            .zip(&self.projects)
            .flat_map_iter(judge)
            .collect();
        rules::sort_and_merge(&mut findings);
        Report {
            findings,
            notes: self.unread_note().into_iter().collect(),
            module_count: self.sites.len(),
            ..Report::default()
        }
    }

    fn unread_note(&self) -> Option<String> {
        let incomplete: Vec<&Project> = self
            .projects
            .iter()
            .filter(|project| !project.tree.missing.is_empty())
            .collect();
        let call = &incomplete.first()?.tree.missing[0];
        Some(format!(
            "in {}, called modules are not downloaded and were not read, such as module.{} ({}); `terraform get` there lets check see them",
            text::count(incomplete.len(), "folder"),
            call.name,
            call.location
        ))
    }
}
