//! Reaches into values. A step goes through a choice or a merge that is unknown, so that
//! `merge(var.a, var.b).size` is still seen to read the field `size` of both inputs.

use super::value::{Kind, Term, Value};
use crate::config::EVERY;

/// A step is not taken into a term with more branches, as each step copies them all.
const MAX_BRANCHES: usize = 200;
/// Functions whose result is one of their arguments.
const PICKERS: [&str; 4] = ["any", "coalesce", "coalescelist", "try"];
/// Functions whose result has the elements of all their arguments.
const JOINERS: [&str; 3] = ["concat", "merge", "setunion"];
/// Functions whose result has elements of their first argument.
const FILTERS: [&str; 7] = [
    "compact", "distinct", "reverse", "slice", "sort", "toset", "values",
];

impl Value {
    /// `value.name`
    pub fn member(&self, name: &str) -> Value {
        self.index(&Value::text(name))
    }

    /// `value[key]`
    pub fn index(&self, key: &Value) -> Value {
        let found = match (self, key) {
            (_, Self::Failed | Self::Null) => None,
            (Self::Unknown(term), _) => return self.index_unknown(term, key),
            (Self::Object(_) | Self::List(_), Self::Unknown(_)) => return self.element_at(key),
            (Self::Object(members), _) => key.as_text().and_then(|name| members.get(&name)),
            (Self::List(elements), _) => key.as_index().and_then(|index| elements.get(index)),
            _ => None,
        };
        found.cloned().unwrap_or(Self::Failed)
    }

    fn index_unknown(&self, term: &Term, key: &Value) -> Value {
        let opaque = || Value::term(Kind::Member, vec![self.clone(), key.clone()]);
        let name = key.as_text().filter(|_| key.as_index().is_none());
        let operands = &term.operands;
        match (&term.kind, name) {
            _ if term.branches > MAX_BRANCHES => opaque(),
            (Kind::Input(path), Some(name)) => input(path, &name),
            (Kind::Loop, Some(_)) if operands[1].is_null() => Value::Failed,
            (Kind::Input(_) | Kind::Loop, _) => self.element_at(key),
            (Kind::Resource(_), Some(name)) => match operands[0].member(&name) {
                configured if configured.as_text().is_some() => configured,
                _ => opaque(),
            },
            (Kind::Choice, _) => Value::choice(
                operands[0].clone(),
                operands[1].index(key),
                operands[2].index(key),
            ),
            (Kind::Call(function), _) if PICKERS.contains(&function.as_str()) => {
                Value::one_of(function, operands.iter().map(|each| each.index(key)))
            }
            (Kind::Call(function), _) if function == "merge" => merged_member(operands, key),
            (Kind::Call(function), None) if is_collection(function) => self.element_at(key),
            _ => opaque(),
        }
    }

    fn element_at(&self, key: &Value) -> Value {
        let has_key = Value::call("has", vec![key.clone()]);
        Value::choice(has_key, self.element(), Value::Failed)
    }

    /// Stands for any one element of a collection.
    pub fn element(&self) -> Value {
        let Some(term) = self.as_term() else {
            return Value::one_of("any", self.parts().cloned());
        };
        let opaque = || Value::term(Kind::Member, vec![self.clone(), Value::text(EVERY)]);
        let operands = &term.operands;
        match (&term.kind, term.function().unwrap_or_default()) {
            _ if term.branches > MAX_BRANCHES => opaque(),
            (Kind::Input(path), _) => input(path, EVERY),
            (Kind::Loop, _) => operands[2].clone(),
            (Kind::Choice, _) => Value::choice(
                operands[0].clone(),
                operands[1].element(),
                operands[2].element(),
            ),
            _ if operands.is_empty() => opaque(),
            (_, "flatten") => operands[0].element().flattened_element(),
            (_, function) if FILTERS.contains(&function) => operands[0].element(),
            (_, function) if PICKERS.contains(&function) || JOINERS.contains(&function) => {
                Value::one_of("any", operands.iter().map(Value::element))
            }
            _ => opaque(),
        }
    }

    /// What `flatten` makes of one element of its argument.
    fn flattened_element(&self) -> Value {
        let Some(term) = self.as_term() else {
            return match self.elements() {
                Some(_) => self.element().flattened_element(),
                None => self.clone(),
            };
        };
        let operands = &term.operands;
        match (&term.kind, term.function().unwrap_or_default()) {
            _ if term.branches > MAX_BRANCHES => self.clone(),
            // `flatten([var.x])` is how a module takes either one object or several.
            (Kind::Input(_), _) => Value::one_of("any", [self.clone(), self.element()]),
            (Kind::Loop, _) if operands[1].is_null() => operands[2].flattened_element(),
            (Kind::Choice, _) => Value::choice(
                operands[0].clone(),
                operands[1].flattened_element(),
                operands[2].flattened_element(),
            ),
            (_, function) if PICKERS.contains(&function) => {
                Value::one_of("any", operands.iter().map(Value::flattened_element))
            }
            (_, "concat" | "flatten") => self.element(),
            _ => self.clone(),
        }
    }

    /// The key and the value of each round of a loop over it. `None` if they are not known.
    pub fn rounds(&self) -> Option<Vec<(Value, Value)>> {
        let numbers = (0u32..).map(|index| Value::Number(index.into()));
        Some(match self {
            Self::List(elements) => numbers.zip(elements.iter().cloned()).collect(),
            Self::Set(elements) => elements.iter().map(|it| (it.clone(), it.clone())).collect(),
            Self::Object(members) => {
                let keys = members.keys().map(|name| Value::text(name));
                keys.zip(members.values().cloned()).collect()
            }
            _ => return None,
        })
    }

    /// The one round that stands for all those of a loop over an unknown collection.
    pub fn any_round(&self) -> (Value, Value) {
        let element = self.element();
        if self.arguments_of("toset").is_some() {
            return (element.clone(), element);
        }
        (Value::call("key", vec![self.clone()]), element)
    }
}

fn input(path: &[String], name: &str) -> Value {
    let path = [path, &[name.into()]].concat();
    Value::term(Kind::Input(path), Vec::new())
}

fn is_collection(function: &str) -> bool {
    function == "flatten" || JOINERS.contains(&function) || FILTERS.contains(&function)
}

/// The last argument that has the key gives its value.
fn merged_member(arguments: &[Value], key: &Value) -> Value {
    let mut candidates = Vec::new();
    for argument in arguments.iter().rev() {
        let member = argument.index(key);
        let settles_it = !argument.is_unknown() && !member.is_failed();
        candidates.push(member);
        if settles_it {
            break;
        }
    }
    Value::one_of("try", candidates)
}
