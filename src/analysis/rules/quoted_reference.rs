use super::{Context, Finding, Rule, module_boundary};
use crate::config::{ModuleId, Reference, Tree};
use crate::edit::{Edit, Fix};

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
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    findings(&context.project.tree, ModuleId::TOP)
}

pub fn findings(tree: &Tree, id: ModuleId) -> Vec<Finding> {
    let mut references = tree[id].module.quoted_references();
    // Taking the quotes off one that crosses a module's boundary would not be enough.
    references.retain(|reference| module_boundary::finding(tree, id, reference).is_none());
    references.iter().map(finding).collect()
}

fn finding(reference: &Reference) -> Finding {
    let text = reference.text();
    let location = &reference.location;
    let summary = format!("removed the quotes around {text} at {location}");
    let fix = Fix::changing_plans(summary, vec![Edit::replace(location.clone(), text)]);
    let message = format!("\"{text}\" is a string, not a reference");
    Finding::new(location.clone(), message)
        .help(format!("write {text} without quotes"))
        .fixed_by(Some(fix))
}
