//! SARIF 2.1.0, for code scanning.

use std::cmp::Reverse;
use std::ops::Range;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::fingerprint::fingerprints;
use super::{Report, full_message, repository_path};
use crate::analysis::rules::{self, Finding, Rule};
use crate::hcl::Location;
use crate::policy::Word;

const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// Code scanning rejects a run with more.
const MAX_RESULTS: usize = 25_000;
const MAX_DESCRIPTION_CHARS: usize = 1024;
/// Generated files can have all their text on one line, and counting columns there is slow.
const MAX_LINE_BYTES: usize = 2000;

/// The summary, and the page's prose for as many whole paragraphs as fit.
fn full_description(rule: &Rule) -> String {
    let mut description = rule.summary.to_owned();
    let outside_code = rule.page.split("```").step_by(2);
    for paragraph in outside_code.flat_map(|prose| prose.split("\n\n")) {
        let paragraph = paragraph.trim().replace('\n', " ");
        if description.len() + paragraph.len() >= MAX_DESCRIPTION_CHARS {
            break;
        }
        if !paragraph.is_empty() {
            description += &format!(" {paragraph}");
        }
    }
    description
}

fn rule(rule: &Rule) -> Value {
    json!({
        "id": rule.name,
        "shortDescription": { "text": rule.summary },
        "fullDescription": { "text": full_description(rule) },
        "help": { "text": rule.page.trim(), "markdown": rule.page.trim() },
    })
}

/// In a message, brackets would make a link.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('[', r"\[").replace(']', r"\]") })
}

/// The columns of a finding's first line. They count from 1, in UTF-16 units.
fn columns(finding: &Finding) -> Range<usize> {
    let Some(Location { file, span }) = &finding.location else {
        return 1..1;
    };
    let line = file.line_around(span.start());
    let bytes = file.slice(line).trim_ascii_end();
    if bytes.len() > MAX_LINE_BYTES {
        return 1..1;
    }
    let column = |offset: usize| {
        let length = offset.saturating_sub(line.start()).min(bytes.len());
        let before = String::from_utf8_lossy(&bytes[..length]);
        before.encode_utf16().count() + 1
    };
    column(span.start())..column(span.end())
}

fn result(finding: &Finding, fingerprint: &str) -> Value {
    let columns = columns(finding);
    let path = repository_path(&finding.path);
    let uri = utf8_percent_encode(&path, ESCAPED_IN_URI).to_string();
    json!({
        "ruleId": finding.rule,
        "level": finding.level.word(),
        "message": message(&full_message(finding)),
        "locations": [{
            "physicalLocation": {
                "artifactLocation": { "uri": uri },
                "region": {
                    "startLine": finding.line,
                    "startColumn": columns.start,
                    "endLine": finding.line,
                    "endColumn": columns.end,
                },
            },
        }],
        // The one key that code scanning reads.
        "partialFingerprints": { "primaryLocationLineHash": fingerprint },
    })
}

fn notification(note: &str) -> Value {
    json!({ "level": "note", "message": { "text": note } })
}

pub(super) fn render(report: &Report) -> Value {
    let rules: Value = rules::ALL.iter().map(|each| rule(each)).collect();
    let mut notes = report.notes.clone();
    let fingerprints = fingerprints(&report.findings);
    let mut kept: Vec<_> = report.findings.iter().zip(fingerprints).collect();
    if kept.len() > MAX_RESULTS {
        kept.sort_by_key(|(finding, _)| Reverse(finding.level));
        kept.truncate(MAX_RESULTS);
        notes.push(format!(
            "only {MAX_RESULTS} findings are listed, errors first; --format json has all"
        ));
    }
    let results: Value = kept
        .iter()
        .map(|(finding, fingerprint)| result(finding, fingerprint))
        .collect();
    let notifications: Value = notes.iter().map(|note| notification(note)).collect();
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
            "columnKind": "utf16CodeUnits",
            "results": results,
        }],
    })
}
