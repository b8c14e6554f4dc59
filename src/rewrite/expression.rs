//! Changes parts of an expression and leaves every other byte, comments included.

use std::collections::HashSet;

use crate::edit::Edit;
use crate::hcl::expr::{Expr, ExprKind, Reference};
use crate::hcl::{Kind, Lexer, Span, Value};

/// Collects replacements within one value. They must not overlap.
pub struct ExpressionRewriter<'a> {
    value: Value<'a>,
    replacements: Vec<(Span, String)>,
}

impl<'a> ExpressionRewriter<'a> {
    pub fn new(value: Value<'a>) -> Self {
        Self {
            value,
            replacements: Vec::new(),
        }
    }

    pub fn value(&self) -> Value<'a> {
        self.value
    }

    /// `code` is in native syntax. In a JSON file it is escaped for the string that it lands in.
    pub fn replace(&mut self, span: Span, code: &str) {
        let mut text = code.to_owned();
        if self.value.file.is_json {
            let quoted = serde_json::Value::from(code).to_string();
            text = quoted[1..quoted.len() - 1].to_owned();
        }
        self.replacements.push((span, text));
    }

    /// Of two that wrap the same span, the later one is outside.
    pub fn wrap(&mut self, span: Span, before: &str, after: &str) {
        self.replace(Span::empty(span.start()), before);
        // Insertions at one offset keep the order of this list.
        self.replacements.rotate_right(1);
        let ends_line = ends_with_heredoc(self.value.file.slice(span));
        let line_end = if ends_line { "\n" } else { "" };
        self.replace(Span::empty(span.end()), &format!("{line_end}{after}"));
    }

    /// Replaces the first names of each reference that starts with them, such as `count.index`.
    pub fn replace_references(&mut self, within: &Expr, names: &[&str], code: &str) {
        let mut references = within.references();
        references.retain(|reference| reference.starts_with(names));
        for reference in &references {
            self.replace(reference.span_of(names.len() - 1), code);
        }
    }

    /// The source of a part of the value, with the replacements that lie in it.
    pub fn text(&self, span: Span) -> String {
        let mut replacements: Vec<&(Span, String)> = self.replacements.iter().collect();
        replacements.retain(|(replaced, _)| span.contains(*replaced));
        replacements.sort_by_key(|(replaced, _)| *replaced);
        let mut text = String::new();
        let mut copied = span.start();
        for (replaced, code) in replacements {
            text += &self.value.at(Span::new(copied, replaced.start())).source();
            text += code;
            copied = replaced.end();
        }
        text + &self.value.at(Span::new(copied, span.end())).source()
    }

    pub fn into_edits(self) -> Vec<Edit> {
        let file = self.value.file;
        self.replacements
            .into_iter()
            .map(|(span, text)| Edit::replace(file.location(span), text))
            .collect()
    }
}

/// Picks names for new loop variables that neither hide a name nor are hidden by one.
#[derive(Default)]
pub struct Names {
    taken: HashSet<String>,
}

impl Names {
    /// Rules out every name that the expression binds, and those it reads unless they are replaced.
    pub fn avoid(&mut self, expression: &Expr, is_replaced: impl Fn(&Reference) -> bool) {
        expression.walk(&mut |_, bound| {
            self.taken.extend(bound.iter().map(ToString::to_string));
        });
        for reference in expression.references() {
            if !is_replaced(&reference) {
                self.reserve(reference.root);
            }
        }
    }

    pub fn reserve(&mut self, name: &str) {
        self.taken.insert(name.into());
    }

    pub fn pick(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        let mut suffix = 1;
        while !self.taken.insert(name.clone()) {
            suffix += 1;
            name = format!("{wanted}_{suffix}");
        }
        name
    }
}

fn ends_with_heredoc(code: &[u8]) -> bool {
    let last = Lexer::new(code).last();
    last.is_some_and(|token| token.kind == Kind::Close(b'<'))
}

/// The code, made fit to be followed by more on its line: a heredoc's marker must stand alone.
pub fn inline(code: String) -> String {
    if ends_with_heredoc(code.as_bytes()) {
        return code + "\n";
    }
    code
}

/// The code of an expression, made fit to stand beside an operator.
pub fn operand(expression: &Expr, code: String) -> String {
    let is_compound = matches!(
        expression.kind,
        ExprKind::Conditional { .. } | ExprKind::Operation { .. }
    );
    if is_compound || ends_with_heredoc(code.as_bytes()) {
        return format!("({})", inline(code));
    }
    code
}

/// `for NAMES in COLLECTION :`, spaced as `terraform fmt` wants it.
pub fn loop_head(names: &str, collection: String) -> String {
    let space = if collection.starts_with('(') { "" } else { " " };
    format!("for {names} in{space}{} :", inline(collection))
}

/// The comments of a value in native syntax, but for those in the parts that are kept as they are.
pub fn comments_outside(value: Value, kept: &[Span]) -> Vec<String> {
    Lexer::within(&value.file.bytes, value.span)
        .filter(|token| token.kind == Kind::Comment)
        .filter(|token| !kept.iter().any(|span| span.contains(token.span)))
        .map(|token| value.at(token.span).source().trim_end().to_owned())
        .collect()
}
