//! Works out one root's module lock, from fresh downloads in a scratch copy.

use anyhow::{Context, Result};
use globset::{Glob, GlobMatcher};

use crate::commands::shim::gate;
use crate::config::module_lock::{UNIT_SOURCE, name_of};
use crate::config::{Downloads, Loader};
use crate::engine::{ModuleDir, progress};
use crate::report::lock::ModuleOutcome;
use crate::repository::Project;
use crate::terraform::locked_modules::{
    Installer, ModuleStore, Settled, UnitSourceLock, releases_in_use,
};
use crate::terraform::{Binary, MirrorCopies, Runner, ScratchCopy, scratch_dir};

/// Names calls, as in `module.vpc`, `module.net.module.subnets` or `module.*`. `unit` is a unit's source.
#[derive(Clone)]
pub struct CallPattern(GlobMatcher);

impl CallPattern {
    pub fn parse(text: &str) -> Result<Self> {
        Ok(Self(Glob::new(text)?.compile_matcher()))
    }

    pub fn text(&self) -> &str {
        self.0.glob().glob()
    }

    pub fn matches(&self, key: &str) -> bool {
        match key {
            UNIT_SOURCE => self.0.is_match("unit"),
            key => self.0.is_match(name_of(key)) || self.0.is_match(key),
        }
    }
}

pub struct ModuleLocker<'a> {
    pub binary: &'a Binary,
    pub store: &'a ModuleStore,
    pub accepted: &'a [CallPattern],
}

impl ModuleLocker<'_> {
    pub fn lock(&self, dir: &ModuleDir, project: &Project) -> Result<ModuleOutcome> {
        progress::doing(&dir.dir, "fetching its modules");
        let lock = project.readable_module_lock();
        let before = lock.map(|lock| lock.entries.clone()).unwrap_or_default();
        let mut outcome = ModuleOutcome {
            dir: project.lock_dir().into(),
            before,
            settled: Settled::default(),
            failure: None,
        };
        if gate::denies_a_module(project, &dir.policy) {
            let cause = "it calls a module that the policy denies; `tfguard check` names it";
            outcome.failure = Some(cause.into());
            return Ok(outcome);
        }
        let runner = Runner::new(self.binary, project);
        let loader = &dir.graph.loader;
        let last_run = Project::unit_as_last_run(loader, &dir.dir, project.tool);
        let last_run = last_run.as_ref().unwrap_or(project);

        // The copy starts without downloads, as a module may have written into those of the user.
        let no_downloads = scratch_dir()?;
        let downloads = Downloads {
            data_dir: no_downloads.path().into(),
            ..Downloads::in_dir(&dir.dir)
        };
        let Some(code) = self.code_of(project, last_run, &downloads, &runner, &mut outcome)? else {
            return Ok(outcome);
        };
        let copy = ScratchCopy::new(&runner, &MirrorCopies::default(), &code, &[])?;
        let is_accepted = |key: &str| self.is_accepted(key);
        let installer = Installer::in_copy(&copy, &runner, self.store)
            .locked_to(&outcome.before)
            .preferring(releases_in_use(last_run.working_dir(), &last_run.data_dir))
            .accepting(&is_accepted);
        let mut complaint = None;
        let mut settled = installer.install(|| {
            let get = copy.run(&["get", "-no-color"])?;
            complaint = (!get.status.success()).then(|| get.complaint());
            Ok(get)
        })?;
        if !settled.missing.is_empty() && settled.problems.is_empty() {
            let name = name_of(&settled.missing[0]);
            let cause = complaint.unwrap_or("Terraform did not record it".into());
            outcome.failure = Some(format!("cannot fetch {name}: {cause}"));
        }
        settled.entries.append(&mut outcome.settled.entries);
        outcome.settled = settled;
        Ok(outcome)
    }

    fn is_accepted(&self, key: &str) -> bool {
        self.accepted.iter().any(|pattern| pattern.matches(key))
    }

    /// The project with all of its own code, which for a unit may have to be fetched. `None` if that
    /// cannot be had, and the outcome says why.
    fn code_of(
        &self,
        project: &Project,
        last_run: &Project,
        downloads: &Downloads,
        runner: &Runner,
        outcome: &mut ModuleOutcome,
    ) -> Result<Option<Project>> {
        let (loader, tool) = (&Loader::default(), project.tool);
        let Some(unit) = &project.unit else {
            let code = Project::load_with(loader, project.dir(), downloads, tool);
            return Ok(outcome.unless_unreadable(code));
        };
        let mut code_dir = Some(last_run.module().dir().to_owned());
        if let Some(source) = UnitSourceLock::of(unit) {
            let mut known = outcome.before.clone();
            known.retain(|key, _| !self.is_accepted(key));
            let locked = known.get(UNIT_SOURCE).filter(|entry| source.fits(entry));
            let fetched = source.fetch(self.store, runner, locked)?;
            code_dir = fetched.as_ref().ok().map(|(_, dir)| dir.clone());
            let entry = fetched.map(|(entry, _)| entry);
            outcome.settled.add_unit_source(entry, &known);
        } else if last_run.working_dir() == project.dir() && unit.has_unknown_source() {
            let cause = "only Terragrunt can tell its source; run `terragrunt init` there first";
            outcome.failure = Some(cause.into());
            return Ok(None);
        }
        if !outcome.settled.problems.is_empty() {
            return Ok(None);
        }
        let code_dir = code_dir.context("a unit's source was fetched to no folder")?;
        let code = Project::load_unit(loader, unit.clone(), Some(&code_dir), downloads, tool);
        Ok(outcome.unless_unreadable(code))
    }
}

impl ModuleOutcome {
    /// A file that cannot be read may hold calls.
    fn unless_unreadable(&mut self, code: Project) -> Option<Project> {
        self.failure = code.tree.errors().next().map(ToString::to_string);
        self.failure.is_none().then_some(code)
    }
}
