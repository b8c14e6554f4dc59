//! `rename` and `convert`: write a value under new names.

use super::Site;
use crate::edit::{Edit, layout};
use crate::hcl::expr::{Step, StepKind};
use crate::rewrite::expression::comments_outside;
use crate::rewrite::migration::blocks::{Entry, named};
use crate::rewrite::migration::fold::Term;
use crate::rewrite::migration::{Note, placement};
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
            if is_taken || entry.is_dynamic() {
                return None;
            }
            let braces = "\n}".repeat(to.len() - 1);
            let code = format!("{} {}{braces}", to.join(" {\n"), item.value().source());
            let edit = placement::replace(self.parent, item, &code);
            self.pass.edits.push(edit);
            return Some(());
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
            // What keeps its name is right as a block.
            let mut paths = conversion.to.iter().map(|(path, _)| path);
            return paths.any(|path| *path == [entry.name()]).then_some(());
        }
        let applies = self.condition_at(entry)?;
        if applies.holds() == Some(false) {
            return Some(());
        }
        let written = entry.item.value();
        let value = Code::parse(&written.source())?;
        let own = self.term(entry.item)?;
        let mut scope = self.scope.clone();
        let mut templates = &conversion.to;
        if !conversion.refers_to.is_empty() {
            let mut attributes = conversion.refers_to.iter();
            let target = attributes.find_map(|attribute| resource_read(&value, attribute));
            match (target, &conversion.otherwise) {
                (Some(target), _) => scope = scope.with_term("target", target),
                (None, Some(otherwise)) => templates = otherwise,
                (None, None) => return Some(()),
            }
        }
        let mut arguments = Vec::new();
        for (path, template) in templates {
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
            let Some(more) = self.put_in(self.parent, path, term) else {
                self.both_are_set(old, path);
                return Some(());
            };
            edits.extend(more);
        }
        edits.push(if lines.is_empty() {
            layout::remove(&gone)
        } else {
            placement::replace(self.parent, old.item, &lines.join("\n"))
        });
        self.pass.edits.extend(edits);
        Some(())
    }
}

/// The resource or data source, if the value is an attribute such as `aws_instance.id` of it.
fn resource_read(value: &Code, attribute: &str) -> Option<Term> {
    let (of_type, attribute) = attribute.split_once('.')?;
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
