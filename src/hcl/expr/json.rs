//! Reads a JSON value as an expression. Each string in it is a template.

use super::parser::{MAX_DEPTH, Parsed, too_deep};
use super::{Expr, ExprKind, Member, template};
use crate::hcl::json::{elements, members};
use crate::hcl::{Span, SyntaxError};

pub(super) fn parse(bytes: &[u8], span: Span) -> Parsed<Expr> {
    value(bytes, span, 0)
}

fn value(bytes: &[u8], span: Span, depth: usize) -> Parsed<Expr> {
    if depth == MAX_DEPTH {
        return Err(too_deep(span.start()));
    }
    let inner = |span| value(bytes, span, depth + 1);
    let kind = match &bytes[span.range()] {
        b"null" => ExprKind::Null,
        b"true" => ExprKind::Bool(true),
        b"false" => ExprKind::Bool(false),
        [b'"', ..] => string(bytes, span)?,
        [b'[', ..] => {
            let spans = elements(bytes, span).ok_or_else(|| invalid(span))?;
            ExprKind::Tuple(spans.into_iter().map(inner).collect::<Parsed<_>>()?)
        }
        [b'{', ..] => {
            let mut object = Vec::new();
            for (key, value) in members(bytes, span).ok_or_else(|| invalid(span))? {
                object.push(Member {
                    key: inner(key)?,
                    value: inner(value)?,
                });
            }
            ExprKind::Object(object)
        }
        number => ExprKind::Number(String::from_utf8_lossy(number).into_owned()),
    };
    Ok(Expr { span, kind })
}

fn invalid(span: Span) -> SyntaxError {
    SyntaxError {
        offset: span.start(),
        cause: "invalid JSON".into(),
    }
}

fn string(bytes: &[u8], span: Span) -> Parsed<ExprKind> {
    let text: String = serde_json::from_slice(&bytes[span.range()]).map_err(|_| invalid(span))?;
    // Spans must point into the file, where an escape is longer than what it stands for.
    let mut origins = Vec::with_capacity(text.len() + 1);
    let mut offset = span.start() + 1;
    for character in text.chars() {
        origins.extend(std::iter::repeat_n(offset, character.len_utf8()));
        offset += match bytes[offset..] {
            [b'\\', b'u', ..] => 6 * character.len_utf16(),
            [b'\\', ..] => 2,
            _ => character.len_utf8(),
        };
    }
    origins.push(offset);
    let whole = Span::new(0, text.len());
    Ok(template::parse_bare(text.as_bytes(), whole, Some(&origins))?.kind)
}
