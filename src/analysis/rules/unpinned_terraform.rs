use super::{Context, Finding, Rule};

pub static RULE: Rule = Rule {
    name: "unpinned-terraform",
    summary: "A root does not say which versions of Terraform may run it.",
    page: r#"
```hcl
terraform {
  required_version = "~> 1.9"
}
```

Without this line, anybody's Terraform may run the root, however old or new.

Add `required_version` to a `terraform` block. Under OpenTofu, the `language` block of 1.12 counts too.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let module = context.project.module();
    let says_it = !module.core_version_values(context.project.tool).is_empty();
    // A Stack's language has no `required_version`.
    if says_it || context.project.is_stack() || !context.is_known_root() {
        return Vec::new();
    }
    let Some(location) = module.heading() else {
        return Vec::new();
    };
    let finding = Finding::new(location, "this root has no required_version");
    vec![finding.help("add it to a terraform block")]
}
