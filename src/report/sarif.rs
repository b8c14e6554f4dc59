//! SARIF 2.1.0, for code scanning.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Report, full_message, repository_path};
use crate::analysis::rules::{self, Finding, Rule};
use crate::policy::Word;

const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

fn rule(rule: &Rule) -> Value {
    json!({
        "id": rule.name,
        "shortDescription": { "text": rule.summary },
        "help": { "text": rule.page.trim(), "markdown": rule.page.trim() },
    })
}

/// In a message, brackets would make a link.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('[', r"\[").replace(']', r"\]") })
}

fn result(finding: &Finding) -> Value {
    let path = repository_path(&finding.path);
    let uri = utf8_percent_encode(&path, ESCAPED_IN_URI).to_string();
    json!({
        "ruleId": finding.rule,
        "level": finding.level.word(),
        "message": message(&full_message(finding)),
        "locations": [{
            "physicalLocation": {
                "artifactLocation": { "uri": uri },
                "region": { "startLine": finding.line },
            },
        }],
    })
}

fn notification(note: &str) -> Value {
    json!({ "level": "note", "message": { "text": note } })
}

pub(super) fn render(report: &Report) -> Value {
    let rules: Value = rules::ALL.iter().map(|each| rule(each)).collect();
    let notifications: Value = report.notes.iter().map(|note| notification(note)).collect();
    let results: Value = report.findings.iter().map(result).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {
                "driver": {
                    "name": "tfguard",
                    "version": env!("CARGO_PKG_VERSION"),
                    "rules": rules,
                },
            },
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": notifications,
            }],
            "results": results,
        }],
    })
}
