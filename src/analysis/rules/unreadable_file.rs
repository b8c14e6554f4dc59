use super::{Context, Finding, Rule};
use crate::policy::Level;
use crate::repository::Project;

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

/// For a run that goes on although the policy could not be applied to some modules.
pub fn unread_modules(project: &Project) -> Vec<Finding> {
    let mut findings = Vec::new();
    for call in project.tree.unread_calls() {
        let message = format!(
            "module.{} was not read, so the policy was not applied to its code",
            call.name
        );
        findings.push(Finding {
            rule: RULE.name,
            level: Level::Warning,
            ..Finding::new(call.location.clone(), message)
        });
    }
    findings
}

fn check(context: &Context) -> Vec<Finding> {
    let project = context.project;
    let errors = project.tree.errors().chain(&project.lock_error);
    errors.cloned().map(Finding::unreadable).collect()
}
