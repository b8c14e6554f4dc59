//! GitLab's Code Quality report.

use serde_json::{Value, json};

use super::fingerprint::fingerprints;
use super::{Report, repository_path};
use crate::analysis::rules::Finding;
use crate::policy::Level;
use crate::text;

fn issue(finding: &Finding, fingerprint: &str) -> Value {
    let severity = if finding.level == Level::Error {
        "major"
    } else {
        "minor"
    };
    json!({
        "description": text::escape_controls(&finding.message),
        "check_name": finding.rule,
        "fingerprint": fingerprint,
        "severity": severity,
        "location": {
            "path": repository_path(&finding.path),
            "lines": { "begin": finding.line },
        },
    })
}

pub(super) fn render(report: &Report) -> Value {
    report
        .findings
        .iter()
        .zip(fingerprints(&report.findings))
        .map(|(finding, fingerprint)| issue(finding, &fingerprint))
        .collect()
}
