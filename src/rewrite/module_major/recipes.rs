//! Applies a team's recipes to a call.

use super::address::{Address, Moved};
use super::call::{Call, Draft};
use super::outcome::{MisfitKind, Rewritten};
use crate::config::{InputEdit, InputOperation, RecipeStep};

impl Call<'_> {
    /// They run in order, before anything is derived.
    pub fn apply_recipes(&mut self, draft: &mut Draft, told: &mut Rewritten) {
        let at_first = draft.clone();
        for recipe in &self.asked.recipes {
            match &recipe.step {
                RecipeStep::Input(edit) => {
                    if !self.apply_input_recipe(draft, &at_first, edit) {
                        let kind = MisfitKind::RecipeFailed(recipe.location.to_string());
                        told.misfits.push(self.misfit(kind));
                    }
                }
                RecipeStep::RenameOutput { from, to } => self.rename_output(draft, from, to),
                RecipeStep::Moved { from, to } => {
                    if let Some((from, to)) = Address::parse(from).zip(Address::parse(to)) {
                        self.move_inside(draft, &Moved { from, to });
                    }
                }
                RecipeStep::Advice { path, text, blocks } => {
                    if path.is_empty() || self.given(draft).sets(path) {
                        let list = if *blocks {
                            &mut told.misfits
                        } else {
                            &mut told.remarks
                        };
                        list.push(self.misfit(MisfitKind::Advice(text.clone())));
                    }
                }
            }
        }
    }

    /// Whether it was applied, or had nothing to do.
    fn apply_input_recipe(
        &mut self,
        draft: &mut Draft,
        at_first: &Draft,
        edit: &InputEdit,
    ) -> bool {
        let given = self.given(draft);
        let path = &edit.path;
        // A field of a value that only a run can tell may be set or not.
        let is_hidden =
            (1..path.len()).any(|depth| given.at(&path[..depth]).iter().any(|it| it.is_unknown()));
        let applies = match edit.operation {
            InputOperation::Default(_) => given.leaves_out(path),
            InputOperation::Convert(_) => given.sets(path),
            _ => given.sets(path) || is_hidden,
        };
        if !applies || !self.is_untouched(at_first, &path[0]) {
            return true;
        }
        let Some(edited) = self.edited(draft, &given, edit) else {
            return !given.sets(path);
        };
        *draft = edited;
        if let InputOperation::Rename(to) = &edit.operation {
            self.old.rename_input(path, to);
        }
        true
    }
}
