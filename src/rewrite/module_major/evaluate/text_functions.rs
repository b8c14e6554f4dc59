//! The functions that modules use to build names and keys.

use regex::Regex;

use super::value::Value;
use crate::text::pattern;

/// A longer result stays a term, as repeated replacements could fill the memory.
const MAX_TEXT_BYTES: usize = 1 << 20;

/// Joins pieces. However a text is put together, the same pieces give the same term.
pub fn template(pieces: Vec<Value>) -> Value {
    let mut joined = Vec::new();
    let mut text = String::new();
    for piece in &pieces {
        let parts = piece.arguments_of("template");
        for part in parts.unwrap_or(std::slice::from_ref(piece)) {
            match part.as_text() {
                Some(more) => text += &more,
                None if !part.is_unknown() => return Value::Failed,
                None if text.is_empty() => joined.push(part.clone()),
                None => joined.extend([Value::text(&std::mem::take(&mut text)), part.clone()]),
            }
        }
    }
    if !text.is_empty() || joined.is_empty() {
        joined.push(Value::text(&text));
    }
    Value::one_of("template", joined)
}

/// `None` for any other function, and where the arguments leave the result open.
pub fn call(name: &str, arguments: &[Value]) -> Option<Value> {
    match (name, arguments) {
        ("join", [separator, list]) => {
            let pieces = list.elements()?.iter();
            let pieces = pieces.flat_map(|piece| [separator.clone(), piece.clone()]);
            Some(template(pieces.skip(1).collect()))
        }
        ("format", [pattern, values @ ..]) => format(&pattern.as_text()?, values),
        ("formatlist", [pattern, list]) => {
            let each = |element| format(&pattern.as_text()?, std::slice::from_ref(element));
            let texts: Option<Vec<Value>> = list.elements()?.iter().map(each).collect();
            Some(Value::list(texts?))
        }
        ("jsondecode", [json]) => match json.arguments_of("jsonencode") {
            Some([encoded]) => Some(encoded.clone()),
            _ => Some(from_json(&json.as_text()?).unwrap_or(Value::Failed)),
        },
        ("lower" | "upper" | "title" | "trimspace" | "replace" | "split", _)
        | ("regex" | "regexall" | "trimprefix" | "trimsuffix" | "substr", _)
            if arguments.iter().any(Value::is_null) =>
        {
            Some(Value::Failed)
        }
        _ => {
            let texts: Option<Vec<String>> = arguments.iter().map(Value::as_text).collect();
            let texts = texts?;
            of_texts(name, &texts.iter().map(String::as_str).collect::<Vec<_>>())
        }
    }
}

fn of_texts(name: &str, arguments: &[&str]) -> Option<Value> {
    Some(match (name, arguments) {
        ("lower", [text]) => Value::text(&text.to_lowercase()),
        ("upper", [text]) => Value::text(&text.to_uppercase()),
        ("title", [text]) => {
            let capital = |letter: &regex::Captures| letter[0].to_uppercase();
            Value::text(&pattern!(r"\b\w").replace_all(text, capital))
        }
        ("trimspace", [text]) => Value::text(text.trim()),
        ("trim", [text, set]) => Value::text(text.trim_matches(|it| set.contains(it))),
        ("trimprefix", [text, start]) => Value::text(text.strip_prefix(start).unwrap_or(text)),
        ("trimsuffix", [text, end]) => Value::text(text.strip_suffix(end).unwrap_or(text)),
        ("startswith", [text, start]) => Value::Bool(text.starts_with(start)),
        ("endswith", [text, end]) => Value::Bool(text.ends_with(end)),
        ("strcontains", [text, part]) => Value::Bool(text.contains(part)),
        ("split", [separator, text]) if !separator.is_empty() => {
            Value::list(text.split(separator).map(Value::text).collect())
        }
        ("substr", [text, start, length]) => {
            let length = length.parse().unwrap_or(usize::MAX);
            let characters = text.chars().skip(start.parse().ok()?).take(length);
            Value::text(&characters.collect::<String>())
        }
        ("replace", [text, _, new]) if text.len() * new.len() > MAX_TEXT_BYTES => return None,
        ("replace", [text, old, new]) => {
            match old.strip_prefix('/').and_then(|it| it.strip_suffix('/')) {
                Some(pattern) => Value::text(&Regex::new(pattern).ok()?.replace_all(text, *new)),
                None => Value::text(&text.replace(old, new)),
            }
        }
        ("regex", [pattern, text]) => {
            let first = matches_of(pattern, text)?.into_iter().next();
            first.unwrap_or(Value::Failed)
        }
        ("regexall", [pattern, text]) => Value::list(matches_of(pattern, text)?),
        _ => return None,
    })
}

/// Each match is its text, or else the list of its groups.
fn matches_of(pattern: &str, text: &str) -> Option<Vec<Value>> {
    let regex = Regex::new(pattern).ok()?;
    if regex.capture_names().any(|name| name.is_some()) {
        return None;
    }
    let value_of = |found: regex::Captures| {
        if found.len() == 1 {
            return Value::text(&found[0]);
        }
        let groups = found.iter().skip(1);
        let groups = groups.map(|group| group.map_or(Value::Null, |it| Value::text(it.as_str())));
        Value::list(groups.collect())
    };
    Some(regex.captures_iter(text).map(value_of).collect())
}

/// Knows the verbs that insert a value as it is.
fn format(pattern: &str, values: &[Value]) -> Option<Value> {
    let mut values = values.iter();
    let mut parts = pattern.split('%');
    let mut pieces = vec![Value::text(parts.next()?)];
    for part in parts {
        let text = part.strip_prefix(['s', 'd', 'v'])?;
        let value = values.next()?;
        if value.parts().next().is_some() || value.is_empty() {
            return None;
        }
        pieces.extend([value.clone(), Value::text(text)]);
    }
    Some(template(pieces))
}

pub fn from_json(text: &str) -> Option<Value> {
    fn convert(json: serde_json::Value) -> Value {
        use serde_json::Value as Json;
        match json {
            Json::Null => Value::Null,
            Json::Bool(value) => Value::Bool(value),
            Json::Number(number) => number.as_f64().map_or(Value::Failed, Value::Number),
            Json::String(text) => Value::text(&text),
            Json::Array(elements) => Value::list(elements.into_iter().map(convert).collect()),
            Json::Object(members) => {
                let members = members.into_iter();
                Value::object(members.map(|(key, it)| (key, convert(it))).collect())
            }
        }
    }
    serde_json::from_str(text).ok().map(convert)
}
