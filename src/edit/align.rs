//! The column rule of `terraform fmt`: neighbouring lines align their `=` and their comments.

use super::splice::splice;
use crate::hcl::{Kind, Lexer, Span, Token};

/// The blanks before a token that is aligned, and the width of what precedes them.
#[derive(Clone, Copy)]
struct Cell {
    gap: Span,
    width: usize,
}

#[derive(Clone, Copy)]
enum Column {
    Equals,
    Comment,
}

/// The tokens of one line, without its end. A heredoc belongs to the line that opens it.
struct Line {
    start: usize,
    tokens: Vec<Token>,
}

fn lines(bytes: &[u8]) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut start = 0;
    let mut tokens = Vec::new();
    for token in Lexer::new(bytes) {
        if token.kind == Kind::Newline {
            let tokens = std::mem::take(&mut tokens);
            lines.push(Line { start, tokens });
            start = token.span.end();
        } else {
            tokens.push(token);
        }
    }
    lines
}

impl Line {
    /// The index of the token that lies in a column.
    fn aligned_token(&self, bytes: &[u8], column: Column) -> Option<usize> {
        match column {
            Column::Comment => {
                let last = self.tokens.last()?;
                // `terraform fmt` does not align a `/* */`.
                if last.kind != Kind::Comment || bytes[last.span.range()].starts_with(b"/*") {
                    return None;
                }
                Some(self.tokens.len() - 1)
            }
            Column::Equals => {
                let is_equals = |token: &Token| token.kind == Kind::Mark(b'=');
                let index = self.tokens.iter().position(is_equals)?;
                // A value that goes on in the next line takes no part.
                if !is_balanced(&self.tokens[index..]) {
                    return None;
                }
                Some(index)
            }
        }
    }

    fn cell(&self, bytes: &[u8], column: Column) -> Option<Cell> {
        let index = self.aligned_token(bytes, column)?;
        let previous_end = self.tokens[..index].last()?.span.end();
        let before = String::from_utf8_lossy(&bytes[self.start..previous_end]);
        Some(Cell {
            gap: Span::new(previous_end, self.tokens[index].span.start()),
            width: before.chars().count(),
        })
    }
}

fn is_balanced(tokens: &[Token]) -> bool {
    let mut depth = 0isize;
    for token in tokens {
        match token.kind {
            Kind::Open(_) => depth += 1,
            Kind::Close(_) => depth -= 1,
            _ => {}
        }
    }
    depth == 0
}

/// The gaps that are wrong, each with the blanks that belong there.
fn corrections(bytes: &[u8], column: Column) -> Vec<(Span, String)> {
    let lines = lines(bytes);
    let cells: Vec<Option<Cell>> = lines.iter().map(|line| line.cell(bytes, column)).collect();
    let mut corrections = Vec::new();
    for neighbours in cells.split(Option::is_none) {
        let widths = neighbours.iter().flatten().map(|cell| cell.width);
        let widest = widths.max().unwrap_or(0);
        for cell in neighbours.iter().flatten() {
            let blanks = widest - cell.width + 1;
            if cell.gap.range().len() != blanks {
                corrections.push((cell.gap, " ".repeat(blanks)));
            }
        }
    }
    corrections
}

/// Aligns the edited text again, in each column that was aligned throughout before the edit.
pub(super) fn keep_alignment(before: &[u8], mut after: Vec<u8>) -> Vec<u8> {
    for column in [Column::Equals, Column::Comment] {
        if corrections(before, column).is_empty() {
            after = splice(&after, corrections(&after, column));
        }
    }
    after
}
