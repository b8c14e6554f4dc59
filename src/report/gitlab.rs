//! GitLab's Code Quality report.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{Report, repository_path};
use crate::analysis::rules::Finding;
use crate::policy::Level;
use crate::text;

pub(super) fn render(report: &Report) -> Value {
    let mut repeats: HashMap<String, usize> = HashMap::new();
    let issue = |finding: &Finding| {
        let path = repository_path(&finding.path);
        // No line number, so that a finding stays the same one when the lines above it change.
        let identity = format!(
            "{}:{path}:{}",
            finding.rule,
            finding
                .provider
                .as_ref()
                .map(ToString::to_string)
                .unwrap_or_default()
        );
        let repeat = repeats
            .entry(identity.clone())
            .and_modify(|count| *count += 1)
            .or_default();
        json!({
            "description": text::escape_controls(&finding.message),
            "check_name": finding.rule,
            "fingerprint": format!("{identity}:{repeat}"),
            "severity": if finding.level == Level::Error { "major" } else { "minor" },
            "location": { "path": path, "lines": { "begin": finding.line } },
        })
    };
    report.findings.iter().map(issue).collect()
}
