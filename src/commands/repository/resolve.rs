//! Asks Terraform for the modules that are not on disk, and for releases that pass `validate`.

use anyhow::Result;
use tempfile::TempDir;

use crate::analysis::pin::RootProvider;
use crate::engine::real_plans::PlanOptions;
use crate::engine::resolve::{Resolution, awaits_a_version};
use crate::engine::{Engine, ModuleDir, Releases, Repository, Root, progress, workers};
use crate::report::console;
use crate::repository::{Project, Role};
use crate::terraform::{Binary, Runner, download_modules};
use crate::{sys, text};

impl Repository {
    pub fn resolve(&mut self, binary: &Binary) -> Result<()> {
        self.tool = Some(binary.tool);
        let downloads = self.in_each(lacks_modules, |dir| {
            progress::doing(&dir.dir, "fetching its modules");
            download_modules(&Runner::new(binary, &self.project_of(dir)))
        })?;
        self.take_downloads(downloads);

        let releases = Releases::new(binary, None)?;
        let engine = Engine::new(self, &releases, PlanOptions::default())?;
        let resolutions =
            self.in_each(lacks_versions, |dir| Root::load(&engine, dir)?.resolve())?;
        drop(engine);
        for (index, Resolution { releases, rejected }) in resolutions {
            self.dirs[index].resolved = releases;
            self.dirs[index].rejected = rejected;
        }
        Ok(())
    }

    fn take_downloads(&mut self, downloads: Vec<(usize, TempDir)>) {
        for (index, data_dir) in downloads {
            self.dirs[index].downloads = Some(data_dir);
        }
    }

    fn project_of(&self, dir: &ModuleDir) -> Project {
        dir.project(&self.graph.loader, self.tool)
    }

    /// The results, by the index of their folder. One folder's failure does not hold up the others.
    fn in_each<R: Send>(
        &self,
        is_wanted: fn(&ModuleDir, &Project) -> bool,
        work: impl Fn(&ModuleDir) -> Result<R> + Sync,
    ) -> Result<Vec<(usize, R)>> {
        let mut dirs: Vec<(usize, &ModuleDir)> = self.dirs.iter().enumerate().collect();
        dirs.retain(|(_, dir)| {
            let project = self.project_of(dir);
            // Only Terragrunt can run a unit, and its pins go into its source, which has its own turn.
            project.module().dir() == project.dir() && is_wanted(dir, &project)
        });
        if dirs.is_empty() {
            return Ok(Vec::new());
        }
        let results = workers::side_by_side(
            &dirs,
            |(_, dir)| &dir.dir,
            |(index, dir)| match work(dir) {
                Ok(result) => Ok(Some((*index, result))),
                Err(error) if sys::interruption().is_some() => Err(error),
                Err(error) => {
                    console::print_status(&format!("{}: {error:#}", text::path(&dir.dir)));
                    Ok(None)
                }
            },
        )?;
        Ok(results.into_iter().flatten().collect())
    }
}

fn lacks_modules(dir: &ModuleDir, project: &Project) -> bool {
    dir.role() == Role::Root && !project.tree.missing.is_empty()
}

fn lacks_versions(dir: &ModuleDir, project: &Project) -> bool {
    let providers = RootProvider::all(project, &dir.policy);
    providers
        .iter()
        .any(|provider| awaits_a_version(provider, dir.role()))
}
