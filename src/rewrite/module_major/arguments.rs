//! Changes what a call passes, at the place where that is written: in the call, in a unit's `inputs`,
//! or in a local that nothing else reads. A value from elsewhere is wrapped in an expression.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::call::{Call, Draft};
use super::editor::{Edited, Editor, Removed, unit_holders};
use super::entries::{Entry, Holder};
use super::evaluate::{Declarations, Program};
use super::given::Given;
use super::interface::element_of;
use super::outcome::RewriteKind;
use crate::config::{InputEdit, InputOperation};
use crate::edit::layout;
use crate::hcl::Location;

impl Call<'_> {
    /// The draft with the edit. `None` if it changes nothing or cannot be made.
    pub fn edited<'d>(
        &self,
        draft: &Draft<'d>,
        given: &Given,
        edit: &InputEdit,
    ) -> Option<Draft<'d>> {
        let InputEdit { path, operation } = edit;
        let mut edited = match operation {
            InputOperation::Rename(to) if to[..to.len() - 1] != path[..path.len() - 1] => {
                self.relocated(draft, given, path, to)?
            }
            _ => draft.with(self.edits(draft, given, edit)?.edits)?,
        };
        let input = path.join(".");
        edited.rewrites.push(self.rewrite(match operation {
            InputOperation::Rename(to) => RewriteKind::RenamedInput {
                from: input,
                to: to.join("."),
            },
            InputOperation::Convert(to) if Some(&to[0].0) != path.last() => {
                let names: Vec<&str> = to.iter().map(|(name, _)| name.as_str()).collect();
                let to = names.join(" and ");
                RewriteKind::RenamedInput { from: input, to }
            }
            InputOperation::Convert(_) => RewriteKind::ConvertedInput(input),
            InputOperation::Default(_) => RewriteKind::KeptDefault(input),
            InputOperation::Delete => RewriteKind::RemovedInput(input),
        }));
        Some(edited)
    }

    /// Takes a value out of one object, and puts it into another, or into each element of a collection.
    fn relocated<'d>(
        &self,
        draft: &Draft<'d>,
        given: &Given,
        from: &[String],
        to: &[String],
    ) -> Option<Draft<'d>> {
        let edit_of = |path: &[String], operation| InputEdit {
            path: path.into(),
            operation,
        };
        let removal = self.edits(draft, given, &edit_of(from, InputOperation::Delete))?;
        let elements = BTreeSet::from_iter(removal.removed.iter().map(|it| &it.keys));
        let element = element_of(from);
        if !to.starts_with(element) || elements.len() < removal.removed.len() {
            return None;
        }
        let mut draft = draft.with(removal.edits)?;
        for Removed { keys, code } in removal.removed {
            let addition = edit_of(to, InputOperation::Default(code?));
            let added = self.edits_under(&draft, given, &addition, &keys, None)?;
            // Each element may have a value of its own.
            if !added.edits.is_empty() || element_of(to) == element {
                draft = draft.with(added.edits)?;
            }
        }
        Some(draft)
    }

    fn edits(&self, draft: &Draft, given: &Given, edit: &InputEdit) -> Option<Edited> {
        let heading = format!("These keep what release {} did.", self.asked.from);
        self.edits_under(draft, given, edit, &[], Some(&heading))
    }

    fn edits_under(
        &self,
        draft: &Draft,
        given: &Given,
        edit: &InputEdit,
        only: &[String],
        heading: Option<&str>,
    ) -> Option<Edited> {
        let files = self.argument_files(&draft.program);
        let editor = |module| Editor {
            program: &draft.program,
            module,
            given,
            edit,
            heading,
            only,
            keys: Vec::new(),
            edited: Edited::default(),
        };
        let has_it = |holder: &Holder| holder.entry(&edit.path[0]).is_some();
        if let Some((_, name)) = &self.block {
            let holders = call_blocks(&files[0], name);
            let holder = holders.iter().copied().rfind(has_it);
            let mut editor = editor(&files[0]);
            editor.in_holder(holder.or(holders.first().copied())?, 0)?;
            return Some(editor.edited);
        }
        // Of a unit's files, each that sets the input is edited. A new input goes into its own.
        let mut all = Edited::default();
        for file in &files {
            let mut editor = editor(file);
            if let Some(holder) = unit_holders(file).into_iter().rfind(has_it) {
                editor.in_holder(holder, 0)?;
            }
            all.edits.extend(editor.edited.edits);
            all.removed.extend(editor.edited.removed);
        }
        if given.sets(&edit.path[..1]) {
            return Some(all);
        }
        let own = files.last()?;
        let mut editor = editor(own);
        match (&own.inputs, unit_holders(own).last()) {
            (_, Some(&holder)) => editor.in_holder(holder, 0)?,
            (Some(inputs), None) => editor.in_value(inputs.value(), 0)?,
            (None, None) => {
                let inputs = format!("inputs = {}\n", editor.missing_value(0)?);
                let edit = layout::append_to_file(&own.files[0], &inputs);
                editor.edited.edits.push(edit);
            }
        }
        Some(editor.edited)
    }

    /// The caller's module. For a unit: its own file and the one with its source, as other files may serve other modules.
    fn argument_files(&self, program: &Program) -> Vec<Rc<Declarations>> {
        if let Some((caller, _)) = &self.block {
            return vec![program.module(*caller)];
        }
        let mut files = program.unit_files.clone();
        let own = files.pop();
        files.retain(|it| it.files[0].path == self.location.file.path);
        files.extend(own);
        files
    }

    fn entries_in<'f>(&self, files: &'f [Rc<Declarations>], input: &str) -> Vec<Entry<'f>> {
        let holders = files.iter().flat_map(|file| match &self.block {
            Some((_, name)) => call_blocks(file, name),
            None => unit_holders(file),
        });
        holders.filter_map(|holder| holder.entry(input)).collect()
    }

    /// Where the call set an input on the old release.
    pub fn location_of(&self, input: &str) -> Option<Location> {
        Some(
            self.entries_in(&self.old_caller, input)
                .pop()?
                .key
                .location(),
        )
    }

    /// Whether an input is still written as it was on the old release. Another root may have rewritten a shared call.
    pub fn is_untouched(&self, draft: &Draft, input: &str) -> bool {
        let now = match &self.block {
            Some(_) => self.argument_files(&draft.program),
            None => draft.program.unit_files.clone(),
        };
        let written_in = |files: &[Rc<Declarations>]| -> Vec<Vec<u8>> {
            let entries = self.entries_in(files, input).into_iter();
            entries.map(|entry| entry.value.bytes().into()).collect()
        };
        written_in(&now) == written_in(&self.old_caller)
    }
}

/// The block, and those of override files.
fn call_blocks<'a>(module: &'a Declarations, name: &str) -> Vec<Holder<'a>> {
    let blocks = module
        .files
        .iter()
        .flat_map(|it| it.items().blocks("module"));
    let blocks = blocks.filter(|block| block.label(0) == name);
    blocks.map(Holder::of_block).collect()
}
