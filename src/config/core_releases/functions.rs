//! Finds the calls of functions that some release lacks.

use super::Feature;
use crate::hcl::expr::{Expr, ExprKind};
use crate::hcl::{Span, Value};

/// The functions that are looked for.
pub(super) struct Functions {
    by_name: Vec<(&'static str, &'static Feature)>,
    of_providers: Option<&'static Feature>,
}

impl Functions {
    pub fn new(is_wanted: &dyn Fn(&Feature) -> bool) -> Self {
        let all = Feature::all().filter_map(|it| Some((it.name.strip_suffix("()")?, it)));
        Self {
            by_name: all.filter(|(_, feature)| is_wanted(feature)).collect(),
            of_providers: Feature::named("form.provider_function").filter(|it| is_wanted(it)),
        }
    }

    fn named(&self, name: &str) -> Option<&'static Feature> {
        if name.contains("::") {
            return self.of_providers;
        }
        let (_, feature) = self.by_name.iter().find(|(known, _)| *known == name)?;
        Some(feature)
    }

    /// Spares most files and values the parser.
    pub fn may_be_called_in(&self, bytes: &[u8]) -> bool {
        let is_called = |parenthesis: usize| {
            let before = bytes[..parenthesis].trim_ascii_end();
            let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
            let length = before.iter().rev().take_while(is_part).count();
            let (rest, word) = before.split_at(before.len() - length);
            self.by_name.iter().any(|(name, _)| name.as_bytes() == word)
                || self.of_providers.is_some() && rest.ends_with(b"::")
        };
        memchr::memchr_iter(b'(', bytes).any(is_called)
    }

    /// Each call in a value, with the span of the function's name.
    pub fn calls_in(&self, value: Value) -> Vec<(&'static Feature, Span)> {
        let mut calls = Vec::new();
        if self.may_be_called_in(value.bytes())
            && let Ok(expression) = value.parse()
        {
            add_calls(self, &expression, false, &mut calls);
        }
        if value.file.is_json {
            // Escapes shift the spans inside a string.
            calls.iter_mut().for_each(|(_, span)| *span = value.span);
        }
        calls
    }
}

/// `try` and `can` swallow the error of an unknown function, which code may count on.
fn add_calls(
    functions: &Functions,
    expression: &Expr,
    is_guarded: bool,
    calls: &mut Vec<(&'static Feature, Span)>,
) {
    let mut guards = is_guarded;
    if let ExprKind::Call(call) = &expression.kind {
        guards |= call.name == "try" || call.name == "can";
        // A release without providers' functions cannot even parse their names.
        if (!is_guarded || call.name.contains("::"))
            && let Some(feature) = functions.named(&call.name)
        {
            let start = expression.span.start();
            calls.push((feature, Span::new(start, start + call.name.len())));
        }
    }
    for child in expression.children() {
        add_calls(functions, child.expr, guards, calls);
    }
}
