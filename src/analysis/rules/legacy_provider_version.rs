use super::{Context, Finding, Rule};
use crate::edit::{Edit, Fix};

use crate::config::{Module, WrittenConstraint, is_override};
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
    let mut findings = Vec::new();
    for (local_name, written) in &module.block_versions {
        let address = module.address_of(local_name);
        let message = format!("the version of {address} is in a provider block");
        let finding = Finding::new(written.location.clone(), message)
            .about(&address)
            .help("move it to required_providers");
        findings.push(finding.fixed_by(move_version(module, local_name, written)));
    }
    findings
}

fn move_version(module: &Module, local_name: &str, written: &WrittenConstraint) -> Option<Fix> {
    let address = module.address_of(local_name);
    // An override replaces what it names, so moving a constraint past one changes its meaning.
    if address.is_builtin() || module.files.iter().any(|file| is_override(&file.path)) {
        return None;
    }
    let location = &written.location;
    let block = location.file.top_level_item_at(location.span.start())?;
    let mut edits = vec![Edit::remove(block.items().attribute("version")?)?];

    let entry = module.entry_for(&address);
    let required = entry.and_then(|entry| entry.version.as_ref());
    let says_it_already = required.is_some_and(|it| it.constraint.is_within(&written.constraint));
    if !says_it_already {
        edits.extend(requirements::constrain(
            module,
            &address,
            local_name,
            &written.constraint,
        )?);
    }
    let summary = format!("moved the version of {address} from {location} to required_providers");
    Some(Fix::safe(summary, edits))
}
