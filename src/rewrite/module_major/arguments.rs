//! Changes what a call passes, at the place where that is written: in the call, in a unit's `inputs`,
//! or in a local that nothing else reads. A value from elsewhere is wrapped in an expression.

use std::rc::Rc;

use super::call::{Call, Draft};
use super::entries::{Entry, Holder};
use super::evaluate::{Declarations, Program, key_code};
use super::formula::{Wrapping, fill};
use super::given::{Given, is_a_list};
use super::outcome::RewriteKind;
use crate::config::{EVERY, InputEdit, InputOperation};
use crate::edit::{Edit, layout};
use crate::hcl::expr::{Expr, ExprKind};
use crate::hcl::{Location, Value};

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

    /// Takes a value out of one object, and puts it into another.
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
        let [Some(code)] = removal.removed.as_slice() else {
            return None;
        };
        if from.iter().chain(to).any(|name| name == EVERY) {
            return None;
        }
        let addition = edit_of(to, InputOperation::Default(code.clone()));
        let draft = draft.with(removal.edits)?;
        draft.with(self.edits_under(&draft, given, &addition, None)?.edits)
    }

    fn edits(&self, draft: &Draft, given: &Given, edit: &InputEdit) -> Option<Edited> {
        let heading = format!("These keep what release {} did.", self.asked.from);
        self.edits_under(draft, given, edit, Some(&heading))
    }

    fn edits_under(
        &self,
        draft: &Draft,
        given: &Given,
        edit: &InputEdit,
        heading: Option<&str>,
    ) -> Option<Edited> {
        let files = self.argument_files(&draft.program);
        let editor = |module| Editor {
            program: &draft.program,
            module,
            given,
            edit,
            heading,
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

/// The objects that are written out in a file's `inputs`.
fn unit_holders(file: &Declarations) -> Vec<Holder<'_>> {
    let inputs = file.inputs.iter();
    inputs
        .flat_map(|code| objects_in(file, code.value()))
        .collect()
}

fn objects_in<'a>(module: &'a Declarations, value: Value<'a>) -> Vec<Holder<'a>> {
    let Ok(expression) = value.parse() else {
        return Vec::new();
    };
    if let Some(local) = sole_local(module, &expression) {
        return objects_in(module, local);
    }
    match (&expression.kind, expression.arguments_of("merge")) {
        (ExprKind::Object(_), _) => vec![Holder::Object(value)],
        (_, Some(parts)) if !value.file.is_json => {
            let parts = parts.iter().map(|part| value.at(part.span));
            parts.flat_map(|part| objects_in(module, part)).collect()
        }
        _ => Vec::new(),
    }
}

/// The value of the local that an expression is, if nothing else reads that local.
fn sole_local<'a>(module: &'a Declarations, expression: &Expr) -> Option<Value<'a>> {
    let reference = expression.as_reference().filter(|it| it.root == "local")?;
    let [step] = reference.steps else { return None };
    let name = step.name()?;
    let mention = format!("local.{name}");
    let mut readers = 0;
    for attribute in module.attributes() {
        if attribute.value().source().contains(&mention) {
            let parsed = attribute.value().parse().ok()?;
            let references = parsed.references().into_iter();
            readers += references
                .filter(|it| it.starts_with(&["local", name]))
                .count();
        }
    }
    let local = module.locals.arguments.get(name)?;
    (readers == 1).then(|| local.value())
}

#[derive(Default)]
struct Edited {
    edits: Vec<Edit>,
    /// The code of each value that is taken out, if it can be written elsewhere.
    removed: Vec<Option<String>>,
}

/// Its steps give `None` where the edit cannot be made.
struct Editor<'a> {
    program: &'a Program<'a>,
    module: &'a Declarations,
    given: &'a Given,
    edit: &'a InputEdit,
    heading: Option<&'a str>,
    edited: Edited,
}

