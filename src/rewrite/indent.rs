//! Indents new and moved code as `terraform fmt` would.

use crate::edit::layout::{indent_at, indent_unit};
use crate::hcl::{Item, Kind, Lexer};

/// Indents code that takes the place of an item, and so starts where that starts.
pub fn like(item: Item, code: &str) -> String {
    let outer = indent_at(item.file, item.head().span.start());
    indented(code, outer, indent_unit(item))
}

/// Indents whole lines for the body of a block.
pub fn inside(block: Item, code: &str) -> String {
    let unit = indent_unit(block);
    let outer = indent_at(block.file, block.head().span.start()).to_owned() + unit;
    let lines = indented(code, &outer, unit);
    if code.starts_with('\n') {
        return lines + "\n";
    }
    format!("{outer}{lines}\n")
}

/// A line that opens more brackets than it closes indents the next lines by one level, however
/// many they are. The text of a heredoc stays as it is.
fn indented(code: &str, outer: &str, unit: &str) -> String {
    let mut text = String::new();
    // For each level, how many brackets opened it.
    let mut levels: Vec<isize> = Vec::new();
    for (line, opened) in lines(code) {
        let mut closed = -opened;
        while closed > 0
            && let Some(level) = levels.pop()
        {
            if level > closed {
                levels.push(level - closed);
            }
            closed -= level;
        }
        let line = line.trim_start_matches([' ', '\t']);
        if !text.is_empty() && !line.trim().is_empty() {
            text += outer;
            text += &unit.repeat(levels.len());
        }
        text += line;
        if opened > 0 {
            levels.push(opened);
        }
    }
    text
}

/// Each line, with how many more brackets it opens than it closes.
fn lines(code: &str) -> Vec<(&str, isize)> {
    let mut lines = Vec::new();
    let mut start = 0;
    let mut opened = 0;
    for token in Lexer::new(code.as_bytes()) {
        match token.kind {
            Kind::Open(b'"' | b'<') | Kind::Close(b'"' | b'<') => {}
            Kind::Open(_) => opened += 1,
            Kind::Close(_) => opened -= 1,
            Kind::Newline => {
                lines.push((&code[start..token.span.end()], opened));
                start = token.span.end();
                opened = 0;
            }
            _ => {}
        }
    }
    lines.push((&code[start..], opened));
    lines
}
