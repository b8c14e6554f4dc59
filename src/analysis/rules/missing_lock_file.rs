use super::{Context, Finding, Rule};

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
    let module = context.project.module();
    let lacks_one =
        module.folder.lock_path().is_none() && context.root_providers().next().is_some();
    let help = format!(
        "run `{} init` and commit .terraform.lock.hcl",
        context.project.tool.command()
    );
    let finding = module
        .heading()
        .filter(|_| lacks_one)
        .map(|location| Finding::new(location, "this root has no lock file").help(help));
    finding.into_iter().collect()
}
