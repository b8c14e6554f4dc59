//! Evaluates the expressions of one Terragrunt file.

use std::collections::BTreeMap;

use super::config::Scope;
use super::functions;
use super::value::{HOLE, Value};
use crate::hcl::expr::{Call, Expr, ExprKind, For, Loop, Member, Operator, Part, Step, StepKind};

impl Scope<'_, '_> {
    pub(super) fn evaluate(&mut self, expression: &Expr) -> Value {
        if !self.reader.enter() {
            return Value::Unknown;
        }
        let value = self.evaluate_kind(&expression.kind);
        self.reader.leave(&value);
        value
    }

    fn evaluate_kind(&mut self, kind: &ExprKind) -> Value {
        match kind {
            ExprKind::Null => Value::Null,
            ExprKind::Bool(value) => Value::Bool(*value),
            ExprKind::Number(text) => text.parse().map_or(Value::Unknown, Value::Number),
            ExprKind::Template(parts) => match parts.as_slice() {
                [Part::Interpolation(inner)] => self.evaluate(inner),
                _ => self.template(parts),
            },
            ExprKind::Variable(name) => self.variable(name),
            ExprKind::Traversal { base, steps } => self.traversal(base, steps),
            ExprKind::Call(call) => self.call(call),
            ExprKind::Tuple(elements) => Value::List(self.evaluate_all(elements)),
            ExprKind::Object(members) => self.object(members),
            ExprKind::For(expression) => self.for_expression(expression),
            ExprKind::Conditional {
                condition,
                then,
                otherwise,
            } => match self.evaluate(condition) {
                Value::Bool(true) => self.evaluate(then),
                Value::Bool(false) => self.evaluate(otherwise),
                _ => Value::either([self.evaluate(then), self.evaluate(otherwise)]),
            },
            ExprKind::Not(operand) => match self.evaluate(operand) {
                Value::Bool(value) => Value::Bool(!value),
                _ => Value::Unknown,
            },
            ExprKind::Negate(operand) => operate(
                Operator::Subtract,
                &Value::Number(0.0),
                &self.evaluate(operand),
            ),
            ExprKind::Operation { first, rest } => {
                let mut result = self.evaluate(first);
                for (operator, operand) in rest {
                    result = operate(*operator, &result, &self.evaluate(operand));
                }
                result
            }
            ExprKind::Parentheses(inner) => self.evaluate(inner),
        }
    }

    fn evaluate_all(&mut self, expressions: &[Expr]) -> Vec<Value> {
        expressions.iter().map(|each| self.evaluate(each)).collect()
    }

    fn variable(&self, name: &str) -> Value {
        let innermost = self.variables.iter().rfind(|(known, _)| known == name);
        innermost.map_or(Value::Unknown, |(_, value)| value.clone())
    }

    fn traversal(&mut self, base: &Expr, steps: &[Step]) -> Value {
        // A local is evaluated on its own, as it may refer to the others.
        let (mut value, steps) = match (&base.kind, steps[0].name()) {
            (ExprKind::Variable(root), Some(name)) if root == "local" => {
                (self.local(name), &steps[1..])
            }
            _ => (self.evaluate(base), steps),
        };
        for step in steps {
            value = match &step.kind {
                StepKind::Attribute(name) => value.member(name),
                StepKind::Index(key) => value.index(&self.evaluate(key)),
                StepKind::LegacyIndex(index) => value.index(&Value::Number(*index as f64)),
                StepKind::Splat | StepKind::LegacySplat => return Value::Unknown,
            };
        }
        value
    }

    fn object(&mut self, members: &[Member]) -> Value {
        let mut object = BTreeMap::new();
        for member in members {
            let key = self.evaluate(&member.key);
            if !key.is_known() {
                return Value::Unknown;
            }
            object.insert(key.in_template(), self.evaluate(&member.value));
        }
        Value::Object(object)
    }

    fn call(&mut self, call: &Call) -> Value {
        let mut arguments = self.evaluate_all(&call.arguments);
        if call.expands_last {
            let Some(Value::List(elements)) = arguments.pop() else {
                return Value::Unknown;
            };
            arguments.extend(elements);
        }
        Value::for_each_case(&arguments, |arguments| {
            self.path_function(&call.name, arguments)
                .or_else(|| functions::call(&call.name, arguments))
                .unwrap_or(Value::Unknown)
        })
    }

    /// Runs `body` with a loop's names bound to one key and value.
    fn in_iteration<T>(
        &mut self,
        head: &Loop,
        key: Value,
        value: Value,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer_count = self.variables.len();
        if let Some(key_name) = &head.key_name {
            self.variables.push((key_name.clone(), key));
        }
        self.variables.push((head.value_name.clone(), value));
        let result = body(self);
        self.variables.truncate(outer_count);
        result
    }

