//! `delete` and `unwrap`: take a block away, always or under a condition, or only its braces.

use super::Site;
use crate::config::Module;
use crate::edit::{Edit, layout};
use crate::hcl::Item;
use crate::rewrite::expression::comments_outside;
use crate::rewrite::migration::blocks::{Entry, entries, named};
use crate::rewrite::migration::fold::Term;
use crate::rewrite::migration::{Note, placement};

impl<'a> Site<'a> {
    pub(super) fn delete(&mut self, entry: Entry<'a>) -> Option<()> {
        let item = entry.item;
        let stays = self.condition_at(entry)?.not();
        match stays.holds() {
            Some(true) => return Some(()),
            None => return self.keep_if(entry, stays),
            Some(false) => {}
        }
        self.pass.dropped.add_item(item);
        self.replace(item, &comments_outside(item.value(), &[]));
        let key = self.recipe.key();
        self.pass.notes.push((item.head(), Note::Deleted { key }));
        Some(())
    }

    fn keep_if(&mut self, entry: Entry, condition: Term) -> Option<()> {
        let item = entry.item;
        let edit = if entry.is_dynamic() {
            let collection = entry.collection_where(&condition, self.scope.module)?;
            Edit::replace(item.get("for_each")?.location(), collection)
        } else if item.is_block() {
            let block = placement::optional_block(&entry.name(), condition, &item.value().source());
            placement::replace(self.parent, item, &block)
        } else {
            let value = condition.choose(self.term(item)?, Term::null());
            Edit::replace(item.value().location(), value.code)
        };
        self.pass.edits.push(edit);
        Some(())
    }

    pub(super) fn unwrap(&mut self, entry: Entry<'a>) -> Option<()> {
        let body = entry.body()?;
        if named(self.parent, &entry.name()).len() > 1 {
            return None;
        }
        let inner = entries(body);
        let is_taken = |inner: &Entry| {
            inner.name() != entry.name() && !named(entry.parent, &inner.name()).is_empty()
        };
        if !entry.is_dynamic() && !inner.iter().any(is_taken) {
            let lines = placement::inside(body);
            self.replace(
                entry.item,
                Vec::from_iter(Some(lines).filter(|it| !it.is_empty())).as_slice(),
            );
            return Some(());
        }
        let values: Vec<_> = inner.iter().map(|it| it.item.value().span).collect();
        let mut lines = comments_outside(entry.item.value(), &values);
        for inner in inner {
            let path = [inner.name()];
            if inner.item.is_block() {
                if is_taken(&inner) {
                    self.both_are_set(entry, &path);
                }
                lines.push(block_out_of(entry, inner, self.scope.module)?);
                continue;
            }
            let mut value = self.term(inner.item)?;
            if entry.is_dynamic() {
                value = entry.only_value(value, Term::null(), self.scope.module)?;
            }
            if !is_taken(&inner) {
                lines.push(format!("{} = {}", path[0], value.code));
                continue;
            }
            match self.put_in(self.parent, &path, value) {
                Some(edits) => self.pass.edits.extend(edits),
                None => self.both_are_set(entry, &path),
            }
        }
        if let Some(iterator) = entry.item.iterator() {
            self.pass.dropped.add_value(iterator.collection);
        }
        self.replace(entry.item, &lines);
        Some(())
    }

    fn replace(&mut self, item: Item, lines: &[String]) {
        self.pass.edits.push(if lines.is_empty() {
            layout::remove(&item.whole())
        } else {
            placement::replace(self.parent, item, &lines.join("\n"))
        });
    }
}

/// A block that was inside another. `None` if it would need the iterators of both.
fn block_out_of(outer: Entry, inner: Entry, module: &Module) -> Option<String> {
    let Some(iterator) = outer.item.iterator() else {
        let whole = inner.item.whole();
        return Some(whole.file.word(whole.span).into());
    };
    if let Some(own) = inner.item.iterator() {
        let content = inner.body()?.value().source();
        if own.name != iterator.name && content.contains(&format!("{}.value", iterator.name)) {
            return None;
        }
        let collection = Term::written(&own.collection.source(), module)?;
        let collection = outer.only_value(collection, Term::simple("[]".into()), module)?;
        let name = inner.name();
        return Some(placement::dynamic_block(
            &name,
            &collection.code,
            &own.name,
            &content,
        ));
    }
    Some(placement::dynamic_block(
        &inner.name(),
        &iterator.collection.source(),
        &iterator.name,
        &inner.item.value().source(),
    ))
}
