//! An evaluated string, which knows where each of its parts is written.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

use super::{Literal, Value, data};
use crate::hcl::{File, Location};

/// Stands for a part of a text that is unknown. It is a private-use character, so no real text has
/// it, and HCL reads it as a name, so code that holds one can still be scanned.
pub const HOLE: char = '\u{e000}';

/// A run of a text that stands in a file as it is.
#[derive(Clone)]
pub struct Piece {
    pub range: Range<usize>,
    pub literal: Arc<Literal>,
    /// Where the run starts in the literal's own text.
    pub offset: usize,
}

impl Piece {
    /// Turns an offset in the text into one in the literal.
    pub fn in_literal(&self, offset: usize) -> usize {
        self.offset + offset - self.range.start
    }

    fn is_same(&self, other: &Self) -> bool {
        self.range == other.range
            && self.offset == other.offset
            && self.literal.is_same(&other.literal)
    }
}

/// It is cheap to clone. Two are equal if they read the same, wherever they are written.
#[derive(Clone, Default)]
pub struct Text(Arc<Shared>);

#[derive(Default)]
struct Shared {
    text: String,
    /// In order. What lies between them was computed.
    pieces: Vec<Piece>,
    has_holes: bool,
    /// Many units decode one file, and get the same `Text` for it.
    as_yaml: OnceLock<Value>,
    as_json: OnceLock<Value>,
}

#[derive(Default)]
pub struct TextBuilder {
    text: String,
    pieces: Vec<Piece>,
}

impl TextBuilder {
    /// Adds what is written nowhere.
    pub fn push_str(&mut self, computed: &str) {
        self.text.push_str(computed);
    }

    pub fn push(&mut self, text: &Text) {
        self.push_slice(text, 0..text.len());
    }

    pub fn push_slice(&mut self, text: &Text, range: Range<usize>) {
        let place = |offset: usize| self.text.len() + offset - range.start;
        for piece in text.pieces_touching(range.clone()) {
            let start = piece.range.start.max(range.start);
            let end = piece.range.end.min(range.end);
            if start < end {
                self.pieces.push(Piece {
                    range: place(start)..place(end),
                    literal: piece.literal.clone(),
                    offset: piece.in_literal(start),
                });
            }
        }
        self.text.push_str(&text[range]);
    }

    pub(super) fn size(&self) -> usize {
        self.text.len() + self.pieces.len() * size_of::<Piece>()
    }

    pub fn finish(self) -> Text {
        Text(Arc::new(Shared {
            has_holes: self.text.contains(HOLE),
            text: self.text,
            pieces: self.pieces,
            ..Shared::default()
        }))
    }
}

impl Text {
    pub(super) fn written(text: &str, literal: Literal) -> Self {
        let piece = Piece {
            range: 0..text.len(),
            literal: Arc::new(literal),
            offset: 0,
        };
        let builder = TextBuilder {
            text: text.into(),
            pieces: vec![piece],
        };
        builder.finish()
    }

    /// All that a file holds. `None` unless that is UTF-8.
    pub fn of_file(file: &Arc<File>) -> Option<Self> {
        let text = str::from_utf8(&file.bytes).ok()?;
        Some(Self::written(text, Literal::whole_file(file)))
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        let mut builder = TextBuilder::default();
        builder.push_slice(self, range);
        builder.finish()
    }

    /// The slice that a method of `str` has cut out of this text.
    pub(super) fn part(&self, part: &str) -> Self {
        match part.as_ptr().addr().checked_sub(self.as_ptr().addr()) {
            Some(start) if start + part.len() <= self.len() => {
                self.slice(start..start + part.len())
            }
            _ => part.into(),
        }
    }

    pub fn has_holes(&self) -> bool {
        self.0.has_holes
    }

    pub fn pieces(&self) -> &[Piece] {
        &self.0.pieces
    }

    /// The pieces that overlap a range, or end or start at its ends.
    pub fn pieces_touching(&self, range: Range<usize>) -> &[Piece] {
        let pieces = self.pieces();
        let first = pieces.partition_point(|piece| piece.range.end < range.start);
        let end = pieces.partition_point(|piece| piece.range.start <= range.end);
        &pieces[first..end.max(first)]
    }

    /// Where a range of it is written: its first part, unless that is only a quote before a constant.
    pub fn place_of(&self, range: Range<usize>) -> Option<Location> {
        let touching = self.pieces_touching(range.clone()).iter();
        let mut inside =
            touching.filter(|piece| piece.range.start < range.end && range.start < piece.range.end);
        let first = inside.next()?;
        let is_quote = self.get(range.start..first.range.end) == Some("\"");
        let piece = inside.next().filter(|_| is_quote).unwrap_or(first);
        let start = piece.in_literal(range.start.max(piece.range.start));
        let end = piece.in_literal(range.end.min(piece.range.end));
        piece.literal.place_of(start..end)
    }

    /// Whether both read the same and are written in the same places.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        let (own, others) = (self.pieces(), other.pieces());
        self == other
            && own.len() == others.len()
            && own.iter().zip(others).all(|(a, b)| a.is_same(b))
    }

    pub(super) fn size(&self) -> usize {
        self.len() + size_of_val(self.pieces())
    }

    pub(super) fn as_yaml(&self) -> Value {
        self.0.as_yaml.get_or_init(|| data::yaml(self)).clone()
    }

    pub(super) fn as_json(&self) -> Value {
        self.0.as_json.get_or_init(|| data::json(self)).clone()
    }
}

impl From<&str> for Text {
    fn from(computed: &str) -> Self {
        let mut builder = TextBuilder::default();
        builder.push_str(computed);
        builder.finish()
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0.text
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || **self == **other
    }
}

impl Eq for Text {}

impl Hash for Text {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.text.hash(state);
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.text.fmt(f)
    }
}
