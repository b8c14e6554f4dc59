//! Tries a release of a module in a scratch copy. `init` installs it, and `validate` decides.

use anyhow::{Result, ensure};

use super::module_fetch::{
    FetchedModule, complaint_in_full, fail_if_a_source_failed, fetch_module, is_a_missing_release,
    message_of,
};
use super::trial::errors_of_validate;
use super::{ModuleReleases, Replacement, ScratchCopy, TrialRunner};
use crate::config::{Announced, Manifest, RemoteSource};
use crate::diagnostic::Diagnostic;
use crate::hcl::{Item, Value};
use crate::repository::Project;
use crate::text::hcl_string;
use crate::version::Constraint;
use crate::version::ModuleRelease;

pub enum ModuleTrial {
    /// The release is listed, but its files are gone. This is Terraform's message.
    Unavailable(String),
    /// The errors are those of `init`, or else of `validate`. With none, the release fits.
    Ran {
        copy: Box<ScratchCopy>,
        errors: Vec<Diagnostic>,
        /// What `init` downloaded, whether or not it recorded that.
        announced: Vec<Announced>,
    },
}

/// A reusable module expects some provider configurations from its caller, and `validate` fails without them.
pub fn stand_ins_for_aliases(project: &Project) -> Option<Replacement> {
    let module = project.module();
    let mut code = String::new();
    for entry in &module.entries {
        let list = entry.item().value().member("configuration_aliases");
        for reference in list.and_then(Value::elements).unwrap_or_default() {
            let reference = reference.key();
            let (_, alias) = reference.rsplit_once('.').unwrap_or_default();
            let is_its_block = |block: Item| {
                block.label(0) == entry.local_name
                    && block.get("alias").is_some_and(|name| name.key() == alias)
            };
            if !module.blocks("provider").any(is_its_block) {
                let name = hcl_string(&entry.local_name);
                code += &format!("provider {name} {{\n  alias = {}\n}}\n", hcl_string(alias));
            }
        }
    }
    if code.is_empty() {
        return None;
    }
    Some((module.dir().join("tfguard-aliases.tf"), code.into()))
}

impl TrialRunner {
    /// The releases that a project is offered of a module.
    pub fn module_releases(
        &self,
        project: &Project,
        source: &RemoteSource,
    ) -> Result<ModuleReleases> {
        ModuleReleases::ask(&self.runner_for(project), &self.cache, source)
    }

    /// Runs the project with some files replaced, on the providers that it has locked. The modules
    /// with these keys are fetched again, as Terraform's record of them may be wrong.
    ///
    /// A registry or a host that fails is an error, and says nothing about the release.
    pub fn try_module(
        &self,
        project: &Project,
        keys: &[String],
        replaced: &[Replacement],
    ) -> Result<ModuleTrial> {
        let runner = self.runner_for(project);
        let mut replaced = replaced.to_vec();
        replaced.extend(stand_ins_for_aliases(project));
        let copy = Box::new(ScratchCopy::new(&runner, &self.cache, project, &replaced)?);
        let downloads = Manifest::read(&copy.dir.join(".terraform"), &[]);
        for key in keys {
            downloads.discard(key)?;
        }

        let init = copy.init()?;
        let mut errors = init.errors();
        if let Some(missing) = errors.iter().find(|error| is_a_missing_release(error)) {
            return Ok(ModuleTrial::Unavailable(message_of(missing)));
        }
        fail_if_a_source_failed(&init)?;
        if init.status.success() {
            errors = errors_of_validate(&copy.run(&["validate", "-json"])?)?;
        } else {
            ensure!(!errors.is_empty(), complaint_in_full(&init));
        }
        let announced = Announced::all_in(&String::from_utf8_lossy(&init.stdout), &downloads);
        Ok(ModuleTrial::Ran {
            copy,
            errors,
            announced,
        })
    }

    /// The files of one release, as Terragrunt would fetch them for a unit.
    pub fn fetch_module(
        &self,
        project: &Project,
        source: &RemoteSource,
        release: &ModuleRelease,
    ) -> Result<FetchedModule> {
        let source = match &release.tag {
            Some(tag) => source.with_parameter("ref", Some(&tag.name)),
            None => source.clone(),
        };
        let version = Constraint::exactly(&release.version);
        fetch_module(&self.runner_for(project), &self.cache, &source, &version)
    }
}
