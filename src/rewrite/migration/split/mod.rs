//! `split`: moves a setting into a resource of its own, with an `import` block for what exists.

mod draft;
mod instances;

use draft::Draft;
use instances::{Instances, is_set, without_count};

use super::blocks::{Entry, bodies_at, named};
use super::fold::{Binding, Scope, Term};
use super::recipes::{condition, nested_argument};
use super::{Existing, Migration, Note, Pass, Problem, dynamic, placement};
use crate::config::{Module, is_override, reference_to};
use crate::edit::{Edit, layout};
use crate::hcl::expr::{Step, StepKind};
use crate::hcl::{Item, Span, Value};
use crate::rewrite::indent;
use crate::schema::{Code, Recipe, Split};

pub(super) struct Splitter<'a> {
    pub migration: &'a Migration,
    pub recipe: &'a Recipe,
    pub split: &'a Split,
    pub module: &'a Module,
    pub existing: Existing,
}

impl Splitter<'_> {
    pub fn apply(&self, address: &str) -> Pass {
        let mut blocks = self.migration.blocks_in(self.module);
        blocks.retain(|block| reference_to(*block) == address);
        let mut entries = blocks.iter().flat_map(|top| self.entries_in(*top));
        let Some(first) = entries.next() else {
            return Pass::default();
        };
        // What the new release still takes is split off only where that changes nothing.
        let may_stay = self.recipe.is_settable_in(&self.migration.new);
        if !(may_stay && self.existing == Existing::OutOfReach)
            && let [top] = blocks[..]
            && let Some(pass) = self.move_out(top)
        {
            return pass;
        }
        let key = self.recipe.key();
        let into = self.split.into.clone();
        let place = first.item.head();
        let mut pass = Pass::default();
        if may_stay {
            pass.notes.push((place, Note::NotSplit { key, into }));
        } else {
            pass.problems.push((place, Problem::Split { key, into }));
        }
        pass
    }

    fn entries_in<'b>(&self, top: Item<'b>) -> Vec<Entry<'b>> {
        let (name, parents) = self.recipe.path.split_last().expect("a split has a path");
        let bodies = bodies_at(top, parents).into_iter();
        bodies.flat_map(|body| named(body, name)).collect()
    }

    /// `None` if it needs a person.
    fn move_out(&self, top: Item) -> Option<Pass> {
        let mut entries = self.entries_in(top);
        let parent = entries[0].parent;
        let place = entries[0].item.head();
        let is_in_dynamic =
            parent.is("content") || entries.iter().any(|it| it.parent.index != parent.index);
        if top.file.is_json
            || is_override(&top.file.path)
            || is_in_dynamic
            || self.is_managed_elsewhere(top)
        {
            return None;
        }
        let scope = Scope::new(self.module)
            .with("resource", Binding::Block(top))
            .with("self", Binding::Block(parent))
            .with_value(&entries[0].name())?;
        let exists = self.has_setting(&entries, &scope)?;
        let mut pass = Pass::default();
        if exists.holds() == Some(false) {
            if self.recipe.is_settable_in(&self.migration.new) {
                return Some(pass);
            }
            for entry in entries {
                pass.dropped.add_item(entry.item);
                pass.edits.push(layout::remove(&entry.item.whole()));
            }
            let key = self.recipe.key();
            pass.notes.push((place, Note::Deleted { key }));
            return Some(pass);
        }
        entries.extend(self.split.takes.iter().flat_map(|it| named(parent, it)));
        entries.sort_by_key(|entry| entry.item.index);

        let instances = Instances::new(top, exists, self.module)?;
        let scope = scope.with_term("source", Term::simple(instances.source.clone()));
        let address = self.free_address(top);
        let (removals, moved) = take_out(parent, &entries);
        let mut draft = self.draft(top, &address, &instances, &scope, &moved)?;
        draft.fit(self.migration, &self.split.recipes, self.module)?;
        let import_id = without_count(&scope.evaluate(&self.split.import_id)?.code)?;
        let mut code = draft.code().to_owned();
        if self.existing == Existing::Importable {
            code += &import_block(&address, &instances, &import_id);
        }
        let code = format!("\n\n{}", indent::like(top, &code));
        let end = top.file.line_around(top.whole().span.end());
        let end = end.start() + top.file.slice(end).trim_ascii_end().len();
        pass.edits = removals;
        pass.edits
            .push(Edit::replace(top.file.location(Span::empty(end)), code));
        pass.dropped = draft.dropped;
        self.follow_readers(top, &address, &instances, &mut pass)?;
        if instances.is_counted_by_each {
            entries.iter().for_each(|it| pass.dropped.add_item(it.item));
        }
        let note = Note::SplitOff {
            key: self.recipe.key(),
            address,
            is_optional: self.recipe.is_settable_in(&self.migration.new),
        };
        let mut notes = vec![note];
        notes.extend(draft.notes);
        if self.existing != Existing::Nothing {
            notes.push(Note::Imports(self.existing));
        }
        let notes = notes.into_iter();
        pass.notes.extend(notes.map(|note| (place.clone(), note)));
        Some(pass)
    }

    /// The old resource ignores the setting, or a resource of the new type already refers to it.
    fn is_managed_elsewhere(&self, top: Item) -> bool {
        let address = reference_to(top);
        let names: Vec<&str> = address.split('.').collect();
        let reads = |value: Value, names: &[&str]| dynamic::reads(&value.source(), names);
        let mut lifecycles = top.items().blocks("lifecycle");
        let is_ignored = lifecycles.any(|lifecycle| {
            let ignored = lifecycle.get("ignore_changes");
            ignored
                .is_some_and(|list| reads(list, &[&self.recipe.path[0]]) || reads(list, &["all"]))
        });
        let mut others = self
            .module
            .blocks("resource")
            .filter(|it| it.label(0) == self.split.into);
        let tie = self.split.with.first().map(|(path, _)| &path[0]);
        is_ignored
            || others.any(|other| {
                tie.and_then(|tie| other.get(tie))
                    .is_some_and(|it| reads(it, &names))
            })
    }

    /// The condition under which the new resource is needed.
    fn has_setting(&self, entries: &[Entry], scope: &Scope) -> Option<Term> {
        let mut any = Term::from(false);
        for entry in entries {
            let Some(body) = entry.body() else {
                let value = Code::parse(&entry.item.value().source())?;
                let is_set = is_set(&value, &value.expr, self.module);
                any = any.or(is_set.and(condition(self.recipe, scope)?));
                continue;
            };
            let applies = condition(self.recipe, &scope.with("value", Binding::Block(body)))?;
            any = any.or(entry.makes_a_block_where(applies, self.module)?);
        }
        Some(any)
    }

    /// The new resource takes the name of the old one.
    fn free_address(&self, top: Item) -> String {
        let wanted = format!("{}.{}", self.split.into, top.label(1));
        let mut address = wanted.clone();
        let mut suffix = 1;
        while self.module.declares(&address) {
            suffix += 1;
            address = format!("{wanted}_{suffix}");
        }
        address
    }

    fn draft(
        &self,
        top: Item,
        address: &str,
        instances: &Instances,
        scope: &Scope,
        moved: &str,
    ) -> Option<Draft> {
        let mut meta = Vec::from_iter(instances.meta.clone());
        meta.extend(
            top.get("provider")
                .map(|it| format!("provider = {}", it.source())),
        );
        let mut ties = Vec::new();
        for (path, template) in &self.split.with {
            let value = scope.evaluate(template)?;
            if value.is_null().holds() != Some(true) {
                ties.push(nested_argument(path, &value.code));
            }
        }
        let earlier = self.split.after.iter();
        let mut earlier: Vec<String> = earlier.map(|it| format!("{it}.{}", top.label(1))).collect();
        earlier.retain(|address| self.module.declares(address));
        let mut paragraphs = vec![meta.join("\n"), ties.join("\n"), moved.into()];
        if !earlier.is_empty() {
            paragraphs.push(format!("depends_on = [{}]", earlier.join(", ")));
        }
        paragraphs.retain(|paragraph| !paragraph.is_empty());
        let (of_type, name) = address.split_once('.')?;
        let body = paragraphs.join("\n\n");
        let mut draft = Draft::new(format!(
            "resource \"{of_type}\" \"{name}\" {{\n{body}\n}}\n"
        ))?;
        if instances.is_counted_by_each {
            draft.replace_references(&["count", "index"], "each.value")?;
        }
        Some(draft)
    }

    /// The old resource is read before the new one has made its setting, so it would give a stale
    /// value. `None` if a reader cannot be pointed at the new resource.
    fn follow_readers(
        &self,
        top: Item,
        address: &str,
        instances: &Instances,
        pass: &mut Pass,
    ) -> Option<()> {
        let old_address = reference_to(top);
        let names: Vec<&str> = old_address.split('.').collect();
        let is_name = |step: &&Step| matches!(step.kind, StepKind::Attribute(_));
        let blocks = self.module.files.iter().flat_map(|file| file.items());
        for argument in blocks.flat_map(Item::scoped_arguments) {
            let value = argument.item.value();
            let Ok(expression) = value.parse() else {
                continue;
            };
            for reference in expression.references() {
                if !reference.starts_with(&names) {
                    continue;
                }
                let attribute = reference.steps[1..]
                    .iter()
                    .find(is_name)
                    .and_then(Step::name);
                let has_moved = self
                    .split
                    .attributes
                    .iter()
                    .any(|it| Some(it.as_str()) == attribute);
                let is_stale = if has_moved {
                    !instances.is_alike
                } else {
                    attribute == self.recipe.path.last().map(String::as_str)
                };
                if is_stale {
                    return None;
                }
                if has_moved {
                    let old = value.at(reference.span_of(1));
                    pass.dropped.add_value(old);
                    pass.edits.push(Edit::replace(old.location(), address));
                }
            }
        }
        Some(())
    }
}

