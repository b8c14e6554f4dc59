//! `respell`: gives words the case that the new release asks for.

use super::Site;
use crate::hcl::expr::{Expr, ExprKind};
use crate::rewrite::expression::ExpressionRewriter;
use crate::rewrite::migration::Note;
use crate::rewrite::migration::blocks::Entry;
use crate::rewrite::migration::fold::results;
use crate::text::hcl_string;

impl Site<'_> {
    pub(super) fn respell(&mut self, entry: Entry, words: &[String]) -> Option<()> {
        if entry.item.is_block() {
            return None;
        }
        let written = entry.item.value();
        let value = written.parse().ok()?;
        let mut rewriter = ExpressionRewriter::new(written);
        let mut is_complete = true;
        for part in parts(&value) {
            let Some(text) = part.constant() else {
                is_complete &= part.kind == ExprKind::Null;
                continue;
            };
            let right = words.iter().find(|word| word.eq_ignore_ascii_case(&text));
            if let Some(right) = right.filter(|right| **right != text) {
                self.pass.dropped.add_constants(written.at(part.span));
                rewriter.replace(part.span, &hcl_string(right));
            }
        }
        self.pass.edits.extend(rewriter.into_edits());
        if !is_complete {
            let key = self.recipe.key();
            let example = words.first()?.clone();
            let note = Note::CaseMatters { key, example };
            self.pass.notes.push((written.location(), note));
        }
        Some(())
    }
}

/// What the value, or each element of it, may be.
fn parts(value: &Expr) -> Vec<&Expr> {
    let mut found = Vec::new();
    for result in results(value) {
        match &result.kind {
            ExprKind::Tuple(elements) => found.extend(elements.iter().flat_map(parts)),
            _ => found.push(result),
        }
    }
    found
}
