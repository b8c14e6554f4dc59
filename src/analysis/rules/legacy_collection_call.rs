use super::{Context, Finding, Rule};
use crate::edit::{Edit, Fix};
use crate::hcl::{Item, Kind, Span, Token, Value};
use crate::model::Module;

pub static RULE: Rule = Rule {
    name: "legacy-collection-call",
    summary: "Code calls list() or map(), which Terraform 0.15 removed.",
    page: r#"
```hcl
zones = list("north", "south")
tags  = map("team", var.team)
```

Terraform fails when it evaluates the call, which may be long after `validate` has passed.

`tfguard fix` writes `tolist(["north", "south"])` and `tomap({ "team" = var.team })`.
"#,
    check: |context: &Context| findings(context.project.module()),
};

/// Calls inside each other would cost the square of their length.
const MAX_REWRITTEN_BYTES: usize = 16 << 10;

pub fn findings(module: &Module) -> Vec<Finding> {
    let is_type = |(block, attribute): &(Item, Item)| {
        attribute.is("type") && (block.is("variable") || block.is("output"))
    };
    let may_call = |value: &Value| {
        let bytes = value.bytes();
        memchr::memchr_iter(b'(', bytes)
            .map(|at| bytes[..at].trim_ascii_end())
            .any(|name| name.ends_with(b"list") || name.ends_with(b"map"))
    };
    let values = module
        .attributes()
        .filter(|pair| !is_type(pair))
        .map(|(_, attribute)| attribute.value());
    values.filter(may_call).flat_map(calls_in).collect()
}

fn calls_in(value: Value) -> Vec<Finding> {
    let (mut findings, mut open) = (Vec::new(), Vec::new());
    let mut before: [Option<Token>; 2] = [None; 2];
    let word = |token: Option<Token>| token.map_or("", |token| value.file.word(token.span));
    for token in value.tokens() {
        match token.kind {
            // The second argument of convert() is a type.
            Kind::Open(b'(') if word(before[1]) == "convert" => return Vec::new(),
            Kind::Open(b'(') => {
                let is_legacy =
                    matches!(word(before[1]), "list" | "map") && word(before[0]) != "::";
                open.push(
                    before[1]
                        .filter(|name| is_legacy && name.kind == Kind::Name)
                        .map(|name| (name.span, token.span)),
                );
            }
            Kind::Close(b'(') => findings.extend(
                open.pop()
                    .flatten()
                    .map(|(name, start)| finding(name, value.at(start.to(token.span)))),
            ),
            _ => {}
        }
        before = [before[1], Some(token)];
    }
    findings
}

fn finding(name: Span, parentheses: Value) -> Finding {
    let (function, location) = (parentheses.file.word(name), parentheses.file.location(name));
    let modern = if function == "list" {
        "tolist([a, b])"
    } else {
        "tomap({ key = value })"
    };
    let fix = (parentheses.bytes().len() <= MAX_REWRITTEN_BYTES)
        .then(|| rewrite(name, parentheses))
        .flatten()
        .map(|edits| {
            Fix::safe(
                format!("rewrote {function}() at {location} as to{function}()"),
                edits,
            )
        });
    Finding::new(location, format!("Terraform 0.15 removed {function}()"))
        .help(format!("write it as {modern}"))
        .fixed_by(fix)
}

/// The arguments' own text stays, so that calls inside them can be rewritten too.
fn rewrite(name: Span, parentheses: Value) -> Option<Vec<Edit>> {
    let (file, span) = (parentheses.file, parentheses.span);
    let arguments = parentheses.arguments().filter(|arguments| {
        !arguments
            .last()
            .is_some_and(|last| last.bytes().ends_with(b"..."))
    })?;
    let edit = |start, end, text: &str| Edit::replace(file.location(Span::new(start, end)), text);
    let (head, tail) = (
        |text| edit(name.start(), span.start() + 1, text),
        |text| edit(span.end() - 1, span.end(), text),
    );
    if file.word(name) == "list" {
        return Some(vec![head("tolist(["), tail("])")]);
    }
    let touches =
        |offset: usize| !arguments.is_empty() && !file.bytes[offset].is_ascii_whitespace();
    let mut edits = vec![head(if touches(span.start() + 1) {
        "tomap({ "
    } else {
        "tomap({"
    })];
    for pair in arguments.chunks(2) {
        let &[key, value] = pair else { return None };
        let spans_lines = |part: Value| {
            part.tokens()
                .any(|token| token.depth == 0 && token.kind == Kind::Newline)
        };
        if file.bytes[key.span.end()..value.span.start()].trim_ascii() != b","
            || spans_lines(key)
            || spans_lines(value)
        {
            return None;
        }
        let is_string = key.tokens().filter(|token| token.depth == 0).count() == 2
            && key.bytes().starts_with(b"\"");
        edits.extend((!is_string).then(|| Edit::insert_before(&key.location(), "(")));
        edits.push(edit(
            key.span.end(),
            value.span.start(),
            if is_string { " = " } else { ") = " },
        ));
    }
    edits.push(tail(if touches(span.end() - 2) { " })" } else { "})" }));
    Some(edits)
}
