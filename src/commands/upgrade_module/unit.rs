//! Puts a unit together with a new release of its source, as Terragrunt would.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result};

use super::Mover;
use super::step::Step;
use super::trial::Verdict;
use crate::commands::upgrade::{obstacle_at, place_in};
use crate::config::{Downloads, Loader, Tool};
use crate::report::upgrade::Group;
use crate::repository::Project;
use crate::terraform::FetchedModule;
use crate::text;

impl Mover<'_> {
    /// The project lasts as long as the fetched files do. `None` if the release lacks the module.
    pub(super) fn fetch_unit(
        &self,
        project: &Project,
        step: &Step,
        verdict: &mut Verdict,
    ) -> Result<Option<(FetchedModule, Project)>> {
        let unit = project.unit.clone().context("this is no unit")?;
        let source = step.request.source;
        let new = self.trials.fetch_module(project, source, &step.to)?;
        let code_dir = new.package_dir.join(&source.subdir);
        if !code_dir.is_dir() {
            verdict.block(
                Group::Other,
                format!("{} has no folder {}", step.to, source.subdir),
            );
            return Ok(None);
        }

        let mut old_variables = Variables::new();
        match self.trials.fetch_module(project, source, &step.from) {
            Ok(old) => {
                old_variables = variables_in(&old.package_dir.join(&source.subdir), project.tool)
            }
            Err(error) => verdict.notes.push(format!(
                "the inputs were not compared with {}: {error:#}",
                step.from
            )),
        }
        let change =
            VariableChange::between(&old_variables, &variables_in(&code_dir, project.tool));
        change.check(project, unit.input_names.as_ref(), step, verdict);

        let downloads = Downloads::in_dir(project.dir());
        let with_new_code = Project::load_unit(
            &Loader::default(),
            unit,
            Some(&code_dir),
            &downloads,
            project.tool,
        );
        Ok(Some((new, with_new_code)))
    }
}

#[derive(PartialEq, Eq)]
enum Need {
    Required,
    Optional,
}

type Variables = BTreeMap<String, Need>;

fn variables_in(dir: &Path, tool: Tool) -> Variables {
    let mut variables = Variables::new();
    for block in Loader::default().module(dir, tool).blocks("variable") {
        let need = variables
            .entry(block.label(0).into())
            .or_insert(Need::Required);
        if block.get("default").is_some() {
            *need = Need::Optional;
        }
    }
    variables
}

/// Terragrunt passes inputs through the environment, so `validate` sees none of this.
struct VariableChange {
    dropped: BTreeSet<String>,
    newly_required: BTreeSet<String>,
}

impl VariableChange {
    fn between(old: &Variables, new: &Variables) -> Self {
        let dropped = old.keys().filter(|name| !new.contains_key(*name));
        let is_required =
            |variables: &Variables, name: &str| variables.get(name) == Some(&Need::Required);
        let newly_required = new
            .keys()
            .filter(|name| is_required(new, name) && !is_required(old, name));
        Self {
            dropped: dropped.cloned().collect(),
            newly_required: newly_required.cloned().collect(),
        }
    }

    /// `inputs` is `None` if only Terragrunt can tell their names.
    fn check(
        &self,
        project: &Project,
        inputs: Option<&BTreeSet<String>>,
        step: &Step,
        verdict: &mut Verdict,
    ) {
        let release = &step.to;
        let Some(inputs) = inputs else {
            for (names, verb) in [(&self.dropped, "drops"), (&self.newly_required, "requires")] {
                if !names.is_empty() {
                    let names = text::list(names);
                    verdict.notes.push(format!(
                        "{release} {verb} {names}, and only Terragrunt can tell this unit's inputs"
                    ));
                }
            }
            return;
        };
        let location = step.request.location;
        let place = place_in(project, &location.file.path, location.line());
        for name in self.dropped.intersection(inputs) {
            let reason =
                format!("{release} has no variable {name}, so that input would be ignored");
            let obstacle = obstacle_at(place.clone(), reason);
            verdict
                .obstacles
                .push(obstacle.with_step("remove or rename the input"));
        }
        for name in self.newly_required.difference(inputs) {
            let obstacle = obstacle_at(
                place.clone(),
                format!("{release} requires the variable {name}"),
            );
            verdict
                .obstacles
                .push(obstacle.with_step("add it to inputs"));
        }
    }
}
