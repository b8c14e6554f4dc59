use super::{Context, Finding, Rule};

pub static RULE: Rule = Rule {
    name: "unreadable-file",
    summary: "A configuration or lock file cannot be read.",
    page: r#"
```hcl
resource "random_pet" "app" {   # never closed
```

A file that cannot be read may hide a provider, so `check` and `enforce` fail on it. In `fix` mode
the run goes on, and Terraform reports the file.

Fix the line that the finding names.
"#,
    check,
};

fn check(Context { project, .. }: &Context) -> Vec<Finding> {
    project
        .tree
        .errors()
        .chain(&project.lock_error)
        .cloned()
        .map(Finding::unreadable)
        .collect()
}
