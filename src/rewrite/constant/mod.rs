//! Changes an evaluated text where it is written: in a local, an included file or a file of data.

mod module_version;

use std::ops::Range;

pub use module_version::{set_revision, set_version};

use crate::edit::Edit;
use crate::hcl::eval::{Piece, Text};
use crate::text::pattern;

/// Makes a whole text read `new`. `None` if a part that must change is computed.
pub fn replace(text: &Text, new: &str) -> Option<Vec<Edit>> {
    replace_part(text, 0..text.len(), new, Constants::MayChange)
}

/// A constant may have other readers, which a change to anything but a version would harm.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Constants {
    MayChange,
    Stay,
}

fn words(text: &str) -> Vec<&str> {
    let word = pattern!(r"(?s)[0-9]+|[A-Za-z_]+|.");
    word.find_iter(text).map(|found| found.as_str()).collect()
}

pub(super) fn replace_part(
    text: &Text,
    range: Range<usize>,
    new: &str,
    constants: Constants,
) -> Option<Vec<Edit>> {
    let (old_words, new_words) = (words(&text[range.clone()]), words(new));
    let (mut old, mut new) = (old_words.as_slice(), new_words.as_slice());
    let mut start = range.start;
    while !old.is_empty() && old.first() == new.first() {
        start += old[0].len();
        (old, new) = (&old[1..], &new[1..]);
    }
    while !old.is_empty() && old.last() == new.last() {
        (old, new) = (&old[..old.len() - 1], &new[..new.len() - 1]);
    }
    if old.is_empty() && new.is_empty() {
        return Some(Vec::new());
    }
    let changed = start..start + old.concat().len();
    if let Some(edit) = edit_in_one_piece(text, changed, &new.concat(), constants) {
        return Some(vec![edit]);
    }

    // As in "${local.major}.${local.minor}", each number may have a place of its own.
    if old.len() != new.len() {
        return None;
    }
    let mut edits = Vec::new();
    for (old, new) in old.iter().zip(new) {
        if old != new {
            edits.push(edit_in_one_piece(
                text,
                start..start + old.len(),
                new,
                constants,
            )?);
        }
        start += old.len();
    }
    without_repeats(edits)
}

fn edit_in_one_piece(
    text: &Text,
    range: Range<usize>,
    new: &str,
    constants: Constants,
) -> Option<Edit> {
    let may_change = constants == Constants::MayChange && !new.contains('\n');
    let can_take_it = |piece: &&Piece| {
        let holds_it = piece.range.start <= range.start && range.end <= piece.range.end;
        holds_it && (may_change || !piece.literal.is_constant())
    };
    // What is added between two pieces, such as one more term of a constraint, goes to the constant.
    let pieces = text.pieces_touching(range.clone()).iter();
    let piece = pieces
        .filter(can_take_it)
        .max_by_key(|it| it.literal.is_constant())?;
    let in_literal = piece.in_literal(range.start)..piece.in_literal(range.end);
    let (location, written) = piece.literal.replacement(in_literal, new)?;
    Some(Edit::replace(location, written))
}

/// A constant that is read twice is changed once. `None` if its readers want different texts.
pub fn without_repeats(edits: Vec<Edit>) -> Option<Vec<Edit>> {
    let mut distinct: Vec<Edit> = Vec::new();
    for edit in edits {
        let has_its_place = |other: &&Edit| {
            other.path() == edit.path() && other.location.span == edit.location.span
        };
        match distinct.iter().find(has_its_place) {
            None => distinct.push(edit),
            Some(other) if other.text == edit.text => {}
            Some(_) => return None,
        }
    }
    Some(distinct)
}
