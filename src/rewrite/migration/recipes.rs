//! Carries out one recipe on the blocks that it concerns.

use std::collections::HashMap;

use super::blocks::{Entry, bodies_at, named};
use super::{Note, Pass, Problem, fold, json, placement};
use crate::config::is_override;
use crate::edit::{Edit, layout};
use crate::hcl::expr::{Expr, ExprKind};
use crate::hcl::{Item, ReadError};
use crate::rewrite::expression::{comments_outside, operand};
use crate::rewrite::indent;
use crate::schema::{Code, Conversion, Operation, Recipe, Schema, key_of};
use crate::text::hcl_string;

pub(super) fn apply(recipe: &Recipe, new: &Schema, blocks: &[Item]) -> Pass {
    let fields = new.fields_of(&recipe.type_key);
    let field = fields.and_then(|fields| fields.at(&recipe.path));
    let mut pass = Pass::default();
    for &top in blocks {
        if key_of(top) != recipe.type_key {
            continue;
        }
        let Some((name, parents)) = recipe.path.split_last() else {
            tell(recipe, top, &mut pass);
            continue;
        };
        if top.file.is_json {
            json::apply(recipe, top, &mut pass);
            continue;
        }
        for parent in bodies_at(top, parents) {
            let mut site = Site {
                recipe,
                is_required: field.is_some_and(|field| field.is_required),
                parent,
                pass: &mut pass,
            };
            if let Err(error) = site.apply(name) {
                let cause = error.cause;
                pass.problems
                    .push((parent.head(), Problem::Unreadable { cause }));
            }
        }
    }
    pass
}

fn tell(recipe: &Recipe, item: Item, pass: &mut Pass) {
    match &recipe.operation {
        Operation::Manual { step } => {
            let key = recipe.key();
            let step = step.clone();
            pass.problems
                .push((item.head(), Problem::Manual { key, step }));
        }
        Operation::Note { text } => pass.notes.push((item.head(), Note::Advice(text.clone()))),
        _ => {}
    }
}

/// One body in which a recipe's name may stand.
struct Site<'a> {
    recipe: &'a Recipe,
    /// The new release refuses a null there.
    is_required: bool,
    parent: Item<'a>,
    pass: &'a mut Pass,
}

