use super::{Constraint, parse_version};

fn constraint(text: &str) -> Constraint {
    Constraint::parse(text).unwrap()
}

#[test]
fn matches_as_terraform_does() {
    let allowed = [
        ("2.12", "2.12.0"),
        ("> 2", "2.11.0"),
        ("> 2.12", "2.12.1"),
        ("!= 2.12", "2.12.1"),
        ("~> 2", "2.17.0"),
        ("~> 2.12", "2.17.0"),
        ("~> 2.12.0", "2.12.9"),
        ("~> 0.9", "0.13.1"),
        (">=2.0,<3.0", "2.17.0"),
        ("02.12.1", "2.12.1"),
        (">= 3.0.0-beta1", "3.0.0"),
        ("3.0.0-beta1", "3.0.0-beta1"),
        ("3.0.0-beta1, ~> 2.0", "3.0.0-beta1"),
    ];
    let refused = [
        ("2.12", "2.12.1"),
        ("2", "2.1.0"),
        ("= 2.12", "2.12.1"),
        ("> 2", "2.0.0"),
        ("<= 2.12", "2.12.1"),
        ("!= 2.12", "2.12.0"),
        ("~> 2", "3.0.0"),
        ("~> 2.12", "3.0.0"),
        ("~> 2.12.0", "2.13.0"),
        ("2.12.1", "2.12.1+b1"),
        (">= 2.0", "3.0.0-beta1"),
        (">= 3.0.0-beta1", "3.0.0-beta1"),
        ("3.0.0-beta1, >= 3.0.0", "3.0.0-beta1"),
    ];
    for (rows, expected) in [(allowed, true), (refused, false)] {
        for (text, version) in rows {
            assert_eq!(
                constraint(text).allows(&parse_version(version).unwrap()),
                expected,
                "{text} on {version}"
            );
        }
    }
}

#[test]
fn rejects_what_terraform_rejects() {
    for text in [
        "v2.12.1",
        "",
        ">=  2.0",
        "^2.0",
        "~2.0",
        "2.*",
        "2.x",
        "*",
        "== 2.12.1",
        "2.12.1.0",
        ">= 2 < 3",
        ">= 2.0,",
    ] {
        assert!(Constraint::parse(text).is_err(), "{text}");
    }
}

#[test]
fn finds_empty_sets() {
    for text in [
        "~> 2.3, ~> 3.6",
        "> 1.0.0, < 1.0.1",
        ">= 1.0.0, <= 1.0.1, != 1.0.0, != 1.0.1",
        "1.0.0, 1.0.1",
        "< 0.0.1",
    ] {
        assert!(!constraint(text).is_satisfiable(), "{text}");
    }
    assert!(constraint("> 1.0.0, < 1.0.2").is_satisfiable());
}

#[test]
fn names_a_version_outside_a_range() {
    let outside = |inner, outer| {
        constraint(inner)
            .first_outside(&constraint(outer))
            .map(|version| version.to_string())
    };
    assert_eq!(
        outside(">= 2.12", ">= 2.12, < 3.0").as_deref(),
        Some("3.0.0")
    );
    assert_eq!(
        outside("~> 2.12", "~> 2.0, != 2.14.1").as_deref(),
        Some("2.14.1")
    );
    assert_eq!(outside("~> 2.12", ">= 2.12, < 3.0"), None);
}

#[test]
fn narrowing_drops_terms_that_add_nothing() {
    let narrowed = |written, limit| {
        constraint(written)
            .narrowed_to(&constraint(limit))
            .to_string()
    };
    assert_eq!(narrowed(">= 2.6", "~> 2.12"), "~> 2.12");
    assert_eq!(
        narrowed(">= 2.14, != 2.15.0", "< 3.0"),
        ">= 2.14, != 2.15.0, < 3.0"
    );
}
