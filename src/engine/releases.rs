//! What one run learns of releases. No source is asked the same question twice.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};

use super::Dependency;
use crate::config::{ProviderAddress, RemoteSource};
use crate::invocation::Invocation;
use crate::memo::{Answers, Memo};
use crate::repository::Project;
use crate::schema::Schema;
use crate::terraform::{
    Binary, FetchedModule, ModuleReleases, Store, fetch_release, newest_release,
};
use crate::version::{Constraint, Release, Version};

pub struct Releases {
    pub store: Store,
    /// By a provider and the mirrors that are a folder's own.
    offers: Memo<(ProviderAddress, Vec<PathBuf>), Arc<Mutex<Offers>>>,
    schemas: Answers<(ProviderAddress, Version), Arc<Schema>>,
    /// By package.
    listings: Answers<String, Arc<ModuleReleases>>,
    /// By package and release.
    modules: Answers<(String, String), Arc<FetchedModule>>,
}

/// What a provider's source has answered. Terraform lists no releases: it names the newest that fits.
#[derive(Default)]
struct Offers {
    answers: Vec<(Constraint, Option<Release>)>,
    /// A source that fails is not asked again.
    failure: Option<String>,
}

impl Offers {
    /// The newest release of a range is also the newest of each part of it that holds the release.
    fn known(&self, range: &Constraint) -> Option<Option<Release>> {
        let selects_a_pre_release = range.lowest().is_some_and(|it| !it.pre.is_empty());
        let settles = |(asked, answer): &&(Constraint, Option<Release>)| {
            let is_a_part = range.is_within(asked) && !selects_a_pre_release;
            asked == range
                || is_a_part && answer.as_ref().is_none_or(|it| range.allows(&it.version))
        };
        let (_, answer) = self.answers.iter().find(settles)?;
        Some(answer.clone())
    }
}

impl Releases {
    /// All runs follow the flags of the user's `command`.
    pub fn new(binary: &Binary, command: Option<&Invocation>) -> Result<Self> {
        Ok(Self {
            store: Store::new(binary, command)?,
            offers: Memo::default(),
            schemas: Answers::default(),
            listings: Answers::default(),
            modules: Answers::default(),
        })
    }

    /// The newest release that a project is offered within a range. Nothing is downloaded.
    pub fn newest_within(
        &self,
        project: &Project,
        dependency: &Dependency,
        range: &Constraint,
    ) -> Result<Option<Release>> {
        match dependency {
            Dependency::Provider(address) => self.offer(project, address, range),
            Dependency::Terraform(target) => {
                let release = Release::in_registry(target.release.clone());
                Ok(range.allows(&target.release).then_some(release))
            }
            Dependency::Module(call) => {
                let request = call.request_in(project).context("the call is gone")?;
                self.listing(project, request.source)?
                    .newest(&request, range)
            }
        }
    }

    pub fn offer(
        &self,
        project: &Project,
        address: &ProviderAddress,
        range: &Constraint,
    ) -> Result<Option<Release>> {
        if !range.is_satisfiable() {
            return Ok(None);
        }
        let runner = self.store.runner_for(project);
        let source = (address.clone(), runner.own_mirrors());
        let offers = self.offers.get(source, Arc::default);
        // A second thread with a question for this source waits, as the answer may serve it too.
        let mut offers = offers.lock().expect("no thread panicked");
        if let Some(answer) = offers.known(range) {
            return Ok(answer);
        }
        if let Some(failure) = &offers.failure {
            anyhow::bail!("{failure}");
        }
        let answer = newest_release(&runner, address, range, &self.store.mirrors)
            .inspect_err(|error| offers.failure = Some(format!("{error:#}")))?;
        offers.answers.push((range.clone(), answer.clone()));
        Ok(answer)
    }

    pub fn schema(
        &self,
        project: &Project,
        address: &ProviderAddress,
        version: &Version,
    ) -> Result<Arc<Schema>> {
        let read = || Ok(Arc::new(self.store.schema(project, address, version)?));
        self.schemas.get((address.clone(), version.clone()), read)
    }

    pub fn listing(&self, project: &Project, source: &RemoteSource) -> Result<Arc<ModuleReleases>> {
        self.listings.get(source.package(project.tool), || {
            let runner = self.store.runner_for(project);
            Ok(Arc::new(ModuleReleases::ask(
                &runner,
                &self.store.mirrors,
                source,
            )?))
        })
    }

    /// The files of a whole package, as Terragrunt would fetch them for a unit. Without a release,
    /// they are what the source itself asks for.
    pub fn module(
        &self,
        project: &Project,
        source: &RemoteSource,
        release: Option<&Release>,
    ) -> Result<Arc<FetchedModule>> {
        let revision = release.map(Release::to_string);
        let revision = revision.or(source.revision().map(String::from));
        let question = (source.package(project.tool), revision.unwrap_or_default());
        self.modules.get(question, || {
            let runner = self.store.runner_for(project);
            Ok(Arc::new(fetch_release(
                &runner,
                &self.store.mirrors,
                source,
                release,
            )?))
        })
    }
}
