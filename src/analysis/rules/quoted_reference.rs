use super::{Context, Finding, Rule, module_boundary};
use crate::edit::{Edit, Fix};
use crate::model::{ModuleId, Tree};

pub static RULE: Rule = Rule {
    name: "quoted-reference",
    summary: "A reference stands in quotes, which makes it a plain string.",
    page: r#"
```hcl
region = "var.region"
```

The value is the text `var.region`. Terraform accepts that wherever a string fits, and a provider
or cloud complains later. The rule reports a string only if it names something that the module
declares, and never in a description or `depends_on`.

Remove the quotes. `tfguard fix --unsafe` does.
"#,
    check: |context: &Context| findings(&context.project.tree, ModuleId::TOP),
};

pub fn findings(tree: &Tree, node: ModuleId) -> Vec<Finding> {
    let references = tree[node].module.quoted_references().into_iter();
    let findings = references
        .filter(|reference| module_boundary::finding(tree, node, reference).is_none())
        .map(|reference| {
            let (text, location) = (reference.text(), &reference.location);
            let fix = Fix::changing_plans(
                format!("removed the quotes around {text} at {location}"),
                vec![Edit::replace(location.clone(), text)],
            );
            let finding = Finding::new(
                location.clone(),
                format!("\"{text}\" is a string, not a reference"),
            );
            finding
                .help(format!("write {text} without quotes"))
                .fixed_by(Some(fix))
        });
    findings.collect()
}
