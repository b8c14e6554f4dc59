use super::{Context, Finding, Rule};
use crate::model::ModuleId;
use crate::rewrite::template_file;
use crate::schema;

pub static RULE: Rule = Rule {
    name: "archived-provider",
    summary: "A provider is archived.",
    page: r#"
```hcl
data "template_file" "motd" {
  template = file("${path.module}/motd.tpl")
}
```

An archived provider gets no new builds, so `init` fails on newer platforms such as Apple Silicon.
It needs no pin and gets none, because the entry would keep it required.

The finding names the successor. `tfguard fix --unsafe` turns a `template_file` into a call of
`templatefile()`, which keeps the types of `vars` where the data source made them strings.
"#,
    check,
};

/// Each attempt at a conversion reads the whole module.
const MAX_ATTEMPTS: usize = 100;

fn check(Context { project, .. }: &Context) -> Vec<Finding> {
    let tree = &project.tree;
    let mut findings = Vec::new();
    for (address, requirement) in &tree.requirements {
        let Some(successor) = schema::archived(address) else {
            continue;
        };
        // An entry that nothing uses is another rule's.
        for used in &requirement.uses {
            let node = used.module;
            let module = tree.top();
            let fix = template_file::blocks(module)
                .filter(|_| node == ModuleId::TOP)
                .take(MAX_ATTEMPTS)
                .find_map(|block| template_file::conversion(module, block));
            let user = if tree[node].is_downloaded {
                format!(", which {} uses,", tree[node].name())
            } else {
                String::new()
            };
            let finding = Finding::new(
                tree.editable(node, &used.location),
                format!("{address}{user} is archived"),
            );
            findings.push(finding.about(address).help(&successor).fixed_by(fix));
        }
    }
    findings
}
