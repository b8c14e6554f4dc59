//! Findings as a compiler shows them, each with its source line.

use annotate_snippets::{AnnotationKind, Group, Origin, Renderer, Snippet};
use rayon::prelude::*;

use super::Report;
use crate::analysis::rules::Finding;
use crate::hcl::Location;
use crate::policy::Level;
use crate::text;

/// Generated files can have all their text on one line.
const MAX_LINE_BYTES: usize = 500;
const MAX_SHOWN: usize = 10_000;

/// The first line of a place, and the part of it to underline.
fn excerpt(location: &Location) -> Option<(String, std::ops::Range<usize>)> {
    let line = location.file.line_around(location.span.start());
    let bytes = Some(location.file.slice(line).trim_ascii_end())
        .filter(|bytes| bytes.len() <= MAX_LINE_BYTES)?;
    let offset = |offset: usize| {
        String::from_utf8_lossy(&bytes[..offset.saturating_sub(line.start()).min(bytes.len())])
            .len()
    };
    let source = text::without_secrets(&String::from_utf8_lossy(bytes)).into_owned();
    let marked = source.floor_char_boundary(offset(location.span.start()))
        ..source.floor_char_boundary(offset(location.span.end()));
    Some((source, marked))
}

fn snippet(finding: &Finding) -> String {
    use annotate_snippets::Level as Style;
    let style = if finding.level == Level::Error {
        Style::ERROR
    } else {
        Style::WARNING
    };
    let (path, message) = (
        text::escape_controls(&text::path(&finding.path)).into_owned(),
        text::escape_controls(&finding.message),
    );
    let group = Group::with_title(style.primary_title(message).id(finding.rule));
    let group = match finding.location.as_ref().and_then(excerpt) {
        Some((source, marked)) => group.element(
            Snippet::source(source)
                .line_start(finding.line)
                .path(path)
                .annotation(AnnotationKind::Primary.span(marked)),
        ),
        None => group.element(Origin::path(path).line(finding.line)),
    };
    let notes = finding
        .notes
        .iter()
        .map(|note| Style::NOTE.message(text::escape_controls(note)));
    let help = finding
        .help
        .iter()
        .map(|help| Style::HELP.message(text::escape_controls(help)));
    Renderer::styled().render(&[group.elements(notes.chain(help))]) + "\n\n"
}

pub(super) fn render(report: &Report) -> String {
    let mut text: String = report
        .findings
        .par_iter()
        .take(MAX_SHOWN)
        .map(snippet)
        .collect();
    let cut = (report.findings.len() > MAX_SHOWN)
        .then(|| format!("only the first {MAX_SHOWN} findings are shown; --format json has all"));
    text.extend(
        report
            .notes
            .iter()
            .chain(&cut)
            .map(|note| format!("note: {}\n", text::escape_controls(note))),
    );
    let fixes = report
        .findings
        .iter()
        .filter_map(|finding| finding.fix.as_ref());
    let (safe, all) = (
        fixes.clone().filter(|fix| fix.is_safe).count(),
        fixes.count(),
    );
    let fixable = match (safe, all - safe) {
        (0, 0) => String::new(),
        (safe, 0) => format!("; `tfguard fix` fixes {safe}"),
        (0, more) => format!("; `tfguard fix --unsafe` fixes {more}"),
        (safe, more) => format!("; `tfguard fix` fixes {safe}, and {more} more with --unsafe"),
    };
    format!("{text}{}{fixable}\n", report.tally())
}
