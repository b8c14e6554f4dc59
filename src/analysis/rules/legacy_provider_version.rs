use super::{Context, Finding, Rule};
use crate::edit::{Edit, Fix};
use crate::hcl::Item;
use crate::model::{Module, WrittenConstraint, is_override};
use crate::rewrite::requirements;

pub static RULE: Rule = Rule {
    name: "legacy-provider-version",
    summary: "A provider block holds a version.",
    page: r#"
```hcl
provider "aws" {
  version = "~> 5.0"
}
```

Terraform has deprecated this since 0.13, and update bots may not see it.

`tfguard fix` moves the constraint into `required_providers`.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let module = context.project.module();
    let finding = |(local_name, site): &(String, WrittenConstraint)| {
        let address = module.address_of(local_name);
        let finding = Finding::new(
            site.location.clone(),
            format!("the version of {address} is in a provider block"),
        );
        finding
            .about(&address)
            .help("move it to required_providers")
            .fixed_by(moving(module, local_name, site))
    };
    module.block_versions.iter().map(finding).collect()
}

fn moving(module: &Module, local_name: &str, site: &WrittenConstraint) -> Option<Fix> {
    let address = module.address_of(local_name);
    // An override replaces what it names, so moving a constraint past one changes its meaning.
    if address.is_builtin() || module.files.iter().any(|file| is_override(&file.path)) {
        return None;
    }
    let mut attributes = site
        .location
        .file
        .items()
        .blocks("provider")
        .flat_map(Item::items);
    let mut edits =
        vec![Edit::remove(attributes.find(|attribute| {
            attribute.value().span == site.location.span
        })?)?];
    let written = module
        .entry_for(&address)
        .and_then(|entry| entry.version.as_ref());
    if !written.is_some_and(|written| written.constraint.is_within(&site.constraint)) {
        edits.extend(requirements::constrain(
            module,
            &address,
            local_name,
            &site.constraint,
        )?);
    }
    Some(Fix::safe(
        format!(
            "moved the version of {address} from {} to required_providers",
            site.location
        ),
        edits,
    ))
}
