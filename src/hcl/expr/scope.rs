//! Walks a tree, and tells the names that a loop binds from those that come from outside.

use super::{Expr, ExprKind, Loop, Part, Step, StepKind};
use crate::hcl::Span;

/// A name from outside the expression with the steps after it, such as `var.names[0]`.
#[derive(Clone, Copy, Debug)]
pub struct Reference<'a> {
    pub root: &'a str,
    pub root_span: Span,
    pub steps: &'a [Step],
}

impl<'a> Reference<'a> {
    /// Whether the first names are these, as in `["count", "index"]`.
    pub fn starts_with(&self, names: &[&str]) -> bool {
        let written = [Some(self.root)]
            .into_iter()
            .chain(self.steps.iter().map(Step::name));
        written
            .take(names.len())
            .eq(names.iter().copied().map(Some))
    }

    /// The span of the root and the first steps.
    pub fn span_of(&self, step_count: usize) -> Span {
        match self.steps[..step_count].last() {
            Some(last) => self.root_span.to(last.span),
            None => self.root_span,
        }
    }
}

/// An expression directly inside another.
pub struct Child<'a> {
    pub expr: &'a Expr,
    /// The parent's loops whose names the child can see, outermost first.
    pub loops: Vec<&'a Loop>,
}

impl Loop {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.key_name
            .as_deref()
            .into_iter()
            .chain([self.value_name.as_str()])
    }
}

impl Expr {
    pub fn children(&self) -> Vec<Child<'_>> {
        let mut children = Children::default();
        match &self.kind {
            ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::Variable(_) => {}
            ExprKind::Template(parts) => children.add_parts(parts),
            ExprKind::Traversal { base, steps } => {
                children.add(base);
                for step in steps {
                    if let StepKind::Index(key) = &step.kind {
                        children.add(key);
                    }
                }
            }
            ExprKind::Call(call) => children.add_all(&call.arguments),
            ExprKind::Tuple(elements) => children.add_all(elements),
            ExprKind::Object(members) => {
                for member in members {
                    children.add_all([&member.key, &member.value]);
                }
            }
            ExprKind::For(each) => {
                children.add(&each.head.collection);
                children.loops.push(&each.head);
                children.add_all(&each.key);
                children.add(&each.value);
                children.add_all(&each.condition);
            }
            ExprKind::Conditional {
                condition,
                then,
                otherwise,
            } => children.add_all([&**condition, then, otherwise]),
            ExprKind::Not(inner) | ExprKind::Negate(inner) | ExprKind::Parentheses(inner) => {
                children.add(inner)
            }
            ExprKind::Operation { first, rest } => {
                children.add(first);
                children.add_all(rest.iter().map(|(_, operand)| operand));
            }
        }
        children.found
    }

    /// Visits every node, parents first, with the names that loops bind around it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr, &[&'a str])) {
        self.walk_within(&mut Vec::new(), visit);
    }

    fn walk_within<'a>(
        &'a self,
        bound: &mut Vec<&'a str>,
        visit: &mut impl FnMut(&'a Expr, &[&'a str]),
    ) {
        visit(self, bound);
        for child in self.children() {
            let outer_count = bound.len();
            bound.extend(child.loops.iter().flat_map(|head| head.names()));
            child.expr.walk_within(bound, visit);
            bound.truncate(outer_count);
        }
    }

    /// This node as a name with steps, whether or not a loop binds the name.
    pub fn as_reference(&self) -> Option<Reference<'_>> {
        let (base, steps) = match &self.kind {
            ExprKind::Traversal { base, steps } => (&**base, steps.as_slice()),
            _ => (self, &[][..]),
        };
        let ExprKind::Variable(root) = &base.kind else {
            return None;
        };
        Some(Reference {
            root,
            root_span: base.span,
            steps,
        })
    }

    /// Every reference to a name that no loop of this expression binds, in the order written.
    pub fn references(&self) -> Vec<Reference<'_>> {
        let mut references: Vec<Reference> = Vec::new();
        self.walk(&mut |node, bound| {
            let Some(reference) = node.as_reference() else {
                return;
            };
            // A traversal's own base is visited straight after it.
            let is_seen = references
                .last()
                .is_some_and(|last| last.root_span == reference.root_span);
            if !is_seen && !bound.contains(&reference.root) {
                references.push(reference);
            }
        });
        references
    }
}

#[derive(Default)]
struct Children<'a> {
    found: Vec<Child<'a>>,
    loops: Vec<&'a Loop>,
}

impl<'a> Children<'a> {
    fn add(&mut self, expr: &'a Expr) {
        let loops = self.loops.clone();
        self.found.push(Child { expr, loops });
    }

    fn add_all(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        for expr in exprs {
            self.add(expr);
        }
    }

    fn add_parts(&mut self, parts: &'a [Part]) {
        for part in parts {
            match part {
                Part::Text(_) => {}
                Part::Interpolation(inner) => self.add(inner),
                Part::If {
                    condition,
                    then,
                    otherwise,
                } => {
                    self.add(condition);
                    self.add_parts(then);
                    self.add_parts(otherwise);
                }
                Part::For { head, body } => {
                    self.add(&head.collection);
                    self.loops.push(head);
                    self.add_parts(body);
                    self.loops.pop();
                }
            }
        }
    }
}
