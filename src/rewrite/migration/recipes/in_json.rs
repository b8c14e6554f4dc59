//! Recipes in JSON syntax. Renames and defaults are made, and what else would change is left to a
//! person.

use super::defaults::with_default;
use super::{condition, tell};
use crate::config::{Module, is_override};
use crate::edit::{Edit, layout};
use crate::hcl::{Item, Value};
use crate::rewrite::migration::fold::{Binding, Scope, Term};
use crate::rewrite::migration::json::{bodies, has_dynamic, native, quoted};
use crate::rewrite::migration::{Migration, Pass, Problem};
use crate::schema::{Code, Operation, Recipe};

pub(super) fn apply(
    migration: &Migration,
    recipe: &Recipe,
    module: &Module,
    top: Item,
    pass: &mut Pass,
) {
    let scope = Scope::new(module).with("resource", Binding::Object(top.value()));
    let Some((name, parents)) = recipe.path.split_last() else {
        let whole = scope.with("self", Binding::Object(top.value()));
        return tell(recipe, condition(recipe, &whole), top.head(), pass);
    };
    let mut found = vec![top.value()];
    for parent in parents {
        found = found.iter().flat_map(|it| bodies(*it, parent)).collect();
    }
    for body in found {
        let members = body.members().unwrap_or_default();
        let site = Site {
            migration,
            recipe,
            scope: scope.with("self", Binding::Object(body)),
            body,
            name,
            member: members.into_iter().find(|(key, _)| key.key() == *name),
        };
        if site.apply(pass).is_none() {
            let key = recipe.key();
            pass.problems
                .push((site.place().location(), Problem::Json { key }));
        }
    }
}

struct Site<'a> {
    migration: &'a Migration,
    recipe: &'a Recipe,
    scope: Scope<'a>,
    body: Value<'a>,
    name: &'a str,
    /// The name and the value, as they are written.
    member: Option<(Value<'a>, Value<'a>)>,
}

impl Site<'_> {
    fn place(&self) -> Value<'_> {
        self.member.map_or(self.body, |(name, _)| name)
    }

    fn condition(&self) -> Option<Term> {
        if self.recipe.when.is_none() {
            return Some(true.into());
        }
        condition(self.recipe, &self.scope.with_value(self.name)?)
    }

    /// `None` if it is left to a person.
    fn apply(&self, pass: &mut Pass) -> Option<()> {
        let is_there = self.member.is_some() || has_dynamic(self.body, self.name);
        match &self.recipe.operation {
            _ if !is_there && is_override(&self.body.file.path) => {}
            Operation::Default { value } => self.write_default(value, pass)?,
            Operation::Manual { .. } | Operation::Note { .. } => {
                if is_there || self.recipe.when.is_some() {
                    tell(self.recipe, self.condition(), self.place().location(), pass);
                }
            }
            _ if !is_there => {}
            Operation::Rename { to } if to.len() == 1 && self.body.member(&to[0]).is_none() => {
                let (old, _) = self.member?;
                pass.edits
                    .push(Edit::replace(old.location(), quoted(&to[0])));
            }
            Operation::Distinct { by } => self.check_distinct(by, pass),
            // A wrong spelling is refused aloud.
            Operation::Read { .. } | Operation::Respell { .. } => {}
            _ if self.condition()?.holds() == Some(false) => {}
            Operation::Convert(conversion) => {
                let [(path, template)] = conversion.to.as_slice() else {
                    return None;
                };
                let value = Code::parse(&native(self.member?.1)?)?;
                let mapped = self
                    .scope
                    .map(template, &value, conversion.constants_only)?;
                if *path != [self.name] || mapped.code != value.value().source() {
                    return None;
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn write_default(&self, default: &Code, pass: &mut Pass) -> Option<()> {
        let written = match self.member {
            Some((_, value)) => Term::written(&native(value)?, self.scope.module)?,
            None => Term::null(),
        };
        let (code, note) =
            with_default(self.migration, self.recipe, default, &self.scope, written)?;
        pass.notes
            .extend(note.map(|note| (self.place().location(), note)));
        let Some(code) = code else {
            return Some(());
        };
        // An object stands for a block, which no string can.
        if code.starts_with('{') {
            return None;
        }
        let json = quoted(&format!("${{{code}}}"));
        pass.edits.push(match self.member {
            Some((_, value)) => Edit::replace(value.location(), json),
            None => layout::add_member(self.body, "", self.name, &json)?,
        });
        Some(())
    }

    fn check_distinct(&self, by: &str, pass: &mut Pass) {
        let mut names = Vec::new();
        for block in bodies(self.body, self.name) {
            let Some(name) = block.member(by).and_then(Value::string) else {
                continue;
            };
            if names.contains(&name) {
                let key = self.recipe.key();
                let name = name.to_string();
                let problem = Problem::Repeated { key, name };
                pass.problems.push((self.place().location(), problem));
            }
            names.push(name);
        }
    }
}
