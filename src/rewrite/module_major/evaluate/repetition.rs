//! The instances that `count` and `for_each` make of a block.

use super::declarations::Body;
use super::value::{Kind, Members, Value};
use super::{Context, Evaluator};
use crate::rewrite::module_major::address::Key;

/// A larger count is taken as unknown.
const MAX_COUNT: usize = 10_000;

pub(super) struct Repetition {
    /// Each with `count` or `each` bound.
    pub instances: Vec<(Key, Context)>,
    /// The `count` or `for_each`, if it is not known.
    pub gate: Option<Value>,
    has_count: bool,
}

impl Evaluator<'_> {
    pub(super) fn repetition(&mut self, scope: usize, block: &Body) -> Repetition {
        let at = Context::new(scope);
        let doubts = self.doubts;
        let mut value_of = |name| block.arguments.get(name).map(|it| self.code(&at, it));
        let repetition = match (value_of("count"), value_of("for_each")) {
            (Some(count), _) => counted(&at, count),
            (_, Some(collection)) => for_each(&at, collection),
            _ => Repetition {
                instances: vec![(Key::None, at)],
                gate: None,
                has_count: false,
            },
        };
        self.doubts = doubts;
        self.work += repetition.instances.len();
        repetition
    }
}

fn counted(at: &Context, count: Value) -> Repetition {
    let with_index = |index| at.with("count", Value::object([("index".into(), index)].into()));
    let instance = |index| (Key::Index(index), with_index(Value::Number(index as f64)));
    let (instances, gate) = match count.as_index() {
        Some(count) if count <= MAX_COUNT => ((0..count).map(instance).collect(), None),
        _ if is_a_switch(&count) => (vec![instance(0)], Some(count)),
        _ => {
            let any = (Key::Unknown, with_index(Value::name("count.index")));
            (vec![any], Some(count))
        }
    };
    Repetition {
        instances,
        gate,
        has_count: true,
    }
}

/// As in `var.enabled ? 1 : 0`: if there is an instance, its key is known.
fn is_a_switch(count: &Value) -> bool {
    match count.as_term() {
        Some(term) => {
            matches!(term.kind, Kind::Choice) && term.operands[1..].iter().all(is_a_switch)
        }
        None => count.as_index().is_some_and(|count| count <= 1),
    }
}

fn for_each(at: &Context, mut collection: Value) -> Repetition {
    let holds_no_key = |element: &Value| element.as_text().is_none() && !element.is_unknown();
    if collection
        .elements()
        .is_some_and(|all| all.iter().any(holds_no_key))
    {
        collection = Value::Failed;
    }
    let rounds = match &collection {
        // Terraform makes a set of both results of `var.enabled ? toset(names) : []`.
        Value::List(elements) => Value::set(elements.to_vec()).rounds(),
        _ => collection.rounds(),
    };
    let gate = rounds.is_none().then(|| collection.clone());
    let mut instances = Vec::new();
    for (key, value) in rounds.unwrap_or_else(|| vec![collection.any_round()]) {
        let name = key.as_text().filter(|_| gate.is_none());
        let each = Members::from([("key".into(), key), ("value".into(), value)]);
        let at = at.with("each", Value::object(each));
        instances.push((name.map_or(Key::Unknown, Key::Name), at));
    }
    Repetition {
        instances,
        gate,
        has_count: false,
    }
}

impl Repetition {
    pub fn is_single(&self) -> bool {
        matches!(self.instances.as_slice(), [(Key::None, _)])
    }

    /// Which of the instances a key surely names.
    pub fn position(&self, key: &Value) -> Option<usize> {
        let wanted = match self.has_count {
            true => Key::Index(key.as_index()?),
            false => Key::Name(key.as_text()?),
        };
        let mut keys = self.instances.iter().map(|(key, _)| key);
        keys.position(|key| *key == wanted)
            .filter(|_| self.gate.is_none())
    }

    /// What a reference to the block gives, from the value of each instance.
    pub fn collect(&self, mut values: Vec<Value>) -> Value {
        match &self.gate {
            _ if self.is_single() => values.remove(0),
            Some(count) if self.has_count => Value::for_each_of(count.clone(), values.remove(0)),
            Some(collection) => {
                let (key, _) = collection.any_round();
                let operands = vec![collection.clone(), key, values.remove(0), Value::Bool(true)];
                Value::term(Kind::Loop, operands)
            }
            None if self.has_count => Value::list(values),
            None => {
                let names = self.instances.iter().map(|(key, _)| match key {
                    Key::Name(name) => name.clone(),
                    _ => String::new(),
                });
                Value::object(names.zip(values).collect())
            }
        }
    }
}
