//! Workflow commands, which GitHub Actions shows as annotations.

use super::{Report, full_message, headline, repository_path};
use crate::analysis::rules::Finding;
use crate::policy::{Level, Word};
use crate::text;

/// How many errors of one step GitHub shows, and how many warnings.
const SHOWN_ANNOTATIONS: usize = 10;

fn escape_data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    text::escape_controls(&escape_data(text))
        .replace(':', "%3A")
        .replace(',', "%2C")
}

fn annotation(finding: &Finding) -> String {
    format!(
        "::{} file={},line={},title={}::{}\n",
        finding.level.word(),
        escape_property(&repository_path(&finding.path)),
        finding.line,
        finding.rule,
        escape_data(&full_message(finding))
    )
}

fn notice(note: &str) -> String {
    let note = escape_data(&text::escape_controls(note));
    format!("::notice title=tfguard::{note}\n")
}

/// The log shows an annotation without its file and line, so this lists each finding with them.
fn full_list(report: &Report) -> String {
    let count = text::count(report.findings.len(), "finding");
    let mut list = notice(&format!(
        "GitHub shows only {SHOWN_ANNOTATIONS} errors and {SHOWN_ANNOTATIONS} warnings; the step's log lists all {count}"
    ));
    list += &format!("::group::All {count}\n");
    for finding in &report.findings {
        let line = headline(finding, &repository_path(&finding.path));
        // The runner takes `##[` for a command wherever it stands in a line.
        list += &text::escape_controls(&line).replace("##[", "## [");
        list.push('\n');
    }
    list + "::endgroup::\n"
}

pub(super) fn render(report: &Report) -> String {
    let mut commands: String = report.findings.iter().map(annotation).collect();
    let is_cut_short = |level| report.count(level) > SHOWN_ANNOTATIONS;
    if is_cut_short(Level::Error) || is_cut_short(Level::Warning) {
        commands += &full_list(report);
    }
    if report.waived_count > 0 {
        commands += &notice(&report.tally());
    }
    for note in &report.notes {
        commands += &notice(note);
    }
    commands
}
