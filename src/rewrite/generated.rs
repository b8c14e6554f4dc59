//! Carries changes to a file that Terragrunt generates back into its `generate` block.

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::edit::Edit;
use crate::edit::layout::indent_at;
use crate::hcl::{File, Location, Span};

fn without_blanks(line: &str) -> String {
    line.split_whitespace().collect()
}

/// `None` unless the lines that change stand in the block once, as they are. One with an
/// interpolation does not.
pub fn edits(origin: &Location, before: &[u8], after: &[u8]) -> Option<Vec<Edit>> {
    let file: &File = &origin.file;
    let numbers = origin.line()..=file.line_of(origin.span.end());
    let spans: Vec<Span> = numbers.map(|line| file.line_span(line)).collect();
    let written: Vec<String> = spans
        .iter()
        .map(|it| without_blanks(file.word(*it)))
        .collect();
    let old_lines: Vec<&str> = str::from_utf8(before).ok()?.lines().collect();
    let new_lines: Vec<&str> = str::from_utf8(after).ok()?.lines().collect();
    let old: Vec<String> = old_lines.iter().map(|line| without_blanks(line)).collect();
    let new: Vec<String> = new_lines.iter().map(|line| without_blanks(line)).collect();

    // For each line of the generated text, the line of the block that it is.
    let mut sources = vec![None; old.len()];
    for operation in capture_diff_slices(Algorithm::Myers, &old, &written) {
        if operation.tag() == DiffTag::Equal {
            for (line, source) in operation.old_range().zip(operation.new_range()) {
                sources[line] = Some(spans[source]);
            }
        }
    }

    let mut edits = Vec::new();
    for operation in capture_diff_slices(Algorithm::Myers, &old, &new) {
        if operation.tag() == DiffTag::Equal {
            continue;
        }
        let changed = operation.old_range();
        // New lines go before the next old one.
        let first = (*sources.get(changed.start)?)?;
        let mut span = Span::empty(first.start());
        for line in changed.clone() {
            let source = sources[line]?;
            if source.start() != span.end() {
                return None;
            }
            span = span.to(source);
        }
        // What `<<-` strips.
        let own_indent =
            old_lines[changed.start].len() - old_lines[changed.start].trim_start().len();
        let indent = indent_at(file, first.start());
        let margin = &indent[..indent.len().saturating_sub(own_indent)];
        let mut text = String::new();
        for line in &new_lines[operation.new_range()] {
            let escaped = line.replace("${", "$${").replace("%{", "%%{");
            text += &format!("{margin}{escaped}\n");
        }
        edits.push(Edit::replace(origin.file.location(span), text));
    }
    Some(edits)
}
