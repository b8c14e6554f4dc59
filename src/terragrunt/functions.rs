//! The functions of Terraform's language that people use to build a source, a path or a version.

use std::collections::BTreeMap;
use std::path::Path;

use regex::{Captures, Regex};

use super::value::Value;

/// No text that tfguard needs is longer, and a longer one could fill the memory.
const MAX_REPLACED_BYTES: usize = 1 << 20;

/// `None` for any other function, and where the arguments leave the result unknown.
pub(super) fn call(name: &str, arguments: &[Value]) -> Option<Value> {
    match (name, arguments) {
        ("try", _) => Some(first_that_works(arguments)),
        ("can", [Value::Failed]) => Some(Value::Bool(false)),
        ("can", [argument]) if argument.is_known() => Some(Value::Bool(true)),
        _ if arguments.contains(&Value::Failed) => Some(Value::Failed),
        ("format", [pattern, values @ ..]) => format(pattern.text()?, values),
        _ => collection_function(name, arguments).or_else(|| text_function(name, arguments)),
    }
}

fn first_that_works(arguments: &[Value]) -> Value {
    let first = arguments
        .iter()
        .find(|argument| **argument != Value::Failed);
    first.cloned().unwrap_or(Value::Failed)
}

/// Knows the verbs that take a value as it is.
fn format(pattern: &str, values: &[Value]) -> Option<Value> {
    let mut values = values.iter();
    let mut text = String::new();
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        if character != '%' {
            text.push(character);
            continue;
        }
        match characters.next()? {
            '%' => text.push('%'),
            's' | 'v' | 'd' => text.push_str(&values.next()?.in_template()),
            _ => return None,
        }
    }
    Some(Value::Text(text))
}

fn collection_function(name: &str, arguments: &[Value]) -> Option<Value> {
    use Value::{List, Number, Object};
    Some(match (name, arguments) {
        ("merge", _) => {
            let mut merged = BTreeMap::new();
            for argument in arguments {
                match argument {
                    Object(members) => merged.extend(members.clone()),
                    Value::Null => {}
                    _ => return None,
                }
            }
            Object(merged)
        }
        ("concat", _) => {
            let mut joined = Vec::new();
            for argument in arguments {
                let List(elements) = argument else {
                    return None;
                };
                joined.extend(elements.clone());
            }
            List(joined)
        }
        ("lookup", [map, key, default @ ..]) => {
            first_that_works(&[&[map.index(key)], default].concat())
        }
        ("element", [List(elements), Number(index)]) if *index >= 0.0 => elements
            .get((*index as usize).checked_rem(elements.len())?)?
            .clone(),
        ("slice", [List(elements), Number(start), Number(end)]) => {
            List(elements.get(*start as usize..*end as usize)?.into())
        }
        ("reverse", [List(elements)]) => List(elements.iter().rev().cloned().collect()),
        ("length", [List(elements)]) => Number(elements.len() as f64),
        ("length", [Object(members)]) => Number(members.len() as f64),
        ("keys", [Object(members)]) => {
            List(members.keys().map(|key| key.as_str().into()).collect())
        }
        ("contains", [list @ List(elements), value]) if list.is_known() && value.is_known() => {
            Value::Bool(elements.contains(value))
        }
        ("join", [separator, List(elements)]) => {
            let separator = separator.text()?;
            if separator.len() * elements.len() > MAX_REPLACED_BYTES {
                return None;
            }
            let parts: Vec<String> = elements.iter().map(Value::in_template).collect();
            Value::Text(parts.join(separator))
        }
        ("coalesce", _) => {
            let first = arguments
                .iter()
                .find(|each| **each != Value::Null && **each != "".into())?;
            if !first.is_known() {
                return None;
            }
            first.clone()
        }
        ("tostring", [value]) => Value::Text(value.in_template()),
        _ => return None,
    })
}

fn text_function(name: &str, arguments: &[Value]) -> Option<Value> {
    let texts: Vec<&str> = arguments.iter().map(Value::text).collect::<Option<_>>()?;
    Some(match (name, texts.as_slice()) {
        ("lower", [text]) => Value::Text(text.to_lowercase()),
        ("upper", [text]) => Value::Text(text.to_uppercase()),
        ("trimspace", [text]) => text.trim().into(),
        ("chomp", [text]) => text.trim_end_matches(['\r', '\n']).into(),
        ("trimprefix", [text, prefix]) => text.strip_prefix(prefix).unwrap_or(text).into(),
        ("trimsuffix", [text, suffix]) => text.strip_suffix(suffix).unwrap_or(text).into(),
        ("startswith", [text, prefix]) => Value::Bool(text.starts_with(prefix)),
        ("endswith", [text, suffix]) => Value::Bool(text.ends_with(suffix)),
        ("strcontains", [text, part]) => Value::Bool(text.contains(part)),
        ("split", [separator, text]) if !separator.is_empty() => {
            Value::List(text.split(separator).map(Value::from).collect())
        }
        ("replace", [text, from, to]) => Value::Text(replace(text, from, to)?),
        ("regex", [pattern, text]) => {
            let pattern = Regex::new(pattern).ok()?;
            match pattern.captures(text) {
                Some(captures) => groups(&pattern, &captures),
                None => Value::Failed,
            }
        }
        ("regexall", [pattern, text]) => {
            let pattern = Regex::new(pattern).ok()?;
            let matches = pattern.captures_iter(text);
            Value::List(
                matches
                    .map(|captures| groups(&pattern, &captures))
                    .collect(),
            )
        }
        ("yamldecode", [text]) => yaml(text)?.into(),
        ("basename", [path]) => Path::new(Path::new(path).file_name()?).into(),
        ("dirname", [path]) => Path::new(path).parent()?.into(),
        ("jsondecode", [text]) => {
            serde_json::from_str::<serde_json::Value>(text).map_or(Value::Failed, Value::from)
        }
        _ => return None,
    })
}

/// What stands between two slashes is a regular expression.
fn replace(text: &str, from: &str, to: &str) -> Option<String> {
    let between_slashes = from
        .strip_prefix('/')
        .and_then(|rest| rest.strip_suffix('/'));
    let Some(pattern) = between_slashes else {
        if text.matches(from).count() * to.len() > MAX_REPLACED_BYTES {
            return None;
        }
        return Some(text.replace(from, to));
    };
    if text.len() * to.len() > MAX_REPLACED_BYTES {
        return None;
    }
    Some(Regex::new(pattern).ok()?.replace_all(text, to).into())
}

/// An object of the named groups, a list of the unnamed ones, or with neither the whole match.
fn groups(pattern: &Regex, captures: &Captures) -> Value {
    let text_of =
        |group: Option<regex::Match>| group.map_or(Value::Null, |group| group.as_str().into());
    let mut named = BTreeMap::new();
    for name in pattern.capture_names().flatten() {
        named.insert(name.to_owned(), text_of(captures.name(name)));
    }
    if !named.is_empty() {
        return Value::Object(named);
    }
    if captures.len() == 1 {
        return captures[0].into();
    }
    Value::List(captures.iter().skip(1).map(text_of).collect())
}

fn yaml(text: &str) -> Option<serde_json::Value> {
    let mut document: serde_yaml_ng::Value = serde_yaml_ng::from_str(text).ok()?;
    document.apply_merge().ok()?;
    serde_json::to_value(document).ok()
}
