//! A text as it stands in a file, and how a change to it is written there.

use std::ops::Range;
use std::sync::Arc;

use crate::hcl::{File, Kind, Lexer, Location, Span};
use crate::text::{self, pattern};

pub struct Literal {
    location: Location,
    syntax: Syntax,
}

#[derive(PartialEq)]
enum Syntax {
    /// A file that is read as it is.
    Verbatim,
    /// A string of YAML or JSON that has no escapes. The location leaves out its quotes.
    Scalar,
    Template(Run),
}

/// The text between two interpolations of the template at the literal's location.
#[derive(PartialEq)]
pub(super) struct Run {
    pub decoded: String,
    /// How many runs the template has before it.
    pub position: usize,
    /// The template has nothing else.
    pub is_alone: bool,
    /// The template is a whole file, with no quotes around it.
    pub is_bare: bool,
}

/// Where the characters of a run are in its file.
struct Alignment {
    /// One for each byte, and one for the end.
    offsets: Vec<usize>,
    /// What `<<-` strips from each line.
    margin: String,
}

impl Literal {
    pub(super) fn whole_file(file: &Arc<File>) -> Self {
        Self {
            location: file.location(Span::new(0, file.bytes.len())),
            syntax: Syntax::Verbatim,
        }
    }

    pub(super) fn in_template(location: Location, run: Run) -> Self {
        let syntax = Syntax::Template(run);
        Self { location, syntax }
    }

    /// A string of the data file that this is. `None` for any other literal.
    pub(super) fn scalar(&self, range: Range<usize>) -> Option<Self> {
        if self.syntax != Syntax::Verbatim {
            return None;
        }
        Some(Self {
            location: self.place_of(range)?,
            syntax: Syntax::Scalar,
        })
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.location.file, &other.location.file)
            && self.location.span == other.location.span
            && self.syntax == other.syntax
    }

    /// Whether it is one line that is a value of its own, and not the text around such values.
    pub fn is_constant(&self) -> bool {
        match &self.syntax {
            Syntax::Scalar => true,
            Syntax::Verbatim => !self.location.file.bytes.trim_ascii().contains(&b'\n'),
            Syntax::Template(run) => run.is_alone && !run.decoded.trim().contains('\n'),
        }
    }

    /// Where a range of its text is in the file.
    pub fn place_of(&self, range: Range<usize>) -> Option<Location> {
        let start = self.location.span.start();
        let span = match &self.syntax {
            Syntax::Verbatim | Syntax::Scalar => Span::new(start + range.start, start + range.end),
            Syntax::Template(run) => {
                let offsets = self.align(run)?.offsets;
                Span::new(offsets[range.start], offsets[range.end])
            }
        };
        Some(self.location.file.location(span))
    }

    /// What to write where, so that a range of its text reads `new`.
    pub fn replacement(&self, range: Range<usize>, new: &str) -> Option<(Location, String)> {
        let place = self.place_of(range.clone())?;
        match &self.syntax {
            Syntax::Verbatim => Some((place, new.into())),
            Syntax::Scalar => self.scalar_replacement(place, range, new),
            Syntax::Template(run) if self.has_backslash_escapes(run) => {
                let quoted = text::hcl_string(new);
                Some((place, quoted[1..quoted.len() - 1].into()))
            }
            Syntax::Template(run) => {
                let escaped = new.replace("${", "$${").replace("%{", "%%{");
                Some((place, with_margin(&escaped, &self.align(run)?.margin)))
            }
        }
    }

    /// A scalar without quotes gets them if YAML would read its new text as something else.
    fn scalar_replacement(
        &self,
        place: Location,
        range: Range<usize>,
        new: &str,
    ) -> Option<(Location, String)> {
        if new.contains(['"', '\'', '\\', '\n']) {
            return None;
        }
        let Location { file, span } = &self.location;
        let mut whole = file.word(*span).to_owned();
        whole.replace_range(range, new);
        let is_quoted = matches!(file.bytes[..span.start()].last(), Some(b'"' | b'\''));
        let is_plain = pattern!(r"^[\w~](?:[\w.:/@?=&+~>-]| \d)*\w$").is_match(&whole);
        if is_quoted || is_plain && whole.parse::<f64>().is_err() {
            return Some((place, new.into()));
        }
        Some((self.location.clone(), serde_json::to_string(&whole).ok()?))
    }

    fn has_backslash_escapes(&self, run: &Run) -> bool {
        !run.is_bare
            && self
                .location
                .file
                .slice(self.location.span)
                .starts_with(b"\"")
    }

    fn span_of(&self, run: &Run) -> Option<Span> {
        let Location { file, span } = &self.location;
        let tokens = match (run.is_bare, file.is_json) {
            (true, _) => Lexer::bare_template(&file.bytes, *span),
            (false, true) => {
                Lexer::bare_template(&file.bytes, Span::new(span.start() + 1, span.end() - 1))
            }
            (false, false) => Lexer::within(&file.bytes, *span),
        };
        let mut runs: Vec<Span> = Vec::new();
        for token in tokens.filter(|token| token.kind == Kind::Text && token.depth == 1) {
            match runs.last_mut() {
                Some(last) if last.end() == token.span.start() => *last = last.to(token.span),
                _ => runs.push(token.span),
            }
        }
        runs.get(run.position).copied()
    }

    /// The decoded text is the written one, less what escapes, `~` and `<<-` take away.
    fn align(&self, run: &Run) -> Option<Alignment> {
        let file = &self.location.file;
        let span = self.span_of(run)?;
        let has_escapes = self.has_backslash_escapes(run);
        let mut rest = file.word(span);
        let mut offsets = Vec::new();
        let mut margin = String::new();
        for (index, wanted) in run.decoded.char_indices() {
            loop {
                if file.bytes[..span.end() - rest.len()].ends_with(b"\n") {
                    let stripped = indent_of(rest).saturating_sub(indent_of(&run.decoded[index..]));
                    if stripped > 0 {
                        margin = rest[..stripped].into();
                        rest = &rest[stripped..];
                    }
                }
                let offset = span.end() - rest.len();
                let (found, length) = next_character(rest, has_escapes)?;
                rest = &rest[length..];
                if found == wanted {
                    offsets.extend(std::iter::repeat_n(offset, wanted.len_utf8()));
                    break;
                }
            }
        }
        offsets.push(span.end() - rest.len());
        Some(Alignment { offsets, margin })
    }
}

fn indent_of(text: &str) -> usize {
    text.len() - text.trim_start_matches([' ', '\t']).len()
}

/// The character that a text starts with, and how many bytes it is written with.
fn next_character(written: &str, has_escapes: bool) -> Option<(char, usize)> {
    let first = written.chars().next()?;
    let code_point = |end| char::from_u32(u32::from_str_radix(written.get(2..end)?, 16).ok()?);
    Some(match written.as_bytes() {
        [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => (first, 2),
        [b'\\', escape, ..] if has_escapes => match escape {
            b'n' => ('\n', 2),
            b'r' => ('\r', 2),
            b't' => ('\t', 2),
            b'u' => (code_point(6)?, 6),
            b'U' => (code_point(10)?, 10),
            b'"' | b'\\' | b'/' => (*escape as char, 2),
            _ => return None,
        },
        _ => (first, first.len_utf8()),
    })
}

/// Indents each line after the first, unless it is blank.
fn with_margin(text: &str, margin: &str) -> String {
    let mut indented = String::new();
    for (index, character) in text.char_indices() {
        indented.push(character);
        if character == '\n' && !text[index + 1..].starts_with(['\r', '\n']) {
            indented += margin;
        }
    }
    indented
}
