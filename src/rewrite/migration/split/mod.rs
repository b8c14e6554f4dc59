//! `split`: moves a setting into a resource of its own, with an `import` block for what exists.

mod draft;
mod instances;
mod readers;

use draft::Draft;
use instances::{Instances, is_set, without_count};

use super::blocks::{Entry, bodies_at, named};
use super::fold::{Binding, Scope, Term};
use super::recipes::{condition, nested_argument};
use super::{Existing, Migration, Note, Pass, Problem, placement};
use crate::config::{Module, is_override, reference_to};
use crate::edit::{Edit, layout};
use crate::hcl::{Item, Span};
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
            return self.stranded_readers(address);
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
            || self.is_ignored(top)
            || self.has_its_resource(top)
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
        for note in notes {
            pass.notes.push((place.clone(), note));
        }
        Some(pass)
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
        let is_next = |last: &Span| {
            let gap = Span::new(last.end(), span.start());
            file.slice(gap).trim_ascii().is_empty()
        };
        match spans.last_mut() {
            Some(last) if is_next(last) => *last = last.to(span),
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
