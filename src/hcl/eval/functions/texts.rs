//! The functions on texts. What a result takes over from an argument keeps its place in the files.

use std::path::Path;

use regex::{Captures, Regex};

use crate::hcl::eval::{Members, Text, TextBuilder, Value};
use crate::text::pattern;

/// No text that tfguard needs is longer, and a longer one could fill the memory.
const MAX_BUILT_BYTES: usize = 1 << 20;

pub(super) fn call(name: &str, arguments: &[Value]) -> Option<Value> {
    use Value::{List, Null, Number};
    let text = match (name, arguments) {
        ("format", [Value::Text(pattern), values @ ..]) => format(pattern, values)?,
        ("join", [Value::Text(separator), List(elements)]) => join(separator, elements)?,
        ("tostring", [Null]) => return Some(Null),
        ("tostring", [value @ (Value::Text(_) | Value::Bool(_) | Number(_))]) => {
            value.in_template()
        }
        ("jsonencode", [value]) => {
            let mut json = TextBuilder::default();
            encode(value, &mut json)?;
            json.finish()
        }
        ("substr", [Value::Text(text), Number(offset), Number(length)]) => {
            substr(text, *offset, *length)?
        }
        ("indent", [Number(width), Value::Text(text)]) if *width < 1000.0 => {
            let indented = format!("\n{}", " ".repeat(*width as usize));
            replace(text, "\n", &indented.as_str().into())?
        }
        _ => return on_known_texts(name, arguments),
    };
    Some(Value::Text(text))
}

fn on_known_texts(name: &str, arguments: &[Value]) -> Option<Value> {
    let mut texts = Vec::new();
    for argument in arguments {
        match argument {
            Value::Text(text) if !text.has_holes() => texts.push(text),
            _ => return None,
        }
    }
    let part = |part: &str| Value::Text(texts[0].part(part));
    Some(match (name, texts.as_slice()) {
        ("lower", [text]) if text.is_ascii() => text.to_lowercase().as_str().into(),
        ("upper", [text]) if text.is_ascii() => text.to_uppercase().as_str().into(),
        ("title", [text]) if text.is_ascii() => {
            let capital = |letter: &Captures| letter[0].to_uppercase();
            Value::from(&*pattern!(r"\b\w").replace_all(text, capital))
        }
        ("length", [text]) if text.is_ascii() && !text.contains('\r') => {
            Value::Number(text.len() as f64)
        }
        ("tonumber", [text]) => Value::number(text.parse().ok()?),
        ("tobool", [text]) => Value::Bool(text.parse().ok()?),
        ("trimspace", [text]) => part(text.trim()),
        ("chomp", [text]) => part(text.trim_end_matches(['\r', '\n'])),
        ("trim", [text, set]) => part(text.trim_matches(|it| set.contains(it))),
        ("trimprefix", [text, prefix]) => part(text.strip_prefix(&***prefix).unwrap_or(text)),
        ("trimsuffix", [text, suffix]) => part(text.strip_suffix(&***suffix).unwrap_or(text)),
        ("startswith", [text, prefix]) => Value::Bool(text.starts_with(&***prefix)),
        ("endswith", [text, suffix]) => Value::Bool(text.ends_with(&***suffix)),
        ("strcontains", [text, inner]) => Value::Bool(text.contains(&***inner)),
        ("split", [separator, text]) if !separator.is_empty() && text.len() < MAX_BUILT_BYTES => {
            let parts = text.split(&***separator);
            Value::list(parts.map(|it| Value::Text(text.part(it))))
        }
        ("replace", [text, from, to]) => Value::Text(replace(text, from, to)?),
        ("regex", [pattern, text]) => {
            let pattern = Regex::new(pattern).ok()?;
            let found = pattern.captures(text);
            found.map_or(Value::Failed, |found| groups(&pattern, text, &found))
        }
        ("regexall", [pattern, text]) if text.len() < MAX_BUILT_BYTES => {
            let pattern = Regex::new(pattern).ok()?;
            let all = pattern.captures_iter(text);
            Value::list(all.map(|found| groups(&pattern, text, &found)))
        }
        ("yamldecode", [text]) => text.as_yaml(),
        ("jsondecode", [text]) => text.as_json(),
        ("basename", [path]) => match path.trim_end_matches('/').rsplit('/').next()? {
            "" => return None,
            name => part(name),
        },
        ("dirname", [path]) => dirname(path)?,
        _ => return None,
    })
}

/// All before the last slash. Go also cleans the result, so a path that needs that is left unknown.
fn dirname(path: &str) -> Option<Value> {
    let (dir, _) = path.rsplit_once('/').unwrap_or((".", path));
    if dir.is_empty() {
        return Some("/".into());
    }
    let names = dir.trim_start_matches("../").trim_start_matches('/');
    let is_clean = |name| !["", ".", ".."].contains(&name);
    (dir == "." || names.split('/').all(is_clean)).then(|| Path::new(dir).into())
}

