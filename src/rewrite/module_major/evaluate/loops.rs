//! Evaluates `for` expressions and templates. One round stands for all those over an unknown collection.

use super::expression::list_of;
use super::text_functions::template;
use super::value::{Kind, Members, Value};
use super::{Context, Evaluator};
use crate::hcl::expr::{For, Loop, Part};

impl Evaluator<'_> {
    pub(super) fn for_expression(&mut self, at: &Context, each: &For) -> Value {
        let collection = self.evaluate(at, &each.head.collection);
        let rounds = match collection.rounds() {
            Some(rounds) => rounds,
            None if collection.is_unknown() => vec![collection.any_round()],
            None => return Value::Failed,
        };
        // Each round's key, value and condition.
        let mut results = Vec::new();
        for round in rounds {
            let at = in_round(at, &each.head, round);
            let condition = match &each.condition {
                Some(condition) => self.evaluate(&at, condition),
                None => Value::Bool(true),
            };
            if condition.as_bool() == Some(false) {
                continue;
            }
            let key = match &each.key {
                Some(key) => self.evaluate(&at, key),
                None => Value::Null,
            };
            results.push([key, self.evaluate(&at, &each.value), condition]);
        }
        let is_settled = |[key, _, condition]: &[Value; 3]| key.is_known() && condition.is_known();
        if results.is_empty() || !collection.is_unknown() && results.iter().all(is_settled) {
            return collect(each, results);
        }
        let mut operands = vec![collection];
        for column in 0..3 {
            let values = results.iter().map(|result| result[column].clone());
            operands.push(Value::one_of("any", values));
        }
        if each.key.is_none() {
            operands[1] = Value::Null;
        }
        if operands.iter().any(Value::is_failed) {
            return Value::Failed;
        }
        Value::term(Kind::Loop, operands)
    }

    pub(super) fn template(&mut self, at: &Context, parts: &[Part]) -> Value {
        let pieces: Vec<Value> = parts.iter().map(|part| self.part(at, part)).collect();
        self.doubt(&pieces);
        template(pieces)
    }

    fn part(&mut self, at: &Context, part: &Part) -> Value {
        match part {
            Part::Text(text) => Value::text(text),
            Part::Interpolation(inner) => self.evaluate(at, inner),
            Part::If {
                condition,
                then,
                otherwise,
            } => {
                let condition = self.evaluate(at, condition);
                self.choose(condition, |this, holds| {
                    this.template(at, if holds { then } else { otherwise })
                })
            }
            Part::For { head, body } => {
                let collection = self.evaluate(at, &head.collection);
                let mut text_of = |round| self.template(&in_round(at, head, round), body);
                match collection.rounds() {
                    Some(rounds) => template(rounds.into_iter().map(text_of).collect()),
                    None => Value::for_each_of(collection.clone(), text_of(collection.any_round())),
                }
            }
        }
    }
}

fn in_round(at: &Context, head: &Loop, (key, value): (Value, Value)) -> Context {
    let at = at.with(&head.value_name, value);
    match &head.key_name {
        Some(name) => at.with(name, key),
        None => at,
    }
}

/// The result of a `for` whose rounds are all known.
fn collect(each: &For, results: Vec<[Value; 3]>) -> Value {
    if each.key.is_none() {
        return list_of(results.into_iter().map(|[_, value, _]| value).collect());
    }
    let mut groups = std::collections::BTreeMap::<String, Vec<Value>>::new();
    for [key, value, _] in results {
        match key.as_text() {
            Some(name) if !value.is_failed() => groups.entry(name).or_default().push(value),
            _ => return Value::Failed,
        }
    }
    let mut members = Members::new();
    for (name, mut values) in groups {
        let value = match values.len() {
            _ if each.groups => Value::list(values),
            1 => values.remove(0),
            _ => return Value::Failed,
        };
        members.insert(name, value);
    }
    Value::object(members)
}
