use super::{Context, Finding, Rule};

pub static RULE: Rule = Rule {
    name: "conflicting-constraints",
    summary: "No version of a provider meets every constraint in the tree.",
    page: r#"
```hcl
random = { version = "~> 3.6" }   # main.tf
random = { version = "~> 2.3" }   # modules/suffix/versions.tf
```

Terraform needs one version for the whole tree, and its error names neither module.

Change one of the constraints that the finding lists. A reusable module should have a lower bound only.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let tree = &context.project.tree;
    let mut findings = Vec::new();
    for (address, requirement) in &tree.requirements {
        let conflict = requirement.conflict();
        let Some(first) = conflict.first() else {
            continue;
        };
        let demands: Vec<String> = conflict
            .iter()
            .map(|written| tree.demand(written))
            .collect();
        let message = format!("no version of {address} fits: {}", demands.join("; "));
        let location = tree.editable(first.module, &first.location);
        findings.push(
            Finding::new(location, message)
                .about(address)
                .failing_now_if(true),
        );
    }
    findings
}
