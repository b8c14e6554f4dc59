//! Puts new code where its author would have, in native syntax.

use super::fold::Term;
use crate::edit::Edit;
use crate::hcl::{Item, Kind, Lexer, Span};
use crate::rewrite::indent;

/// Where the next line starts, after an offset inside a block and any comments that follow it.
pub(super) fn next_line(block: Item, offset: usize) -> Option<usize> {
    let rest = Span::new(offset, block.value().span.end() - 1);
    let token = Lexer::within(&block.file.bytes, rest).find(|token| token.kind != Kind::Comment)?;
    if token.kind != Kind::Newline {
        return None;
    }
    Some(token.span.end())
}

/// The comment that ends an item's line, with the blanks before it.
pub(super) fn comment_after(parent: Item, item: Item) -> Option<Span> {
    let start = item.whole().span.end();
    let rest = item.file.slice(Span::new(start, next_line(parent, start)?));
    let length = rest.trim_ascii_end().len();
    if length == 0 {
        return None;
    }
    Some(Span::new(start, start + length))
}

/// An item with the comments on the lines right above it.
pub(super) fn with_comments_above(parent: Item, item: Item) -> Span {
    let whole = item.whole().span;
    let Some(gap_start) = end_of_previous(parent, item) else {
        return whole;
    };
    let gap = item.file.word(Span::new(gap_start, whole.start()));
    let above = last_paragraph(gap).trim_start();
    Span::new(whole.start() - above.len(), whole.end())
}

/// The lines after the last empty one, unless that lies inside a comment.
pub(super) fn last_paragraph(text: &str) -> &str {
    if text.contains("*/") {
        return text;
    }
    let mut start = 0;
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        offset += line.len();
        if line.ends_with('\n') && line.trim().is_empty() {
            start = offset;
        }
    }
    &text[start..]
}

/// A block that is there only while a condition holds. The body has its braces.
pub(super) fn optional_block(name: &str, condition: Term, body: &str) -> String {
    let [one, none] = ["[1]", "[]"].map(|list| Term::simple(list.into()));
    // The iterator must hide no name that the body reads.
    let mut iterator = name.to_owned();
    while body.contains(&format!("{iterator}.")) {
        iterator += "_switch";
    }
    dynamic_block(name, &condition.choose(one, none).code, &iterator, body)
}

pub(super) fn dynamic_block(name: &str, collection: &str, iterator: &str, body: &str) -> String {
    let mut text = format!("dynamic \"{name}\" {{\nfor_each = {collection}\n");
    if iterator != name {
        text += &format!("iterator = {iterator}\n");
    }
    format!("{text}content {body}\n}}")
}

/// Where the line after the previous item starts, or after the block's opening brace.
pub(super) fn end_of_previous(parent: Item, item: Item) -> Option<usize> {
    let earlier = parent.items().take_while(|other| other.index < item.index);
    next_line(parent, end_of(parent, earlier.last()))
}

fn end_of(parent: Item, item: Option<Item>) -> usize {
    match item {
        Some(item) => item.value().span.end(),
        None => parent.value().span.start() + 1,
    }
}

/// Adds an argument after those that open the block.
pub(super) fn add_argument(block: Item, code: &str) -> Edit {
    let on_one_line = |item: &Item| !item.is_block() && !item.value().bytes().contains(&b'\n');
    insert(block, block.items().take_while(on_one_line).last(), code)
}

/// Adds a block after all that the provider gets.
pub(super) fn add_block(block: Item, code: &str) -> Edit {
    let is_trailing_meta = |item: &Item| item.is("lifecycle") || item.is("depends_on");
    match block.items().filter(|item| !is_trailing_meta(item)).last() {
        Some(last) => insert(block, Some(last), &format!("\n{code}")),
        None => insert(block, None, code),
    }
}

fn insert(block: Item, after: Option<Item>, code: &str) -> Edit {
    let Some(offset) = next_line(block, end_of(block, after)) else {
        return spread(block, &format!("{}\n{code}", inside(block)));
    };
    let location = block.file.location(Span::empty(offset));
    Edit::replace(location, indent::inside(block, code))
}

/// Puts lines in the place of an item.
pub(super) fn replace(parent: Item, item: Item, code: &str) -> Edit {
    if code.contains('\n') && end_of_previous(parent, item).is_none() {
        let written = item.file.word(item.whole().span);
        return spread(parent, &inside(parent).replacen(written, code, 1));
    }
    Edit::replace(item.whole(), indent::like(item, code))
}

/// What stands between a block's braces.
pub(super) fn inside(block: Item) -> String {
    let body = block.value().source();
    body[1..body.len() - 1].trim().to_owned()
}

/// Gives a block that was on one line a body of several.
fn spread(block: Item, lines: &str) -> Edit {
    let body = format!("{{\n{}\n}}", lines.trim());
    Edit::replace(block.value().location(), indent::like(block, &body))
}
