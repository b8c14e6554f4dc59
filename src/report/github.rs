//! Workflow commands, which GitHub Actions shows as annotations.

use super::{Report, full_message, repository_path};
use crate::analysis::rules::Finding;
use crate::policy::Word;
use crate::text;

fn data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn annotation(finding: &Finding) -> String {
    let file = text::escape_controls(&data(&repository_path(&finding.path)))
        .replace(':', "%3A")
        .replace(',', "%2C");
    format!(
        "::{} file={file},line={},title={}::{}\n",
        finding.level.word(),
        finding.line,
        finding.rule,
        data(&full_message(finding))
    )
}

pub(super) fn render(report: &Report) -> String {
    let notes = report.notes.iter().map(|note| {
        format!(
            "::notice title=tfguard::{}\n",
            data(&text::escape_controls(note))
        )
    });
    report
        .findings
        .iter()
        .map(annotation)
        .chain(notes)
        .collect()
}
