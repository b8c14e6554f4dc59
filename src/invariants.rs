//! What must hold for any input. The fuzzers and the property tests both call these.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use crate::analysis::diagnose::{self, Commands};
use crate::analysis::rules::Context;
use crate::config::{ModuleSource, Tool};
use crate::diagnostic::errors_in;
use crate::edit::PendingEdits;
use crate::hcl::{File, Span, Value};
use crate::invocation::Invocation;
use crate::policy::{Policy, PolicyStore};
use crate::report::{Format, Report, console};
use crate::repository::{Project, Role};
use crate::rewrite::expression::ExpressionRewriter;
use crate::version::Constraint;

/// Any bytes are refused with a line, or else can be checked, shown and fixed without a panic.
pub fn scanner(bytes: &[u8]) {
    // A folder without Terraform files, in which the input stands as the only one.
    static DIR: LazyLock<PathBuf> =
        LazyLock::new(|| Path::new(env!("CARGO_MANIFEST_DIR")).join("policies"));
    static POLICY: LazyLock<Policy> = LazyLock::new(|| PolicyStore::default().builtin().unwrap());
    for name in ["main.tf", "main.tf.json"] {
        let file = match File::parse(&DIR.join(name), bytes.into()) {
            Ok(file) => file,
            Err(error) => {
                assert!(error.line <= bytes.split(|&byte| byte == b'\n').count());
                continue;
            }
        };
        let mut pending = PendingEdits::default();
        pending.loader.assume(file);
        // A call would lead out of the input, to the files of this machine.
        let module = pending.loader.module(&DIR, Tool::Terraform);
        if module
            .calls
            .iter()
            .any(|call| matches!(call.source, ModuleSource::Local(_)))
        {
            continue;
        }
        let project = Project::load(&pending.loader, &DIR, Tool::Terraform, false);
        let findings = Context::new(&project, &POLICY, Role::Root, &[]).findings();
        let _refused_is_fine =
            pending.apply(findings.iter().filter_map(|finding| finding.fix.as_ref()));
        Report {
            findings,
            ..Report::default()
        }
        .render(Format::Text);
    }
}

/// Any bytes are refused, or give a tree whose spans nest and in which references can be replaced.
pub fn expression(bytes: &[u8]) {
    let read = |name: &str, bytes: &[u8]| Arc::new(File::unparsed(Path::new(name), bytes.into()));
    let whole = Span::new(0, bytes.len());
    let _refused_is_fine = Value::new(&read("a.tpl", bytes), whole).parse_template();
    for name in ["main.tf", "main.tf.json"] {
        let file = read(name, bytes);
        let value = Value::new(&file, whole);
        let Ok(expression) = value.parse() else {
            continue;
        };
        expression.walk(&mut |node, _| {
            for child in node.children() {
                assert!(node.span.contains(child.expr.span));
            }
        });
        if str::from_utf8(bytes).is_err() || value.source().contains("renamed") {
            continue;
        }
        let references = expression.references();
        let mut rewriter = ExpressionRewriter::new(value);
        for reference in &references {
            rewriter.replace(reference.root_span, "renamed");
        }
        let text = rewriter.text(whole);
        let file = read(name, text.as_bytes());
        let rewritten = Value::new(&file, Span::new(0, text.len())).parse().unwrap();
        let roots: Vec<&str> = rewritten
            .references()
            .iter()
            .map(|found| found.root)
            .collect();
        assert_eq!(roots, vec!["renamed"; references.len()]);
    }
}

/// Any log can be read and diagnosed, and the advice holds no control character.
pub fn output(log: &str) {
    let commands = Commands {
        tool: Tool::Terraform,
        invocation: &Invocation::default(),
    };
    for diagnosis in diagnose::diagnose_log(&commands, &errors_in(log)) {
        assert!(!console::advice(&diagnosis).contains(|c: char| c.is_control() && c != '\n'));
    }
}

/// A constraint reads back as it prints, and its set operations agree with each other.
pub fn constraint(text: &str) {
    let (left, right) = text.split_once(';').unwrap_or((text, ">= 1.0"));
    let (Ok(left), Ok(right)) = (Constraint::parse(left), Constraint::parse(right)) else {
        return;
    };
    assert_eq!(Constraint::parse(&left.to_string()), Ok(left.clone()));
    assert_eq!(left.overlaps(&right), right.overlaps(&left));
    assert!(left.lowest() <= left.highest());
    let (both, narrowed) = (left.and(&right), left.narrowed_to(&right));
    assert!(both.is_within(&narrowed) && narrowed.is_within(&both));
    if let Some(outsider) = left.first_outside(&right) {
        assert!(left.allows(&outsider) && !right.allows(&outsider));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    /// Texts glued from the pieces that the parser gives a meaning to.
    fn soup(pieces: &'static str) -> impl Strategy<Value = String> {
        let piece = prop::sample::select(pieces.split('|').collect::<Vec<_>>());
        prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
    }

    const HCL: &str = "resource \"helm_release\" \"a\" {\n|provider \"a\" {\n|terraform {\nrequired_providers {\n|locals {\n\
        |data \"template_file\" \"a\" {\n|}\n|}\n|a = |version = \"1\"\n|\"var.a\"|map(|list(|)|[|]|{|}|,|\"|${|%{|\\|<<E\n|E\n\
        |/*|*/|#|\r|\n| |1|é|\u{feff}|module.a.b.c|data.template_file.a.rendered";
    const EXPRESSION: &str = "a|b.c|.0|[*]|.*|(|)|[|]|{|}|,|=|:|?|+|!|\"|\"|${|%{|~|for a in |if |endfor|=>|...\
        |<<-E\n|E\n|\n| |1|é|\\|\\u00e9|#|\"${a}\"|[a]|f(a)";
    const LOG: &str = "Error: |Warning: |╷\n|│ |╵\n|\n|\x1b[31m|\x1b|  on a.tf line 1, in resource \"aws_eip\" \"a\":\n\
        |1: vpc = 1|{|}|{\"diagnostic\":|Unsupported argument|provider a/b|constraint ~> 1, < 1|10:00:00 |[a] |é\
        |Failed parsing key \"|\" with value x has no value|99999999999999999999";

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn scanner(text in soup(HCL), cut in 0..400usize) {
            super::scanner(text.as_bytes());
            super::scanner(&text.as_bytes()[..cut.min(text.len())]);
        }

        #[test]
        fn expression(text in soup(EXPRESSION), cut in 0..12usize) {
            super::expression(text.as_bytes());
            super::expression(&text.as_bytes()[..cut.min(text.len())]);
        }

        #[test]
        fn output(log in soup(LOG)) {
            super::output(&log);
        }

        #[test]
        fn constraint(text in "(((~>|[<>!]?=|[<>])? ?([0-2]|18446744073709551615)(\\.[0-2]){0,2}(-a)?(\\+b)?)[,;]){0,4}1") {
            super::constraint(&text);
        }
    }
}
