use super::{Context, Finding, Rule};
use crate::edit::{Edit, Fix};
use crate::model::{ModuleId, Project, RequiredProvider};

pub static RULE: Rule = Rule {
    name: "unused-provider",
    summary: "Nothing in the tree needs a provider that an entry requires.",
    page: r#"
```hcl
terraform {
  required_providers {
    null = { source = "hashicorp/null" }   # the last null_resource is gone
  }
}
```

An entry makes Terraform install its provider even when nothing uses it. The rule is silent while a
called module has not been downloaded, and while a local state still holds the provider's resources.

Delete the entry once its resources are destroyed. `tfguard fix --unsafe` does.
"#,
    check,
};

pub fn removal(entry: &RequiredProvider) -> Option<Fix> {
    let summary = format!(
        "removed the entry for {} at {}",
        entry.address, entry.location
    );
    Some(Fix::changing_plans(
        summary,
        vec![Edit::remove(entry.item())?],
    ))
}

fn is_unused(project: &Project, entry: &RequiredProvider) -> bool {
    project
        .tree
        .requirements
        .get(&entry.address)
        .is_some_and(|requirement| {
            requirement.uses.is_empty()
                && requirement
                    .entries
                    .iter()
                    .all(|entry| entry.module == ModuleId::TOP)
        })
        && !entry.has_aliases
        && !project.module().mentions(&entry.local_name)
        && project.local_state().is_none_or(|state| {
            state
                .resources_of(&entry.address)
                .all(|resource| !resource.is_managed)
        })
}

fn check(Context { project, .. }: &Context) -> Vec<Finding> {
    let finding = |entry: &RequiredProvider| {
        let finding = Finding::new(
            entry.location.clone(),
            format!("nothing uses {}", entry.address),
        );
        finding
            .about(&entry.address)
            .help("delete the entry")
            .fixed_by(removal(entry))
    };
    let entries = project
        .module()
        .entries
        .iter()
        .filter(|_| project.tree.is_complete());
    entries
        .filter(|entry| is_unused(project, entry))
        .map(finding)
        .collect()
}
