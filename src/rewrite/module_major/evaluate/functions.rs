//! The functions that shape collections, of which some parts may be unknown. A call that nothing
//! can work out stays a term: it is the same in both releases if its arguments are.

use super::types::Type;
use super::value::{Members, Value};
use super::{known, text_functions};

/// Terraform's own limit for `range`. Products are cut off there too.
const MAX_GENERATED: usize = 1024;

pub fn call(name: &str, arguments: Vec<Value>) -> Value {
    if arguments.iter().any(Value::is_failed) {
        return Value::Failed;
    }
    let result = match arguments.as_slice() {
        [argument] => of_one(name, argument),
        _ => None,
    };
    result
        .or_else(|| of_several(name, &arguments))
        .or_else(|| text_functions::call(name, &arguments))
        .or_else(|| known::call(name, &arguments))
        .unwrap_or_else(|| Value::call(name, arguments))
}

fn number(count: usize) -> Value {
    Value::Number(count as f64)
}

fn of_one(name: &str, argument: &Value) -> Option<Value> {
    Some(match (name, argument) {
        ("sensitive" | "nonsensitive" | "tomap", _) => argument.clone(),
        ("tostring", _) => Type::Text.convert(argument),
        ("tonumber", _) => Type::Number.convert(argument),
        ("tobool", _) => Type::Bool.convert(argument),
        ("tolist", _) => Type::List(Box::default()).convert(argument),
        ("toset", _) => Type::Set(Box::default()).convert(argument),
        ("length" | "keys" | "values" | "flatten" | "compact" | "one", Value::Null) => {
            Value::Failed
        }
        ("length", Value::Bool(_) | Value::Number(_)) => Value::Failed,
        ("length", _) => number(argument.rounds()?.len()),
        ("keys" | "values", Value::List(_) | Value::Text(_)) => Value::Failed,
        ("keys", Value::Object(members)) => {
            Value::list(members.keys().map(|key| Value::text(key)).collect())
        }
        ("values", Value::Object(members)) => Value::list(members.values().cloned().collect()),
        _ => return of_a_list(name, argument.elements()?),
    })
}

fn of_a_list(name: &str, elements: &[Value]) -> Option<Value> {
    let truths = || elements.iter().map(Value::as_bool);
    Some(match name {
        "one" if elements.len() > 1 => Value::Failed,
        "one" => elements.first().cloned().unwrap_or(Value::Null),
        "flatten" => Value::list(flatten(elements)?),
        "reverse" => Value::list(elements.iter().rev().cloned().collect()),
        "compact" => {
            let mut kept = Vec::new();
            for element in elements {
                if !is_blank(element)? {
                    kept.push(element.clone());
                }
            }
            Value::list(kept)
        }
        "distinct" => {
            let mut seen = std::collections::HashSet::new();
            let is_new = |element: &&Value| element.code().is_none_or(|code| seen.insert(code));
            Value::list(elements.iter().filter(is_new).cloned().collect())
        }
        "alltrue" if truths().any(|truth| truth == Some(false)) => Value::Bool(false),
        "anytrue" if truths().any(|truth| truth == Some(true)) => Value::Bool(true),
        "alltrue" | "anytrue" if truths().all(|truth| truth.is_some()) => {
            Value::Bool(name == "alltrue")
        }
        "sum" => Value::Number(numbers(elements)?.iter().sum()),
        _ => return None,
    })
}

/// Whether it is null or an empty string.
fn is_blank(value: &Value) -> Option<bool> {
    match value {
        Value::Unknown(_) => value.is_filled_in().then_some(false),
        Value::Text(text) => Some(text.is_empty()),
        _ => Some(value.is_null()),
    }
}

fn flatten(elements: &[Value]) -> Option<Vec<Value>> {
    let mut flat = Vec::new();
    for element in elements {
        match element.elements() {
            Some(inner) => flat.extend(flatten(inner)?),
            None if element.is_unknown() && !element.is_filled_in() => return None,
            None => flat.push(element.clone()),
        }
    }
    Some(flat)
}

fn numbers(values: &[Value]) -> Option<Vec<f64>> {
    values.iter().map(Value::as_number).collect()
}

