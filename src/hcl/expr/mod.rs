//! An expression as a tree with spans. `Value::parse` builds one on demand, from either syntax.

mod iterators;
mod json;
mod parser;
mod scope;
mod template;
#[cfg(test)]
mod tests;

pub use iterators::{BlockIterator, ScopedArgument};
pub use scope::Reference;

use super::{ReadError, Span, SyntaxError, Value};

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Null,
    Bool(bool),
    /// As it is written.
    Number(String),
    /// A string, a heredoc or an object's bare key. One that is a single interpolation has that
    /// expression's value, of whatever type.
    Template(Vec<Part>),
    Variable(String),
    /// `base.name[key][*]`. There is at least one step.
    Traversal {
        base: Box<Expr>,
        steps: Vec<Step>,
    },
    Call(Call),
    Tuple(Vec<Expr>),
    Object(Vec<Member>),
    For(Box<For>),
    Conditional {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    Not(Box<Expr>),
    Negate(Box<Expr>),
    /// Applied from left to right. What binds tighter is already nested in an operand.
    Operation {
        first: Box<Expr>,
        rest: Vec<(Operator, Expr)>,
    },
    Parentheses(Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// With the dot or the brackets.
    pub span: Span,
    pub kind: StepKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StepKind {
    Attribute(String),
    /// `[key]`
    Index(Expr),
    /// `.0`
    LegacyIndex(usize),
    /// `[*]`: all later steps apply to each element.
    Splat,
    /// `.*`: the later steps apply to each element, up to the first one in brackets.
    LegacySplat,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// With its namespace, as in `provider::aws::arn_parse`.
    pub name: String,
    pub arguments: Vec<Expr>,
    /// Whether `...` follows the last argument.
    pub expands_last: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub key: Expr,
    pub value: Expr,
}

/// `for key_name, value_name in collection`
#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    pub key_name: Option<String>,
    pub value_name: String,
    pub collection: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub struct For {
    pub head: Loop,
    /// With a key the result is an object, and without one a tuple.
    pub key: Option<Expr>,
    pub value: Expr,
    /// Whether `...` follows the value.
    pub groups: bool,
    pub condition: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    /// With escapes decoded, and without what `~` and `<<-` strip.
    Text(String),
    Interpolation(Expr),
    If {
        condition: Expr,
        then: Vec<Part>,
        otherwise: Vec<Part>,
    },
    For {
        head: Loop,
        body: Vec<Part>,
    },
}

impl Value<'_> {
    pub fn parse(self) -> Result<Expr, ReadError> {
        let parsed = if self.file.is_json {
            json::parse(&self.file.bytes, self.span)
        } else {
            parser::parse(&self.file.bytes, self.span)
        };
        parsed.map_err(|error| self.error(error))
    }

    /// Reads the bytes as `templatefile()` reads a file: as a template with no quotes around it.
    pub fn parse_template(self) -> Result<Expr, ReadError> {
        template::parse_bare(&self.file.bytes, self.span, None).map_err(|error| self.error(error))
    }

    fn error(self, error: SyntaxError) -> ReadError {
        let location = self.file.location(Span::empty(error.offset));
        location.error(error.cause)
    }
}

impl Expr {
    /// The expression inside any parentheses and any `"${...}"`, which do not change its value.
    pub fn unwrapped(&self) -> &Expr {
        match &self.kind {
            ExprKind::Parentheses(inner) => inner.unwrapped(),
            ExprKind::Template(parts) => match parts.as_slice() {
                [Part::Interpolation(inner)] => inner.unwrapped(),
                _ => self,
            },
            _ => self,
        }
    }

    /// The text of a constant. A number or a bool counts, as Terraform converts it.
    pub fn constant(&self) -> Option<String> {
        match &self.unwrapped().kind {
            ExprKind::Bool(value) => Some(value.to_string()),
            ExprKind::Number(number) => Some(number.clone()),
            ExprKind::Template(parts) => parts.iter().map(Part::constant).collect(),
            _ => None,
        }
    }

    /// The arguments, if this is a call of that function.
    pub fn arguments_of(&self, function: &str) -> Option<&[Expr]> {
        match &self.unwrapped().kind {
            ExprKind::Call(call) if call.name == function && !call.expands_last => {
                Some(&call.arguments)
            }
            _ => None,
        }
    }
}

impl Part {
    fn constant(&self) -> Option<String> {
        match self {
            Part::Text(text) => Some(text.clone()),
            Part::Interpolation(inner) => inner.constant(),
            Part::If { .. } | Part::For { .. } => None,
        }
    }
}

impl Step {
    /// The name in `.name` or `["name"]`.
    pub fn name(&self) -> Option<&str> {
        match &self.kind {
            StepKind::Attribute(name) => Some(name),
            StepKind::Index(key) => match &key.kind {
                ExprKind::Template(parts) => match parts.as_slice() {
                    [Part::Text(name)] => Some(name),
                    _ => None,
                },
                _ => None,
            },
            _ => None,
        }
    }

    pub fn is_splat(&self) -> bool {
        matches!(self.kind, StepKind::Splat | StepKind::LegacySplat)
    }
}
