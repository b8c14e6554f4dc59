//! SARIF 2.1.0, for code scanning.

use serde_json::{Value, json};

use super::{Report, full_message, repository_path};
use crate::analysis::rules::{self, Finding, Rule};
use crate::policy::Word;

fn rule(rule: &Rule) -> Value {
    json!({
        "id": rule.name,
        "shortDescription": { "text": rule.summary },
        "help": { "text": rule.page.trim(), "markdown": rule.page.trim() },
    })
}

fn result(finding: &Finding) -> Value {
    const KEPT: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'.')
        .remove(b'-')
        .remove(b'_');
    let uri =
        percent_encoding::utf8_percent_encode(&repository_path(&finding.path), KEPT).to_string();
    // Brackets would make a link.
    let text = full_message(finding)
        .replace('[', r"\[")
        .replace(']', r"\]");
    json!({
        "ruleId": finding.rule,
        "level": finding.level.word(),
        "message": { "text": text },
        "locations": [{ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": { "startLine": finding.line } } }],
    })
}

pub(super) fn render(report: &Report) -> Value {
    let notes = report
        .notes
        .iter()
        .map(|note| json!({ "level": "note", "message": { "text": note } }));
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "tfguard", "version": env!("CARGO_PKG_VERSION"), "rules": rules::ALL.map(rule) } },
            "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": notes.collect::<Value>() }],
            "results": report.findings.iter().map(result).collect::<Value>(),
        }],
    })
}
