//! The functions on lists and objects.

use crate::hcl::eval::{Members, Value};

/// `distinct` compares each element with every other.
const MAX_DISTINCT: usize = 1000;

pub(super) fn call(name: &str, arguments: &[Value]) -> Option<Value> {
    use Value::{List, Null, Number, Object};
    Some(match (name, arguments) {
        ("merge", _) => {
            let mut merged = Members::new();
            for argument in arguments.iter().filter(|it| **it != Null) {
                merged.extend(argument.members()?.clone());
            }
            Value::object(merged)
        }
        ("concat", _) => {
            let lists: Option<Vec<_>> = arguments.iter().map(Value::elements).collect();
            Value::list(lists?.concat())
        }
        ("lookup", [map, key, default @ ..]) => match (map, map.index(key), default) {
            (Object(_), Value::Failed, [default]) => default.clone(),
            (_, found, _) => found,
        },
        ("element", [List(elements), Number(index)]) if *index >= 0.0 => elements
            .get((*index as usize).checked_rem(elements.len())?)?
            .clone(),
        ("slice", [List(elements), Number(start), Number(end)]) if *start >= 0.0 => {
            Value::list(elements.get(*start as usize..*end as usize)?.to_vec())
        }
        ("reverse", [List(elements)]) => Value::list(elements.iter().rev().cloned()),
        ("flatten", [List(elements)]) => Value::list(flatten(elements)?),
        ("length", [List(elements)]) => Number(elements.len() as f64),
        ("length", [Object(members)]) => Number(members.len() as f64),
        ("keys", [Object(members)]) => Value::list(members.keys().map(|key| key.as_str().into())),
        ("values", [Object(members)]) => Value::list(members.values().cloned()),
        ("zipmap", [List(keys), List(values)]) if keys.len() == values.len() => {
            let keys: Option<Vec<_>> = keys
                .iter()
                .map(|key| key.text().map(String::from))
                .collect();
            Value::object(keys?.into_iter().zip(values.iter().cloned()))
        }
        ("contains", [list @ List(elements), value]) if list.is_known() && value.is_known() => {
            Value::Bool(elements.contains(value))
        }
        ("coalesce", _) => {
            let is_empty = |each: &&Value| **each == Null || each.text() == Some("");
            let first = arguments.iter().find(|each| !is_empty(each))?;
            first.is_known().then(|| first.clone())?
        }
        // These convert the elements to one type, which changes nothing if all are texts.
        ("tomap", [map @ Object(members)]) if members.values().all(is_text) => map.clone(),
        (_, [List(elements)]) if elements.iter().all(|it| it.text().is_some()) => {
            Value::list(on_texts(name, elements)?)
        }
        _ => return None,
    })
}

fn is_text(value: &Value) -> bool {
    matches!(value, Value::Text(_))
}

fn on_texts(name: &str, texts: &[Value]) -> Option<Vec<Value>> {
    let mut result = texts.to_vec();
    match name {
        "tolist" => {}
        "compact" => result.retain(|each| each.text() != Some("")),
        "sort" => result.sort_by(|a, b| a.text().cmp(&b.text())),
        "distinct" if texts.len() <= MAX_DISTINCT => {
            result.clear();
            for each in texts {
                if !result.contains(each) {
                    result.push(each.clone());
                }
            }
        }
        _ => return None,
    }
    Some(result)
}

/// `None` if an element may be a list that is not known.
fn flatten(elements: &[Value]) -> Option<Vec<Value>> {
    let mut flat = Vec::new();
    for element in elements {
        match element {
            Value::List(inner) => flat.extend(flatten(inner)?),
            Value::Unknown | Value::Either(_) => return None,
            _ => flat.push(element.clone()),
        }
    }
    Some(flat)
}
