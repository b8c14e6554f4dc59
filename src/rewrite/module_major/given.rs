//! What a call passes, held against what a release takes.

use std::collections::BTreeSet;

use super::evaluate::{Kind, Term, Type, Value};
use super::feeds::InputPath;
use super::interface::{Interface, inside};
use crate::config::EVERY;

/// An object of inputs for each instance of a call, and one for the call as it is written.
pub struct Given(pub Vec<Value>);

impl Given {
    /// Every value that is passed at a path.
    pub fn at(&self, path: &[String]) -> Vec<Value> {
        let mut values: Vec<Value> = self.0.iter().flat_map(forms).collect();
        for name in path {
            let inner = values.iter().flat_map(|value| step(value, name));
            values = inner.flat_map(|value| forms(&value)).collect();
        }
        values
    }

    pub fn sets(&self, path: &[String]) -> bool {
        !self.at(path).is_empty()
    }

    /// Whether a field of a map's elements only says what their keys say.
    pub fn repeats_its_key(&self, path: &[String]) -> bool {
        let [map @ .., every, field] = path else {
            return false;
        };
        let is_the_key = |(key, element): (&String, &Value)| {
            element.member(field).as_text().as_ref() == Some(key)
        };
        let holds = |value: &Value| value.members().is_some_and(|it| it.iter().all(is_the_key));
        every == EVERY && self.at(map).iter().all(holds)
    }

    /// Whether some object that could have a value at this path has none.
    pub fn leaves_out(&self, path: &[String]) -> bool {
        let Some((name, parent)) = path.split_last() else {
            return false;
        };
        let lacks_it = |it: &Value| it.members().is_some_and(|all| !all.contains_key(name));
        let is_in_a_collection = name == EVERY || parent.last().is_some_and(|it| it == EVERY);
        name != EVERY && self.at(parent).iter().any(lacks_it)
            || !is_in_a_collection && self.leaves_out(parent)
    }

    /// The paths that are set, outermost first, as far as a release reads into them.
    pub fn paths(&self, release: &Interface) -> Vec<InputPath> {
        let mut paths: Vec<InputPath> = vec![Vec::new()];
        let mut next = 0;
        while let Some(path) = paths.get(next).cloned() {
            next += 1;
            let is_open = path
                .last()
                .is_none_or(|it| it == EVERY || release.takes(&path));
            if !is_open {
                continue;
            }
            let has_fields = path.is_empty() || release.names_fields_of(&path);
            let mut names = BTreeSet::new();
            for value in self.at(&path) {
                match value.members() {
                    Some(members) if has_fields => names.extend(members.keys().cloned()),
                    _ if !step(&value, EVERY).is_empty() => _ = names.insert(EVERY.into()),
                    _ => {}
                }
            }
            paths.extend(names.iter().map(|name| inside(&path, name)));
        }
        paths.retain(|path| path.last().is_some_and(|name| name != EVERY));
        paths
    }

    /// Whether what is passed at a path has the outward form of a type.
    pub fn has_form_of(&self, path: &[String], kind: &Type) -> bool {
        let fits = |value: &Value| match (kind, value) {
            (Type::Any, _) | (_, Value::Null | Value::Failed) => true,
            (Type::Map(_) | Type::Object(_), _) if is_a_list(value) => false,
            (Type::Text, _) if value.arguments_of("jsonencode").is_some() => true,
            (_, Value::Unknown(_)) if value.arguments_of("jsonencode").is_some() => false,
            (_, Value::Unknown(_)) => true,
            (Type::List(_) | Type::Set(_), _) => value.elements().is_some(),
            (Type::Map(_) | Type::Object(_), _) => value.members().is_some(),
            _ => !kind.convert(value).is_failed(),
        };
        self.at(path).iter().all(fits)
    }
}

pub fn is_a_list(value: &Value) -> bool {
    let is_a_loop = |it: &Term| matches!(it.kind, Kind::Loop) && it.operands[1].is_null();
    value.elements().is_some() || value.as_term().is_some_and(is_a_loop)
}

/// The values that an unknown choice or merge is made of, or else the value itself.
fn forms(value: &Value) -> Vec<Value> {
    fn add(value: &Value, depth: usize, found: &mut Vec<Value>) {
        let parts = match value.as_term().filter(|_| depth < 4) {
            Some(term) if matches!(term.kind, Kind::Choice) => &term.operands[1..],
            Some(term) if matches!(term.function(), Some("any" | "merge")) => &term.operands[..],
            _ => return found.push(value.clone()),
        };
        parts.iter().for_each(|part| add(part, depth + 1, found));
    }
    let mut found = Vec::new();
    add(value, 0, &mut found);
    found
}

fn step(value: &Value, name: &str) -> Vec<Value> {
    match value.as_term() {
        Some(term) if name == EVERY && matches!(term.kind, Kind::Loop) => vec![value.element()],
        _ if name == EVERY => value.parts().cloned().collect(),
        _ => Vec::from_iter(value.members().and_then(|it| it.get(name)).cloned()),
    }
}
