//! Workflow commands, which GitHub Actions shows as annotations.

use super::{Report, full_message, repository_path};
use crate::analysis::rules::Finding;
use crate::policy::Word;
use crate::text;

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

pub(super) fn render(report: &Report) -> String {
    let mut commands: String = report.findings.iter().map(annotation).collect();
    for note in &report.notes {
        commands += &notice(note);
    }
    commands
}
