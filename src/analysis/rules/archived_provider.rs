use super::{Context, Finding, Rule};
use crate::config::{Module, ModuleId, reference_to};
use crate::edit::Fix;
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
`templatefile()` that gives the same text. Where it cannot, the finding says why.
"#,
    check,
};

/// Each attempt at a conversion reads the whole module.
const MAX_ATTEMPTS: usize = 100;

fn check(context: &Context) -> Vec<Finding> {
    let tree = &context.project.tree;
    let mut findings = Vec::new();
    for (address, requirement) in &tree.requirements {
        let Some(successor) = schema::archived(address) else {
            continue;
        };
        // An entry that nothing uses is another rule's.
        for used in &requirement.uses {
            let node = used.module;
            let mut declined = Vec::new();
            let mut fix = None;
            if node == ModuleId::TOP {
                fix = first_conversion(tree.top(), &mut declined);
            }
            let user = if tree[node].is_downloaded {
                format!(", which {} uses,", tree[node].name())
            } else {
                String::new()
            };
            let finding = Finding::new(
                tree.editable(node, &used.location),
                format!("{address}{user} is archived"),
            );
            findings.push(
                finding
                    .about(address)
                    .help(&successor)
                    .with_notes(declined)
                    .fixed_by(fix),
            );
        }
    }
    findings
}

/// One data source may read another, so each round of `fix` converts one.
fn first_conversion(module: &Module, declined: &mut Vec<String>) -> Option<Fix> {
    for block in template_file::blocks(module).take(MAX_ATTEMPTS) {
        match template_file::to_function(module, block) {
            Ok(fix) => return Some(fix),
            Err(reason) => declined.push(format!(
                "{} cannot be converted: {reason}",
                reference_to(block)
            )),
        }
    }
    None
}
