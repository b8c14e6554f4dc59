//! Fills a recipe's expression with the user's code, and works out what is already known.

mod scope;
mod term;

pub(super) use scope::{Binding, Scope};
pub(super) use term::{Constant, Term, is_never_null, local_value};

use crate::hcl::Span;
use crate::hcl::expr::{Call, Expr, ExprKind, Operator, Part};
use crate::rewrite::expression::ExpressionRewriter;
use crate::schema::Code;
use crate::text::hcl_string;

impl Scope<'_> {
    /// `None` if the expression reads something that the code does not show.
    pub fn evaluate(&self, template: &Code) -> Option<Term> {
        let scope = self;
        Filler { scope, template }.fill(&template.expr)
    }

    /// The same for an expression of `value`. Constants are mapped where they stand, so that
    /// `a ? "x" : "y"` keeps its form.
    pub fn map(&self, template: &Code, value: &Code, constants_only: bool) -> Option<Term> {
        let apply_to = |code: &Code, part: &Expr| {
            let term = Term::of(code, part, self.module, 0);
            self.with_term("value", term).evaluate(template)
        };
        let mut rewriter = ExpressionRewriter::new(value.value());
        let mut is_complete = true;
        let mut changes_a_default = false;
        for result in results(&value.expr) {
            let Some(constant) = Constant::of(result) else {
                is_complete = false;
                if let Some(default) = self.default_of(result) {
                    let mapped = apply_to(&default, &default.expr)?;
                    changes_a_default |= mapped.constant != Constant::of(&default.expr);
                }
                continue;
            };
            let mapped = apply_to(value, result)?;
            match mapped.constant {
                Some(same) if same == constant => {}
                Some(_) => rewriter.replace(result.span, &mapped.code),
                None => is_complete = false,
            }
        }
        if is_complete || constants_only && !changes_a_default {
            return Term::written(&rewriter.text(value.expr.span), self.module);
        }
        apply_to(value, &value.expr)
    }

    /// Whether the code itself speaks of null, or the default of the variable that it is.
    pub fn expects_null(&self, term: &Term) -> bool {
        let default = Code::parse(&term.code).and_then(|code| self.default_of(&code.expr));
        term.code.contains("null") || default.is_some_and(|it| it.expr.kind == ExprKind::Null)
    }

    /// The constant that a variable has by default, or that a local value is.
    fn default_of(&self, expression: &Expr) -> Option<Code> {
        let code = match term::whole_name(expression, "var") {
            Some(name) => {
                let mut variables = self.module.blocks("variable");
                let variable = variables.find(|it| it.label(0) == name)?;
                Code::parse(&variable.get("default")?.source())?
            }
            None => local_value(expression, self.module)?,
        };
        Constant::of(&code.expr).map(|_| code)
    }
}

/// The parts of an expression of which one becomes its value.
pub(super) fn results(expression: &Expr) -> Vec<&Expr> {
    let expression = expression.unwrapped();
    if let ExprKind::Conditional {
        then, otherwise, ..
    } = &expression.kind
    {
        return [results(then), results(otherwise)].concat();
    }
    if let Some([_, _, fallback]) = expression.arguments_of("lookup") {
        return [vec![expression], results(fallback)].concat();
    }
    match expression.arguments_of("try") {
        Some(attempts) => attempts.iter().flat_map(results).collect(),
        None => vec![expression],
    }
}

struct Filler<'a> {
    scope: &'a Scope<'a>,
    template: &'a Code,
}

