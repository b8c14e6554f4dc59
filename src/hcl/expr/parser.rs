//! Parses an expression in HCL's native syntax, by recursive descent.

use super::{Call, Expr, ExprKind, For, Loop, Member, Operator, Part, Step, StepKind};
use crate::hcl::{Kind, Lexer, Span, SyntaxError, Token};

/// Keeps the parser, and all code that walks a tree, within a thread's stack.
pub(super) const MAX_DEPTH: usize = 64;

/// Each with its precedence.
const OPERATORS: [(&str, Operator, u8); 13] = [
    ("||", Operator::Or, 1),
    ("&&", Operator::And, 2),
    ("==", Operator::Equal, 3),
    ("!=", Operator::NotEqual, 3),
    ("<", Operator::Less, 4),
    ("<=", Operator::LessOrEqual, 4),
    (">", Operator::Greater, 4),
    (">=", Operator::GreaterOrEqual, 4),
    ("+", Operator::Add, 5),
    ("-", Operator::Subtract, 5),
    ("*", Operator::Multiply, 6),
    ("/", Operator::Divide, 6),
    ("%", Operator::Modulo, 6),
];

pub(super) type Parsed<T> = Result<T, SyntaxError>;

pub(super) fn parse(bytes: &[u8], span: Span) -> Parsed<Expr> {
    let mut parser = Parser::new(bytes, Lexer::within(bytes, span), span, None)?;
    let expression = parser.expression()?;
    if parser.peek().is_some() {
        return parser.expected("the end of the expression");
    }
    Ok(expression)
}

pub(super) fn too_deep(offset: usize) -> SyntaxError {
    SyntaxError {
        offset,
        cause: format!("this expression is nested deeper than the limit of {MAX_DEPTH}"),
    }
}

