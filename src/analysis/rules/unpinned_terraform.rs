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

Add `required_version` to a `terraform` block.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let module = context.project.module();
    let lacks_it = context.is_known_root()
        && !module
            .settings()
            .any(|setting| setting.is("required_version"));
    let finding = |location| {
        Finding::new(location, "this root has no required_version")
            .help("add it to a terraform block")
    };
    module
        .heading()
        .filter(|_| lacks_it)
        .map(finding)
        .into_iter()
        .collect()
}
