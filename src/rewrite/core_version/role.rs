//! Moves the s3 backend's role into `assume_role`, with the same values.

use crate::config::core_releases::ROLE_ARGUMENTS;
use crate::edit::{Edit, layout};
use crate::hcl::{Span, Value};
use crate::text::{hcl_string, pattern};

/// A name with its value.
type Argument<'a> = (Value<'a>, Value<'a>);

fn nested_name(name: Value) -> Option<&'static str> {
    let (_, nested) = ROLE_ARGUMENTS
        .iter()
        .find(|(flat, _)| *flat == name.key())?;
    Some(nested)
}

/// The flat arguments took these for unset, and the nested ones refuse an empty string.
fn is_unset(value: Value) -> bool {
    matches!(value.bytes(), b"null" | b"\"\"")
}

/// `None` for a duration that is no plain number.
fn nested_value(name: &str, value: Value) -> Option<String> {
    if name != "duration" {
        return Some(value.source().into());
    }
    let seconds: u64 = value.source().trim_matches('"').parse().ok()?;
    Some(hcl_string(&format!("{seconds}s")))
}

/// What follows a value on its line and belongs to it: a comma, and a comment.
fn trailer<'a>(value: Value<'a>) -> (&'a str, &'a str) {
    let line = value.file.line_around(value.span.end());
    let rest = value.file.word(Span::new(value.span.end(), line.end()));
    let found = pattern!(r"^((?:[ \t]*,)?)((?:[ \t]*(?:#|//)[^\r\n]*)?)").captures(rest);
    let [comma, comment] = found.map(|it| it.extract().1).unwrap_or_default();
    (comma, comment)
}

fn with_trailer((name, value): Argument) -> Span {
    let (comma, comment) = trailer(value);
    Span::new(
        name.span.start(),
        value.span.end() + comma.len() + comment.len(),
    )
}

/// Arguments that name no role only go. `None` where the role is not all here, or is in both forms.
pub(super) fn nested(arguments: &[Argument]) -> Option<Vec<Edit>> {
    let is_set = |wanted: &str| {
        let mut all = arguments.iter();
        all.any(|(name, value)| name.key() == wanted && !is_unset(*value))
    };
    let flat: Vec<usize> = (0..arguments.len())
        .filter(|&index| nested_name(arguments[index].0).is_some())
        .collect();
    if flat.iter().all(|&index| is_unset(arguments[index].1)) && !arguments.first()?.0.file.is_json
    {
        let mut edits = Vec::new();
        remove_all(arguments, &flat, &mut edits);
        return (!edits.is_empty()).then_some(edits);
    }
    if !is_set("role_arn") || is_set("assume_role") {
        return None;
    }
    let mut members = Vec::new();
    for (name, value) in flat.iter().map(|&index| arguments[index]) {
        let name = nested_name(name)?;
        if !is_unset(value) {
            members.push((name, nested_value(name, value)?, trailer(value).1));
        }
    }

    let first = arguments[flat[0]];
    let file = first.0.file;
    if file.is_json {
        let member = |(name, value, _): &(&str, String, &str)| format!("\"{name}\": {value}");
        let members: Vec<String> = members.iter().map(member).collect();
        let text = format!("\"assume_role\": {{ {} }}", members.join(", "));
        let mut edits = vec![Edit::replace(
            file.location(first.0.span.to(first.1.span)),
            text,
        )];
        for &index in &flat[1..] {
            let span = Span::new(
                arguments[index - 1].1.span.end(),
                arguments[index].1.span.end(),
            );
            edits.push(Edit::replace(file.location(span), ""));
        }
        return Some(edits);
    }

    let indent = layout::indent_at(file, first.0.span.start());
    let unit = if indent.starts_with('\t') { "\t" } else { "  " };
    let width = members.iter().map(|(name, ..)| name.len()).max()?;
    let mut text = String::from("assume_role = {\n");
    for (name, value, comment) in members {
        text += &format!("{indent}{unit}{name:width$} = {value}{comment}\n");
    }
    text += &format!("{indent}}}{}", trailer(first.1).0);
    let mut edits = vec![Edit::replace(file.location(with_trailer(first)), text)];
    remove_all(arguments, &flat[1..], &mut edits);
    Some(edits)
}

fn remove_all(arguments: &[Argument], indexes: &[usize], edits: &mut Vec<Edit>) {
    for &index in indexes {
        let argument = arguments[index];
        let mut removal = layout::remove(&argument.0.file.location(with_trailer(argument)));
        // Neighbours would both take the blanks between them.
        let span = removal.location.span;
        let taken = edits.last().map_or(0, |edit| edit.location.span.end());
        removal.location.span = Span::new(span.start().max(taken), span.end());
        edits.push(removal);
    }
}
