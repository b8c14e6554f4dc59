//! Finds the calls of functions that some release lacks.

use super::Feature;
use crate::hcl::expr::{Expr, ExprKind};
use crate::hcl::{Span, Value};

fn feature_of(function: &str) -> Option<&'static Feature> {
    if function.contains("::") {
        return Feature::named("form.provider_function");
    }
    Feature::function(function)
}

/// Spares most values the parser.
fn may_have_a_call(bytes: &[u8]) -> bool {
    memchr::memchr_iter(b'(', bytes).any(|parenthesis| {
        let before = bytes[..parenthesis].trim_ascii_end();
        let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b':');
        let length = before.iter().rev().take_while(is_part).count();
        let word = str::from_utf8(&before[before.len() - length..]).unwrap_or_default();
        // A single colon belongs to a conditional or an object.
        word.contains("::") || word.rsplit(':').next().and_then(feature_of).is_some()
    })
}

/// Each such call in a value, with the span of the function's name.
pub(super) fn calls_in(value: Value) -> Vec<(&'static Feature, Span)> {
    let mut calls = Vec::new();
    if may_have_a_call(value.bytes())
        && let Ok(expression) = value.parse()
    {
        add_calls(&expression, false, &mut calls);
    }
    if value.file.is_json {
        // Escapes shift the spans inside a string.
        calls.iter_mut().for_each(|(_, span)| *span = value.span);
    }
    calls
}

/// `try` and `can` swallow the error of an unknown function, which code may count on.
fn add_calls(expression: &Expr, is_guarded: bool, calls: &mut Vec<(&'static Feature, Span)>) {
    let mut guards = is_guarded;
    if let ExprKind::Call(call) = &expression.kind {
        guards |= call.name == "try" || call.name == "can";
        // A release without providers' functions cannot even parse their names.
        if (!is_guarded || call.name.contains("::"))
            && let Some(feature) = feature_of(&call.name)
        {
            let start = expression.span.start();
            calls.push((feature, Span::new(start, start + call.name.len())));
        }
    }
    for child in expression.children() {
        add_calls(child.expr, guards, calls);
    }
}
