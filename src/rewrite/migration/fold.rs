//! Fills a recipe's expression with the user's value, and works out what is already known.

use crate::hcl::Value;
use crate::hcl::expr::{Expr, ExprKind, Operator};
use crate::rewrite::expression::{ExpressionRewriter, inline, operand};
use crate::schema::Code;
use crate::text::hcl_string;

/// Functions that fail where they would give null.
const NEVER_NULL: [&str; 16] = [
    "coalesce", "compact", "concat", "contains", "distinct", "flatten", "format", "join", "keys",
    "length", "lower", "slice", "sort", "split", "upper", "values",
];

#[derive(Clone, Debug, PartialEq)]
enum Constant {
    Null,
    Bool(bool),
    Number(String),
    Text(String),
}

impl Constant {
    fn code(&self) -> String {
        match self {
            Self::Null => "null".into(),
            Self::Bool(value) => value.to_string(),
            Self::Number(number) => number.clone(),
            Self::Text(text) => hcl_string(text),
        }
    }

    fn text(self) -> Option<String> {
        match self {
            Self::Null => None,
            Self::Bool(value) => Some(value.to_string()),
            Self::Number(text) | Self::Text(text) => Some(text),
        }
    }
}

fn literal(expression: &Expr) -> Option<Constant> {
    Some(match &expression.unwrapped().kind {
        ExprKind::Null => Constant::Null,
        ExprKind::Bool(value) => Constant::Bool(*value),
        ExprKind::Number(number) => Constant::Number(number.clone()),
        _ => Constant::Text(expression.constant()?),
    })
}

pub(super) fn is_never_null(expression: &Expr) -> bool {
    match &expression.unwrapped().kind {
        ExprKind::Null | ExprKind::Variable(_) | ExprKind::Traversal { .. } => false,
        ExprKind::Conditional {
            then, otherwise, ..
        } => is_never_null(then) && is_never_null(otherwise),
        ExprKind::Call(call) => NEVER_NULL.contains(&&*call.name),
        _ => true,
    }
}

/// The parts of an expression of which one becomes its value.
fn results(expression: &Expr) -> Vec<&Expr> {
    let expression = expression.unwrapped();
    if let ExprKind::Conditional {
        then, otherwise, ..
    } = &expression.kind
    {
        return [results(then), results(otherwise)].concat();
    }
    match expression.arguments_of("try") {
        Some(attempts) => attempts.iter().flat_map(results).collect(),
        None => vec![expression],
    }
}

/// The code for a recipe's expression. Constants are mapped where they stand, so that
/// `a ? "x" : "y"` keeps its form.
pub(super) fn fill(template: &Code, written: Value, value: &Expr, constants_only: bool) -> String {
    let mut rewriter = ExpressionRewriter::new(written);
    let mut is_complete = true;
    for result in results(value) {
        let filler = Filler {
            template,
            written,
            value: result,
        };
        match filler.evaluate(&template.expr) {
            Some(mapped) if Some(&mapped) == literal(result).as_ref() => {}
            Some(mapped) => rewriter.replace(result.span, &mapped.code()),
            None => is_complete = false,
        }
    }
    if is_complete || constants_only {
        return rewriter.text(value.span);
    }
    let filler = Filler {
        template,
        written,
        value,
    };
    filler.substitute(&template.expr)
}

struct Filler<'a> {
    template: &'a Code,
    written: Value<'a>,
    value: &'a Expr,
}

impl Filler<'_> {
    fn substitute(&self, expression: &Expr) -> String {
        if let ExprKind::Conditional {
            condition,
            then,
            otherwise,
        } = &expression.kind
            && let Some(Constant::Bool(holds)) = self.evaluate(condition)
        {
            return self.substitute(if holds { then } else { otherwise });
        }
        let code = self.written.at(self.value.span).source().into_owned();
        if is_value(expression) {
            return code;
        }
        let mut rewriter = ExpressionRewriter::new(self.template.value());
        self.replace_values(expression, &code, &mut rewriter);
        rewriter.text(expression.span)
    }

    fn replace_values(&self, parent: &Expr, code: &str, rewriter: &mut ExpressionRewriter) {
        let has_brackets = matches!(parent.kind, ExprKind::Call(_) | ExprKind::Tuple(_));
        for child in parent.children() {
            let is_needless_fallback = is_never_null(self.value)
                && matches!(child.expr.arguments_of("coalesce"), Some([first, _]) if is_value(first));
            if !is_value(child.expr) && !is_needless_fallback {
                self.replace_values(child.expr, code, rewriter);
            } else if has_brackets {
                rewriter.replace(child.expr.span, &inline(code.into()));
            } else {
                rewriter.replace(child.expr.span, &operand(self.value, code.into()));
            }
        }
    }

    fn evaluate(&self, expression: &Expr) -> Option<Constant> {
        let expression = expression.unwrapped();
        match &expression.kind {
            _ if is_value(expression) => literal(self.value),
            ExprKind::Not(inner) => Some(Constant::Bool(!self.holds(inner)?)),
            ExprKind::Conditional {
                condition,
                then,
                otherwise,
            } => self.evaluate(if self.holds(condition)? {
                then
            } else {
                otherwise
            }),
            ExprKind::Operation { first, rest } => match rest.as_slice() {
                [(Operator::Equal, second)] => self.are_equal(first, second).map(Constant::Bool),
                [(Operator::NotEqual, second)] => {
                    Some(Constant::Bool(!self.are_equal(first, second)?))
                }
                _ => None,
            },
            ExprKind::Call(call) => {
                let [argument] = call.arguments.as_slice() else {
                    return None;
                };
                match (call.name.as_str(), self.evaluate(argument)?.text()) {
                    ("tobool" | "tostring", None) => Some(Constant::Null),
                    ("tobool", Some(text)) => text.parse().ok().map(Constant::Bool),
                    ("tostring", Some(text)) => Some(Constant::Text(text)),
                    _ => None,
                }
            }
            _ => literal(expression),
        }
    }

    fn holds(&self, condition: &Expr) -> Option<bool> {
        self.evaluate(condition)?.text()?.parse().ok()
    }

    fn are_equal(&self, first: &Expr, second: &Expr) -> Option<bool> {
        if is_value(first) && second.kind == ExprKind::Null && is_never_null(self.value) {
            return Some(false);
        }
        Some(self.evaluate(first)? == self.evaluate(second)?)
    }
}

fn is_value(expression: &Expr) -> bool {
    matches!(&expression.kind, ExprKind::Variable(name) if name == "value")
}
