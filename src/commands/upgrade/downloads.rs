//! Looks for a release of a downloaded module that would let its root move.

use anyhow::Result;
use tracing::debug;

use super::attempt::Mover;
use crate::config::RemoteCall;
use crate::edit::PendingEdits;
use crate::report::upgrade::Obstacle;
use crate::repository::{ModuleRequest, Project};
use crate::version::ModuleRelease;
use crate::version::{Constraint, Version, series_start};

/// How many of a module's majors are tried, from the newest down.
const MAX_MAJORS: usize = 4;

impl Mover<'_> {
    /// Gives the first obstacle in each downloaded module the step that clears them all.
    pub fn name_fitting_releases(&self, obstacles: &mut [Obstacle], version: &Version) {
        obstacles.sort();
        for call in self.project.tree.remote_calls().filter(RemoteCall::is_own) {
            let name = call.name();
            let is_inside = |obstacle: &&mut Obstacle| {
                let module = obstacle.place.as_ref().and_then(|it| it.module.as_ref());
                module.is_some_and(|it| *it == name || it.starts_with(&format!("{name}.")))
            };
            let Some(obstacle) = obstacles.iter_mut().find(is_inside) else {
                continue;
            };
            let destination = self.destination(version);
            match self.fitting_release(&call.into(), version) {
                Ok(release) => obstacle.step = Some(destination.module_step(&call, release)),
                Err(error) => debug!(name, "cannot try the module's releases: {error:#}"),
            }
        }
    }

    /// The newest release that is valid for a release of the provider, if it is a step forward.
    fn fitting_release(
        &self,
        request: &ModuleRequest,
        version: &Version,
    ) -> Result<Option<ModuleRelease>> {
        let releases = &self.request.releases;
        let question = (request.source.clone(), request.version(), version.clone());
        releases.fitting_modules.get(question, || {
            let offered = releases
                .trials
                .module_releases(self.project, request.source)?;
            let mut within = Constraint::default();
            for _ in 0..MAX_MAJORS {
                let Some(release) = offered.newest(request, &within)? else {
                    break;
                };
                if Some(&release.version) <= request.version().as_ref() {
                    break;
                }
                if self.fits(request, &release, version)? {
                    return Ok(Some(release));
                }
                within = Constraint::below(&series_start(&release.version));
            }
            Ok(None)
        })
    }

    fn fits(
        &self,
        request: &ModuleRequest,
        release: &ModuleRelease,
        version: &Version,
    ) -> Result<bool> {
        let releases = &self.request.releases;
        let address = self.provider.address;
        let fetched = releases
            .trials
            .fetch_module(self.project, request.source, release)?;
        let dir = fetched.package_dir.join(&request.source.subdir);
        let Ok(dir) = dir.canonicalize() else {
            return Ok(false);
        };
        let module = Project::read(&dir, self.project.tool);
        let Some(needed) = module.tree.requirements.get(address) else {
            return Ok(true);
        };
        if !needed.constraint().allows(version) {
            return Ok(false);
        }
        let unedited = PendingEdits::default();
        let selection = releases.select(&module, &module, &unedited, address, version)?;
        let errors = selection.validate()?;
        debug!(%release, error_count = errors.len(), "tried a module's release");
        Ok(errors.is_empty())
    }
}
