//! Adds and removes text so that it looks as if the file's author had typed it.

use super::Edit;
use crate::hcl::{File, Item, Location, Span, Value};
use crate::text;

/// The blanks that start the line, if nothing else precedes the offset on it.
fn own_line_indent(file: &File, offset: usize) -> Option<&str> {
    let before = file.word(Span::new(file.line_around(offset).start(), offset));
    (before.len() == offset - file.line_around(offset).start() && before.trim().is_empty())
        .then_some(before)
}

pub fn indent_at(file: &File, offset: usize) -> &str {
    let line = file.line_around(offset);
    let blanks = file
        .slice(line)
        .iter()
        .take_while(|byte| matches!(byte, b' ' | b'\t'))
        .count();
    file.word(Span::new(line.start(), line.start() + blanks))
}

/// One level of the file's indentation.
pub fn indent_unit(block: Item<'_>) -> &str {
    let inner = block
        .file
        .items()
        .flat_map(Item::items)
        .find_map(|item| own_line_indent(block.file, item.head().span.start()));
    inner.filter(|indent| !indent.is_empty()).unwrap_or("  ")
}

/// Adds lines, indented by two spaces a level, at the end of a block in native syntax.
pub fn append_to_block(block: Item, lines: &str) -> Vec<Edit> {
    let (file, body) = (block.file, block.value().span);
    let (outer, unit) = (
        indent_at(file, block.head().span.start()),
        indent_unit(block),
    );
    let indent = |line: &str| {
        let words = line.trim_start();
        if words.is_empty() {
            "\n".into()
        } else {
            format!(
                "{outer}{}{words}\n",
                unit.repeat(1 + (line.len() - words.len()) / 2)
            )
        }
    };
    let lines: String = lines.lines().map(indent).collect();
    let (start, brace) = (body.start() + 1, body.end() - 1);
    if own_line_indent(file, brace).is_some() {
        return vec![Edit::insert_before(
            &file.location(file.line_around(brace)),
            lines,
        )];
    }
    let inside = &file.bytes[start..brace];
    let content_end = start + inside.trim_ascii_end().len();
    let mut edits = vec![Edit::replace(
        file.location(Span::new(content_end, brace)),
        format!("\n{lines}{outer}"),
    )];
    if let Some(only) = block
        .items()
        .next()
        .map(|item| item.head().span.start())
        .filter(|&only| file.line_of(only) == file.line_of(start))
    {
        let gap = Span::new(start + file.bytes[start..only].trim_ascii_end().len(), only);
        edits.push(Edit::replace(
            file.location(gap),
            format!("\n{outer}{unit}"),
        ));
    }
    edits
}

/// Adds a key to an object in either syntax, after the key `after` or else last.
pub fn add_member(object: Value, after: &str, key: &str, value: &str) -> Option<Edit> {
    let (file, members) = (object.file, object.members()?);
    let member = if file.is_json {
        format!("{}: {value}", text::hcl_string(key))
    } else {
        format!("{key} = {value}")
    };
    let Some((last_key, last_value)) = members
        .iter()
        .find(|(key, _)| key.key() == after)
        .or(members.last())
    else {
        let brace = object.span.end() - 1;
        return Some(match own_line_indent(file, brace) {
            Some(indent) => Edit::insert_before(
                &file.location(file.line_around(brace)),
                format!("{indent}  {member}\n"),
            ),
            None => {
                let content_end = object.span.start()
                    + file.bytes[object.span.start()..brace]
                        .trim_ascii_end()
                        .len();
                Edit::replace(
                    file.location(Span::new(content_end, brace)),
                    format!(" {member} "),
                )
            }
        });
    };
    let end = last_value.span.end();
    let line = file.line_around(end);
    let rest = file.bytes[end..line.end()].trim_ascii();
    let comment = rest.strip_prefix(b",").unwrap_or(rest).trim_ascii();
    let ends_its_line =
        comment.is_empty() || comment.starts_with(b"#") || comment.starts_with(b"//");
    Some(match own_line_indent(file, last_key.span.start()) {
        Some(indent) if file.is_json => {
            Edit::insert_after(&last_value.location(), format!(",\n{indent}{member}"))
        }
        Some(indent) if ends_its_line => Edit::insert_after(
            &file.location(line),
            format!(
                "{indent}{member}{}\n",
                if rest.starts_with(b",") { "," } else { "" }
            ),
        ),
        _ => Edit::insert_after(&last_value.location(), format!(", {member}")),
    })
}

/// Adds a block at the end of a file, after an empty line.
pub fn append_to_file(file: &std::sync::Arc<File>, block: &str) -> Edit {
    let trailing = &file.bytes[file.bytes.trim_ascii_end().len()..];
    let newlines = trailing.iter().filter(|&&byte| byte == b'\n').count();
    let gap = if file
        .slice(Span::new(file.line_span(1).start(), file.bytes.len()))
        .trim_ascii()
        .is_empty()
    {
        0
    } else {
        2usize.saturating_sub(newlines)
    };
    Edit::replace(
        file.location(Span::empty(file.bytes.len())),
        "\n".repeat(gap) + block,
    )
}

pub fn remove(location: &Location) -> Edit {
    let (file, span) = (&location.file, location.span);
    let (first, last) = (file.line_around(span.start()), file.line_around(span.end()));
    let (before, after) = (
        &file.bytes[first.start()..span.start()],
        &file.bytes[span.end()..last.end()],
    );
    let is_blank = |line: Span| file.slice(line).trim_ascii().is_empty();
    let removed = match (
        before.trim_ascii().is_empty(),
        after.trim_ascii().is_empty(),
    ) {
        (true, true) => {
            let (previous, next) = (
                file.line_around(first.start().saturating_sub(1)),
                file.line_span(file.line_of(span.end()) + 1),
            );
            let opens = is_blank(previous) || file.slice(previous).trim_ascii_end().ends_with(b"{");
            let closes = next.range().is_empty() || file.slice(next).trim_ascii() == b"}";
            // One of the empty lines around it goes too, where it would separate nothing.
            match (is_blank(previous) && closes, opens && is_blank(next)) {
                (true, _) => previous.to(last),
                (_, true) => first.to(next),
                _ => first.to(last),
            }
        }
        (alone, _) => Span::new(
            if alone {
                span.start()
            } else {
                first.start() + before.trim_ascii_end().len()
            },
            span.end()
                + after
                    .iter()
                    .take_while(|byte| matches!(byte, b' ' | b'\t'))
                    .count(),
        ),
    };
    Edit::replace(file.location(removed), "")
}
