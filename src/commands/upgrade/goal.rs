//! What the command line asks of the engine.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::Options;
use crate::config::{ProviderAddress, Tool};
use crate::engine::core_version::CoreTarget;
use crate::engine::{Goal, Repository, Subject, Target};
use crate::policy::ModulePattern;
use crate::report::console;
use crate::repository::ModuleRequest;
use crate::text;

/// `None` unless the command line names Terraform or OpenTofu itself.
pub(super) fn new_terraform(
    options: &Options,
    repository: &Repository,
) -> Result<Option<Arc<CoreTarget>>> {
    let name = options
        .provider
        .as_deref()
        .filter(|_| options.module.is_none() && !options.all);
    let Some(tool) = name.and_then(CoreTarget::tool_named) else {
        return Ok(None);
    };
    let target = Target::parse(options.to.as_deref())?;
    Ok(Some(Arc::new(CoreTarget::find(repository, tool, &target)?)))
}

pub(super) fn of(
    options: &Options,
    repository: &Repository,
    tool: Tool,
    terraform: Option<Arc<CoreTarget>>,
) -> Result<Goal> {
    let goal = Goal {
        subject: match terraform {
            Some(target) => Subject::Terraform(target),
            None => subject(options, tool)?,
        },
        target: Target::parse(options.to.as_deref())?,
    };
    if let Subject::Module(pattern) = &goal.subject {
        name_stack_templates(repository, pattern, tool);
        ensure_one_package(&goal, repository)?;
    }
    Ok(goal)
}

fn subject(options: &Options, tool: Tool) -> Result<Subject> {
    if options.all {
        return Ok(Subject::All);
    }
    if let Some(source) = &options.module {
        // People paste a source with its `?ref=`.
        let (address, _) = source.split_once('?').unwrap_or((source, ""));
        return Ok(Subject::Module(
            ModulePattern::new(address).map_err(anyhow::Error::msg)?,
        ));
    }
    let name = options.provider.clone().unwrap_or_default();
    ProviderAddress::parse(&name, tool)
        .with_context(|| format!("{name:?} is not a provider's address"))?;
    Ok(Subject::Provider(name))
}

fn ensure_one_package(goal: &Goal, repository: &Repository) -> Result<()> {
    let mut packages = BTreeSet::new();
    for project in repository.projects() {
        let requests = goal.requests_in(&project);
        packages.extend(requests.iter().map(|it| it.source.identity(project.tool)));
    }
    let name = goal.name();
    ensure!(!packages.is_empty(), "no module or unit here calls {name}");
    ensure!(
        packages.len() == 1,
        "{name} may mean {}; name one of them",
        text::list(packages)
    );
    Ok(())
}

/// Only Terragrunt can make a unit of a remote template, so no move of one could be tried.
fn name_stack_templates(repository: &Repository, pattern: &ModulePattern, tool: Tool) {
    let templates = repository.stacks().flat_map(|(_, stack)| &stack.templates);
    let mut requests: Vec<_> = templates.filter_map(ModuleRequest::from_unit).collect();
    requests.retain(|request| pattern.matches(request.source, tool));
    if !requests.is_empty() {
        let locations = text::list(requests.iter().map(|request| request.location));
        console::print_status(&format!(
            "the templates of stacks are not moved; change {locations} by hand"
        ));
    }
}
