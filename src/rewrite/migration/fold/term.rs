//! A piece of code, with what is known of its value without running Terraform.

use crate::config::Module;
use crate::hcl::expr::{Expr, ExprKind};
use crate::rewrite::expression::{inline, operand};
use crate::schema::Code;
use crate::text::hcl_string;

/// Functions that fail where they would give null.
const NEVER_NULL: &str = "base64encode coalesce compact concat contains distinct file filebase64 \
    flatten format join jsonencode keys length lower merge replace slice sort split templatefile \
    upper values yamlencode";

/// How many local values may lie between a name and what it stands for.
const MAX_HOPS: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Null,
    Bool(bool),
    Number(String),
    Text(String),
}

impl Constant {
    pub fn of(expression: &Expr) -> Option<Self> {
        Some(match &expression.unwrapped().kind {
            ExprKind::Null => Self::Null,
            ExprKind::Bool(value) => Self::Bool(*value),
            ExprKind::Number(number) => Self::Number(number.clone()),
            _ => Self::Text(expression.constant()?),
        })
    }

    pub fn text(&self) -> Option<String> {
        match self {
            Self::Null => None,
            Self::Bool(value) => Some(value.to_string()),
            Self::Number(text) | Self::Text(text) => Some(text.clone()),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Term {
    pub code: String,
    pub constant: Option<Constant>,
    /// The code as it must be written beside an operator.
    operand: String,
    /// The condition under which the value is null, if it is simpler than asking.
    null_if: Option<Box<Term>>,
    /// The opposite condition, if it is simpler than `!`.
    opposite: Option<Box<Term>>,
}

impl From<Constant> for Term {
    fn from(constant: Constant) -> Self {
        let code = match &constant {
            Constant::Text(text) => hcl_string(text),
            other => other.text().unwrap_or_else(|| "null".into()),
        };
        Self {
            constant: Some(constant),
            ..Self::simple(code)
        }
    }
}

impl From<bool> for Term {
    fn from(value: bool) -> Self {
        Constant::Bool(value).into()
    }
}

impl Term {
    /// Code that needs no parentheses anywhere.
    pub fn simple(code: String) -> Self {
        Self {
            operand: code.clone(),
            code,
            constant: None,
            null_if: None,
            opposite: None,
        }
    }

    /// Code with an operator in it.
    pub fn compound(code: String) -> Self {
        Self {
            operand: format!("({code})"),
            ..Self::simple(code)
        }
    }

    pub fn null() -> Self {
        Constant::Null.into()
    }

    /// An expression of a module, in native syntax.
    pub fn written(text: &str, module: &Module) -> Option<Self> {
        let code = Code::parse(text)?;
        Some(Self::of(&code, &code.expr, module, 0))
    }

    /// An expression with its text.
    pub fn plain(expression: &Expr, text: String) -> Self {
        Self {
            operand: operand(expression, text.clone()),
            constant: Constant::of(expression),
            ..Self::simple(text)
        }
    }

    /// A part of a module's code.
    pub fn of(code: &Code, part: &Expr, module: &Module, hops: usize) -> Self {
        let mut term = Self::plain(part, code.file.word(part.span).into());
        if is_never_null(part) || is_declared_not_null(part, module, hops) {
            return term.never_null();
        }
        if let ExprKind::Conditional {
            condition,
            then,
            otherwise,
        } = &part.unwrapped().kind
        {
            let [condition, then, otherwise] =
                [condition, then, otherwise].map(|it| Self::of(code, it, module, hops));
            term.null_if = condition.choose(then, otherwise).null_if;
        }
        term
    }

    pub fn never_null(self) -> Self {
        self.null_when(false.into())
    }

    pub fn null_when(self, condition: Self) -> Self {
        let null_if = Some(Box::new(condition));
        Self { null_if, ..self }
    }

    pub fn operand(&self) -> &str {
        &self.operand
    }

    /// The code as it must be written in a list or a call.
    pub fn inline(&self) -> String {
        inline(self.code.clone())
    }

    /// Whether a condition holds, if that is known.
    pub fn holds(&self) -> Option<bool> {
        self.constant.as_ref()?.text()?.parse().ok()
    }

    pub fn is_null(&self) -> Self {
        match (&self.constant, &self.null_if) {
            (Some(constant), _) => (*constant == Constant::Null).into(),
            (None, Some(condition)) => (**condition).clone(),
            (None, None) => Self::comparison(&self.operand, "null"),
        }
    }

    pub fn equals(&self, other: &Self) -> Self {
        match (&self.constant, &other.constant) {
            (Some(first), Some(second)) => (first == second).into(),
            (_, Some(Constant::Null)) => self.is_null(),
            _ => Self::comparison(&self.operand, &other.operand),
        }
    }

    fn comparison(first: &str, second: &str) -> Self {
        let unequal = Self::compound(format!("{first} != {second}")).never_null();
        Self {
            opposite: Some(Box::new(unequal)),
            ..Self::compound(format!("{first} == {second}")).never_null()
        }
    }

    pub fn not(self) -> Self {
        if let Some(holds) = self.holds() {
            return (!holds).into();
        }
        let negated = match &self.opposite {
            Some(opposite) => (**opposite).clone(),
            None => Self::simple(format!("!{}", self.operand)).never_null(),
        };
        let opposite = Some(Box::new(self));
        Self {
            opposite,
            ..negated
        }
    }

    pub fn and(self, other: Self) -> Self {
        self.joined(other, "&&", false)
    }

    pub fn or(self, other: Self) -> Self {
        self.joined(other, "||", true)
    }

    /// `decisive` is the value of one side that settles the whole.
    fn joined(self, other: Self, operator: &str, decisive: bool) -> Self {
        match (self.holds(), other.holds()) {
            (Some(first), _) if first == decisive => self,
            (_, Some(second)) if second == decisive => other,
            (Some(_), _) => other,
            (_, Some(_)) => self,
            (None, None) => {
                let [first, second] = [&self, &other].map(Self::beside_logic);
                Self::compound(format!("{first} {operator} {second}")).never_null()
            }
        }
    }

    /// A comparison binds tighter than `&&`, `||` and `?`.
    fn beside_logic(&self) -> &str {
        let is_comparison = self.opposite.is_some() && !self.code.contains(['?', '&', '|']);
        if is_comparison {
            return &self.code;
        }
        &self.operand
    }

    /// `self ? then : otherwise`
    pub fn choose(self, then: Self, otherwise: Self) -> Self {
        if let Some(holds) = self.holds() {
            return if holds { then } else { otherwise };
        }
        if then.code == otherwise.code {
            return then;
        }
        let null_if = match (then.is_null().holds(), otherwise.is_null().holds()) {
            (Some(first), Some(second)) if first == second => Some(first.into()),
            (Some(true), Some(false)) => Some(self.clone()),
            (Some(false), Some(true)) => Some(self.clone().not()),
            _ => None,
        };
        let [condition, first] = [&self, &then].map(Self::beside_choice);
        let code = format!("{condition} ? {first} : {}", otherwise.last_operand());
        Self {
            null_if: null_if.map(Box::new),
            ..Self::compound(code)
        }
    }

    /// Only another choice and a heredoc need parentheses in a choice.
    fn beside_choice(&self) -> &str {
        if self.code.contains('?') || self.code.contains("<<") {
            return &self.operand;
        }
        &self.code
    }

    /// At the end of a choice, another needs none.
    fn last_operand(&self) -> &str {
        if self.code.contains("<<") {
            return &self.operand;
        }
        &self.code
    }
}

pub fn is_never_null(expression: &Expr) -> bool {
    match &expression.unwrapped().kind {
        ExprKind::Null | ExprKind::Variable(_) | ExprKind::Traversal { .. } => false,
        ExprKind::Conditional {
            then, otherwise, ..
        } => is_never_null(then) && is_never_null(otherwise),
        ExprKind::Call(call) => NEVER_NULL.split(' ').any(|name| name == call.name),
        _ => true,
    }
}

/// A variable with `nullable = false`, or a local value that is never null.
fn is_declared_not_null(expression: &Expr, module: &Module, hops: usize) -> bool {
    if let Some(name) = whole_name(expression, "var") {
        let declarations = module.blocks("variable").filter(|it| it.label(0) == name);
        let nullable = declarations.filter_map(|it| it.get("nullable")).last();
        return nullable.and_then(|it| it.boolean()) == Some(false);
    }
    let Some(code) = local_value(expression, module).filter(|_| hops < MAX_HOPS) else {
        return false;
    };
    let term = Term::of(&code, &code.expr, module, hops + 1);
    term.is_null().holds() == Some(false)
}

/// The name in `var.name` or `local.name`, if nothing follows it.
pub fn whole_name<'a>(expression: &'a Expr, root: &str) -> Option<&'a str> {
    let reference = expression.unwrapped().as_reference()?;
    match reference.steps {
        [name] if reference.root == root => name.name(),
        _ => None,
    }
}

/// What `local.name` is defined as.
pub fn local_value(expression: &Expr, module: &Module) -> Option<Code> {
    let name = whole_name(expression, "local")?;
    let definitions = module.blocks("locals").filter_map(|all| all.get(name));
    let written = definitions.last().filter(|it| !it.file.is_json)?;
    Code::parse(&written.source())
}
