//! Cuts HCL into tokens. It keeps its own stack, so nesting costs no call frames.

use super::{BOM, Span, SyntaxError};

/// Stands on the stack for the opener that a bare template does not have.
const BARE_TEMPLATE: u8 = b'T';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    Number,
    Newline,
    Comment,
    /// A bracket, a quote, `<` for a heredoc or `$` for an interpolation.
    Open(u8),
    /// Carries the byte of the `Open` that it closes.
    Close(u8),
    /// Literal text inside a string or heredoc.
    Text,
    /// `=` `,` `:` or `.`
    Mark(u8),
    Operator,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
    /// How many constructs are open around the token. A bracket is outside its own pair.
    pub depth: usize,
}

pub struct Lexer<'a> {
    bytes: &'a [u8],
    position: usize,
    /// What is open, with the span of its opener. For a heredoc that is the marker.
    open: Vec<(u8, Span)>,
    pub(super) error: Option<SyntaxError>,
}

/// Whether the text can be written as a name, without quotes.
pub fn is_identifier(text: &str) -> bool {
    let starts_well = text.starts_with(|first: char| first.is_alphabetic() || first == '_');
    starts_well && text.bytes().all(is_name_byte)
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | 0x80..)
}

impl<'a> Lexer<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let start = if bytes.starts_with(BOM) { BOM.len() } else { 0 };
        Self::within(bytes, Span::new(start, bytes.len()))
    }

    pub fn within(bytes: &'a [u8], span: Span) -> Self {
        Self {
            bytes: &bytes[..span.end()],
            position: span.start(),
            open: Vec::new(),
            error: None,
        }
    }

    /// For text that is a template from its first byte to its last, as a template file is.
    pub fn bare_template(bytes: &'a [u8], span: Span) -> Self {
        let mut lexer = Self::within(bytes, span);
        lexer.open.push((BARE_TEMPLATE, Span::empty(span.start())));
        lexer
    }

    fn is_in_bare_template(&self) -> bool {
        matches!(self.open.last(), Some((BARE_TEMPLATE, _)))
    }

    fn rest(&self) -> &'a [u8] {
        &self.bytes[self.position..]
    }

    fn run_from(&self, skip: usize, accept: impl Fn(u8) -> bool) -> usize {
        skip + self.rest()[skip..]
            .iter()
            .take_while(|&&byte| accept(byte))
            .count()
    }

    fn emit(&mut self, kind: Kind, length: usize) -> Option<Token> {
        let span = Span::new(self.position, self.position + length);
        self.position += length;
        Some(Token {
            kind,
            span,
            depth: self.open.len(),
        })
    }

    fn enter(&mut self, opener: u8, length: usize) -> Option<Token> {
        let token = self.emit(Kind::Open(opener), length)?;
        self.open.push((opener, token.span));
        Some(token)
    }

    fn leave(&mut self, length: usize) -> Option<Token> {
        let (opener, _) = self.open.pop()?;
        self.emit(Kind::Close(opener), length)
    }

    fn fail(&mut self, offset: usize, cause: impl Into<String>) -> Option<Token> {
        self.error = Some(SyntaxError {
            offset,
            cause: cause.into(),
        });
        self.position = self.bytes.len();
        self.open.clear();
        None
    }

    fn never_closed(&mut self) -> Option<Token> {
        let &(opener, span) = self.open.last()?;
        let what = match opener {
            b'"' => "string".into(),
            b'<' => "heredoc".into(),
            b'$' => "interpolation".into(),
            bracket => format!("`{}`", bracket as char),
        };
        self.fail(span.start(), format!("this {what} is never closed"))
    }

    fn code(&mut self) -> Option<Token> {
        self.position += self.run_from(0, |byte| matches!(byte, b' ' | b'\t' | b'\r'));
        let rest = self.rest();
        match *rest {
            [] => self.never_closed(),
            [b'\n', ..] => self.emit(Kind::Newline, 1),
            [b'0'..=b'9', ..] => self.number(),
            [first, ..] if first != b'-' && is_name_byte(first) => {
                self.emit(Kind::Name, self.run_from(1, is_name_byte))
            }
            [b'#', ..] | [b'/', b'/', ..] => self.emit(
                Kind::Comment,
                memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
            ),
            [b'/', b'*', ..] => match memchr::memmem::find(&rest[2..], b"*/") {
                Some(end) => self.emit(Kind::Comment, end + 4),
                None => self.fail(self.position, "this comment is never closed"),
            },
            [opener @ (b'{' | b'[' | b'(' | b'"'), ..] => self.enter(opener, 1),
            [closer @ (b'}' | b']' | b')'), ..] => match (self.open.last(), closer) {
                (Some((b'{' | b'$', _)), b'}')
                | (Some((b'[', _)), b']')
                | (Some((b'(', _)), b')') => self.leave(1),
                (Some(_), _) => self.never_closed(),
                (None, _) => self.fail(
                    self.position,
                    format!("this `{}` closes nothing", closer as char),
                ),
            },
            [b'<', b'<', ..] => self.heredoc_opener(),
            [b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'=', b'>', ..] | [b':', b':', ..] => {
                self.emit(Kind::Operator, 2)
            }
            [b'&', b'&', ..] | [b'|', b'|', ..] => self.emit(Kind::Operator, 2),
            [b'.', b'.', b'.', ..] => self.emit(Kind::Operator, 3),
            [mark @ (b'=' | b',' | b':' | b'.'), ..] => self.emit(Kind::Mark(mark), 1),
            [
                b'+' | b'-' | b'*' | b'/' | b'%' | b'!' | b'<' | b'>' | b'&' | b'|' | b'?' | b'~',
                ..,
            ] => self.emit(Kind::Operator, 1),
            [other, ..] => self.fail(
                self.position,
                format!("`{}` is not valid here", other as char),
            ),
        }
    }

    fn number(&mut self) -> Option<Token> {
        let digits = |from| self.run_from(from, |byte| byte.is_ascii_digit());
        let mut length = digits(0);
        loop {
            length = match self.rest()[length..] {
                [b'.' | b'e' | b'E', b'0'..=b'9', ..] => digits(length + 1),
                [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits(length + 2),
                _ => break,
            };
        }
        self.emit(Kind::Number, length)
    }

    fn heredoc_opener(&mut self) -> Option<Token> {
        let start = if self.rest().get(2) == Some(&b'-') {
            3
        } else {
            2
        };
        let end = self.run_from(start, is_name_byte);
        let newline = self.run_from(end, |byte| byte == b'\r');
        if start < end && matches!(self.rest().get(end), Some(b' ' | b'\t')) {
            return self.fail(
                self.position,
                "nothing may follow a heredoc's marker on its line, not even a space",
            );
        }
        if start == end || self.rest().get(newline) != Some(&b'\n') {
            return self.fail(
                self.position,
                "`<<` must start a heredoc; is this a merge marker?",
            );
        }
        let marker = Span::new(self.position + start, self.position + end);
        let token = self.emit(Kind::Open(b'<'), newline + 1);
        self.open.push((b'<', marker));
        token
    }

    fn heredoc(&mut self, marker: Span) -> Option<Token> {
        if self.bytes[self.position - 1] == b'\n' {
            let rest = self.rest();
            let line = &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())];
            if line.trim_ascii() == &self.bytes[marker.range()] {
                return self.leave(line.trim_ascii_end().len());
            }
        }
        self.template(false)
    }

    fn template(&mut self, quoted: bool) -> Option<Token> {
        let rest = self.rest();
        let mut length = 0;
        loop {
            length += match rest[length..] {
                [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => 3,
                [b'$' | b'%', b'{', ..] if length == 0 => return self.enter(b'$', 2),
                [b'$' | b'%', b'{', ..] => break,
                [b'"', ..] if quoted && length == 0 => return self.leave(1),
                [b'"', ..] if quoted => break,
                [b'\\', b'\\' | b'"', ..] if quoted => 2,
                [b'\n', ..] if !quoted => return self.emit(Kind::Text, length + 1),
                [] if self.is_in_bare_template() => break,
                [] | [b'\n', ..] => return self.never_closed(),
                _ => 1,
            };
        }
        self.emit(Kind::Text, length)
    }
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        match self.open.last() {
            Some((b'"', _)) => self.template(true),
            Some(&(b'<', marker)) => self.heredoc(marker),
            Some((BARE_TEMPLATE, _)) if self.rest().is_empty() => None,
            Some((BARE_TEMPLATE, _)) => self.template(false),
            _ => self.code(),
        }
    }
}
