//! Moving to a new release.

mod generated;
mod graph;
mod heavy;
mod helm;
mod recipes;
mod reports;
mod roots;

use crate::sandbox::projects::requiring;
use crate::sandbox::{REPOSITORY, Run, Sandbox};

const HELM: &str = "hashicorp/helm";

/// Only helm 2 accepts it.
const RELEASE: &str = r#"resource "helm_release" "app" {
  name  = "app"
  chart = "./chart"

  set {
    name  = "replicas"
    value = 2
  }
}
"#;

/// A root that is pinned and locked to helm 2.
fn write_helm_root(sandbox: &Sandbox, dir: &str, code: &str) {
    sandbox
        .write(
            &format!("{dir}/versions.tf"),
            requiring(&[(HELM, "~> 2.12")]),
        )
        .write(&format!("{dir}/main.tf"), code);
    sandbox.terraform(&format!("-chdir={dir} init")).passes();
}

/// The rows of the closing table, with single spaces.
fn table(run: &Run) -> Vec<String> {
    let lines = run.stdout.lines();
    let rows = lines.skip_while(|line| !line.starts_with("root ")).skip(1);
    rows.map(|row| row.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect()
}

/// Gives a major's built-in recipes to `upgrade` as a team's own, which it holds against the
/// schemas of both releases. One that is wrong on purpose shows that it did.
fn assert_recipes_fit(sandbox: &Sandbox, name: &str, old: &str, new: &str) {
    let major = new.split('.').next().unwrap();
    let path = format!("{REPOSITORY}/policies/providers/hashicorp/{name}/{major}.hcl");
    let recipes = std::fs::read_to_string(path).unwrap() + "delete \"provider.wrong\" {}\n";
    let policy = format!("provider \"acme/{name}\" {{\nrecipes \"{major}\" {{\n{recipes}}}\n}}\n");
    let source = format!("acme/{name}");
    sandbox
        .offer(&source, old, (name, old))
        .offer(&source, new, (name, new))
        .write(".tfguard.hcl", policy)
        .write("main.tf", requiring(&[(&source, old)]));
    let run = sandbox
        .tfguard(&format!("upgrade {name} --to {major} --diff"))
        .passes();
    let misfits: Vec<&str> = run
        .stdout
        .lines()
        .filter(|line| line.contains("does not fit"))
        .collect();
    assert!(
        matches!(misfits[..], [only] if only.contains("provider.wrong")),
        "{run}"
    );
}
