//! A view of one expression.

use std::borrow::Cow;
use std::sync::Arc;

use super::{File, Kind, Lexer, Location, Span, Token, json};

#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub file: &'a Arc<File>,
    pub span: Span,
}

impl<'a> Value<'a> {
    pub fn new(file: &'a Arc<File>, span: Span) -> Self {
        Self { file, span }
    }

    pub fn bytes(self) -> &'a [u8] {
        self.file.slice(self.span)
    }

    pub fn source(self) -> Cow<'a, str> {
        String::from_utf8_lossy(self.bytes())
    }

    pub fn location(self) -> Location {
        self.file.location(self.span)
    }

    /// The tokens of native syntax, without comments.
    pub fn tokens(self) -> impl Iterator<Item = Token> + 'a {
        Lexer::within(&self.file.bytes, self.span).filter(|token| token.kind != Kind::Comment)
    }

    /// The text of a constant string. A number counts, as Terraform converts it.
    pub fn string(self) -> Option<Cow<'a, str>> {
        if let [b'"', plain @ .., b'"'] = self.bytes()
            && !plain.iter().any(|byte| matches!(byte, b'"' | b'\\' | b'{'))
        {
            return Some(String::from_utf8_lossy(plain));
        }
        if self.file.is_json {
            return serde_json::from_slice::<String>(self.bytes())
                .ok()
                .map(Cow::Owned);
        }
        if self.boolean().is_some() {
            return None;
        }
        self.parse().ok()?.constant().map(Cow::Owned)
    }

    /// A name that may be quoted or bare: a label, an object's key or a provider reference.
    pub fn key(self) -> Cow<'a, str> {
        match self.bytes().first() {
            Some(b'"' | b'(') => self.string().unwrap_or_else(|| self.source()),
            _ => self.source(),
        }
    }

    pub fn boolean(self) -> Option<bool> {
        self.source().parse().ok()
    }

    /// The keys and values of an object.
    pub fn members(self) -> Option<Vec<(Value<'a>, Value<'a>)>> {
        let spans = if self.file.is_json {
            json::members(&self.file.bytes, self.span)?
        } else {
            let parts = self.parts(b'{')?.into_iter();
            parts
                .map(|part| self.at(part).split_member())
                .collect::<Option<_>>()?
        };
        Some(
            spans
                .into_iter()
                .map(|(key, value)| (self.at(key), self.at(value)))
                .collect(),
        )
    }

    /// The value of an object's key. Of repeated keys the last counts.
    pub fn member(self, name: &str) -> Option<Value<'a>> {
        self.members()?
            .into_iter()
            .rfind(|(key, _)| key.key() == name)
            .map(|(_, value)| value)
    }

    pub fn elements(self) -> Option<Vec<Value<'a>>> {
        let spans = if self.file.is_json {
            json::elements(&self.file.bytes, self.span)
        } else {
            self.parts(b'[')
        };
        Some(spans?.into_iter().map(|span| self.at(span)).collect())
    }

    pub fn at(self, span: Span) -> Value<'a> {
        Value::new(self.file, span)
    }

    /// The separated parts inside a pair of brackets that is the whole value.
    fn parts(self, bracket: u8) -> Option<Vec<Span>> {
        let mut tokens = self.tokens();
        if tokens.next()?.kind != Kind::Open(bracket) {
            return None;
        }
        let mut parts = Vec::new();
        let mut part: Option<Span> = None;
        while let Some(token) = tokens.next() {
            match (token.depth, token.kind) {
                (0, _) => {
                    if tokens.next().is_some() {
                        return None;
                    }
                    parts.extend(part);
                    return Some(parts);
                }
                (1, Kind::Newline) if bracket != b'{' => {}
                (1, Kind::Newline | Kind::Mark(b',')) => parts.extend(part.take()),
                _ => part = Some(part.unwrap_or(token.span).to(token.span)),
            }
        }
        None
    }

    fn split_member(self) -> Option<(Span, Span)> {
        let mut tokens = self.tokens();
        let is_separator =
            |token: &Token| token.depth == 0 && matches!(token.kind, Kind::Mark(b'=' | b':'));
        let key_end = tokens
            .by_ref()
            .take_while(|token| !is_separator(token))
            .last()?;
        Some((
            self.span.to(key_end.span),
            tokens.next()?.span.to(self.span),
        ))
    }
}
