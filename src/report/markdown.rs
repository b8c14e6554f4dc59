//! A table for a job summary or a merge request.

use super::{Report, repository_path};
use crate::analysis::rules::Finding;
use crate::policy::Word;
use crate::text;

/// Keeps the summary below GitHub's limit of 1 MiB.
const MAX_ROWS: usize = 500;

/// Markdown lets a backslash disarm any ASCII punctuation. An underscore within a word and a colon
/// before a space mean nothing to it, so an address can still be pasted from the raw text.
pub(super) fn escaped(text: &str) -> String {
    let marks = text::pattern!(r"[\\`*\[\]<>|~&#!@$]|\b_+|_+\b|: ?");
    let disarmed = |found: &regex::Captures| match &found[0] {
        ": " => ": ".to_owned(),
        marks => marks.chars().flat_map(|mark| ['\\', mark]).collect(),
    };
    marks
        .replace_all(&text::escape_controls(text), disarmed)
        .into()
}

fn row(finding: &Finding) -> String {
    let location = escaped(&repository_path(&finding.path));
    format!(
        "| {} | {} | {location}:{} | {} |\n",
        finding.level.word(),
        finding.rule,
        finding.line,
        escaped(&finding.message)
    )
}

pub(super) fn render(report: &Report) -> String {
    let mut page = format!("### tfguard: {}\n", report.tally());
    if !report.findings.is_empty() {
        page += "\n| Level | Rule | Place | Finding |\n| --- | --- | --- | --- |\n";
        page.extend(report.findings.iter().take(MAX_ROWS).map(row));
    }
    for note in &report.notes {
        page += &format!("\n{}\n", escaped(note));
    }
    if report.findings.len() > MAX_ROWS {
        page += &format!("\nOnly the first {MAX_ROWS} are shown.\n");
    }
    page
}