impl Site<'_> {
    fn apply(&mut self, name: &str) -> Result<(), ReadError> {
        let entries = named(self.parent, name);
        match &self.recipe.operation {
            Operation::Default {
                value,
                only_with,
                unless,
            } => {
                let has = |name: &String| !named(self.parent, name).is_empty();
                if only_with.iter().all(has) && !unless.iter().any(has) {
                    self.write_default(name, value)?;
                }
            }
            Operation::Distinct { by } => self.check_distinct(&entries, by),
            Operation::Rename { to } => {
                for entry in entries {
                    self.note_an_empty_block(entry, to)?;
                    self.rename(entry, to);
                }
            }
            Operation::Convert(conversion) => {
                for entry in entries {
                    self.convert(entry, conversion)?;
                }
            }
            Operation::Delete => entries.into_iter().for_each(|entry| self.delete(entry)),
            Operation::Manual { .. } | Operation::Note { .. } => {
                for entry in entries {
                    tell(self.recipe, entry.item, self.pass);
                }
            }
        }
        Ok(())
    }

    fn write_default(&mut self, name: &str, default: &Code) -> Result<(), ReadError> {
        let value = default.value().source().into_owned();
        let location = match self.parent.get(name) {
            // What an override file leaves out, its base decides.
            None if is_override(&self.parent.file.path) => return Ok(()),
            None => {
                let argument = format!("{name} = {value}");
                self.pass
                    .edits
                    .push(placement::add_argument(self.parent, &argument));
                self.parent.head()
            }
            Some(written) => {
                let expression = written.parse()?;
                let is_null = expression.kind == ExprKind::Null;
                // Only a null that would go unnoticed is worth a fallback.
                if fold::is_never_null(&expression) || self.is_required && !is_null {
                    return Ok(());
                }
                let code = if is_null {
                    value.clone()
                } else {
                    with_fallback(&expression, &written.source(), &value)
                };
                self.pass
                    .edits
                    .push(Edit::replace(written.location(), code));
                written.location()
            }
        };
        let key = self.recipe.key();
        self.pass
            .notes
            .push((location, Note::DefaultWritten { key, value }));
        Ok(())
    }

    fn check_distinct(&mut self, entries: &[Entry], by: &str) {
        let key = self.recipe.key();
        let mut seen: HashMap<String, Vec<String>> = HashMap::new();
        for entry in entries {
            let Some(body) = entry.body() else { continue };
            let Some(written) = body.get(by) else {
                continue;
            };
            let Some(name) = written.string() else {
                continue;
            };
            if entry.is_dynamic() {
                continue;
            }
            // Two blocks that are alike throughout were one, and still act as one.
            let mut arguments: Vec<String> = body
                .items()
                .map(|item| format!("{}={}", item.name(), item.value().source()))
                .collect();
            arguments.sort();
            if *seen.entry(name.to_string()).or_insert(arguments.clone()) != arguments {
                let key = key.clone();
                let name = name.into();
                self.pass
                    .problems
                    .push((written.location(), Problem::Repeated { key, name }));
            }
        }
        if let Some(entry) = entries
            .iter()
            .find(|entry| may_repeat(**entry, entries, by))
        {
            let by = by.into();
            self.pass
                .notes
                .push((entry.item.head(), Note::MayRepeat { key, by }));
        }
    }

    fn delete(&mut self, entry: Entry) {
        let item = entry.item;
        self.pass.dropped.add_item(item);
        let comments = comments_outside(item.value(), &[]);
        if comments.is_empty() {
            self.pass.edits.push(layout::remove(&item.whole()));
        } else {
            let kept = indent::like(item, &comments.join("\n"));
            self.pass.edits.push(Edit::replace(item.whole(), kept));
        }
        let key = self.recipe.key();
        self.pass.notes.push((item.head(), Note::Deleted { key }));
    }

    /// The block is written plainly even so, as references and `ignore_changes` read its first element.
    fn note_an_empty_block(&mut self, entry: Entry, to: &[String]) -> Result<(), ReadError> {
        let [block, _, ..] = to else {
            return Ok(());
        };
        if entry.item.is_block() || !named(self.parent, block).is_empty() {
            return Ok(());
        }
        if !fold::is_never_null(&entry.item.value().parse()?) {
            let key = self.recipe.key();
            let block = block.clone();
            self.pass
                .notes
                .push((entry.item.head(), Note::MayBeEmpty { key, block }));
        }
        Ok(())
    }

    fn rename(&mut self, entry: Entry, to: &[String]) {
        let item = entry.item;
        if !item.is_block() {
            if to.len() == 1 && self.parent.get(&to[0]).is_none() {
                self.pass
                    .edits
                    .push(Edit::replace(entry.name_location(), &to[0]));
                return;
            }
            return self.put(entry, vec![(to, item.value().source().into_owned())]);
        }
        let [new_name] = to else {
            self.give_up(entry);
            return;
        };
        if !entry.is_dynamic() {
            self.pass
                .edits
                .push(Edit::replace(entry.name_location(), new_name));
            return;
        }
        let head = format!("dynamic {}", hcl_string(new_name));
        self.pass.edits.push(Edit::replace(item.head(), head));
        if item.get("iterator").is_none() {
            let iterator = format!("iterator = {}", entry.name());
            self.pass
                .edits
                .push(placement::add_argument(item, &iterator));
        }
    }

    fn convert(&mut self, entry: Entry, conversion: &Conversion) -> Result<(), ReadError> {
        if entry.item.is_block() {
            self.give_up(entry);
            return Ok(());
        }
        let written = entry.item.value();
        let value = written.parse()?;
        let mut arguments = Vec::new();
        for (path, template) in &conversion.to {
            let code = fold::fill(template, written, &value, conversion.constants_only);
            arguments.push((path.as_slice(), code));
        }
        if let [([name], code)] = arguments.as_slice()
            && entry.item.is(name)
            && *code == written.source()
        {
            return Ok(());
        }
        self.pass.dropped.add_constants(written);
        arguments.retain(|(_, code)| code != "null");
        self.put(entry, arguments);
        Ok(())
    }

    /// Writes arguments, each at a path from the parent, in the place of an old one.
    fn put(&mut self, old: Entry, arguments: Vec<(&[String], String)>) {
        let mut lines = Vec::new();
        let mut gone = old.item.whole();
        let is_only = arguments.len() == 1;
        for (path, mut code) in arguments {
            // An argument that moves into a block takes the comment on its line along.
            if is_only
                && path.len() > 1
                && let Some(comment) = placement::comment_after(self.parent, old.item)
            {
                code += gone.file.word(comment);
                gone.span = gone.span.to(comment);
            }
            let is_beside = path.len() == 1 && self.parent.get(&path[0]).is_none();
            if is_beside || path == [old.name()] {
                lines.push(format!("{} = {code}", path[0]));
            } else if let Some(edit) = put_in(self.parent, path, &code) {
                self.pass.edits.push(edit);
            } else {
                let key = self.recipe.key();
                let new_name = path.join(".");
                self.pass
                    .problems
                    .push((old.item.head(), Problem::BothSet { key, new_name }));
                return;
            }
        }
        if lines.is_empty() {
            self.pass.edits.push(layout::remove(&gone));
        } else {
            let edit = placement::replace(self.parent, old.item, &lines.join("\n"));
            self.pass.edits.push(edit);
        }
    }

    fn give_up(&mut self, entry: Entry) {
        let key = self.recipe.key();
        self.pass
            .problems
            .push((entry.item.head(), Problem::Shape { key }));
    }
}

