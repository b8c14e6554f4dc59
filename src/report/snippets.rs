//! Findings as a compiler shows them, each with its source line.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level as Style, Origin, Renderer, Snippet};
use rayon::prelude::*;

use super::Report;
use crate::analysis::rules::Finding;
use crate::hcl::Location;
use crate::policy::Level;
use crate::text;

/// Generated files can have all their text on one line.
const MAX_LINE_BYTES: usize = 500;
const MAX_SHOWN: usize = 10_000;

/// The first line of a location.
struct Excerpt {
    source: String,
    underlined: Range<usize>,
}

fn excerpt(location: &Location) -> Option<Excerpt> {
    let line = location.file.line_around(location.span.start());
    let bytes = location.file.slice(line).trim_ascii_end();
    if bytes.len() > MAX_LINE_BYTES {
        return None;
    }
    let source = text::without_secrets(&String::from_utf8_lossy(bytes)).into_owned();
    // Bytes that are not UTF-8 grow when they are replaced, which moves what follows them.
    let offset_in_source = |offset_in_file: usize| {
        let offset_in_line = offset_in_file.saturating_sub(line.start()).min(bytes.len());
        let before = String::from_utf8_lossy(&bytes[..offset_in_line]);
        source.floor_char_boundary(before.len())
    };
    let underlined = offset_in_source(location.span.start())..offset_in_source(location.span.end());
    Some(Excerpt { source, underlined })
}

fn snippet(finding: &Finding) -> String {
    let style = if finding.level == Level::Error {
        Style::ERROR
    } else {
        Style::WARNING
    };
    let path = text::escape_controls(&text::path(&finding.path)).into_owned();
    let message = text::escape_controls(&finding.message);
    let mut group = Group::with_title(style.primary_title(message).id(finding.rule));
    if let Some(excerpt) = finding.location.as_ref().and_then(excerpt) {
        let source = Snippet::source(excerpt.source)
            .line_start(finding.line)
            .path(path)
            .annotation(AnnotationKind::Primary.span(excerpt.underlined));
        group = group.element(source);
    } else {
        group = group.element(Origin::path(path).line(finding.line));
    }
    for note in &finding.notes {
        group = group.element(Style::NOTE.message(text::escape_controls(note)));
    }
    if let Some(help) = &finding.help {
        group = group.element(Style::HELP.message(text::escape_controls(help)));
    }
    Renderer::styled().render(&[group]) + "\n\n"
}

/// The end of the last line, which says what `fix` would do.
fn fixable(findings: &[Finding]) -> String {
    let mut safe_count = 0;
    let mut unsafe_count = 0;
    for fix in findings.iter().filter_map(|finding| finding.fix.as_ref()) {
        if fix.is_safe {
            safe_count += 1;
        } else {
            unsafe_count += 1;
        }
    }
    match (safe_count, unsafe_count) {
        (0, 0) => String::new(),
        (_, 0) => format!("; `tfguard fix` fixes {safe_count}"),
        (0, _) => format!("; `tfguard fix --unsafe` fixes {unsafe_count}"),
        _ => format!("; `tfguard fix` fixes {safe_count}, and {unsafe_count} more with --unsafe"),
    }
}

pub(super) fn render(report: &Report) -> String {
    let mut output: String = report
        .findings
        .par_iter()
        .take(MAX_SHOWN)
        .map(snippet)
        .collect();
    for note in &report.notes {
        output += &format!("note: {}\n", text::escape_controls(note));
    }
    if report.findings.len() > MAX_SHOWN {
        output += &format!(
            "note: only the first {MAX_SHOWN} findings are shown; --format json has all\n"
        );
    }
    format!("{output}{}{}\n", report.tally(), fixable(&report.findings))
}
