//! Asks Terraform for the modules and the versions that nothing else tells.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;

use crate::analysis::pin::{Choice, RootProvider};
use crate::config::{Loader, ProviderAddress};
use crate::engine::{ModuleDir, Repository};
use crate::report::console;
use crate::repository::{Project, Role};
use crate::terraform::{Binary, PluginCache, Runner, download_modules, resolve};
use crate::version::Version;
use crate::{schema, sys, text};

/// Folders that ask the same share one answer.
#[derive(PartialEq, Eq, Hash)]
struct Question {
    provider: ProviderAddress,
    constraint: String,
    own_mirrors: Vec<PathBuf>,
}

struct Resolver<'a> {
    binary: &'a Binary,
    loader: &'a Loader,
    cache: PluginCache,
    answers: HashMap<Question, Option<Version>>,
}

impl Repository {
    pub fn resolve(&mut self, binary: &Binary) -> Result<()> {
        self.tool = Some(binary.tool);
        let mut resolver = Resolver {
            binary,
            loader: &self.graph.loader,
            cache: PluginCache::new()?,
            answers: HashMap::new(),
        };
        self.dirs
            .iter_mut()
            .try_for_each(|dir| resolver.resolve(dir))
    }
}

impl Resolver<'_> {
    fn resolve(&mut self, dir: &mut ModuleDir) -> Result<()> {
        let tool = Some(self.binary.tool);
        let mut project = dir.project(self.loader, tool);
        // Only Terragrunt can run a unit, and its pins go into its source, which has its own turn.
        if project.module().dir() != project.dir() {
            return Ok(());
        }
        if dir.role() == Role::Root && !project.tree.missing.is_empty() {
            console::print_status(&format!("fetching the modules of {}", text::path(&dir.dir)));
            dir.downloads = warn_of_failure(download_modules(&Runner::new(self.binary, &project)))?;
            project = dir.project(self.loader, tool);
        }
        for provider in RootProvider::all(&project, &dir.policy) {
            if only_terraform_can_tell(&provider)
                && !self.is_locked_by_a_caller(dir, provider.address)
                && let Some(version) = self.ask(&project, &provider)?
            {
                dir.resolved.insert(provider.address.clone(), version);
            }
        }
        Ok(())
    }

    /// A reusable module's lower bound then follows from that, with no download.
    fn is_locked_by_a_caller(&self, dir: &ModuleDir, address: &ProviderAddress) -> bool {
        if dir.role() == Role::Root {
            return false;
        }
        let graph = &dir.graph;
        graph
            .with_all_callers(graph.callers(&dir.dir))
            .into_iter()
            .any(|caller| {
                let project = graph.project(self.loader, caller, self.binary.tool);
                project.locked(address).is_some()
            })
    }

    fn ask(&mut self, project: &Project, provider: &RootProvider) -> Result<Option<Version>> {
        let address = provider.address;
        let wanted = provider.requirement.constraint().and(&provider.allowed());
        let runner = Runner::new(self.binary, project);
        let question = Question {
            provider: address.clone(),
            constraint: wanted.to_string(),
            own_mirrors: runner.own_mirrors(),
        };
        if let Some(answer) = self.answers.get(&question) {
            return Ok(answer.clone());
        }
        console::print_status(&format!(
            "asking {} for a release of {address}",
            self.binary.tool.command()
        ));
        let answer = warn_of_failure(resolve(&runner, address, &wanted, &self.cache))?;
        self.answers.insert(question, answer.clone());
        Ok(answer)
    }
}

fn only_terraform_can_tell(provider: &RootProvider) -> bool {
    let gets_a_pin = !provider.requirement.is_pinned()
        && !provider.terms().is_denied()
        && schema::archived(provider.address).is_none()
        && provider
            .requirement
            .constraint()
            .overlaps(&provider.allowed());
    gets_a_pin && provider.selected().is_none() && matches!(provider.choose(), Choice::Unknown)
}

/// One folder's or provider's failure does not hold up the others.
fn warn_of_failure<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if sys::interruption().is_some() => Err(error),
        Err(error) => {
            console::print_status(&format!("{error:#}"));
            Ok(None)
        }
    }
}
