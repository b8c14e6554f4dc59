//! Parses strings, heredocs and template files.

use super::parser::{MAX_DEPTH, Parsed, Parser};
use super::{Expr, ExprKind, Loop, Part};
use crate::hcl::{Kind, Lexer, Span};

/// A run of text, or one `${...}` or `%{...}`, before the directives are nested.
enum Piece {
    Text(String),
    Interpolation(Expr),
    If(Expr),
    Else,
    EndIf,
    For(Loop),
    EndFor,
}

#[derive(Clone, Copy, PartialEq)]
enum Escapes {
    Backslash,
    /// Only `$${` and `%%{`.
    Braces,
}

/// A template with no quotes around it.
pub(super) fn parse_bare(bytes: &[u8], span: Span, origins: Option<&[usize]>) -> Parsed<Expr> {
    let mut parser = Parser::new(bytes, Lexer::bare_template(bytes, span), span, origins)?;
    let pieces = parser.pieces(Escapes::Braces)?;
    let kind = parser.nest(span.start(), pieces)?;
    Ok(parser.node(span.start(), kind))
}

impl Parser<'_> {
    pub(super) fn template(&mut self) -> Parsed<ExprKind> {
        let start = self.start();
        let opener = self.peek().map_or(&b""[..], |token| self.bytes_of(token));
        self.advance();
        let escapes = if opener == b"\"" {
            Escapes::Backslash
        } else {
            Escapes::Braces
        };
        let mut pieces = self.pieces(escapes)?;
        self.advance();
        if opener.starts_with(b"<<-") {
            remove_indentation(&mut pieces);
        }
        self.nest(start, pieces)
    }

    fn pieces(&mut self, escapes: Escapes) -> Parsed<Vec<Piece>> {
        let mut pieces = Vec::new();
        let mut strips_next = false;
        while let Some(token) = self.peek()
            && matches!(token.kind, Kind::Text | Kind::Open(b'$'))
        {
            self.advance();
            let written = self.bytes_of(token);
            if token.kind == Kind::Text {
                let Some(mut text) = decode(&String::from_utf8_lossy(written), escapes) else {
                    return self.fail_at(token.span.start(), "this string has an invalid escape");
                };
                if strips_next {
                    text = text.trim_start().into();
                }
                strips_next = false;
                pieces.push(Piece::Text(text));
                continue;
            }
            if self.take("~")
                && let Some(Piece::Text(text)) = pieces.last_mut()
            {
                text.truncate(text.trim_end().len());
            }
            if written == b"${" {
                pieces.push(Piece::Interpolation(self.expression()?));
            } else {
                pieces.push(self.directive()?);
            }
            strips_next = self.take("~");
            self.expect("}")?;
        }
        Ok(pieces)
    }

    fn directive(&mut self) -> Parsed<Piece> {
        if self.take("if") {
            Ok(Piece::If(self.expression()?))
        } else if self.take("else") {
            Ok(Piece::Else)
        } else if self.take("endif") {
            Ok(Piece::EndIf)
        } else if self.take("for") {
            Ok(Piece::For(self.loop_head()?))
        } else if self.take("endfor") {
            Ok(Piece::EndFor)
        } else {
            self.expected("`if`, `else`, `endif`, `for` or `endfor`")
        }
    }

    fn nest(&self, start: usize, pieces: Vec<Piece>) -> Parsed<ExprKind> {
        match parts_until_end(&mut pieces.into_iter(), 0) {
            Some((parts, None)) => Ok(ExprKind::Template(parts)),
            _ => self.fail_at(
                start,
                "this template's directives do not pair up, or are nested too deeply",
            ),
        }
    }
}

/// The parts up to the next `else`, `endif` or `endfor`, and which of them that was.
fn parts_until_end(
    pieces: &mut impl Iterator<Item = Piece>,
    depth: usize,
) -> Option<(Vec<Part>, Option<Piece>)> {
    // Expressions nest inside directives, so the two limits multiply.
    if depth > MAX_DEPTH / 8 {
        return None;
    }
    let mut parts = Vec::new();
    while let Some(piece) = pieces.next() {
        match piece {
            Piece::Text(text) => match parts.last_mut() {
                Some(Part::Text(before)) => before.push_str(&text),
                _ => parts.push(Part::Text(text)),
            },
            Piece::Interpolation(inner) => parts.push(Part::Interpolation(inner)),
            Piece::If(condition) => {
                let (then, mut end) = parts_until_end(pieces, depth + 1)?;
                let mut otherwise = Vec::new();
                if matches!(end, Some(Piece::Else)) {
                    (otherwise, end) = parts_until_end(pieces, depth + 1)?;
                }
                if !matches!(end, Some(Piece::EndIf)) {
                    return None;
                }
                parts.push(Part::If {
                    condition,
                    then,
                    otherwise,
                });
            }
            Piece::For(head) => {
                let (body, end) = parts_until_end(pieces, depth + 1)?;
                if !matches!(end, Some(Piece::EndFor)) {
                    return None;
                }
                parts.push(Part::For { head, body });
            }
            Piece::Else | Piece::EndIf | Piece::EndFor => return Some((parts, Some(piece))),
        }
    }
    Some((parts, None))
}

/// Takes the indentation that all lines share off each. Blank lines neither count nor change.
fn remove_indentation(pieces: &mut [Piece]) {
    let mut line_starts = Vec::new();
    let mut starts_line = true;
    for piece in pieces {
        let Piece::Text(text) = piece else {
            if starts_line {
                return;
            }
            continue;
        };
        let ends_line = text.ends_with('\n');
        let is_blank = ends_line && text.trim().is_empty();
        if starts_line && !is_blank {
            line_starts.push(text);
        }
        starts_line = ends_line;
    }
    let indentation = |text: &&mut String| text.chars().take_while(|c| c.is_whitespace()).count();
    let shared = line_starts.iter().map(indentation).min().unwrap_or(0);
    for text in line_starts {
        *text = text.chars().skip(shared).collect();
    }
}

fn decode(written: &str, escapes: Escapes) -> Option<String> {
    let written = written.replace("$${", "${").replace("%%{", "%{");
    if escapes == Escapes::Braces {
        return Some(written);
    }
    let mut text = String::new();
    let mut rest = written.as_str();
    while let Some((before, escape)) = rest.split_once('\\') {
        let code_point = |end| char::from_u32(u32::from_str_radix(escape.get(1..end)?, 16).ok()?);
        let (character, length) = match escape.chars().next()? {
            'n' => ('\n', 1),
            'r' => ('\r', 1),
            't' => ('\t', 1),
            same @ ('"' | '\\') => (same, 1),
            'u' => (code_point(5)?, 5),
            'U' => (code_point(9)?, 9),
            _ => return None,
        };
        text.push_str(before);
        text.push(character);
        rest = &escape[length..];
    }
    text.push_str(rest);
    Some(text)
}
