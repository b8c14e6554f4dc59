//! The functions of Terraform's language that people use to build a source, a version or an input.

mod collections;
mod texts;

use super::Value;

/// These pick from what they are given, or remember their result, so their work does not grow with it.
const CHEAP: [&str; 8] = [
    "can",
    "coalesce",
    "element",
    "jsondecode",
    "length",
    "lookup",
    "try",
    "yamldecode",
];

/// About how many bytes a call goes through.
pub(super) fn work_of(name: &str, arguments: &[Value]) -> usize {
    if CHEAP.contains(&name) {
        return 0;
    }
    arguments.iter().map(Value::size).sum()
}

/// `try` and `can`, and any call with an argument that failed.
pub(super) fn on_failure(name: &str, arguments: &[Value]) -> Option<Value> {
    match (name, arguments) {
        ("try", _) => Some(first_that_works(arguments)),
        ("can", [Value::Failed]) => Some(Value::Bool(false)),
        ("can", [argument]) if argument.is_known() => Some(Value::Bool(true)),
        _ => arguments.contains(&Value::Failed).then_some(Value::Failed),
    }
}

fn first_that_works(arguments: &[Value]) -> Value {
    let mut possible = Vec::new();
    for argument in arguments.iter().filter(|it| **it != Value::Failed) {
        possible.push(argument.clone());
        // What fills a hole may fail.
        if !matches!(argument, Value::Text(text) if text.has_holes()) {
            break;
        }
    }
    if possible.is_empty() {
        return Value::Failed;
    }
    Value::either(possible)
}

/// `None` for any other function, and where the arguments leave the result unknown.
pub fn call(name: &str, arguments: &[Value]) -> Option<Value> {
    collections::call(name, arguments).or_else(|| texts::call(name, arguments))
}
