//! Evaluates one expression.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Scope, Value, functions, operate};
use crate::hcl::expr::{Call, Expr, ExprKind, For, Loop, Member, Step, StepKind};
use crate::hcl::{File, Span};

pub(super) struct Evaluator<'a> {
    pub scope: &'a mut dyn Scope,
    pub file: &'a Arc<File>,
    /// The names of loops and of a template file. Later ones hide earlier ones.
    pub bound: Vec<(String, Value)>,
    /// The template that has no quotes around it, as it is a whole file.
    pub bare_template: Option<Span>,
}

impl<'a> Evaluator<'a> {
    pub fn new(scope: &'a mut dyn Scope, file: &'a Arc<File>) -> Self {
        Self {
            scope,
            file,
            bound: Vec::new(),
            bare_template: None,
        }
    }

    pub fn evaluate(&mut self, expression: &Expr) -> Value {
        if !self.scope.budget().enter() {
            return Value::Unknown;
        }
        let value = self.evaluate_kind(expression);
        self.scope.budget().leave();
        value
    }

    fn evaluate_kind(&mut self, expression: &Expr) -> Value {
        match &expression.kind {
            ExprKind::Null => Value::Null,
            ExprKind::Bool(value) => Value::Bool(*value),
            ExprKind::Number(text) => text.parse().map_or(Value::Unknown, Value::number),
            ExprKind::Template(parts) => self.template(expression.span, parts),
            ExprKind::Variable(name) => self.variable(name),
            ExprKind::Traversal { base, steps } => self.traversal(base, steps),
            ExprKind::Call(call) => self.call(call),
            ExprKind::Tuple(elements) => list_unless_one_fails(self.evaluate_all(elements)),
            ExprKind::Object(members) => self.object(members),
            ExprKind::For(expression) => self.for_expression(expression),
            ExprKind::Conditional {
                condition,
                then,
                otherwise,
            } => match self.evaluate(condition) {
                Value::Bool(true) => self.evaluate(then),
                Value::Bool(false) => self.evaluate(otherwise),
                Value::Failed => Value::Failed,
                _ => Value::either([self.evaluate(then), self.evaluate(otherwise)]),
            },
            ExprKind::Not(operand) => match self.evaluate(operand) {
                Value::Bool(value) => Value::Bool(!value),
                Value::Failed => Value::Failed,
                _ => Value::Unknown,
            },
            ExprKind::Negate(operand) => match self.evaluate(operand) {
                Value::Number(number) => Value::number(-number),
                Value::Failed => Value::Failed,
                _ => Value::Unknown,
            },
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

    fn bound_value(&self, name: &str) -> Option<Value> {
        let (_, value) = self.bound.iter().rfind(|(known, _)| known == name)?;
        Some(value.clone())
    }

    fn variable(&mut self, name: &str) -> Value {
        self.bound_value(name)
            .unwrap_or_else(|| self.scope.variable(name))
    }

    fn traversal(&mut self, base: &Expr, steps: &[Step]) -> Value {
        let (value, steps) = match (&base.kind, steps[0].name()) {
            (ExprKind::Variable(root), Some(name))
                if root == "local" && self.bound_value(root).is_none() =>
            {
                (self.scope.local(name), &steps[1..])
            }
            _ => (self.evaluate(base), steps),
        };
        self.follow(value, steps)
    }

    fn follow(&mut self, mut value: Value, steps: &[Step]) -> Value {
        for (position, step) in steps.iter().enumerate() {
            value = match (&step.kind, value.elements()) {
                (StepKind::Attribute(name), _) => value.member(name),
                (StepKind::Index(key), _) => value.index(&self.evaluate(key)),
                (StepKind::LegacyIndex(index), _) => value.index(&Value::Number(*index as f64)),
                (StepKind::Splat, Some(elements)) => {
                    let rest = &steps[position + 1..];
                    self.scope.budget().spend(value.size());
                    let each = elements.iter().map(|it| self.follow(it.clone(), rest));
                    return list_unless_one_fails(each.collect());
                }
                (StepKind::Splat | StepKind::LegacySplat, _) => return Value::Unknown,
            };
        }
        value
    }

    fn object(&mut self, members: &[Member]) -> Value {
        let mut object = Vec::new();
        for member in members {
            let (key, value) = (self.evaluate(&member.key), self.evaluate(&member.value));
            if key == Value::Failed || value == Value::Failed {
                return Value::Failed;
            }
            if !key.is_known() {
                return Value::Unknown;
            }
            object.push((self.key_text(&key), value));
        }
        Value::object(object)
    }

    fn key_text(&mut self, key: &Value) -> String {
        self.scope.budget().spend(key.size());
        key.in_template().to_string()
    }

    fn call(&mut self, call: &Call) -> Value {
        let mut arguments = self.evaluate_all(&call.arguments);
        if call.expands_last {
            match arguments.pop() {
                Some(Value::List(elements)) => arguments.extend_from_slice(&elements),
                Some(Value::Failed) => return Value::Failed,
                _ => return Value::Unknown,
            }
        }
        Value::for_each_case(&arguments, |arguments| {
            let work = functions::work_of(&call.name, arguments);
            self.scope.budget().spend(work);
            if let Some(result) = functions::on_failure(&call.name, arguments) {
                return result;
            }
            if let Some(result) = self.scope.function(&call.name, arguments) {
                return result;
            }
            let result = functions::call(&call.name, arguments).unwrap_or(Value::Unknown);
            if work > 0 {
                self.scope.budget().spend(result.size());
            }
            result
        })
    }

    /// Runs `body` with a loop's names bound to one key and value.
    pub fn in_iteration<T>(
        &mut self,
        head: &Loop,
        (key, value): (Value, Value),
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer_count = self.bound.len();
        if let Some(key_name) = &head.key_name {
            self.bound.push((key_name.clone(), key));
        }
        self.bound.push((head.value_name.clone(), value));
        let result = body(self);
        self.bound.truncate(outer_count);
        result
    }

    /// The error is what the whole loop comes to.
    pub fn iterations(&mut self, head: &Loop) -> Result<Vec<(Value, Value)>, Value> {
        let iterations: Vec<_> = match self.evaluate(&head.collection) {
            Value::List(elements) => {
                let indexes = (0..).map(|index: u32| Value::Number(index.into()));
                indexes.zip(elements.iter().cloned()).collect()
            }
            Value::Object(members) => {
                let keys = members.keys().map(|key| key.as_str().into());
                keys.zip(members.values().cloned()).collect()
            }
            Value::Failed | Value::Null => return Err(Value::Failed),
            _ => return Err(Value::Unknown),
        };
        self.scope
            .budget()
            .spend(size_of_val(iterations.as_slice()));
        Ok(iterations)
    }

    fn for_expression(&mut self, expression: &For) -> Value {
        let iterations = match self.iterations(&expression.head) {
            Ok(iterations) => iterations,
            Err(value) => return value,
        };
        let mut list = Vec::new();
        let mut groups: BTreeMap<String, Vec<Value>> = BTreeMap::new();
        for iteration in iterations {
            let results = self.in_iteration(&expression.head, iteration, |inner| {
                let condition = expression.condition.as_ref().map(|it| inner.evaluate(it));
                if condition == Some(Value::Bool(false)) {
                    return None;
                }
                let key = expression.key.as_ref().map(|it| inner.evaluate(it));
                Some((condition, key, inner.evaluate(&expression.value)))
            });
            match results {
                None => {}
                Some((Some(Value::Failed), ..)) => return Value::Failed,
                Some((None | Some(Value::Bool(true)), key, value)) => match key {
                    _ if value == Value::Failed => return Value::Failed,
                    None => list.push(value),
                    Some(key) if key.is_known() => {
                        groups.entry(self.key_text(&key)).or_default().push(value);
                    }
                    Some(_) => return Value::Unknown,
                },
                Some(_) => return Value::Unknown,
            }
        }
        let groups = groups.into_iter();
        match (&expression.key, expression.groups) {
            (None, _) => Value::list(list),
            (Some(_), true) => Value::object(groups.map(|(key, all)| (key, Value::list(all)))),
            (Some(_), false) => Value::object(groups.map(|(key, mut all)| (key, all.remove(0)))),
        }
    }
}

fn list_unless_one_fails(elements: Vec<Value>) -> Value {
    if elements.contains(&Value::Failed) {
        return Value::Failed;
    }
    Value::list(elements)
}
