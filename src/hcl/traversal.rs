//! Dotted references inside an expression, such as `module.net[0].vpc_id`.

use super::{File, Kind, Span, Token, Value};

pub struct Traversal<'a> {
    file: &'a File,
    /// Each name. Indexes and splats between them are passed over.
    pub steps: Vec<Span>,
    /// The whole string, if the reference stands in quotes and so is none.
    pub quotes: Option<Span>,
}

impl<'a> Traversal<'a> {
    pub fn names(&self) -> Vec<&'a str> {
        self.steps
            .iter()
            .map(|&step| self.file.word(step))
            .collect()
    }

    pub fn span(&self) -> Span {
        self.steps[0].to(self.steps[self.steps.len() - 1])
    }
}

/// The names of the traversal that the tokens start with, and how many tokens it has.
fn steps(file: &File, tokens: &[Token]) -> (Vec<Span>, usize) {
    /// Keeps `a[a[a[...]]]` from costing the square of its length.
    const LONGEST_INDEX: usize = 64;
    let (mut steps, mut length) = (vec![tokens[0].span], 1);
    loop {
        length += match &tokens[length..] {
            [dot, next, ..] if dot.kind == Kind::Mark(b'.') && next.kind == Kind::Name => {
                steps.push(next.span);
                2
            }
            [dot, next, ..]
                if dot.kind == Kind::Mark(b'.')
                    && (next.kind == Kind::Number || file.slice(next.span) == b"*") =>
            {
                2
            }
            [open, rest @ ..] if open.kind == Kind::Open(b'[') => {
                let Some(close) = rest
                    .iter()
                    .take(LONGEST_INDEX)
                    .position(|token| token.depth == open.depth)
                else {
                    break;
                };
                close + 2
            }
            _ => break,
        };
    }
    (steps, length)
}

impl<'a> Value<'a> {
    pub fn traversals(self) -> Vec<Traversal<'a>> {
        let tokens: Vec<Token> = self.tokens().collect();
        let starts = (0..tokens.len()).filter(|&at| {
            tokens[at].kind == Kind::Name && (at == 0 || tokens[at - 1].kind != Kind::Mark(b'.'))
        });
        let traversals = starts.map(|at| Traversal {
            file: self.file,
            steps: steps(self.file, &tokens[at..]).0,
            quotes: None,
        });
        traversals
            .filter(|traversal| traversal.steps.len() > 1)
            .collect()
    }

    /// A test that spares most values the lexer.
    pub fn may_quote_a_traversal(self) -> bool {
        let bytes = self.bytes();
        memchr::memchr_iter(b'"', bytes).any(|quote| {
            let rest = &bytes[quote + 1..];
            let name = rest
                .iter()
                .take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))
                .count();
            name > 0 && rest[0].is_ascii_alphabetic() && rest.get(name) == Some(&b'.')
        })
    }

    /// Strings that would be a traversal without their quotes. An object's key is not one.
    pub fn quoted_traversals(self) -> Vec<Traversal<'a>> {
        let tokens: Vec<Token> = self.tokens().collect();
        let kind_at = |at: usize| tokens.get(at).map(|token| token.kind);
        let is_key = |at: usize| {
            let starts_member = matches!(
                kind_at(at.wrapping_sub(1)),
                Some(Kind::Newline | Kind::Open(b'{') | Kind::Mark(b','))
            );
            starts_member && matches!(kind_at(at + 3), Some(Kind::Mark(b'=' | b':')))
        };
        let strings = tokens.windows(3).enumerate().filter(|(at, three)| {
            [three[0].kind, three[1].kind, three[2].kind]
                == [Kind::Open(b'"'), Kind::Text, Kind::Close(b'"')]
                && !is_key(*at)
        });
        strings
            .filter_map(|(_, three)| {
                self.at(three[1].span)
                    .as_traversal(three[0].span.to(three[2].span))
            })
            .collect()
    }

    fn as_traversal(self, quotes: Span) -> Option<Traversal<'a>> {
        if !self.bytes().contains(&b'.') || self.bytes().contains(&b' ') {
            return None;
        }
        let tokens: Vec<Token> = self.tokens().collect();
        let (steps, length) =
            (tokens.first()?.kind == Kind::Name).then(|| steps(self.file, &tokens))?;
        let is_all = tokens[length - 1].span.end() == self.span.end();
        (is_all && steps.len() > 1).then_some(Traversal {
            file: self.file,
            steps,
            quotes: Some(quotes),
        })
    }
}
