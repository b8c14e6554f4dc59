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

Change one of the constraints that the finding lists. A reusable module should have a floor only.
"#,
    check,
};

fn check(Context { project, .. }: &Context) -> Vec<Finding> {
    let tree = &project.tree;
    let conflicts = tree
        .requirements
        .iter()
        .filter_map(|(address, requirement)| {
            let parties = requirement.conflict();
            let site = parties.first()?;
            let demands: Vec<String> = parties.iter().map(|party| tree.demand(party)).collect();
            let message = format!("no version of {address} fits: {}", demands.join("; "));
            Some(Finding::new(tree.editable(site.module, &site.location), message).about(address))
        });
    conflicts.collect()
}