impl Editor<'_> {
    /// The holder is the value at the first `depth` names of the path.
    fn in_holder(&mut self, holder: Holder, depth: usize) -> Option<()> {
        let name = &self.edit.path[depth];
        if name == EVERY {
            let mut entries = holder.entries().into_iter();
            return entries.try_for_each(|entry| self.in_value(entry.value, depth + 1));
        }
        match holder.entry(name) {
            Some(entry) if depth + 1 == self.edit.path.len() => self.change(holder, entry),
            Some(entry) => self.in_value(entry.value, depth + 1),
            None => {
                if let Some(code) = self.missing_value(depth + 1) {
                    self.edited
                        .edits
                        .extend(holder.add(name, &code, self.heading)?);
                }
                Some(())
            }
        }
    }

    /// What a default puts where the value at the first `depth` names is missing.
    fn missing_value(&self, depth: usize) -> Option<String> {
        let InputOperation::Default(code) = &self.edit.operation else {
            return None;
        };
        let mut code = code.clone();
        for name in self.edit.path[depth..].iter().rev() {
            if name == EVERY {
                return None;
            }
            let member = format!("{} = {code}", key_code(name));
            code = format!("{{\n  {}\n}}", member.replace('\n', "\n  "));
        }
        Some(code)
    }

    fn change(&mut self, holder: Holder, entry: Entry) -> Option<()> {
        let edits = &mut self.edited.edits;
        match &self.edit.operation {
            InputOperation::Default(_) => {}
            InputOperation::Delete => {
                edits.push(entry.remove());
                self.edited.removed.push(entry.code());
            }
            InputOperation::Rename(to) if holder.entry(to.last()?).is_some() => return None,
            InputOperation::Rename(to) => edits.push(entry.rename(to.last()?)),
            InputOperation::Convert(_) if entry.value.file.is_json => return None,
            InputOperation::Convert(formulas) => {
                for (position, (name, formula)) in formulas.iter().enumerate() {
                    let code = fill(self.program, formula, &entry.value.source())?;
                    if *name != entry.key.key() && holder.entry(name).is_some() {
                        return None;
                    } else if position > 0 {
                        edits.push(holder.add_after(entry, name, &code)?);
                    } else {
                        let value = Edit::replace(entry.value.location(), code);
                        edits.extend([entry.rename(name), value]);
                    }
                }
            }
        }
        Some(())
    }

    fn in_value(&mut self, value: Value, depth: usize) -> Option<()> {
        let parsed = value.parse().ok()?;
        let expression = match value.file.is_json {
            true => &parsed,
            false => parsed.unwrapped(),
        };
        let name = &self.edit.path[depth];
        let mut in_each = |parts: &[&Expr], depth| {
            let mut parts = parts.iter();
            parts.try_for_each(|part| self.in_value(value.at(part.span), depth))
        };
        match &expression.kind {
            ExprKind::Null => Some(()),
            ExprKind::Object(_) => self.in_holder(Holder::Object(value.at(expression.span)), depth),
            ExprKind::Tuple(elements) if name == EVERY => {
                in_each(&Vec::from_iter(elements), depth + 1)
            }
            ExprKind::For(each) if name == EVERY && !each.groups => {
                in_each(&[&each.value], depth + 1)
            }
            ExprKind::Conditional {
                then, otherwise, ..
            } => in_each(&[then, otherwise], depth),
            ExprKind::Call(call) if name == EVERY && ["merge", "concat"].contains(&&*call.name) => {
                in_each(&Vec::from_iter(&call.arguments), depth)
            }
            _ => self.in_other_value(value, expression, depth),
        }
    }

    fn in_other_value(&mut self, value: Value, expression: &Expr, depth: usize) -> Option<()> {
        if let Some(local) = sole_local(self.module, expression) {
            return self.in_value(local, depth);
        }
        let has_it = |holder: &Holder| holder.entry(&self.edit.path[depth]).is_some();
        if let Some(holder) = objects_in(self.module, value).into_iter().rfind(has_it) {
            return self.in_holder(holder, depth);
        }
        if value.file.is_json {
            return None;
        }
        let wrapping = Wrapping {
            program: self.program,
            path: &self.edit.path,
            operation: &self.edit.operation,
            is_a_list: &|path| self.given.at(path).iter().any(is_a_list),
        };
        let code = wrapping.around(&value.source(), depth)?;
        self.edited
            .edits
            .push(Edit::replace(value.location(), code));
        self.edited.removed.push(None);
        Some(())
    }
}