    fn iterations(&mut self, head: &Loop) -> Option<Vec<(Value, Value)>> {
        match self.evaluate(&head.collection) {
            Value::List(elements) => Some(
                (0..)
                    .map(|index: u32| Value::Number(index.into()))
                    .zip(elements)
                    .collect(),
            ),
            Value::Object(members) => Some(
                members
                    .into_iter()
                    .map(|(key, value)| (Value::Text(key), value))
                    .collect(),
            ),
            _ => None,
        }
    }

    fn for_expression(&mut self, expression: &For) -> Value {
        let Some(iterations) = self.iterations(&expression.head) else {
            return Value::Unknown;
        };
        let mut list = Vec::new();
        let mut object = BTreeMap::new();
        for (key, value) in iterations {
            let (condition, key, value) =
                self.in_iteration(&expression.head, key, value, |scope| {
                    let condition = expression
                        .condition
                        .as_ref()
                        .map(|each| scope.evaluate(each));
                    let key = expression.key.as_ref().map(|each| scope.evaluate(each));
                    (condition, key, scope.evaluate(&expression.value))
                });
            match (condition.unwrap_or(Value::Bool(true)), key) {
                (Value::Bool(false), _) => {}
                (Value::Bool(true), None) => list.push(value),
                (Value::Bool(true), Some(key)) if key.is_known() && !expression.groups => {
                    object.insert(key.in_template(), value);
                }
                _ => return Value::Unknown,
            }
        }
        match expression.key {
            Some(_) => Value::Object(object),
            None => Value::List(list),
        }
    }

    fn template(&mut self, parts: &[Part]) -> Value {
        let mut text = Value::from("");
        for part in parts {
            append(&mut text, self.part(part));
        }
        text
    }

    fn part(&mut self, part: &Part) -> Value {
        match part {
            Part::Text(text) => Value::Text(text.clone()),
            Part::Interpolation(inner) => self.evaluate(inner),
            Part::If {
                condition,
                then,
                otherwise,
            } => match self.evaluate(condition) {
                Value::Bool(true) => self.template(then),
                Value::Bool(false) => self.template(otherwise),
                _ => Value::either([self.template(then), self.template(otherwise)]),
            },
            Part::For { head, body } => self.template_loop(head, body),
        }
    }

    fn template_loop(&mut self, head: &Loop, body: &[Part]) -> Value {
        let Some(iterations) = self.iterations(head) else {
            // More rounds would only repeat what one shows.
            let once = self.in_iteration(head, Value::Unknown, Value::Unknown, |scope| {
                scope.template(body)
            });
            return Value::either([once, "".into()]);
        };
        let mut text = Value::from("");
        for (key, value) in iterations {
            append(
                &mut text,
                self.in_iteration(head, key, value, |scope| scope.template(body)),
            );
        }
        text
    }
}

fn append(text: &mut Value, more: Value) {
    match (&mut *text, &more) {
        (Value::Failed, _) | (_, Value::Failed) => *text = Value::Failed,
        (Value::Either(_), _) | (_, Value::Either(_)) => {
            let join = |pair: &[Value]| Value::Text(pair[0].in_template() + &pair[1].in_template());
            *text = Value::for_each_case(&[text.clone(), more], join);
        }
        (Value::Text(text), _) => text.push_str(&more.in_template()),
        _ => *text = Value::Text(format!("{HOLE}{}", more.in_template())),
    }
}

fn operate(operator: Operator, left: &Value, right: &Value) -> Value {
    use Value::{Bool, Number};
    match (operator, left, right) {
        // One side can settle it, whatever the other is.
        (Operator::And, Bool(false), _) | (Operator::And, _, Bool(false)) => Bool(false),
        (Operator::Or, Bool(true), _) | (Operator::Or, _, Bool(true)) => Bool(true),
        _ if !left.is_known() || !right.is_known() => Value::Unknown,
        (Operator::And, Bool(_), Bool(_)) => Bool(true),
        (Operator::Or, Bool(_), Bool(_)) => Bool(false),
        (Operator::Equal, ..) => Bool(left == right),
        (Operator::NotEqual, ..) => Bool(left != right),
        (Operator::Less, Number(a), Number(b)) => Bool(a < b),
        (Operator::LessOrEqual, Number(a), Number(b)) => Bool(a <= b),
        (Operator::Greater, Number(a), Number(b)) => Bool(a > b),
        (Operator::GreaterOrEqual, Number(a), Number(b)) => Bool(a >= b),
        (Operator::Add, Number(a), Number(b)) => Number(a + b),
        (Operator::Subtract, Number(a), Number(b)) => Number(a - b),
        (Operator::Multiply, Number(a), Number(b)) => Number(a * b),
        _ => Value::Unknown,
    }
}
