use super::{Context, Finding, Rule};
use crate::config::{ModuleId, RequiredProvider};
use crate::edit::{Edit, Fix};
use crate::repository::Project;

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

fn check(context: &Context) -> Vec<Finding> {
    let project = context.project;
    if !project.tree.is_complete() {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for entry in &project.module().entries {
        if is_unused(project, entry) && !is_used_by_a_unit(context, entry) {
            let finding = Finding::new(
                entry.location.clone(),
                format!("nothing uses {}", entry.address),
            );
            findings.push(
                finding
                    .about(&entry.address)
                    .help("delete the entry")
                    .fixed_by(removal(entry)),
            );
        }
    }
    findings
}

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
    // A generated block serves many units, and others may need what this one does not.
    if entry.location.file.generated_at.is_some() || entry.has_aliases {
        return false;
    }
    let Some(requirement) = project.tree.requirements.get(&entry.address) else {
        return false;
    };
    let is_required_below = requirement
        .entries
        .iter()
        .any(|entry| entry.module != ModuleId::TOP);
    if !requirement.uses.is_empty()
        || is_required_below
        || project.module().mentions(&entry.local_name)
    {
        return false;
    }
    let Some(state) = project.local_state() else {
        return true;
    };
    state
        .resources_of(&entry.address)
        .all(|resource| !resource.is_managed)
}

/// A unit adds files of its own to its source, and those may use the provider.
fn is_used_by_a_unit(context: &Context, entry: &RequiredProvider) -> bool {
    let runs_this_module = |caller: &&&Project| caller.module().dir() == context.project.dir();
    context
        .callers
        .iter()
        .filter(runs_this_module)
        .any(|unit| !unit.tree.is_complete() || !is_unused(unit, entry))
}