fn of_several(name: &str, arguments: &[Value]) -> Option<Value> {
    let lists = || -> Option<Vec<&[Value]>> { arguments.iter().map(Value::elements).collect() };
    Some(match (name, arguments) {
        ("merge", _) => merge(arguments),
        ("concat", _) => Value::list(lists()?.concat()),
        ("setunion", _) => Value::set(lists()?.concat()),
        ("setproduct", _) => product(&lists()?)?,
        ("setsubtract" | "setintersection", [first, second]) => {
            let mut kept = Vec::new();
            for element in first.elements()? {
                if contains(second.elements()?, element)? == (name == "setintersection") {
                    kept.push(element.clone());
                }
            }
            Value::set(kept)
        }
        ("coalesce", _) => first_where(name, arguments, |value| Some(!is_blank(value)?)),
        ("coalescelist", _) => first_where(name, arguments, |value| {
            (!value.is_unknown()).then(|| !value.is_empty())
        }),
        ("lookup", [Value::Null, ..]) => Value::Failed,
        ("lookup", [map, key, default @ ..]) => match map.index(key) {
            found if !found.is_failed() && !map.is_unknown() && !key.is_unknown() => found,
            found => Value::one_of("try", [found].into_iter().chain(default.to_vec())),
        },
        ("element", [list, index]) => match (list.elements(), index.as_index()) {
            (Some([]), _) => Value::Failed,
            (Some(elements), Some(index)) => elements[index % elements.len()].clone(),
            _ => list.index(index),
        },
        ("contains", [list, wanted]) => Value::Bool(contains(list.elements()?, wanted)?),
        ("index", [list, wanted]) => {
            let is_wanted = |element: &Value| element.equals(wanted) == Some(true);
            number(list.elements()?.iter().position(is_wanted)?)
        }
        ("slice", [list, start, end]) => {
            let part = list.elements()?.get(start.as_index()?..end.as_index()?);
            part.map_or(Value::Failed, |part| Value::list(part.into()))
        }
        ("zipmap", [keys, values]) => {
            let keys: Option<Vec<String>> = keys.elements()?.iter().map(Value::as_text).collect();
            Value::object(keys?.into_iter().zip(values.elements()?.to_vec()).collect())
        }
        ("max", _) => Value::Number(numbers(arguments)?.into_iter().reduce(f64::max)?),
        ("min", _) => Value::Number(numbers(arguments)?.into_iter().reduce(f64::min)?),
        ("range", [end]) => range(0, end.as_index()?),
        ("range", [start, end]) if start.as_index()? <= end.as_index()? => {
            range(start.as_index()?, end.as_index()?)
        }
        _ => return None,
    })
}

/// Neighbours that are known are merged, so that the same maps give the same term.
fn merge(arguments: &[Value]) -> Value {
    let mut merged: Vec<Value> = Vec::new();
    for argument in arguments.iter().filter(|argument| !argument.is_empty()) {
        match (merged.last().and_then(Value::members), argument) {
            (Some(earlier), Value::Object(later)) => {
                let mut members: Members = earlier.clone();
                members.extend(Members::clone(later));
                merged.pop();
                merged.push(Value::object(members));
            }
            (_, Value::Object(_) | Value::Unknown(_)) => merged.push(argument.clone()),
            _ => return Value::Failed,
        }
    }
    if merged.is_empty() {
        return Value::object(Members::new());
    }
    Value::one_of("merge", merged)
}

fn first_where(name: &str, arguments: &[Value], holds: fn(&Value) -> Option<bool>) -> Value {
    let mut candidates = Vec::new();
    for argument in arguments {
        let verdict = holds(argument);
        if verdict != Some(false) {
            candidates.push(argument.clone());
        }
        if verdict == Some(true) {
            break;
        }
    }
    Value::one_of(name, candidates)
}

fn contains(elements: &[Value], wanted: &Value) -> Option<bool> {
    let verdicts: Vec<Option<bool>> = elements.iter().map(|it| it.equals(wanted)).collect();
    if verdicts.contains(&Some(true)) {
        return Some(true);
    }
    (!verdicts.contains(&None)).then_some(false)
}

fn range(start: usize, end: usize) -> Value {
    if end - start > MAX_GENERATED {
        return Value::Failed;
    }
    Value::list((start..end).map(number).collect())
}

fn product(lists: &[&[Value]]) -> Option<Value> {
    let mut rows: Vec<Vec<Value>> = vec![Vec::new()];
    for list in lists {
        if rows.len() * list.len() > MAX_GENERATED {
            return None;
        }
        let mut longer = Vec::new();
        for row in &rows {
            for element in *list {
                longer.push([row.as_slice(), std::slice::from_ref(element)].concat());
            }
        }
        rows = longer;
    }
    Some(Value::list(rows.into_iter().map(Value::list).collect()))
}
