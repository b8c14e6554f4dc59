//! A table for a job summary or a merge request.

use super::{Report, repository_path};
use crate::analysis::rules::Finding;
use crate::policy::Word;
use crate::text;

/// Keeps the summary below GitHub's limit of 1 MiB.
const MAX_ROWS: usize = 500;

/// Markdown lets a backslash disarm any ASCII punctuation. An underscore within a word and a colon
/// before a space mean nothing to it, so an address can still be pasted from the raw text. Nor does
/// a `>`, unless it starts the line.
///
/// What a message has in backticks stays a code span, in which no mark counts. It must follow a
/// space, or else a bare link could swallow its first backtick. A `|` would still end a table's cell.
pub(super) fn escaped(text: &str) -> String {
    let marks =
        text::pattern!(r"(?<code>(?:^|:? )`[^`|<]+`)|^ *>|[\\`*\[\]<|~&#!@$]|\b_+|_+\b|: ?");
    let disarmed = |found: &regex::Captures| match &found[0] {
        kept if kept == ": " || found.name("code").is_some() => kept.to_owned(),
        marks => {
            let marks = marks.trim_start().chars();
            marks.flat_map(|mark| ['\\', mark]).collect()
        }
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

#[cfg(test)]
mod tests {
    use super::escaped;

    #[test]
    fn a_command_stays_a_code_span_and_an_arrow_an_arrow() {
        for text in [
            "`tfguard upgrade tls --accept 'a.*'` mends this",
            "run: `a[0]`, then `b`",
            "4.1.0 -> 4.2.0",
        ] {
            assert_eq!(escaped(text), text);
        }
    }

    #[test]
    fn no_text_becomes_markup() {
        for (text, disarmed) in [
            (" > quote", r"\> quote"),
            ("a `b | c`", r"a \`b \| c\`"),
            ("a ` [b](c)", r"a \` \[b\](c)"),
            ("`a`` *b*", r"`a`\` \*b\*"),
            ("www.a.test`[b](c)`", r"www.a.test\`\[b\](c)\`"),
            ("<b>", r"\<b>"),
        ] {
            assert_eq!(escaped(text), disarmed);
        }
    }
}