fn with_fallback(expression: &Expr, code: &str, fallback: &str) -> String {
    // `coalesce` skips an empty string too, and fails if nothing is left.
    if fallback == "\"\"" {
        let own = operand(expression, code.into());
        return format!("{own} != null ? {own} : {fallback}");
    }
    format!("coalesce({code}, {fallback})")
}

/// `None` if what is already at the path leaves no room for the argument.
fn put_in(block: Item, path: &[String], code: &str) -> Option<Edit> {
    let (name, rest) = path.split_first()?;
    match (named(block, name).as_slice(), rest) {
        ([], []) => Some(placement::add_argument(block, &format!("{name} = {code}"))),
        ([], _) => Some(placement::add_block(block, &nested(path, code))),
        // A provider refuses both names at once, so one of the two values is null.
        ([only], []) if !only.item.is_block() => {
            let written = only.item.value();
            let own = operand(&written.parse().ok()?, written.source().into_owned());
            let merged = format!("{own} != null ? {own} : {code}");
            Some(Edit::replace(written.location(), merged))
        }
        ([only], [_, ..]) if only.item.is_block() && !only.is_dynamic() => {
            put_in(only.item, rest, code)
        }
        _ => None,
    }
}

/// Whether a `dynamic` block can make a name that it or a neighbour makes too.
fn may_repeat(entry: Entry, all: &[Entry], by: &str) -> bool {
    let name_of = |entry: Entry| Some(entry.body()?.get(by)?.source().into_owned());
    let Some(iterator) = entry.item.iterator() else {
        return false;
    };
    let Some(name) = name_of(entry) else {
        return false;
    };
    if !name.contains(&iterator.name) {
        return all
            .iter()
            .filter(|other| name_of(**other) == name_of(entry))
            .count()
            > 1;
    }
    all.len() > 1 || !name.contains(&format!("{}.key", iterator.name))
}

fn nested(path: &[String], code: &str) -> String {
    match path {
        [block, rest @ ..] if !rest.is_empty() => format!("{block} {{\n{}\n}}", nested(rest, code)),
        _ => format!("{} = {code}", path.concat()),
    }
}
