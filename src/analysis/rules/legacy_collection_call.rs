use super::failing_now::{may_run_before_0_15, spare_what_may_be_skipped};
use super::{Context, Finding, Rule};
use crate::config::Module;
use crate::edit::{Edit, Fix};
use crate::hcl::expr::{Call, Expr, ExprKind};
use crate::hcl::{Kind, Span, Value};
use crate::rewrite::expression::ExpressionRewriter;

pub static RULE: Rule = Rule {
    name: "legacy-collection-call",
    summary: "Code calls list() or map(), which Terraform 0.15 removed.",
    page: r#"
```hcl
zones = list("north", "south")
tags  = map("team", var.team)
```

Terraform fails when it evaluates the call, which may be long after `validate` has passed.
`check` fails on a call that is always evaluated, unless `required_version` asks for an older release.

`tfguard fix` writes `tolist(["north", "south"])` and `tomap({ "team" = var.team })`.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let mut findings = findings(context.project.module());
    if !findings.is_empty() && !may_run_before_0_15(context) {
        for finding in &mut findings {
            finding.fails_now = true;
        }
        spare_what_may_be_skipped(&mut findings);
    }
    findings
}

pub fn findings(module: &Module) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (block, attribute) in module.attributes() {
        let is_a_type = attribute.is("type") && (block.is("variable") || block.is("output"));
        let value = attribute.value();
        if !is_a_type
            && may_have_a_call(value)
            && let Ok(expression) = value.parse()
        {
            find_calls(value, &expression, &mut findings);
        }
    }
    findings
}

/// Spares most values the parser.
fn may_have_a_call(value: Value) -> bool {
    let bytes = value.bytes();
    memchr::memchr_iter(b'(', bytes).any(|parenthesis| {
        let before = bytes[..parenthesis].trim_ascii_end();
        before.ends_with(b"list") || before.ends_with(b"map")
    })
}

fn find_calls(value: Value, expression: &Expr, findings: &mut Vec<Finding>) {
    let mut children = expression.children();
    if let ExprKind::Call(call) = &expression.kind {
        match call.name.as_str() {
            "list" | "map" => findings.push(finding(value.at(expression.span), call)),
            // The second argument is a type.
            "convert" => children.truncate(1),
            _ => {}
        }
    }
    for child in children {
        find_calls(value, child.expr, findings);
    }
}

fn finding(written: Value, call: &Call) -> Finding {
    let function = &call.name;
    let start = written.span.start();
    let location = written
        .at(Span::new(start, start + function.len()))
        .location();
    let modern = if function == "list" {
        "tolist([a, b])"
    } else {
        "tomap({ key = value })"
    };
    let summary = format!("rewrote {function}() at {location} as to{function}()");
    let fix = rewrite(written, call).map(|edits| Fix::safe(summary, edits));
    Finding::new(location, format!("Terraform 0.15 removed {function}()"))
        .help(format!("write it as {modern}"))
        .fixed_by(fix)
}

/// The arguments' own text stays, so that calls inside them can be rewritten too.
fn rewrite(written: Value, call: &Call) -> Option<Vec<Edit>> {
    if call.expands_last {
        return None;
    }
    let bytes = &written.file.bytes;
    let head = written.span.to(written.tokens().nth(1)?.span);
    let tail = Span::new(written.span.end() - 1, written.span.end());
    let mut rewriter = ExpressionRewriter::new(written);
    if call.name == "list" {
        rewriter.replace(head, "tolist([");
        rewriter.replace(tail, "])");
        return Some(rewriter.into_edits());
    }
    let padding = |offset: usize| {
        if call.arguments.is_empty() || bytes[offset].is_ascii_whitespace() {
            return "";
        }
        " "
    };
    // In an object a line end would end the member.
    let spans_lines = |part: &Expr| {
        let mut tokens = written.at(part.span).tokens();
        tokens.any(|token| token.depth == 0 && token.kind == Kind::Newline)
    };
    rewriter.replace(head, &format!("tomap({{{}", padding(head.end())));
    for pair in call.arguments.chunks(2) {
        let [key, value] = pair else {
            return None;
        };
        let between = Span::new(key.span.end(), value.span.start());
        if bytes[between.range()].trim_ascii() != b"," || spans_lines(key) || spans_lines(value) {
            return None;
        }
        if !matches!(key.kind, ExprKind::Template(_)) || bytes[key.span.start()] != b'"' {
            rewriter.wrap(key.span, "(", ")");
        }
        rewriter.replace(between, " = ");
    }
    rewriter.replace(tail, &format!("{}}})", padding(tail.start() - 1)));
    Some(rewriter.into_edits())
}
