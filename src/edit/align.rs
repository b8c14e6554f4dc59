//! The column rule of `terraform fmt`: neighbouring lines align their `=` and their comments.

use crate::hcl::{Kind, Lexer, Span};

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

/// Each line's cell. A heredoc belongs to the line that opens it.
fn cells(bytes: &[u8], column: Column) -> Vec<Option<Cell>> {
    let mut cells = Vec::new();
    let (mut line_start, mut previous_end, mut found, mut open_after) = (0, None, None, 0isize);
    for token in Lexer::new(bytes) {
        let cell = || {
            let end: usize = previous_end?;
            Some(Cell {
                gap: Span::new(end, token.span.start()),
                width: String::from_utf8_lossy(&bytes[line_start..end])
                    .chars()
                    .count(),
            })
        };
        match (token.kind, column) {
            (Kind::Newline, _) => {
                // A value that goes on in the next line takes no part.
                cells.push(
                    found
                        .take()
                        .filter(|_| matches!(column, Column::Comment) || open_after == 0),
                );
                (line_start, previous_end) = (token.span.end(), None);
                continue;
            }
            (Kind::Mark(b'='), Column::Equals) if found.is_none() => {
                (found, open_after) = (cell(), 0)
            }
            (Kind::Comment, Column::Comment) => found = cell(),
            (_, Column::Comment) => found = None,
            (Kind::Open(_), _) => open_after += 1,
            (Kind::Close(_), _) => open_after -= 1,
            _ => {}
        }
        previous_end = Some(token.span.end());
    }
    cells
}

/// The gaps that are wrong, each with its right width.
fn corrections(bytes: &[u8], column: Column) -> Vec<(Span, usize)> {
    let mut corrections = Vec::new();
    for group in cells(bytes, column).split(Option::is_none) {
        let widest = group
            .iter()
            .flatten()
            .map(|cell| cell.width)
            .max()
            .unwrap_or(0);
        let gaps = group
            .iter()
            .flatten()
            .map(|cell| (cell.gap, widest - cell.width + 1));
        corrections.extend(gaps.filter(|(gap, width)| gap.range().len() != *width));
    }
    corrections
}

/// Aligns the edited text again, in each column that was aligned throughout before the edit.
pub(super) fn keep_alignment(before: &[u8], mut after: Vec<u8>) -> Vec<u8> {
    for column in [Column::Equals, Column::Comment] {
        if corrections(before, column).is_empty() {
            let gaps = corrections(&after, column)
                .into_iter()
                .map(|(gap, width)| (gap, " ".repeat(width)));
            after = super::splice::splice(&after, gaps);
        }
    }
    after
}
