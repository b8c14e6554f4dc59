use super::{Context, Finding, Rule};
use crate::repository::Role;

pub static RULE: Rule = Rule {
    name: "missing-lock-file",
    summary: "A root that needs providers has no lock file.",
    page: r#"
Without `.terraform.lock.hcl`, each clone selects its own versions within the pins, and nothing
checks the packages' checksums.

Run `terraform init` and commit the file.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let project = context.project;
    let has_lock = project.lock.is_some() || project.lock_error.is_some();
    if context.role != Role::Root || has_lock || project.tree.requirements.is_empty() {
        return Vec::new();
    }
    let Some(location) = project.heading() else {
        return Vec::new();
    };
    let help = format!(
        "run `{} init` and commit .terraform.lock.hcl",
        project.program()
    );
    vec![Finding::new(location, "this root has no lock file").help(help)]
}
