//! Reads HCL and its JSON form into an outline of blocks and attributes, each with its span.
//!
//! Expressions stay unparsed until somebody asks `expr` for one, so an odd expression cannot hide the
//! block around it, and memory stays proportional to the file.

pub mod eval;
pub mod expr;
mod item;
mod json;
mod lexer;
mod read;
mod scan;
mod traversal;
mod value;

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use item::{Item, Items};
pub use lexer::{Kind, Lexer, Token, is_identifier};
pub use read::{
    allow_reading, confine_reading_to, is_reading_confined, may_read, read_at_most, read_bytes,
    read_users_own,
};
pub use traversal::Traversal;
pub use value::Value;

use crate::text;

const BOM: &[u8] = b"\xEF\xBB\xBF";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    /// Offsets fit, because no file is larger than `MAX_FILE_BYTES`.
    pub fn new(start: usize, end: usize) -> Self {
        Self {
            start: start as u32,
            end: end as u32,
        }
    }
    pub fn empty(offset: usize) -> Self {
        Self::new(offset, offset)
    }
    pub fn start(self) -> usize {
        self.start as usize
    }
    pub fn end(self) -> usize {
        self.end as usize
    }
    pub fn to(self, last: Span) -> Self {
        Self {
            start: self.start,
            end: last.end,
        }
    }
    pub fn contains(self, inner: Span) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }
    pub fn range(self) -> Range<usize> {
        self.start()..self.end()
    }
}

/// One block or attribute. A block's descendants follow it, up to the index `end`.
#[derive(Debug)]
struct Node {
    name: Span,
    /// An attribute's expression, or a block's body with its braces.
    value: Span,
    end: u32,
    first_label: u32,
    label_count: u8,
    is_block: bool,
}

#[derive(Debug, Default)]
struct Outline {
    nodes: Vec<Node>,
    labels: Vec<Span>,
}

impl Outline {
    fn push_attribute(&mut self, name: Span, value: Span) {
        self.nodes.push(Node {
            name,
            value,
            end: self.nodes.len() as u32 + 1,
            first_label: 0,
            label_count: 0,
            is_block: false,
        });
    }
}

#[derive(Debug)]
struct SyntaxError {
    offset: usize,
    cause: String,
}

/// A file that could not be read, or that does not say what it must.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError {
    pub path: PathBuf,
    pub line: usize,
    pub cause: String,
}

impl ReadError {
    pub fn whole_file(path: &Path, cause: impl fmt::Display) -> Self {
        Self {
            path: path.into(),
            line: 1,
            cause: cause.to_string(),
        }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{}:{}: {}",
            text::path(&self.path),
            self.line,
            self.cause
        )
    }
}

impl std::error::Error for ReadError {}

#[derive(Debug)]
pub struct File {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    pub is_json: bool,
    /// For a file that Terragrunt would write, or that stands for a Stack's, what gives its text.
    pub generated_at: Option<Location>,
    /// The text of such a file, which knows where its parts are written.
    pub generated_text: Option<eval::Text>,
    outline: Outline,
    line_starts: OnceLock<Vec<u32>>,
    /// The indexes of the top-level items.
    top_level: OnceLock<Vec<usize>>,
}

impl File {
    pub fn read(path: &Path) -> Result<Arc<Self>, ReadError> {
        let bytes = read_bytes(path).map_err(|error| ReadError::whole_file(path, error))?;
        Self::parse(path, bytes)
    }

    pub fn parse(path: &Path, bytes: Vec<u8>) -> Result<Arc<Self>, ReadError> {
        let mut file = Self::unparsed(path, bytes);
        let outline = if file.is_json {
            json::outline(&file.bytes)
        } else {
            scan::outline(&file.bytes)
        };
        file.outline = outline.map_err(|error| file.refusal(error))?;
        file.outline.nodes.shrink_to_fit();
        Ok(Arc::new(file))
    }

    fn refusal(&self, error: SyntaxError) -> ReadError {
        let cause = if self.bytes.contains(&0) {
            "the file holds NUL bytes, as UTF-16 does; save it as UTF-8".into()
        } else {
            error.cause
        };
        ReadError {
            path: self.path.clone(),
            line: self.line_of(error.offset),
            cause,
        }
    }

    pub fn from_generated_text(
        path: &Path,
        text: eval::Text,
        origin: Location,
    ) -> Result<Arc<Self>, ReadError> {
        let mut shared = Self::parse(path, text.as_bytes().into())?;
        let file = Arc::get_mut(&mut shared).expect("it is not shared yet");
        file.generated_at = Some(origin);
        file.generated_text = Some(text);
        Ok(shared)
    }

    /// A file with lines to point at, but no items.
    pub fn unparsed(path: &Path, bytes: Vec<u8>) -> Self {
        Self {
            path: path.into(),
            bytes,
            is_json: path
                .extension()
                .is_some_and(|extension| extension == "json"),
            generated_at: None,
            generated_text: None,
            outline: Outline::default(),
            line_starts: OnceLock::new(),
            top_level: OnceLock::new(),
        }
    }

    pub fn slice(&self, span: Span) -> &[u8] {
        &self.bytes[span.range()]
    }

    /// The text of a name or token. Only comments may hold bytes that are not UTF-8.
    pub fn word(&self, span: Span) -> &str {
        str::from_utf8(self.slice(span)).unwrap_or_default()
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let first = if self.bytes.starts_with(BOM) {
                BOM.len()
            } else {
                0
            };
            let rest = memchr::memchr_iter(b'\n', &self.bytes).map(|newline| newline + 1);
            [first]
                .into_iter()
                .chain(rest)
                .map(|start| start as u32)
                .collect()
        })
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts()
            .partition_point(|&start| start as usize <= offset)
            .max(1)
    }

    /// The span of a line, counted from 1, with its line end.
    pub fn line_span(&self, line: usize) -> Span {
        let start_of = |index| {
            self.line_starts()
                .get(index)
                .map_or(self.bytes.len(), |&start: &u32| start as usize)
        };
        Span::new(start_of(line.saturating_sub(1)), start_of(line.max(1)))
    }

    pub fn line_around(&self, offset: usize) -> Span {
        self.line_span(self.line_of(offset))
    }

    pub fn location(self: &Arc<Self>, span: Span) -> Location {
        Location {
            file: self.clone(),
            span,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Location {
    pub file: Arc<File>,
    pub span: Span,
}

impl Location {
    pub fn line(&self) -> usize {
        self.file.line_of(self.span.start())
    }

    pub fn covers_line(&self, line: usize) -> bool {
        (self.line()..=self.file.line_of(self.span.end())).contains(&line)
    }

    /// The place that a person would edit. For generated code, that is where its text is written.
    pub fn as_written(&self) -> Location {
        let Some(origin) = &self.file.generated_at else {
            return self.clone();
        };
        let text = self.file.generated_text.as_ref();
        let place = text.and_then(|text| text.place_of(self.span.range()));
        place.unwrap_or_else(|| origin.clone())
    }

    pub fn error(&self, cause: impl Into<String>) -> ReadError {
        let written = self.as_written();
        ReadError {
            path: written.file.path.clone(),
            line: written.line(),
            cause: cause.into(),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let written = self.as_written();
        write!(f, "{}:{}", text::path(&written.file.path), written.line())
    }
}
