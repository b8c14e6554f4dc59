use super::{Context, Finding, Rule, missing_source};
use crate::config::ModuleId;
use crate::schema;

pub static RULE: Rule = Rule {
    name: "moved-provider",
    summary: "A provider is published under another address.",
    page: r#"
```hcl
resource "cloudflare_record" "www" {}   # implies hashicorp/cloudflare
```

The old address gets no new releases, or does not exist.

Set `source` to the address that the finding names; `tfguard fix --unsafe` does. If the state holds
resources of the old one, run `terraform state replace-provider OLD NEW`.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let tree = &context.project.tree;
    let mut findings = Vec::new();
    for (address, requirement) in &tree.requirements {
        let Some(new_address) = schema::moved_to(address) else {
            continue;
        };
        for (id, location) in requirement.locations() {
            let module = &tree[id].module;
            let mut projects = context.callers.iter().chain([&context.project]);
            if projects.any(|project| missing_source::reports(&project.tree, module, address)) {
                continue;
            }
            // Code of a unit that was not read may give the name its source.
            if id == ModuleId::TOP
                && !tree.is_top_known()
                && missing_source::has_no_source(module, address)
            {
                continue;
            }
            if id == ModuleId::TOP && context.gets_requirements_from_units() {
                continue;
            }
            let message = format!("{address} is published as {new_address}");
            let mut finding = Finding::new(tree.editable(id, location), message)
                .about(address)
                .help(format!(
                    "write source = \"{new_address}\" in required_providers"
                ));
            if id == ModuleId::TOP {
                finding.fix = missing_source::sourcing(module, address, &new_address);
            }
            findings.push(finding);
        }
    }
    findings
}
