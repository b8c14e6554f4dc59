use std::path::Path;

use super::{Expr, ExprKind, Operator};
use crate::hcl::{File, ReadError};

fn parse(source: &str) -> Result<Expr, ReadError> {
    let file = File::parse(Path::new("a.tf"), format!("a = {source}\n").into())?;
    file.item(0).value().parse()
}

/// The text of each reference in a file's first argument.
fn references(name: &str, text: &str) -> Vec<String> {
    let file = File::parse(Path::new(name), text.into()).unwrap();
    let expression = file.item(0).value().parse().unwrap();
    let found = expression.references();
    found
        .iter()
        .map(|reference| file.word(reference.span_of(reference.steps.len())).into())
        .collect()
}

#[test]
fn a_loop_binds_its_names_everywhere_but_in_its_collection() {
    for (source, expected) in [
        ("[for k, v in v.all : v.a if k != x]", &["v.all", "x"][..]),
        ("{\n for v in a :\n v.k => b[v]... }", &["a", "b[v]"]),
        ("\"%{ for v in a }${v}%{ endfor }${v.b}\"", &["a", "v.b"]),
        ("{ a = b, (c) : \"d.e\"\n f = g.0.1 }", &["b", "c", "g.0.1"]),
        ("<<E\n$${a} ${b[*].c[d]}\nE", &["b[*].c[d]", "d"]),
        ("p::q::r(a.*.b, !c ? -d : e...)", &["a.*.b", "c", "d", "e"]),
    ] {
        assert_eq!(references("a.tf", &format!("a = {source}\n")), expected);
    }
}

#[test]
fn spans_in_json_point_past_its_escapes() {
    let text = r#"{"a": ["\u00e9\ud83d\ude00\n${b[\"k\"].c} é ${d}", {"${e}": 1}]}"#;
    assert_eq!(references("a.tf.json", text), [r#"b[\"k\"].c"#, "d", "e"]);
}

#[test]
fn text_is_decoded_as_terraform_decodes_it() {
    for (source, expected) in [
        (r#""a\n\"\u00e9\\$${b}%%{c}""#, "a\n\"é\\${b}%{c}"),
        (r#""a ${~ "b" ~} c""#, "abc"),
        ("<<-E\n    a\\n\n\n      ${1}\n  E", "a\\n\n\n  1\n"),
        ("<<-E\n  a\n${1}\nE", "  a\n1\n"),
        ("<<E\nE", ""),
    ] {
        assert_eq!(parse(source).unwrap().constant().unwrap(), expected);
    }
}

#[test]
fn tighter_operators_are_nested() {
    let ExprKind::Operation { rest, .. } = parse("1 - 2 * 3 - 4 || a && b").unwrap().kind else {
        panic!("not an operation");
    };
    let operators: Vec<Operator> = rest.iter().map(|(operator, _)| *operator).collect();
    let expected = [Operator::Subtract, Operator::Subtract, Operator::Or];
    assert_eq!(operators, expected);
}

#[test]
fn bad_input_is_refused_with_its_line_and_cause() {
    let error = parse("[\n1\n2]").unwrap_err();
    assert_eq!(error.to_string(), "a.tf:3: expected `]`");
    for (opener, closer) in [("[", "]"), ("!", ""), ("\"${1+1*{a=", "}}\"")] {
        let deep = format!("{}1{}", opener.repeat(9999), closer.repeat(9999));
        assert!(parse(&deep).unwrap_err().cause.contains("limit of 64"));
    }
    assert!(parse(&"1 + ".repeat(99_999).replace(' ', "")).is_err());
    assert!(parse("\"%{ if a }\"").is_err());
}