impl Filler<'_> {
    fn fill(&self, expression: &Expr) -> Option<Term> {
        if let Some(reference) = expression.as_reference()
            && let Some(binding) = self.scope.binding(reference.root)
        {
            return self.scope.follow(binding, reference.steps);
        }
        let folded = match &expression.kind {
            ExprKind::Parentheses(inner) => Some(self.fill(inner)?),
            ExprKind::Not(inner) => Some(self.fill(inner)?.not()),
            ExprKind::Conditional {
                condition,
                then,
                otherwise,
            } => {
                let condition = self.fill(condition)?;
                Some(match condition.holds() {
                    Some(holds) => self.fill(if holds { then } else { otherwise })?,
                    None => condition.choose(self.fill(then)?, self.fill(otherwise)?),
                })
            }
            ExprKind::Operation { first, rest } => self.operation(first, rest),
            ExprKind::Call(call) => self.call(call),
            ExprKind::Template(parts) => self.text(parts),
            _ => None,
        };
        folded.or_else(|| self.substitute(expression))
    }

    /// Keeps the recipe's own text, and fills the parts that read the user's code.
    fn substitute(&self, expression: &Expr) -> Option<Term> {
        let has_brackets = !matches!(
            expression.kind,
            ExprKind::Operation { .. } | ExprKind::Traversal { .. } | ExprKind::Negate(_)
        );
        let mut rewriter = ExpressionRewriter::new(self.template.value());
        for child in expression.children() {
            let mut read = child.expr.references().into_iter();
            if !read.any(|it| self.scope.binding(it.root).is_some()) {
                continue;
            }
            let term = self.fill(child.expr)?;
            let span = child.expr.span;
            let with_marks = Span::new(span.start().saturating_sub(2), span.end() + 1);
            let is_in_text = matches!(expression.kind, ExprKind::Template(_))
                && self.template.file.word(with_marks).starts_with("${")
                && self.template.file.word(with_marks).ends_with('}');
            if let Some(text) = term.constant.as_ref().and_then(Constant::text)
                && is_in_text
            {
                let quoted = hcl_string(&text);
                rewriter.replace(with_marks, &quoted[1..quoted.len() - 1]);
            } else if has_brackets {
                rewriter.replace(child.expr.span, &term.inline());
            } else {
                rewriter.replace(child.expr.span, term.operand());
            }
        }
        Term::written(&rewriter.text(expression.span), self.scope.module)
    }

    fn operation(&self, first: &Expr, rest: &[(Operator, Expr)]) -> Option<Term> {
        let mut result = self.fill(first)?;
        for (operator, operand) in rest {
            result = match (operator, result.holds()) {
                (Operator::And, Some(false)) | (Operator::Or, Some(true)) => result,
                (Operator::And, _) => result.and(self.fill(operand)?),
                (Operator::Or, _) => result.or(self.fill(operand)?),
                (Operator::Equal, _) => result.equals(&self.fill(operand)?),
                (Operator::NotEqual, _) => result.equals(&self.fill(operand)?).not(),
                _ => return None,
            };
        }
        Some(result)
    }

    fn text(&self, parts: &[Part]) -> Option<Term> {
        let mut text = String::new();
        for part in parts {
            match part {
                Part::Text(plain) => text += plain,
                Part::Interpolation(inner) => text += &self.fill(inner)?.constant?.text()?,
                Part::If { .. } | Part::For { .. } => return None,
            }
        }
        Some(Constant::Text(text).into())
    }

    /// `None` unless the result is known.
    fn call(&self, call: &Call) -> Option<Term> {
        let arguments = call.arguments.iter().map(|argument| self.fill(argument));
        let arguments: Vec<Term> = arguments.collect::<Option<_>>()?;
        let (first, rest) = arguments.split_first()?;
        let is_null = first.is_null().holds()?;
        let text = first.constant.as_ref().and_then(Constant::text);
        let text_at = |index: usize| rest.get(index)?.constant.as_ref()?.text();
        let number_at = |index: usize| text_at(index)?.parse::<usize>().ok();
        let result = match (call.name.as_str(), rest) {
            ("coalesce", [fallback]) if is_null || text.as_deref() == Some("") => {
                return Some(fallback.clone());
            }
            ("coalesce", [_]) => return Some(first.clone()),
            ("tobool" | "tostring", []) if is_null => Constant::Null,
            ("tobool", []) => Constant::Bool(text?.parse().ok()?),
            ("tostring", []) => Constant::Text(text?),
            ("length", []) => match Code::parse(&first.code)?.expr.kind {
                ExprKind::Tuple(elements) => Constant::Number(elements.len().to_string()),
                ExprKind::Object(members) => Constant::Number(members.len().to_string()),
                _ => return None,
            },
            ("lower", []) => Constant::Text(text?.to_lowercase()),
            ("substr", [_, _]) => {
                let text = text?;
                let part = text.chars().skip(number_at(0)?).take(number_at(1)?);
                Constant::Text(part.collect())
            }
            ("trimprefix", [_]) => {
                let text = text?;
                Constant::Text(text.strip_prefix(&text_at(0)?).unwrap_or(&text).into())
            }
            _ => return None,
        };
        Some(result.into())
    }
}
