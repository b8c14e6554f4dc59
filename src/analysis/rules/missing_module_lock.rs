use super::{Context, Finding, Rule};
use crate::repository::Role;

pub static RULE: Rule = Rule {
    name: "missing-module-lock",
    summary: "The policy asks for a module lock, and a root that calls remote modules has none.",
    page: r#"
```hcl
# .tfguard.hcl
lock_modules = true
```

Without `.tfguard.lock.hcl`, a moved tag or a range in a module's own calls changes the code that a
fresh checkout runs. The rule is silent unless the policy has this line.

Run `tfguard lock`, and commit the file.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let project = context.project;
    let Some(setting) = context.policy.lock_modules() else {
        return Vec::new();
    };
    let is_missing = matches!(project.module_lock, Ok(None));
    if context.role != Role::Root || !is_missing {
        return Vec::new();
    }
    let Some(location) = project.heading().filter(|_| project.has_modules_to_lock()) else {
        return Vec::new();
    };
    let finding = Finding::new(location, "this root has no module lock, .tfguard.lock.hcl")
        .with_notes([format!("the policy sets lock_modules ({})", setting.origin)])
        .help("run `tfguard lock` and commit the file");
    vec![finding]
}
