use super::core_facts::{CoreFacts, Demand};
use super::{Context, Finding, Rule};
use crate::config::core_releases::VersionFile;
use crate::config::{Tool, Tree};
use crate::text;

pub static RULE: Rule = Rule {
    name: "conflicting-terraform",
    summary: "No release of Terraform meets every required_version and the version manager's file.",
    page: r#"
```hcl
terraform { required_version = ">= 1.9" }   # while .terraform-version holds 1.5.7
```

Terraform checks the `required_version` of every module, and Terragrunt its own
`terraform_version_constraint`. The rule also reads the files of tfenv, tenv, tfswitch, asdf and mise
that apply to a root module. If one manager's file fits, another's that does not is a warning.

`tfguard upgrade terraform --to VERSION` moves them all to one release.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let core = context.core();
    let tree = &context.project.tree;
    if !core.wanted().is_satisfiable() {
        return Vec::from_iter(between_demands(core, tree));
    }
    let files = core.version_files.iter();
    files
        .filter(|file| file.tool == core.tool)
        .filter_map(|file| with_a_file(core, tree, file))
        .collect()
}

fn describe(tree: &Tree, demand: &Demand) -> String {
    let mut files = tree[demand.module].module.files.iter();
    if files.any(|file| file.path == demand.location.file.path) {
        return tree.demand(demand);
    }
    format!(
        "Terragrunt asks for \"{}\" ({})",
        demand.constraint, demand.location
    )
}

fn between_demands(core: &CoreFacts, tree: &Tree) -> Option<Finding> {
    let excludes_another = |demand: &&Demand| {
        let mut others = core.demands.iter();
        others.any(|other| !demand.constraint.overlaps(&other.constraint))
    };
    let mut conflict: Vec<&Demand> = core.demands.iter().filter(excludes_another).collect();
    if conflict.is_empty() {
        conflict.extend(&core.demands);
    }
    let first = conflict.first()?;
    let demands: Vec<String> = conflict.iter().map(|it| describe(tree, it)).collect();
    let product = core.tool.product();
    let message = format!("no release of {product} fits: {}", demands.join("; "));
    let finding = Finding::new(tree.editable(first.module, &first.location), message);
    Some(
        finding
            .help("widen one of them; a reusable module should have a lower bound only")
            .failing_now_if(core.runners.is_empty()),
    )
}

fn with_a_file(core: &CoreFacts, tree: &Tree, file: &VersionFile) -> Option<Finding> {
    let releases = file.releases()?;
    let release = releases.highest()?;
    let unmet = core.demands.iter().find(|demand| {
        !demand.is_ignored_by(file.tool, &release) && !demand.constraint.overlaps(&releases)
    })?;
    let message = format!(
        "{} chooses {} {}, but {}",
        text::path(&file.location.file.path),
        file.tool.product(),
        file.written(),
        describe(tree, unmet)
    );
    let name = match file.tool {
        Tool::Terraform => "terraform",
        Tool::Tofu => "opentofu",
    };
    let finding = Finding::new(tree.editable(unmet.module, &unmet.location), message);
    Some(
        finding
            .help(format!(
                "run `tfguard upgrade {name} --to VERSION`, which moves both"
            ))
            .failing_now_if(core.runners.is_empty()),
    )
}
