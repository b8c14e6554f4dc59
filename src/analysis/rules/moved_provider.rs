use super::{Context, Finding, Rule, missing_source};
use crate::model::ModuleId;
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
        let Some(new) = schema::moved_to(address) else {
            continue;
        };
        for (node, location) in requirement.locations() {
            let module = &tree[node].module;
            let mut projects = context.callers.iter().chain([&context.project]);
            let lacks_callers_source =
                projects.any(|project| missing_source::reports(&project.tree, module, address));
            if !lacks_callers_source {
                let finding = Finding::new(
                    tree.editable(node, location),
                    format!("{address} is published as {new}"),
                )
                .about(address);
                let fix = missing_source::sourcing(module, address, &new)
                    .filter(|_| node == ModuleId::TOP);
                findings.push(
                    finding
                        .help(format!("write source = \"{new}\" in required_providers"))
                        .fixed_by(fix),
                );
            }
        }
    }
    findings
}
