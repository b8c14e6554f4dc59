//! What the user asked for, and which provider that means in each folder.

use anyhow::{Result, ensure};

use super::attempt::{Attempt, Mover};
use super::releases::Releases;
use super::target::Target;
use crate::analysis::pin::RootProvider;
use crate::config::ProviderAddress;
use crate::engine::state;
use crate::engine::{ModuleDir, Repository};
use crate::report::upgrade::{Group, Obstacle, Row};
use crate::repository::{Project, Role};
use crate::terraform::{Packages, Runner, download_modules};
use crate::text;

/// What is the same for every folder.
pub(super) struct Request<'a> {
    /// As the user typed it.
    pub provider: &'a str,
    pub target: Target,
    pub releases: Releases,
    pub packages: Packages,
}

impl Request<'_> {
    pub fn names(&self, address: &ProviderAddress) -> bool {
        let named = ProviderAddress::parse(self.provider, self.releases.binary.tool);
        Some(address) == named.as_ref() || address.name == self.provider
    }

    /// Whether a project uses the provider, as far as can be told without its downloads.
    pub fn concerns(&self, project: &Project) -> bool {
        let locked = project.all_locked().map(|(address, _)| address);
        let mut known = locked.chain(project.tree.requirements.keys());
        known.any(|address| self.names(address))
    }

    /// `None` if the folder does not use the provider.
    pub fn attempt(&self, repository: &Repository, dir: &ModuleDir) -> Result<Option<Attempt>> {
        let binary = &self.releases.binary;
        let mut dir = dir.without_downloads();
        let mut project = dir.project(&repository.graph.loader, Some(binary.tool));
        // A lock file lists every provider of the tree, so it can spare the download.
        let can_tell = project.lock.is_some() || !project.tree.is_top_known();
        if can_tell && !self.concerns(&project) {
            return Ok(None);
        }
        if !project.tree.is_top_known() {
            let obstacles = vec![unknown_unit(&project)];
            return Ok(Some(Row::blocked(&dir.dir, obstacles).into()));
        }
        // Only Terragrunt can run in a unit's folder. `init` in the copy fetches its modules.
        if !project.tree.missing.is_empty() && project.unit.is_none() {
            dir.downloads = Some(download_modules(&Runner::new(binary, &project))?);
            project = dir.project(&repository.graph.loader, Some(binary.tool));
        }
        if dir.role() == Role::Root {
            let state = state::of_root(&project);
            project = project.with_state(&state);
        }
        let Some(address) = self.address_in(&project)? else {
            return Ok(None);
        };
        let Some(provider) = RootProvider::new(&project, &dir.policy, address) else {
            return Ok(None);
        };
        let mover = Mover {
            request: self,
            repository,
            dir: &dir,
            provider: &provider,
            project: &project,
        };
        mover.attempt().map(Some)
    }

    fn address_in<'p>(&self, project: &'p Project) -> Result<Option<&'p ProviderAddress>> {
        let mut addresses: Vec<&ProviderAddress> = project.tree.requirements.keys().collect();
        addresses.retain(|address| self.names(address));
        ensure!(
            addresses.len() < 2,
            "{} may mean {}; give the namespace",
            self.provider,
            text::list(&addresses)
        );
        Ok(addresses.pop())
    }
}

fn unknown_unit(project: &Project) -> Obstacle {
    let mut gaps = project.unit.iter().flat_map(|unit| &unit.gaps);
    let reason = match gaps.next() {
        Some(gap) => format!("only Terragrunt can tell {gap}"),
        None => "its code is not in this repository".into(),
    };
    let step = "run `terragrunt init -upgrade` in it, once its source allows the release";
    Obstacle::new(Group::Other, reason).with_step(step)
}
