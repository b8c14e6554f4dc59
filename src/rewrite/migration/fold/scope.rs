//! What the names in a recipe's expression stand for at one place in the code.

use super::Term;
use crate::config::Module;
use crate::hcl::expr::Step;
use crate::hcl::{Item, Value};
use crate::rewrite::migration::blocks::named;
use crate::rewrite::migration::json;

#[derive(Clone)]
pub enum Binding<'a> {
    Term(Term),
    /// A block in native syntax.
    Block(Item<'a>),
    /// A block in JSON.
    Object(Value<'a>),
}

#[derive(Clone)]
pub struct Scope<'a> {
    pub module: &'a Module,
    /// A later one hides an earlier one.
    bindings: Vec<(&'static str, Binding<'a>)>,
}

impl<'a> Scope<'a> {
    pub fn new(module: &'a Module) -> Self {
        let bindings = Vec::new();
        Self { module, bindings }
    }

    pub fn with(&self, name: &'static str, binding: Binding<'a>) -> Self {
        let mut scope = self.clone();
        scope.bindings.push((name, binding));
        scope
    }

    pub fn with_term(&self, name: &'static str, term: Term) -> Self {
        self.with(name, Binding::Term(term))
    }

    /// Makes `value` stand for a name in the block that is `self`.
    pub fn with_value(&self, name: &str) -> Option<Self> {
        let value = self.member(self.binding("self")?, name)?;
        Some(self.with("value", value))
    }

    pub fn binding(&self, name: &str) -> Option<&Binding<'a>> {
        let found = self.bindings.iter().rfind(|(bound, _)| *bound == name);
        found.map(|(_, binding)| binding)
    }

    /// What a path of names leads to. `None` if the code does not show it.
    pub(super) fn follow(&self, start: &Binding<'a>, steps: &[Step]) -> Option<Term> {
        let mut binding = start.clone();
        for step in steps {
            binding = self.member(&binding, step.name()?)?;
        }
        Some(match binding {
            Binding::Term(term) => term,
            Binding::Block(_) => Term::simple("{}".into()).never_null(),
            Binding::Object(value) => Term::written(&json::native(value)?, self.module)?,
        })
    }

    /// What a block leaves out is null.
    fn member(&self, binding: &Binding<'a>, name: &str) -> Option<Binding<'a>> {
        let term = match binding {
            Binding::Term(term) if term.is_null().holds() == Some(true) => Term::null(),
            Binding::Term(term) if term.code == DYNAMIC => return None,
            Binding::Term(term) => Term::simple(format!("{}.{name}", term.operand())),
            Binding::Block(block) => return self.member_of_block(*block, name),
            Binding::Object(object) => match object.member(name) {
                Some(inner) if inner.bytes().starts_with(b"{") => {
                    return Some(Binding::Object(inner));
                }
                Some(written) => Term::written(&json::native(written)?, self.module)?,
                None if json::has_dynamic(*object, name) => return None,
                None => Term::null(),
            },
        };
        Some(Binding::Term(term))
    }

    fn member_of_block(&self, block: Item<'a>, name: &str) -> Option<Binding<'a>> {
        let mut is_missing = Term::from(true);
        for entry in named(block, name) {
            if !entry.item.is_block() {
                let term = Term::written(&entry.item.value().source(), self.module)?;
                return Some(Binding::Term(term));
            }
            if !entry.is_dynamic() {
                return Some(Binding::Block(entry.item));
            }
            is_missing = is_missing.and(entry.makes_a_block(self.module)?.not());
        }
        if is_missing.holds() == Some(true) {
            return Some(Binding::Term(Term::null()));
        }
        let blocks = Term::simple(DYNAMIC.into()).null_when(is_missing);
        Some(Binding::Term(blocks))
    }
}

/// Stands for what `dynamic` blocks make. Only whether they make anything can be asked.
const DYNAMIC: &str = "dynamic";
