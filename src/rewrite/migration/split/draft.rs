//! A new resource in a file of its own, where recipes can work on it before it joins the module.

use std::path::Path;
use std::sync::Arc;

use crate::config::Module;
use crate::edit::{Fix, PendingEdits};
use crate::hcl::{File, Item};
use crate::rewrite::expression::ExpressionRewriter;
use crate::rewrite::migration::inventory::Inventory;
use crate::rewrite::migration::{MAX_ROUNDS, Migration, Note, Pass, check, recipes, shapes};
use crate::schema::Recipe;

pub(super) struct Draft {
    file: Arc<File>,
    pub notes: Vec<Note>,
    pub dropped: Inventory,
}

impl Draft {
    pub fn new(code: String) -> Option<Self> {
        Some(Self {
            file: File::parse(Path::new("draft.tf"), code.into()).ok()?,
            notes: Vec::new(),
            dropped: Inventory::default(),
        })
    }

    fn block(&self) -> Item<'_> {
        self.file.item(0)
    }

    pub fn code(&self) -> &str {
        self.file.word(self.block().whole().span)
    }

    pub fn replace_references(&mut self, names: &[&str], code: &str) -> Option<()> {
        let mut pass = Pass::default();
        for argument in self.block().scoped_arguments() {
            let value = argument.item.value();
            let mut rewriter = ExpressionRewriter::new(value);
            rewriter.replace_references(&value.parse().ok()?, names, code);
            pass.edits.extend(rewriter.into_edits());
        }
        self.apply(pass)
    }

    /// Makes it fit its type. `None` if some part of it needs a person.
    pub fn fit(&mut self, migration: &Migration, own: &[Recipe], module: &Module) -> Option<()> {
        for recipe in own {
            self.apply(recipes::apply(migration, recipe, module, &[self.block()]))?;
        }
        for _ in 0..MAX_ROUNDS {
            let pass = shapes::reshape(migration, &[self.block()]);
            if pass.edits.is_empty() && pass.problems.is_empty() {
                return self.apply(check::names(migration, &[self.block()]));
            }
            self.apply(pass)?;
        }
        None
    }

    fn apply(&mut self, pass: Pass) -> Option<()> {
        if let Some((_, problem)) = pass.problems.first() {
            tracing::debug!(?problem, "cannot write the new resource");
            return None;
        }
        // The new resource says all anew, so its defaults are no news.
        let notes = pass.notes.into_iter().map(|(_, note)| note);
        let told = notes.filter(|note| matches!(note, Note::MayNeed { .. } | Note::Remark(_)));
        self.notes.extend(told);
        self.dropped.merge(pass.dropped);
        let mut pending = PendingEdits::default();
        pending.apply([&Fix::safe("", pass.edits)]).ok()?;
        if let Some(change) = pending.changes().next() {
            self.file = change.after.clone();
        }
        Some(())
    }
}
