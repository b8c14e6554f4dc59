use super::{Context, Finding, Rule};
use crate::analysis::pin::RootProvider;
use crate::model::Node;

pub static RULE: Rule = Rule {
    name: "denied-provider",
    summary: "The policy denies a provider, or leaves it off an allow-list.",
    page: r#"
```hcl
# .tfguard.hcl
allowed_namespaces = ["hashicorp", "examplecorp"]

provider "hashicorp/template" {
  deny   = true
  reason = "It has no build for our arm64 runners."
}
```

The rule covers every module in the tree, downloaded ones included.

Remove the provider, or ask the policy's owners for a waiver.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    context.providers().flat_map(findings).collect()
}

fn findings(provider: &RootProvider) -> Vec<Finding> {
    let (terms, tree, address) = (provider.terms(), &provider.project.tree, provider.address);
    let (message, reason, note) = match (terms.denial(), terms.unlisted()) {
        (Some(deny), _) => (
            format!("the policy denies {address}"),
            terms.reason(deny),
            format!("denied at {}", deny.origin),
        ),
        (_, Some((what, list))) => (
            format!("{address} is not from the allowed {what}"),
            terms.reason(list),
            format!("{} allows {}", list.origin, list.value),
        ),
        _ => return Vec::new(),
    };
    let finding = |(node, location)| {
        let user = Some(&tree[node]).filter(|node: &&Node| node.is_downloaded);
        let notes = user
            .map(|user| format!("{} uses it ({location})", user.name()))
            .into_iter()
            .chain([note.clone()]);
        Finding::new(tree.editable(node, location), &message)
            .because(reason.clone())
            .about(address)
            .with_notes(notes)
    };
    provider
        .requirement
        .locations()
        .into_iter()
        .map(finding)
        .collect()
}
