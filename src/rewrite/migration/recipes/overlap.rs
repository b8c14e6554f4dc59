//! Puts a value at a path where the code may have something already, and loses neither.

use super::{Site, nested_argument};
use crate::edit::Edit;
use crate::hcl::Item;
use crate::rewrite::migration::blocks::{Entry, named};
use crate::rewrite::migration::fold::Term;
use crate::rewrite::migration::{Problem, dynamic, placement};
use crate::schema::{Code, Overlap};

impl Site<'_> {
    /// `None` if what is already at the path leaves no room for the value.
    pub(super) fn put_in(
        &mut self,
        block: Item,
        path: &[String],
        value: Term,
    ) -> Option<Vec<Edit>> {
        let (name, rest) = path.split_first()?;
        let code = nested_argument(path, &value.code);
        let edit = match (named(block, name).as_slice(), rest) {
            ([], []) => placement::add_argument(block, &code),
            ([], _) => placement::add_block(block, &code),
            ([only], []) if !only.item.is_block() => {
                let written = only.item.value();
                let own = self.term(only.item)?;
                let merged = self.merge(value.clone(), own.clone())?;
                // The old release passed this one over too.
                for part in [value, own]
                    .iter()
                    .filter(|it| !merged.code.contains(&it.code))
                {
                    self.pass
                        .dropped
                        .add_value(Code::parse(&part.code)?.value());
                }
                Edit::replace(written.location(), merged.code)
            }
            // The value becomes more blocks of the name.
            (_, []) if !matches!(self.recipe.overlap, Overlap::Unknown) => {
                placement::add_block(block, &code)
            }
            ([only], [_, ..]) if only.item.is_block() && !only.is_dynamic() => {
                return self.put_in(only.item, rest, value);
            }
            (blocks, [_, ..]) if blocks.iter().all(|it| it.is_dynamic()) => {
                return self.put_in_dynamic(blocks, rest, value);
            }
            _ => return None,
        };
        Some(vec![edit])
    }

    /// Each block gets the value, and one more holds it where they make none.
    fn put_in_dynamic(
        &mut self,
        blocks: &[Entry],
        path: &[String],
        value: Term,
    ) -> Option<Vec<Edit>> {
        let mut edits = Vec::new();
        let mut is_needed = value.is_null().not();
        for block in blocks {
            if dynamic::reads(&value.code, &[&block.item.iterator()?.name]) {
                return None;
            }
            edits.extend(self.put_in(block.body()?, path, value.clone())?);
            is_needed = is_needed.and(block.makes_a_block(self.scope.module)?.not());
        }
        if is_needed.holds() != Some(false) {
            let body = format!("{{\n{}\n}}", nested_argument(path, &value.code));
            let code = placement::optional_block(&blocks[0].name(), is_needed, &body);
            edits.push(placement::add_block(blocks[0].parent, &code));
        }
        Some(edits)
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