/// Knows the verbs that take a value as it is.
fn format(pattern: &Text, values: &[Value]) -> Option<Text> {
    let mut values = values.iter();
    let mut text = TextBuilder::default();
    let mut start = 0;
    while let Some(length) = pattern[start..].find('%') {
        text.push_slice(pattern, start..start + length);
        match pattern.as_bytes().get(start + length + 1)? {
            b'%' => text.push_str("%"),
            b's' | b'v' | b'd' => text.push(&values.next()?.in_template()),
            _ => return None,
        }
        start += length + 2;
    }
    text.push_slice(pattern, start..pattern.len());
    (!pattern.has_holes()).then(|| text.finish())
}

fn join(separator: &Text, elements: &[Value]) -> Option<Text> {
    let mut text = TextBuilder::default();
    for (index, element) in elements.iter().enumerate() {
        if index > 0 {
            text.push(separator);
        }
        text.push(&element.in_template());
        if text.size() > MAX_BUILT_BYTES {
            return None;
        }
    }
    Some(text.finish())
}

fn substr(text: &Text, offset: f64, length: f64) -> Option<Text> {
    if !text.is_ascii() || text.contains('\r') || offset < 0.0 {
        return None;
    }
    let start = text.len().min(offset as usize);
    if length < 0.0 {
        return Some(text.slice(start..text.len()));
    }
    Some(text.slice(start..text.len().min(start + length as usize)))
}

/// What stands between two slashes is a regular expression.
fn replace(text: &Text, from: &str, to: &Text) -> Option<Text> {
    let between_slashes = from.strip_prefix('/').and_then(|it| it.strip_suffix('/'));
    if let Some(pattern) = between_slashes {
        if text.len() * to.len() > MAX_BUILT_BYTES {
            return None;
        }
        let replaced = Regex::new(pattern).ok()?.replace_all(text, &**to);
        return Some(replaced.as_ref().into());
    }
    let mut replaced = TextBuilder::default();
    let mut start = 0;
    for (found, _) in text.match_indices(from) {
        replaced.push_slice(text, start..found);
        replaced.push(to);
        start = found + from.len();
        if replaced.size() > MAX_BUILT_BYTES {
            return None;
        }
    }
    replaced.push_slice(text, start..text.len());
    Some(replaced.finish())
}

/// An object of the named groups, a list of the unnamed ones, or with neither the whole match.
fn groups(pattern: &Regex, text: &Text, found: &Captures) -> Value {
    let text_of = |group: Option<regex::Match>| {
        group.map_or(Value::Null, |group| Value::Text(text.slice(group.range())))
    };
    let mut named = Members::new();
    for name in pattern.capture_names().flatten() {
        named.insert(name.to_owned(), text_of(found.name(name)));
    }
    if !named.is_empty() {
        return Value::object(named);
    }
    if found.len() == 1 {
        return text_of(found.get(0));
    }
    Value::list(found.iter().skip(1).map(text_of))
}

/// What is unknown becomes a string with a hole, so that the rest can still be read.
fn encode(value: &Value, json: &mut TextBuilder) -> Option<()> {
    match value {
        Value::Null => json.push_str("null"),
        Value::Bool(_) | Value::Number(_) => json.push(&value.in_template()),
        Value::List(elements) => {
            json.push_str("[");
            for (index, element) in elements.iter().enumerate() {
                json.push_str(if index > 0 { "," } else { "" });
                encode(element, json)?;
            }
            json.push_str("]");
        }
        Value::Object(members) => {
            json.push_str("{");
            for (index, (key, member)) in members.iter().enumerate() {
                json.push_str(if index > 0 { "," } else { "" });
                encode_text(&key.as_str().into(), json)?;
                json.push_str(":");
                encode(member, json)?;
            }
            json.push_str("}");
        }
        _ => encode_text(&value.in_template(), json)?,
    }
    (json.size() <= MAX_BUILT_BYTES).then_some(())
}

fn encode_text(text: &Text, json: &mut TextBuilder) -> Option<()> {
    json.push_str("\"");
    let mut start = 0;
    for (offset, character) in text.char_indices() {
        let escape = match character {
            '"' | '\\' => format!("\\{character}"),
            '\n' => "\\n".into(),
            '\r' => "\\r".into(),
            '\t' => "\\t".into(),
            // Go escapes these for the sake of HTML.
            '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => format!("\\u{:04x}", character as u32),
            _ if character.is_control() => return None,
            _ => continue,
        };
        json.push_slice(text, start..offset);
        json.push_str(&escape);
        start = offset + character.len_utf8();
    }
    json.push_slice(text, start..text.len());
    json.push_str("\"");
    Some(())
}