pub(super) struct Parser<'a> {
    bytes: &'a [u8],
    /// For a decoded JSON string: where each of its bytes, and its end, lie in the file.
    origins: Option<&'a [usize]>,
    tokens: Vec<Token>,
    next: usize,
    /// The end of the last token taken.
    position: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    pub(super) fn new(
        bytes: &'a [u8],
        mut lexer: Lexer,
        span: Span,
        origins: Option<&'a [usize]>,
    ) -> Parsed<Self> {
        let parser = Self {
            bytes,
            origins,
            tokens: significant_tokens(bytes, &mut lexer),
            next: 0,
            position: span.start(),
            depth: 0,
        };
        match lexer.error {
            Some(error) => parser.fail_at(error.offset, error.cause),
            None => Ok(parser),
        }
    }

    pub(super) fn peek(&self) -> Option<Token> {
        self.tokens.get(self.next).copied()
    }

    pub(super) fn advance(&mut self) {
        if let Some(token) = self.peek() {
            self.position = token.span.end();
            self.next += 1;
        }
    }

    pub(super) fn bytes_of(&self, token: Token) -> &'a [u8] {
        &self.bytes[token.span.range()]
    }

    pub(super) fn is_at(&self, text: &str) -> bool {
        self.peek().is_some_and(|token| {
            token.kind != Kind::Text && self.bytes_of(token) == text.as_bytes()
        })
    }

    pub(super) fn take(&mut self, text: &str) -> bool {
        let is_there = self.is_at(text);
        if is_there {
            self.advance();
        }
        is_there
    }

    pub(super) fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.take(text) {
            return Ok(());
        }
        self.expected(&format!("`{text}`"))
    }

    /// Where the next token starts.
    pub(super) fn start(&self) -> usize {
        self.peek()
            .map_or(self.position, |token| token.span.start())
    }

    fn in_file(&self, offset: usize) -> usize {
        self.origins.map_or(offset, |origins| origins[offset])
    }

    fn span(&self, start: usize, end: usize) -> Span {
        Span::new(self.in_file(start), self.in_file(end))
    }

    /// The node that runs from `start` to the last token taken.
    pub(super) fn node(&self, start: usize, kind: ExprKind) -> Expr {
        let span = self.span(start, self.position);
        Expr { span, kind }
    }

    pub(super) fn fail_at<T>(&self, offset: usize, cause: impl Into<String>) -> Parsed<T> {
        Err(SyntaxError {
            offset: self.in_file(offset),
            cause: cause.into(),
        })
    }

    pub(super) fn expected<T>(&self, what: &str) -> Parsed<T> {
        self.fail_at(self.start(), format!("expected {what}"))
    }

    pub(super) fn nested<T>(&mut self, parse: fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return Err(too_deep(self.in_file(self.start())));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn word(&mut self, kind: Kind, what: &str) -> Parsed<String> {
        match self.peek() {
            Some(token) if token.kind == kind => {
                self.advance();
                Ok(String::from_utf8_lossy(self.bytes_of(token)).into_owned())
            }
            _ => self.expected(what),
        }
    }

    fn name(&mut self) -> Parsed<String> {
        self.word(Kind::Name, "a name")
    }

    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.nested(Self::conditional)
    }

    fn conditional(&mut self) -> Parsed<Expr> {
        let start = self.start();
        let condition = self.operation(0)?;
        if !self.take("?") {
            return Ok(condition);
        }
        let then = self.expression()?;
        self.expect(":")?;
        let otherwise = self.expression()?;
        let kind = ExprKind::Conditional {
            condition: Box::new(condition),
            then: Box::new(then),
            otherwise: Box::new(otherwise),
        };
        Ok(self.node(start, kind))
    }

    /// Operands joined by operators of a precedence above `floor`.
    fn operation(&mut self, floor: u8) -> Parsed<Expr> {
        let start = self.start();
        let first = self.unary()?;
        let mut rest = Vec::new();
        while let Some(&(_, operator, precedence)) =
            OPERATORS.iter().find(|(text, ..)| self.is_at(text))
            && precedence > floor
        {
            self.advance();
            rest.push((operator, self.operation(precedence)?));
        }
        if rest.is_empty() {
            return Ok(first);
        }
        let first = Box::new(first);
        Ok(self.node(start, ExprKind::Operation { first, rest }))
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let start = self.start();
        let kind = if self.take("!") {
            ExprKind::Not(Box::new(self.nested(Self::unary)?))
        } else if self.take("-") {
            ExprKind::Negate(Box::new(self.nested(Self::unary)?))
        } else {
            return self.traversal();
        };
        Ok(self.node(start, kind))
    }

    fn traversal(&mut self) -> Parsed<Expr> {
        let start = self.start();
        let kind = self.term()?;
        let base = self.node(start, kind);
        let mut steps = Vec::new();
        while self.is_at(".") || self.is_at("[") {
            self.step(&mut steps)?;
        }
        if steps.is_empty() {
            return Ok(base);
        }
        let base = Box::new(base);
        Ok(self.node(start, ExprKind::Traversal { base, steps }))
    }

    fn step(&mut self, steps: &mut Vec<Step>) -> Parsed<()> {
        let start = self.start();
        let kind = if self.take("[") {
            let kind = if self.take("*") {
                StepKind::Splat
            } else {
                StepKind::Index(self.expression()?)
            };
            self.expect("]")?;
            kind
        } else {
            self.expect(".")?;
            if self.peek().is_some_and(|token| token.kind == Kind::Number) {
                return self.legacy_indexes(start, steps);
            }
            if self.take("*") {
                StepKind::LegacySplat
            } else {
                StepKind::Attribute(self.name()?)
            }
        };
        let span = self.span(start, self.position);
        steps.push(Step { span, kind });
        Ok(())
    }

    /// The lexer reads the two indexes of `a.0.1` as one number.
    fn legacy_indexes(&mut self, mut start: usize, steps: &mut Vec<Step>) -> Parsed<()> {
        let mut digits_start = self.start();
        for digits in self.word(Kind::Number, "an index")?.split('.') {
            let Ok(index) = digits.parse() else {
                return self.fail_at(start, "expected an index");
            };
            let end = digits_start + digits.len();
            steps.push(Step {
                span: self.span(start, end),
                kind: StepKind::LegacyIndex(index),
            });
            start = end;
            digits_start = end + 1;
        }
        Ok(())
    }

    fn term(&mut self) -> Parsed<ExprKind> {
        match self.peek().map(|token| token.kind) {
            Some(Kind::Number) => Ok(ExprKind::Number(self.word(Kind::Number, "a number")?)),
            Some(Kind::Name) => self.named_term(),
            Some(Kind::Open(b'"' | b'<')) => self.template(),
            Some(Kind::Open(b'[')) => self.tuple(),
            Some(Kind::Open(b'{')) => self.object(),
            Some(Kind::Open(b'(')) => {
                self.advance();
                let inner = self.expression()?;
                self.expect(")")?;
                Ok(ExprKind::Parentheses(Box::new(inner)))
            }
            _ => self.expected("an expression"),
        }
    }

    fn named_term(&mut self) -> Parsed<ExprKind> {
        let name = self.name()?;
        if self.is_at("(") || self.is_at("::") {
            return self.call(name);
        }
        Ok(match name.as_str() {
            "null" => ExprKind::Null,
            "true" => ExprKind::Bool(true),
            "false" => ExprKind::Bool(false),
            _ => ExprKind::Variable(name),
        })
    }

    fn call(&mut self, mut name: String) -> Parsed<ExprKind> {
        while self.take("::") {
            name.push_str("::");
            name.push_str(&self.name()?);
        }
        self.expect("(")?;
        let arguments = self.expressions_before(")")?;
        let expands_last = self.take("...");
        self.expect(")")?;
        Ok(ExprKind::Call(Call {
            name,
            arguments,
            expands_last,
        }))
    }

    fn expressions_before(&mut self, closer: &str) -> Parsed<Vec<Expr>> {
        let mut expressions = Vec::new();
        while !self.is_at(closer) {
            expressions.push(self.expression()?);
            if !self.take(",") {
                break;
            }
        }
        Ok(expressions)
    }

    fn tuple(&mut self) -> Parsed<ExprKind> {
        self.expect("[")?;
        if self.take("for") {
            return self.for_expression("]");
        }
        let elements = self.expressions_before("]")?;
        self.expect("]")?;
        Ok(ExprKind::Tuple(elements))
    }

    fn object(&mut self) -> Parsed<ExprKind> {
        self.expect("{")?;
        if self.take("for") {
            return self.for_expression("}");
        }
        let mut members = Vec::new();
        loop {
            while self.take("\n") {}
            if self.take("}") {
                return Ok(ExprKind::Object(members));
            }
            members.push(self.member()?);
            if !self.take(",") && !self.is_at("\n") && !self.is_at("}") {
                return self.expected("`,` or a new line");
            }
        }
    }

    fn member(&mut self) -> Parsed<Member> {
        let mut key = self.expression()?;
        if let ExprKind::Variable(name) = key.kind {
            key.kind = ExprKind::Template(vec![Part::Text(name)]);
        }
        if !self.take(":") {
            self.expect("=")?;
        }
        let value = self.expression()?;
        Ok(Member { key, value })
    }

    /// What follows the word `for`, up to the end of the collection.
    pub(super) fn loop_head(&mut self) -> Parsed<Loop> {
        let mut key_name = None;
        let mut value_name = self.name()?;
        if self.take(",") {
            key_name = Some(value_name);
            value_name = self.name()?;
        }
        self.expect("in")?;
        Ok(Loop {
            key_name,
            value_name,
            collection: self.expression()?,
        })
    }

    fn for_expression(&mut self, closer: &str) -> Parsed<ExprKind> {
        let head = self.loop_head()?;
        self.expect(":")?;
        let mut key = None;
        if closer == "}" {
            key = Some(self.expression()?);
            self.expect("=>")?;
        }
        let value = self.expression()?;
        let groups = key.is_some() && self.take("...");
        let mut condition = None;
        if self.take("if") {
            condition = Some(self.expression()?);
        }
        self.expect(closer)?;
        Ok(ExprKind::For(Box::new(For {
            head,
            key,
            value,
            groups,
            condition,
        })))
    }
}

/// Drops comments, and every line end but those that separate an object's members.
fn significant_tokens(bytes: &[u8], lexer: &mut Lexer) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    // For each open bracket: whether it is an object, and not a `for` in braces.
    let mut is_object = Vec::new();
    for token in lexer {
        let follows_brace = tokens
            .last()
            .is_some_and(|last| last.kind == Kind::Open(b'{'));
        match token.kind {
            Kind::Comment => continue,
            Kind::Newline if follows_brace || is_object.last() != Some(&true) => continue,
            Kind::Open(opener) => is_object.push(opener == b'{'),
            Kind::Close(_) => {
                is_object.pop();
            }
            Kind::Name if follows_brace && &bytes[token.span.range()] == b"for" => {
                is_object.pop();
                is_object.push(false);
            }
            _ => {}
        }
        tokens.push(token);
    }
    tokens
}
