//! A table for a job summary or a merge request.

use super::{Report, repository_path};
use crate::analysis::rules::Finding;
use crate::policy::Word;
use crate::text;

/// Keeps the summary below GitHub's limit of 1 MiB.
const MAX_ROWS: usize = 500;

/// Markdown lets a backslash disarm any ASCII punctuation. An underscore within a word, a colon
/// before a space and the tip of an arrow mean nothing to it, so the raw text stays readable.
pub(super) fn escaped(text: &str) -> String {
    let marks = text::pattern!(r"[-~]>|[\\`*\[\]<>|~&#!@$]|\b_+|_+\b|: ?");
    let disarmed = |found: &regex::Captures| match &found[0] {
        kept @ (": " | "->") => kept.to_owned(),
        "~>" => r"\~>".to_owned(),
        marks => marks.chars().flat_map(|mark| ['\\', mark]).collect(),
    };
    marks
        .replace_all(&text::escape_controls(text), disarmed)
        .into()
}

/// One of tfguard's messages. A command, a setting or a name in backticks stays a code span, in
/// which no mark counts.
pub(super) fn sentence(message: &str) -> String {
    // A span follows a space, or a bare link could swallow its first backtick. A `|` would still
    // end a table's cell.
    let span = text::pattern!(
        r"(?:^| )(`(?:(?:tfguard|terraform|tofu|terragrunt|\w+ =) [^`|<]+|[^`|< ]+)`)"
    );
    let mut sentence = String::new();
    let mut done = 0;
    for code in span.captures_iter(message).flat_map(|found| found.get(1)) {
        sentence += &escaped(&message[done..code.start()]);
        sentence += &text::escape_controls(code.as_str());
        done = code.end();
    }
    sentence + &escaped(&message[done..])
}

fn row(finding: &Finding) -> String {
    let location = escaped(&repository_path(&finding.path));
    format!(
        "| {} | {} | {location}:{} | {} |\n",
        finding.level.word(),
        finding.rule,
        finding.line,
        sentence(&finding.message)
    )
}

pub(super) fn render(report: &Report) -> String {
    let mut page = format!("### tfguard: {}\n", report.tally());
    if !report.findings.is_empty() {
        page += "\n| Level | Rule | Place | Finding |\n| --- | --- | --- | --- |\n";
        page.extend(report.findings.iter().take(MAX_ROWS).map(row));
    }
    for note in &report.notes {
        page += &format!("\n{}\n", sentence(note));
    }
    if report.findings.len() > MAX_ROWS {
        page += &format!("\nOnly the first {MAX_ROWS} are shown.\n");
    }
    page
}

#[cfg(test)]
mod tests {
    use super::sentence;

    #[test]
    fn a_command_stays_a_code_span_and_an_arrow_an_arrow() {
        for text in [
            "`tfguard upgrade tls --accept 'a.*'` mends this",
            "run: `a[0]`, then `b`",
            "4.1.0 -> 4.2.0",
        ] {
            assert_eq!(sentence(text), text);
        }
    }

    #[test]
    fn no_text_becomes_markup() {
        for (text, disarmed) in [
            ("> quote", r"\> quote"),
            ("a `b | c`", r"a \`b \| c\`"),
            ("a ` [b](c)", r"a \` \[b\](c)"),
            ("`a`` *b*", r"`a`\` \*b\*"),
            ("www.a.test`[b](c)`", r"www.a.test\`\[b\](c)\`"),
            ("a `b *c*`", r"a \`b \*c\*\`"),
            ("<b>", r"\<b\>"),
        ] {
            assert_eq!(sentence(text), disarmed);
        }
    }
}
