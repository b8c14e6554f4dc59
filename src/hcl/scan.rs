//! Builds the outline of a file in HCL's native syntax.

use super::{Kind, Lexer, Node, Outline, Span, SyntaxError, Token};

const MAX_BLOCK_DEPTH: usize = 100;

pub(super) fn outline(bytes: &[u8]) -> Result<Outline, SyntaxError> {
    let mut scanner = Scanner {
        lexer: Lexer::new(bytes),
        outline: Outline::default(),
        open_blocks: Vec::new(),
    };
    let scanned = scanner.body();
    match scanner.lexer.error {
        Some(error) => Err(error),
        None => scanned.map(|()| scanner.outline),
    }
}

struct Scanner<'a> {
    lexer: Lexer<'a>,
    outline: Outline,
    open_blocks: Vec<usize>,
}

fn fault<T>(span: Span, cause: impl Into<String>) -> Result<T, SyntaxError> {
    Err(SyntaxError {
        offset: span.start(),
        cause: cause.into(),
    })
}

impl Scanner<'_> {
    fn token(&mut self) -> Option<Token> {
        self.lexer.find(|token| token.kind != Kind::Comment)
    }

    fn body(&mut self) -> Result<(), SyntaxError> {
        while let Some(token) = self.token() {
            match token.kind {
                Kind::Newline => {}
                Kind::Close(_) => self.close_block(token),
                Kind::Name => match self.token() {
                    Some(Token {
                        kind: Kind::Mark(b'='),
                        ..
                    }) => self.attribute(token.span)?,
                    next => self.block_header(token.span, next)?,
                },
                _ => return fault(token.span, "an argument or a block must start here"),
            }
        }
        Ok(())
    }

    fn close_block(&mut self, brace: Token) {
        let end = self.outline.nodes.len() as u32;
        if let Some(index) = self.open_blocks.pop() {
            let block = &mut self.outline.nodes[index];
            block.end = end;
            block.value = block.value.to(brace.span);
        }
    }

    fn attribute(&mut self, name: Span) -> Result<(), SyntaxError> {
        let depth = self.open_blocks.len();
        let mut ends: Option<(Span, Token)> = None;
        let terminator = loop {
            let Some(token) = self.token() else {
                break None;
            };
            if token.depth < depth || token.depth == depth && token.kind == Kind::Newline {
                break Some(token);
            }
            if token.depth == depth && matches!(token.kind, Kind::Mark(b'=' | b',')) {
                return fault(token.span, "an argument must end with its line");
            }
            ends = Some((ends.map_or(token.span, |(first, _)| first), token));
        };
        let value = match ends {
            None => return fault(name, "this argument has no value"),
            Some((_, last)) if matches!(last.kind, Kind::Mark(_)) => {
                return fault(last.span, "this expression is unfinished");
            }
            Some((first, last)) => first.to(last.span),
        };
        self.outline.push_attribute(name, value);
        if let Some(brace) = terminator
            && brace.depth < depth
        {
            self.close_block(brace);
        }
        Ok(())
    }

    fn block_header(&mut self, name: Span, mut next: Option<Token>) -> Result<(), SyntaxError> {
        let first_label = self.outline.labels.len();
        let brace = loop {
            let label = match next {
                Some(Token {
                    kind: Kind::Open(b'{'),
                    span,
                    ..
                }) => break span,
                Some(Token {
                    kind: Kind::Name,
                    span,
                    ..
                }) => span,
                Some(Token {
                    kind: Kind::Open(b'"'),
                    span,
                    depth,
                }) => {
                    let quote = self.lexer.find(|token| token.depth == depth);
                    span.to(quote.map_or(span, |quote| quote.span))
                }
                _ => return fault(name, "expected `=` or `{` on this line"),
            };
            self.outline.labels.push(label);
            next = self.token();
        };
        if self.open_blocks.len() == MAX_BLOCK_DEPTH {
            return fault(
                name,
                format!("blocks are nested deeper than the limit of {MAX_BLOCK_DEPTH}"),
            );
        }
        let Ok(label_count) = u8::try_from(self.outline.labels.len() - first_label) else {
            return fault(name, "this block has too many labels");
        };
        self.open_blocks.push(self.outline.nodes.len());
        let first_label = first_label as u32;
        self.outline.nodes.push(Node {
            name,
            value: brace,
            end: 0,
            first_label,
            label_count,
            is_block: true,
        });
        Ok(())
    }
}
