//! Dotted references inside an expression, such as `module.net[0].vpc_id`, by their names alone.

use super::expr::{Expr, ExprKind, Reference, StepKind};
use super::lexer::is_name_byte;
use super::{File, Span, Value};

pub struct Traversal<'a> {
    file: &'a File,
    /// Each name. Indexes and splats between them are passed over.
    pub steps: Vec<Span>,
    /// The whole string, if the reference stands in quotes and so is none.
    pub quotes: Option<Span>,
}

impl<'a> Traversal<'a> {
    /// `None` for a name with no attribute after it.
    fn new(file: &'a File, reference: Reference, quotes: Option<Span>) -> Option<Self> {
        let mut steps = vec![reference.root_span];
        for step in reference.steps {
            if let StepKind::Attribute(name) = &step.kind {
                let end = step.span.end();
                steps.push(Span::new(end.saturating_sub(name.len()), end));
            }
        }
        if steps.len() == 1 {
            return None;
        }
        Some(Self {
            file,
            steps,
            quotes,
        })
    }

    pub fn names(&self) -> Vec<&'a str> {
        self.steps
            .iter()
            .map(|&step| self.file.word(step))
            .collect()
    }

    pub fn span(&self) -> Span {
        self.steps[0].to(self.steps[self.steps.len() - 1])
    }
}

impl<'a> Value<'a> {
    pub fn traversals(self) -> Vec<Traversal<'a>> {
        let Ok(expression) = self.parse() else {
            return Vec::new();
        };
        let references = expression.references().into_iter();
        references
            .filter_map(|reference| Traversal::new(self.file, reference, None))
            .collect()
    }

    /// The dotted names that follow a quote, as in `"var.name`. This spares most values the parser.
    pub fn names_after_quotes(self) -> impl Iterator<Item = Vec<&'a str>> {
        let bytes = self.bytes();
        memchr::memchr_iter(b'"', bytes).filter_map(move |quote| {
            let rest = &bytes[quote + 1..];
            let is_part = |byte: &&u8| is_name_byte(**byte) || **byte == b'.';
            let dotted = &rest[..rest.iter().take_while(is_part).count()];
            if !dotted.contains(&b'.') {
                return None;
            }
            Some(str::from_utf8(dotted).ok()?.split('.').collect())
        })
    }

    /// Strings that would be a traversal without their quotes. An object's key is not one.
    pub fn quoted_traversals(self) -> Vec<Traversal<'a>> {
        let mut traversals = Vec::new();
        if let Ok(expression) = self.parse() {
            self.collect_quoted(&expression, &mut traversals);
        }
        traversals
    }

    fn collect_quoted(self, expression: &Expr, found: &mut Vec<Traversal<'a>>) {
        if let ExprKind::Object(members) = &expression.kind {
            for member in members {
                self.collect_quoted(&member.value, found);
            }
            return;
        }
        if matches!(expression.kind, ExprKind::Template(_)) {
            found.extend(self.at(expression.span).without_quotes());
        }
        for child in expression.children() {
            self.collect_quoted(child.expr, found);
        }
    }

    fn without_quotes(self) -> Option<Traversal<'a>> {
        let [b'"', text @ .., b'"'] = self.bytes() else {
            return None;
        };
        if !text.contains(&b'.') || text.contains(&b' ') {
            return None;
        }
        let inside = Span::new(self.span.start() + 1, self.span.end() - 1);
        let unquoted = self.at(inside).parse().ok()?;
        // What follows `#` or `//` was passed over as a comment.
        if unquoted.span != inside {
            return None;
        }
        Traversal::new(self.file, unquoted.as_reference()?, Some(self.span))
    }
}
