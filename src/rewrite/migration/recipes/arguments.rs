//! `rename` and `convert`: write a value under new names, and lose none that is there already.

use super::Site;
use crate::edit::{Edit, layout};
use crate::hcl::Item;
use crate::hcl::expr::{Step, StepKind};
use crate::rewrite::expression::comments_outside;
use crate::rewrite::migration::blocks::{Entry, named};
use crate::rewrite::migration::fold::Term;
use crate::rewrite::migration::{Note, Problem, placement};
use crate::schema::{Code, Conversion, Overlap};
use crate::text::hcl_string;

impl<'a> Site<'a> {
    pub(super) fn rename(&mut self, entry: Entry<'a>, to: &[String]) -> Option<()> {
        let item = entry.item;
        let is_taken = !named(self.parent, &to[0]).is_empty();
        if !item.is_block() && (to.len() > 1 || is_taken) {
            let value = self.term(item)?;
            // The block is written plainly even so, as references and `ignore_changes` read its first element.
            if !is_taken && value.is_null().holds().is_none() {
                let key = self.recipe.key();
                let block = to[0].clone();
                let note = Note::MayBeEmpty { key, block };
                self.pass.notes.push((item.head(), note));
            }
            return self.put(entry, vec![(to, value)]);
        }
        let [new_name] = to else {
            return None;
        };
        if is_taken && matches!(self.recipe.overlap, Overlap::Unknown) {
            self.both_are_set(entry, to);
        } else if entry.is_dynamic() {
            let head = format!("dynamic {}", hcl_string(new_name));
            self.pass.edits.push(Edit::replace(item.head(), head));
            if item.get("iterator").is_none() {
                let iterator = format!("iterator = {}", entry.name());
                let edit = placement::add_argument(item, &iterator);
                self.pass.edits.push(edit);
            }
        } else {
            let edit = Edit::replace(entry.name_location(), new_name);
            self.pass.edits.push(edit);
        }
        Some(())
    }

    pub(super) fn convert(&mut self, entry: Entry<'a>, conversion: &Conversion) -> Option<()> {
        if entry.item.is_block() {
            return None;
        }
        let applies = self.condition_at(entry)?;
        if applies.holds() == Some(false) {
            return Some(());
        }
        let written = entry.item.value();
        let value = Code::parse(&written.source())?;
        let own = self.term(entry.item)?;
        let mut scope = self.scope.clone();
        if let Some((of_type, attribute)) = &conversion.refers_to {
            let is_null = own.is_null().holds() == Some(true);
            let target = if is_null {
                Term::null()
            } else {
                resource_read(&value, of_type, attribute)?
            };
            scope = scope.with_term("target", target);
        }
        let mut arguments = Vec::new();
        for (path, template) in &conversion.to {
            let mapped = scope.map(template, &value, conversion.constants_only)?;
            let otherwise = if *path == [entry.name()] {
                own.clone()
            } else {
                // The old name would have to stay for the other case.
                applies.holds()?;
                Term::null()
            };
            arguments.push((path.as_slice(), applies.clone().choose(mapped, otherwise)));
        }
        match arguments.as_slice() {
            [([name], term)] if entry.item.is(name) && term.code == own.code => return Some(()),
            [] => drop(applies.holds()?),
            _ => {}
        }
        if arguments.iter().any(|(_, it)| it.code.contains(&own.code)) {
            self.pass.dropped.add_constants(written);
        } else {
            self.pass.dropped.add_value(written);
        }
        self.put(entry, arguments)
    }

