//! The functions that build a text, of which some parts may be unknown.

use super::value::Value;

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
        ("jsondecode", [json]) => json.arguments_of("jsonencode")?.first().cloned(),
        // A document stays in its parts, so that those can be compared.
        ("jsonencode", _) => Some(Value::call(name, arguments.into())),
        ("lower" | "upper" | "title" | "trimspace" | "replace" | "split", _)
        | ("regex" | "regexall" | "trimprefix" | "trimsuffix" | "substr", _)
            if arguments.iter().any(Value::is_null) =>
        {
            Some(Value::Failed)
        }
        _ => None,
    }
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
