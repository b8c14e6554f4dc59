//! Moving to a new release.

mod generated;
mod graph;
mod heavy;
mod helm;
mod recipes;
mod reports;
mod roots;

use crate::sandbox::projects::requiring;
use crate::sandbox::{Run, Sandbox};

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
