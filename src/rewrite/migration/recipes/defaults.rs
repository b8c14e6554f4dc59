//! `default`: writes out a value that the old release gave by itself.

use super::{Site, condition};
use crate::edit::Edit;
use crate::rewrite::migration::blocks::named;
use crate::rewrite::migration::fold::{Constant, Scope, Term};
use crate::rewrite::migration::{Migration, Note, placement};
use crate::schema::{Code, Recipe};

impl Site<'_> {
    pub(super) fn write_default(&mut self, name: &str, default: &Code) -> Option<()> {
        let entries = named(self.parent, name);
        if entries.iter().any(|entry| entry.item.is_block()) {
            return Some(());
        }
        let written = match entries.first() {
            Some(entry) => self.term(entry.item)?,
            None => Term::null(),
        };
        let (code, note) =
            with_default(self.migration, self.recipe, default, &self.scope, written)?;
        let argument = self.parent.get(name);
        let place = argument.map_or(self.parent.head(), |it| it.location());
        self.pass.notes.extend(note.map(|note| (place, note)));
        self.pass.edits.extend(code.map(|code| match argument {
            Some(argument) => Edit::replace(argument.location(), code),
            None => placement::add_argument(self.parent, &format!("{name} = {code}")),
        }));
        Some(())
    }
}

/// What an argument must become to keep its old default, if anything, and what to tell the user.
pub(super) fn with_default(
    migration: &Migration,
    recipe: &Recipe,
    default: &Code,
    scope: &Scope,
    written: Term,
) -> Option<(Option<String>, Option<Note>)> {
    let new = migration.new.fields_of(&recipe.type_key);
    let field = new.and_then(|fields| fields.at(&recipe.path));
    let is_null = written.is_null().holds();
    // A null that nobody means to pass is worth no fallback, if the release refuses it aloud.
    let is_refused_aloud =
        field.is_some_and(|field| field.is_required) && !scope.expects_null(&written);
    if is_null == Some(false) || is_refused_aloud {
        return Some((None, None));
    }
    let applies = condition(recipe, &scope.with_term("value", written.clone()))?;
    let value = scope.evaluate(default)?;
    if applies.holds() == Some(false) || value.is_null().holds() == Some(true) {
        return Some((None, None));
    }
    let key = recipe.key();
    if comes_later(migration, recipe) {
        let value = value.code;
        return Some((None, Some(Note::DefaultLost { key, value })));
    }
    let fallback = applies.choose(value.clone(), Term::null());
    // `coalesce` skips an empty string too, and fails if nothing is left.
    let suits_coalesce = fallback.constant.is_some()
        && fallback.constant != Some(Constant::Text(String::new()))
        && is_null.is_none();
    let code = if suits_coalesce {
        format!("coalesce({}, {})", written.inline(), fallback.code)
    } else {
        written.is_null().not().choose(written, fallback).code
    };
    let value = value.code;
    let since = recipe.since.clone();
    Some((Some(code), Some(Note::DefaultWritten { key, value, since })))
}

/// Whether the argument that keeps the old behaviour is in neither release, though its block is.
fn comes_later(migration: &Migration, recipe: &Recipe) -> bool {
    let parent = &recipe.path[..recipe.path.len() - 1];
    let Some(new) = migration.new.fields_of(&recipe.type_key) else {
        return false;
    };
    let old = migration.old.as_ref();
    let old = old.and_then(|old| old.fields_of(&recipe.type_key)?.at(&recipe.path));
    let has_block = parent.is_empty() || new.at(parent).is_some();
    has_block && new.at(&recipe.path).is_none() && old.is_none()
}
