//! Adds and removes text so that it looks as if the file's author had typed it.

use std::sync::Arc;

use super::Edit;
use crate::hcl::{File, Item, Location, Span, Value};
use crate::text;

fn is_blank(bytes: &[u8]) -> bool {
    bytes.trim_ascii().is_empty()
}

fn leading_blanks(bytes: &[u8]) -> usize {
    let blanks = bytes.iter().take_while(|byte| matches!(byte, b' ' | b'\t'));
    blanks.count()
}

/// The white space that ends a span.
fn trailing_space(file: &File, span: Span) -> Span {
    let content = file.slice(span).trim_ascii_end();
    Span::new(span.start() + content.len(), span.end())
}

/// The blanks that start the line, if nothing else precedes the offset on it.
fn own_line_indent(file: &File, offset: usize) -> Option<&str> {
    let before = Span::new(file.line_around(offset).start(), offset);
    if !is_blank(file.slice(before)) {
        return None;
    }
    Some(file.word(before))
}

pub fn indent_at(file: &File, offset: usize) -> &str {
    let line = file.line_around(offset);
    let blanks = leading_blanks(file.slice(line));
    file.word(Span::new(line.start(), line.start() + blanks))
}

/// One level of the file's indentation.
pub fn indent_unit(block: Item<'_>) -> &str {
    let file = block.file;
    let mut inner_items = file.items().flat_map(Item::items);
    match inner_items.find_map(|item| own_line_indent(file, item.head().span.start())) {
        Some("") | None => "  ",
        Some(indent) => indent,
    }
}

/// Turns two spaces a level into the file's own indentation, one level below `outer`.
fn indented(lines: &str, outer: &str, unit: &str) -> String {
    let mut indented = String::new();
    for line in lines.lines() {
        let words = line.trim_start();
        if !words.is_empty() {
            let level = 1 + (line.len() - words.len()) / 2;
            indented += &format!("{outer}{}{words}", unit.repeat(level));
        }
        indented.push('\n');
    }
    indented
}

/// Adds lines, indented by two spaces a level, at the end of a block in native syntax.
pub fn append_to_block(block: Item, lines: &str) -> Vec<Edit> {
    let file = block.file;
    let outer = indent_at(file, block.head().span.start());
    let unit = indent_unit(block);
    let lines = indented(lines, outer, unit);

    let body = block.value().span;
    let inside = Span::new(body.start() + 1, body.end() - 1);
    if own_line_indent(file, inside.end()).is_some() {
        let line_of_brace = file.location(file.line_around(inside.end()));
        return vec![Edit::insert_before(&line_of_brace, lines)];
    }

    // A block on one line may hold only one argument, so it is spread out.
    let before_brace = file.location(trailing_space(file, inside));
    let mut edits = vec![Edit::replace(before_brace, format!("\n{lines}{outer}"))];
    if let Some(first) = block.items().next() {
        let first_start = first.head().span.start();
        if file.line_of(first_start) == file.line_of(inside.start()) {
            let gap = trailing_space(file, Span::new(inside.start(), first_start));
            edits.push(Edit::replace(
                file.location(gap),
                format!("\n{outer}{unit}"),
            ));
        }
    }
    edits
}

/// Adds a key to an object in either syntax, after the key `after` or else last.
pub fn add_member(object: Value, after: &str, key: &str, value: &str) -> Option<Edit> {
    let members = object.members()?;
    let member = if object.file.is_json {
        format!("{}: {value}", text::hcl_string(key))
    } else {
        format!("{key} = {value}")
    };
    let named = members.iter().find(|(key, _)| key.key() == after);
    Some(match named.or(members.last()) {
        Some(&(key, value)) => add_after_member(key, value, &member),
        None => add_first_member(object, &member),
    })
}

fn add_first_member(object: Value, member: &str) -> Edit {
    let file = object.file;
    let brace = object.span.end() - 1;
    if let Some(indent) = own_line_indent(file, brace) {
        let line_of_brace = file.location(file.line_around(brace));
        return Edit::insert_before(&line_of_brace, format!("{indent}  {member}\n"));
    }
    let before_brace = trailing_space(file, Span::new(object.span.start(), brace));
    Edit::replace(file.location(before_brace), format!(" {member} "))
}

fn add_after_member(key: Value, value: Value, member: &str) -> Edit {
    let file = value.file;
    let line = file.line_around(value.span.end());
    let rest = file.bytes[value.span.end()..line.end()].trim_ascii();
    let comma = if rest.starts_with(b",") { "," } else { "" };
    let comment = rest[comma.len()..].trim_ascii();
    let ends_its_line =
        comment.is_empty() || comment.starts_with(b"#") || comment.starts_with(b"//");
    match own_line_indent(file, key.span.start()) {
        Some(indent) if file.is_json => {
            Edit::insert_after(&value.location(), format!(",\n{indent}{member}"))
        }
        Some(indent) if ends_its_line => {
            Edit::insert_after(&file.location(line), format!("{indent}{member}{comma}\n"))
        }
        _ => Edit::insert_after(&value.location(), format!(", {member}")),
    }
}

/// Adds a block at the end of a file, after an empty line.
pub fn append_to_file(file: &Arc<File>, block: &str) -> Edit {
    let end = file.location(Span::empty(file.bytes.len()));
    // The first line starts after a byte order mark.
    let content = Span::new(file.line_span(1).start(), file.bytes.len());
    if is_blank(file.slice(content)) {
        return Edit::replace(end, block);
    }
    let trailing = file.slice(trailing_space(file, content));
    let newlines = trailing.iter().filter(|&&byte| byte == b'\n').count();
    Edit::replace(end, "\n".repeat(2usize.saturating_sub(newlines)) + block)
}

/// Takes text out with the blanks around it, and with its lines if it has them to itself.
pub fn remove(location: &Location) -> Edit {
    let file = &location.file;
    let span = location.span;
    let before = Span::new(file.line_around(span.start()).start(), span.start());
    let after = Span::new(span.end(), file.line_around(span.end()).end());
    let end = span.end() + leading_blanks(file.slice(after));
    let removed = if !is_blank(file.slice(before)) {
        Span::new(trailing_space(file, before).start(), end)
    } else if !is_blank(file.slice(after)) {
        Span::new(span.start(), end)
    } else {
        whole_lines(file, span)
    };
    Edit::replace(file.location(removed), "")
}

/// A span's lines, and one of the empty lines around them where it would separate nothing.
fn whole_lines(file: &File, span: Span) -> Span {
    let first = file.line_around(span.start());
    let last = file.line_around(span.end());
    let previous = file.line_around(first.start().saturating_sub(1));
    let next = file.line_span(file.line_of(span.end()) + 1);
    let previous_text = file.slice(previous).trim_ascii();
    let next_text = file.slice(next).trim_ascii();

    let is_last_in_block = next.range().is_empty() || next_text == b"}";
    if previous_text.is_empty() && is_last_in_block {
        return previous.to(last);
    }
    let follows_a_break = previous_text.is_empty() || previous_text.ends_with(b"{");
    if follows_a_break && next_text.is_empty() {
        return first.to(next);
    }
    first.to(last)
}
