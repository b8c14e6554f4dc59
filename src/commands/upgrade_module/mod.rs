//! Moves one module forward in many folders.
//!
//! Each folder works out a `step` for each of its calls, and makes a `trial` of them in a scratch
//! copy. From there on it goes as for a provider.

mod obstacles;
mod step;
mod trial;
mod unit;

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use anyhow::{Result, anyhow, ensure};

use super::upgrade::{Mode, Target, Together, attempt_all};
use crate::config::{RemoteSource, Tool};
use crate::engine::{ModuleDir, Repository};
use crate::policy::ModulePattern;
use crate::report::console;
use crate::report::upgrade::Upgrade;
use crate::repository::{ModuleRequest, Project, Role};
use crate::terraform::{Binary, ModuleReleases, TrialRunner};
use crate::text;
use crate::version::Tag;

/// What the user asked for, and what all folders share.
struct Mover<'a> {
    repository: &'a Repository,
    pattern: ModulePattern,
    target: Target,
    trials: TrialRunner,
    /// By package. A source that fails is not asked again.
    listings: Mutex<HashMap<String, Result<Arc<ModuleReleases>, String>>>,
}

pub(super) fn upgrade(
    repository: &Repository,
    binary: Binary,
    source: &str,
    to: Option<&str>,
    mode: Mode,
) -> Result<Upgrade> {
    // People paste a source with its `?ref=`.
    let (address, _) = source.split_once('?').unwrap_or((source, ""));
    let mover = Mover {
        repository,
        pattern: ModulePattern::new(address).map_err(anyhow::Error::msg)?,
        target: parse_target(to)?,
        trials: TrialRunner::new(&binary)?,
        listings: Mutex::default(),
    };
    mover.name_stack_templates(binary.tool);
    let dirs = mover.dirs_to_move()?;
    let attempts = attempt_all(&dirs, |dir| mover.attempt(dir).map(Some))?;
    let together = Together {
        repository,
        tool: binary.tool,
        concerns: &|project| !mover.requests_in(project).is_empty(),
        examples: BTreeSet::new(),
    };
    together.conclude(&mover.pattern.written, attempts, mode)
}

/// A tag such as `vpc-v1.2.0` counts by its version.
fn parse_target(to: Option<&str>) -> Result<Target> {
    match to.and_then(Tag::parse) {
        Some(tag) if !tag.series().is_empty() => Ok(Target::Release(tag.version)),
        _ => Target::parse(to),
    }
}

impl Mover<'_> {
    fn project(&self, dir: &ModuleDir) -> Project {
        dir.project(&self.repository.graph.loader, self.repository.tool)
    }

    /// Those in the user's own code.
    fn requests_in<'p>(&self, project: &'p Project) -> Vec<ModuleRequest<'p>> {
        let mut requests = project.module_requests();
        requests.retain(|it| it.is_own() && self.pattern.matches(it.source, project.tool));
        requests
    }

    fn dirs_to_move(&self) -> Result<Vec<&ModuleDir>> {
        let mut dirs = Vec::new();
        let mut packages = BTreeSet::new();
        for (dir, project) in self.repository.dirs.iter().zip(self.repository.projects()) {
            let requests = self.requests_in(&project);
            packages.extend(requests.iter().map(|it| it.source.identity(project.tool)));
            if !requests.is_empty() && !self.moves_with_a_caller(dir) {
                dirs.push(dir);
            }
        }
        let name = &self.pattern.written;
        ensure!(!dirs.is_empty(), "no module or unit here calls {name}");
        ensure!(
            packages.len() == 1,
            "{name} may mean {}; name one of them",
            text::list(packages)
        );
        Ok(dirs)
    }

    /// Only Terragrunt can make a unit of a remote template, so no move of one could be tried.
    fn name_stack_templates(&self, tool: Tool) {
        let templates = self
            .repository
            .stacks()
            .flat_map(|(_, stack)| &stack.templates);
        let mut requests: Vec<_> = templates.filter_map(ModuleRequest::from_unit).collect();
        requests.retain(|request| self.pattern.matches(request.source, tool));
        if !requests.is_empty() {
            let locations = text::list(requests.iter().map(|request| request.location));
            console::print_status(&format!(
                "the templates of stacks are not moved; change {locations} by hand"
            ));
        }
    }

    fn moves_with_a_caller(&self, dir: &ModuleDir) -> bool {
        let is_selected = |caller| self.repository.dirs.iter().any(|other| other.dir == caller);
        dir.role() == Role::Reusable && self.repository.graph.callers(&dir.dir).any(is_selected)
    }

    fn releases(&self, project: &Project, source: &RemoteSource) -> Result<Arc<ModuleReleases>> {
        let mut listings = self.listings.lock().expect("no thread panicked");
        let ask = || match self.trials.module_releases(project, source) {
            Ok(releases) => Ok(Arc::new(releases)),
            Err(error) => Err(format!("{error:#}")),
        };
        let listing = listings
            .entry(source.package(project.tool))
            .or_insert_with(ask);
        listing.clone().map_err(|message| anyhow!(message))
    }
}