    /// Writes arguments, each at a path from the parent, in the place of an old one.
    fn put(&mut self, old: Entry, mut arguments: Vec<(&[String], Term)>) -> Option<()> {
        arguments.retain(|(_, term)| term.is_null().holds() != Some(true));
        let mut lines = Vec::new();
        let mut edits = Vec::new();
        let mut gone = old.item.whole();
        if arguments.is_empty() {
            lines = comments_outside(old.item.value(), &[]);
        }
        let is_only = arguments.len() == 1;
        let is_on_one_line = placement::end_of_previous(self.parent, old.item).is_none();
        for (path, mut term) in arguments {
            let is_free = named(self.parent, &path[0]).is_empty() || path == [old.name()];
            if is_free && (path.len() == 1 || is_on_one_line) {
                lines.push(nested_argument(path, &term.code));
                continue;
            }
            // An argument that moves into a new block takes the comment on its line along.
            if is_only
                && is_free
                && let Some(comment) = placement::comment_after(self.parent, old.item)
            {
                term.code += gone.file.word(comment);
                gone.span = gone.span.to(comment);
            }
            let Some(edit) = self.put_in(self.parent, path, term) else {
                self.both_are_set(old, path);
                return Some(());
            };
            edits.push(edit);
        }
        edits.push(if lines.is_empty() {
            layout::remove(&gone)
        } else {
            placement::replace(self.parent, old.item, &lines.join("\n"))
        });
        self.pass.edits.extend(edits);
        Some(())
    }

    /// `None` if what is already at the path leaves no room for the value.
    pub(super) fn put_in(&mut self, block: Item, path: &[String], value: Term) -> Option<Edit> {
        let (name, rest) = path.split_first()?;
        let code = nested_argument(path, &value.code);
        match (named(block, name).as_slice(), rest) {
            ([], []) => Some(placement::add_argument(block, &code)),
            ([], _) => Some(placement::add_block(block, &code)),
            ([only], []) if !only.item.is_block() => {
                let written = only.item.value();
                let merged = self.merge(value.clone(), self.term(only.item)?)?;
                if merged.code == value.code {
                    self.pass.dropped.add_value(written);
                }
                Some(Edit::replace(written.location(), merged.code))
            }
            // The value becomes more blocks of the name.
            (_, []) if !matches!(self.recipe.overlap, Overlap::Unknown) => {
                Some(placement::add_block(block, &code))
            }
            ([only], [_, ..]) if only.item.is_block() && !only.is_dynamic() => {
                self.put_in(only.item, rest, value)
            }
            _ => None,
        }
    }

    fn merge(&self, old: Term, new: Term) -> Option<Term> {
        if new.is_null().holds() == Some(true) {
            return Some(old);
        }
        match &self.recipe.overlap {
            Overlap::Merged(merge) => {
                let scope = self.scope.with_term("old", old).with_term("new", new);
                scope.evaluate(merge)
            }
            _ if old.code == new.code => Some(old),
            Overlap::Refused if new.is_null().holds().is_none() => {
                Some(new.is_null().not().choose(new, old))
            }
            Overlap::Refused if old.is_null().holds().is_none() => {
                Some(old.is_null().not().choose(old, new))
            }
            Overlap::Refused | Overlap::Unknown => None,
        }
    }

    pub(super) fn both_are_set(&mut self, old: Entry, new_path: &[String]) {
        let key = self.recipe.key();
        let new_name = new_path.join(".");
        let problem = Problem::BothSet { key, new_name };
        self.pass.problems.push((old.item.head(), problem));
    }
}

/// The resource or data source of a type, if the value is one attribute of it.
fn resource_read(value: &Code, of_type: &str, attribute: &str) -> Option<Term> {
    let reference = value.expr.unwrapped().as_reference()?;
    let (last, before) = reference.steps.split_last()?;
    let names = |step: &&Step| matches!(step.kind, StepKind::Attribute(_));
    let name_count = before.iter().filter(names).count();
    let is_of_type = reference.starts_with(&[of_type]) && name_count == 1
        || reference.starts_with(&["data", of_type]) && name_count == 2;
    if !is_of_type || last.name() != Some(attribute) || before.iter().any(Step::is_splat) {
        return None;
    }
    let resource = value.file.word(reference.span_of(before.len()));
    Some(Term::simple(resource.into()).never_null())
}

/// An argument inside the blocks that its path names.
pub fn nested_argument(path: &[String], code: &str) -> String {
    match path {
        [block, rest @ ..] if !rest.is_empty() => {
            format!("{block} {{\n{}\n}}", nested_argument(rest, code))
        }
        _ => format!("{} = {code}", path.concat()),
    }
}
