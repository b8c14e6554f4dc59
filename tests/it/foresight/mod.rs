//! What `check` sees coming without Terraform, and Terraform itself as a dependency that moves.

mod backend;
mod calls;
mod features;
mod floors;
mod lock_files;
mod upgrade;
mod version_files;

use crate::sandbox::Sandbox;

fn requiring_terraform(constraint: &str) -> String {
    format!("terraform {{\n  required_version = \"{constraint}\"\n}}\n")
}

/// One rule's findings, each as `LEVEL PATH:LINE MESSAGE`.
#[track_caller]
fn found(sandbox: &Sandbox, rule: &str) -> Vec<String> {
    let mut findings = sandbox.findings();
    findings.retain(|finding| finding["rule"] == rule);
    let describe = |finding: &serde_json::Value| {
        let text = |key: &str| finding[key].as_str().unwrap().to_owned();
        let line = &finding["line"];
        format!(
            "{} {}:{line} {}",
            text("level"),
            text("path"),
            text("message")
        )
    };
    findings.iter().map(describe).collect()
}

/// The rule's findings start with these words, in this order.
#[track_caller]
fn assert_found(sandbox: &Sandbox, rule: &str, starts: &[&str]) {
    let found = found(sandbox, rule);
    let all_match = found
        .iter()
        .zip(starts)
        .all(|(it, start)| it.starts_with(start));
    assert!(found.len() == starts.len() && all_match, "{found:#?}");
}