/// The edits that take entries out of a block, and their text with the comments on their lines.
fn take_out(parent: Item, entries: &[Entry]) -> (Vec<Edit>, String) {
    let file = parent.file;
    let mut spans: Vec<Span> = Vec::new();
    for entry in entries {
        let mut span = placement::with_comments_above(parent, entry.item);
        if let Some(comment) = placement::comment_after(parent, entry.item) {
            span = span.to(comment);
        }
        // Neighbours go as one, or their removals would overlap in the empty line between them.
        match spans.last_mut() {
            Some(last)
                if file
                    .word(Span::new(last.end(), span.start()))
                    .trim()
                    .is_empty() =>
            {
                *last = last.to(span)
            }
            _ => spans.push(span),
        }
    }
    let edits = spans
        .iter()
        .map(|span| layout::remove(&file.location(*span)));
    let texts: Vec<&str> = spans.iter().map(|span| file.word(*span)).collect();
    (edits.collect(), texts.join("\n\n"))
}

fn import_block(address: &str, instances: &Instances, id: &str) -> String {
    match &instances.imports {
        Some(collection) => {
            format!(
                "\n\nimport {{\nfor_each = {collection}\n\nto = {address}[each.key]\nid = {id}\n}}"
            )
        }
        None => format!("\n\nimport {{\nto = {address}\nid = {id}\n}}"),
    }
}
