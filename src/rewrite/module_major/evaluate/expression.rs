//! Evaluates an expression as far as it can be, and keeps the rest as a term.

use super::declarations::Code;
use super::operators::operate;
use super::value::{Kind, Members, Value};
use super::{Context, Evaluator, functions};
use crate::hcl::expr::{Call, Expr, ExprKind, Member, Operator, Step, StepKind};

impl Evaluator<'_> {
    pub(super) fn code(&mut self, at: &Context, code: &Code) -> Value {
        let Some(expression) = code.expr() else {
            return Value::name(code.value().source());
        };
        let at = Context {
            file: Some(code.location.file.clone()),
            ..at.clone()
        };
        self.evaluate(&at, expression)
    }

    pub(super) fn evaluate(&mut self, at: &Context, expression: &Expr) -> Value {
        if !self.enter() {
            return Value::Failed;
        }
        let expression = expression.unwrapped();
        let value = self.evaluate_kind(at, &expression.kind);
        self.depth -= 1;
        if expression.as_reference().is_none() {
            self.work += value.size();
        }
        value
    }

    fn evaluate_kind(&mut self, at: &Context, kind: &ExprKind) -> Value {
        match kind {
            ExprKind::Null => Value::Null,
            ExprKind::Bool(value) => Value::Bool(*value),
            ExprKind::Number(digits) => digits.parse().map_or(Value::Failed, Value::Number),
            ExprKind::Template(parts) => self.template(at, parts),
            ExprKind::Variable(name) => at.bound(name).unwrap_or_else(|| Value::name(name)),
            ExprKind::Traversal { base, steps } => self.traversal(at, base, steps),
            ExprKind::Call(call) => self.call(at, call),
            ExprKind::Tuple(elements) => list_of(self.evaluate_all(at, elements)),
            ExprKind::Object(members) => self.object(at, members),
            ExprKind::For(each) => self.for_expression(at, each),
            ExprKind::Conditional {
                condition,
                then,
                otherwise,
            } => {
                let condition = self.evaluate(at, condition);
                self.choose(condition, |this, holds| {
                    this.evaluate(at, if holds { then } else { otherwise })
                })
            }
            ExprKind::Not(operand) => match self.evaluate(at, operand) {
                unknown @ Value::Unknown(_) => Value::call("!", vec![unknown]),
                known => known.as_bool().map_or(Value::Failed, |it| Value::Bool(!it)),
            },
            ExprKind::Negate(operand) => {
                let operand = self.evaluate(at, operand);
                operate(Operator::Subtract, Value::Number(0.0), operand)
            }
            ExprKind::Operation { first, rest } => {
                let mut result = self.evaluate(at, first);
                for (operator, operand) in rest {
                    result = operate(*operator, result, self.evaluate(at, operand));
                }
                result
            }
            ExprKind::Parentheses(inner) => self.evaluate(at, inner),
        }
    }

    fn evaluate_all(&mut self, at: &Context, expressions: &[Expr]) -> Vec<Value> {
        let values = expressions.iter().map(|each| self.evaluate(at, each));
        values.collect()
    }

    pub(super) fn choose(
        &mut self,
        condition: Value,
        branch: impl Fn(&mut Self, bool) -> Value,
    ) -> Value {
        match condition.as_bool() {
            Some(holds) => branch(self, holds),
            None if condition.is_unknown() => {
                Value::choice(condition, branch(self, true), branch(self, false))
            }
            None => Value::Failed,
        }
    }

    fn traversal(&mut self, at: &Context, base: &Expr, steps: &[Step]) -> Value {
        let (value, used) = match &base.kind {
            ExprKind::Variable(root) if at.bound(root).is_none() => self.reference(at, root, steps),
            _ => (self.evaluate(at, base), 0),
        };
        self.steps(at, value, &steps[used..])
    }

    fn steps(&mut self, at: &Context, value: Value, steps: &[Step]) -> Value {
        let Some((step, rest)) = steps.split_first() else {
            return value;
        };
        let key = match &step.kind {
            StepKind::Attribute(name) => Value::text(name),
            StepKind::Index(key) => self.evaluate(at, key),
            StepKind::LegacyIndex(index) => Value::Number(*index as f64),
            StepKind::Splat => return self.splat(at, value, rest),
            StepKind::LegacySplat => {
                let has_no_brackets = |step: &&Step| !matches!(step.kind, StepKind::Index(_));
                let (each, after) = rest.split_at(rest.iter().take_while(has_no_brackets).count());
                let list = self.splat(at, value, each);
                return self.steps(at, list, after);
            }
        };
        if let Some(name) = step.name() {
            self.note_read(at, &value, name, step.span);
        }
        if key.is_unknown() || value.is_unknown() && !value.is_from_a_provider() {
            self.doubts += 1;
        }
        self.steps(at, value.index(&key), rest)
    }

    fn splat(&mut self, at: &Context, value: Value, steps: &[Step]) -> Value {
        let is_one_resource = |kind: &Kind| match kind {
            Kind::Resource(_) => true,
            Kind::Call(name) => name.starts_with("data."),
            _ => false,
        };
        let elements = match &value {
            Value::Null => Vec::new(),
            Value::List(elements) | Value::Set(elements) => elements.to_vec(),
            Value::Unknown(term) if !is_one_resource(&term.kind) => {
                let each = self.steps(at, value.element(), steps);
                return Value::for_each_of(value, each);
            }
            single => vec![single.clone()],
        };
        let results = elements.into_iter().map(|each| self.steps(at, each, steps));
        list_of(results.collect())
    }

    fn object(&mut self, at: &Context, members: &[Member]) -> Value {
        let mut known = Members::new();
        let mut unknown = Vec::new();
        for member in members {
            let key = self.evaluate(at, &member.key);
            let value = self.evaluate(at, &member.value);
            match key.as_text() {
                _ if key.is_failed() || value.is_failed() => return Value::Failed,
                Some(name) => _ = known.insert(name, value),
                None => {
                    let operands = vec![Value::Null, key, value, Value::Bool(true)];
                    unknown.push(Value::term(Kind::Loop, operands));
                }
            }
        }
        unknown.push(Value::object(known));
        Value::one_of("merge", unknown)
    }

    fn call(&mut self, at: &Context, call: &Call) -> Value {
        match (call.name.as_str(), call.arguments.as_slice()) {
            ("try", attempts) => return self.first_that_works(at, attempts),
            ("can", [attempt]) => return self.can(at, attempt),
            _ => {}
        }
        let mut arguments = self.evaluate_all(at, &call.arguments);
        if let ("lookup", [_, key, ..]) = (call.name.as_str(), call.arguments.as_slice())
            && let Some(name) = key.constant()
        {
            self.note_read(at, &arguments[0], &name, key.span);
        }
        if call.expands_last
            && let Some(last) = arguments.pop()
        {
            match last.elements() {
                Some(elements) => arguments.extend_from_slice(elements),
                None if last.is_failed() => return last,
                None => arguments.push(last.element()),
            }
        }
        self.doubt(&arguments);
        functions::call(&call.name, arguments)
    }

    /// A function or a template fails on null.
    pub(super) fn doubt(&mut self, operands: &[Value]) {
        let is_doubtful = |operand: &Value| operand.is_unknown() && !operand.is_filled_in();
        self.doubts += usize::from(operands.iter().any(is_doubtful));
    }

    /// The value, and whether it may still fail in a run.
    fn attempt(&mut self, at: &Context, expression: &Expr) -> (Value, bool) {
        let doubts = self.doubts;
        let value = self.evaluate(at, expression);
        let may_fail = self.doubts != doubts;
        self.doubts = doubts;
        (value, may_fail)
    }

    fn first_that_works(&mut self, at: &Context, attempts: &[Expr]) -> Value {
        let mut candidates = Vec::new();
        for attempt in attempts {
            let (value, may_fail) = self.attempt(at, attempt);
            let settles_it = !may_fail && !value.is_failed();
            candidates.push(value);
            if settles_it {
                break;
            }
        }
        Value::one_of("try", candidates)
    }

    fn can(&mut self, at: &Context, attempt: &Expr) -> Value {
        match self.attempt(at, attempt) {
            (Value::Failed, _) => Value::Bool(false),
            (_, false) => Value::Bool(true),
            (value, true) => Value::call("can", vec![value]),
        }
    }
}

pub(super) fn list_of(elements: Vec<Value>) -> Value {
    if elements.iter().any(Value::is_failed) {
        return Value::Failed;
    }
    Value::list(elements)
}
