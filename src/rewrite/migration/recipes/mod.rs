//! Carries out one recipe on the blocks that it concerns.

mod arguments;
mod defaults;
mod distinct;
mod in_json;
mod nested;
mod overlap;
mod respell;

pub(super) use arguments::nested_argument;

use super::blocks::{Entry, bodies_at, named};
use super::fold::{Binding, Scope, Term};
use super::{Migration, Note, Pass, Problem};
use crate::config::{Module, is_override};
use crate::hcl::{Item, Location};
use crate::schema::{Operation, Recipe, key_of};

pub(super) fn apply(
    migration: &Migration,
    recipe: &Recipe,
    module: &Module,
    blocks: &[Item],
) -> Pass {
    let mut pass = Pass::default();
    for &top in blocks {
        if key_of(top) != recipe.type_key {
            continue;
        }
        if top.file.is_json {
            in_json::apply(migration, recipe, module, top, &mut pass);
            continue;
        }
        let scope = Scope::new(module).with("resource", Binding::Block(top));
        let Some((name, parents)) = recipe.path.split_last() else {
            let whole = scope.with("self", Binding::Block(top));
            tell(recipe, condition(recipe, &whole), top.head(), &mut pass);
            continue;
        };
        for parent in bodies_at(top, parents) {
            let mut site = Site {
                migration,
                recipe,
                scope: scope.with("self", Binding::Block(parent)),
                parent,
                pass: &mut pass,
            };
            if site.apply(name).is_none() {
                let entries = named(parent, name);
                let place = entries.first().map_or(parent, |entry| entry.item).head();
                let key = recipe.key();
                pass.problems.push((place, Problem::Shape { key }));
            }
        }
    }
    pass
}

/// When a recipe applies. `None` if that depends on something that the code does not show.
pub(super) fn condition(recipe: &Recipe, scope: &Scope) -> Option<Term> {
    match &recipe.when {
        Some(when) => scope.evaluate(when),
        None => Some(true.into()),
    }
}

/// Records a `manual` or a `note`. A step that may not be needed does not block.
pub(super) fn tell(recipe: &Recipe, condition: Option<Term>, place: Location, pass: &mut Pass) {
    let key = recipe.key();
    let note = match (&recipe.operation, condition.and_then(|it| it.holds())) {
        (_, Some(false)) => return,
        (Operation::Manual { step }, Some(true)) => {
            let step = step.clone();
            let problem = match recipe.when {
                Some(_) => Problem::Unfit { key, step },
                None => Problem::Manual { key, step },
            };
            pass.problems.push((place, problem));
            return;
        }
        (Operation::Manual { step }, None) => Note::MayNeed {
            key,
            step: step.clone(),
        },
        (Operation::Note { text }, _) if recipe.when.is_some() => Note::Remark(text.clone()),
        (Operation::Note { text }, _) => Note::Advice(text.clone()),
        _ => return,
    };
    pass.notes.push((place, note));
}

/// One body in which a recipe's name may stand.
struct Site<'a> {
    migration: &'a Migration,
    recipe: &'a Recipe,
    scope: Scope<'a>,
    parent: Item<'a>,
    pass: &'a mut Pass,
}

impl<'a> Site<'a> {
    /// `None` if the code has a form for which the new one cannot be derived.
    fn apply(&mut self, name: &str) -> Option<()> {
        let entries = named(self.parent, name);
        // What an override file leaves out, its base decides.
        if entries.is_empty() && is_override(&self.parent.file.path) {
            return Some(());
        }
        match &self.recipe.operation {
            Operation::Default { value } => return self.write_default(name, value),
            Operation::Distinct { by } => self.check_distinct(&entries, by),
            Operation::Manual { .. } | Operation::Note { .. } => self.tell(&entries),
            _ => {}
        }
        for entry in entries {
            match &self.recipe.operation {
                Operation::Rename { to } => self.rename(entry, to)?,
                Operation::Convert(conversion) => self.convert(entry, conversion)?,
                Operation::Delete => self.delete(entry)?,
                Operation::Unwrap => self.unwrap(entry)?,
                Operation::Respell { words } => self.respell(entry, words)?,
                _ => {}
            }
        }
        Some(())
    }

    /// With a condition, a recipe also speaks of a name that is left out.
    fn tell(&mut self, entries: &[Entry<'a>]) {
        if entries.is_empty() && self.recipe.when.is_some() {
            let scope = self.scope.with_term("value", Term::null());
            let holds = condition(self.recipe, &scope);
            tell(self.recipe, holds, self.parent.head(), self.pass);
        }
        for &entry in entries {
            let holds = match self.term(entry.item).filter(|_| !entry.item.is_block()) {
                // A null that nobody means to pass is worth no remark.
                Some(value) if !self.scope.expects_null(&value) => condition(
                    self.recipe,
                    &self.scope.with_term("value", value.never_null()),
                ),
                _ => self.condition_at(entry),
            };
            tell(self.recipe, holds, entry.item.head(), self.pass);
        }
    }

    fn condition_at(&self, entry: Entry<'a>) -> Option<Term> {
        let value = match entry.body() {
            Some(body) => Binding::Block(body),
            None => Binding::Term(self.term(entry.item)?),
        };
        condition(self.recipe, &self.scope.with("value", value))
    }

    /// The value of an argument.
    fn term(&self, argument: Item) -> Option<Term> {
        Term::written(&argument.value().source(), self.scope.module)
    }
}
