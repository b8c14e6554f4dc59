//! Walks down a value as it is written, to the place where an edit of an input belongs.

use super::entries::{Entry, Holder};
use super::evaluate::{Declarations, Program, key_code};
use super::formula::{Wrapping, fill};
use super::given::{Given, is_a_list};
use crate::config::{EVERY, InputEdit, InputOperation};
use crate::edit::Edit;
use crate::hcl::Value;
use crate::hcl::expr::{Expr, ExprKind};

/// The objects that are written out in a file's `inputs`.
pub fn unit_holders(file: &Declarations) -> Vec<Holder<'_>> {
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
pub struct Edited {
    pub edits: Vec<Edit>,
    pub removed: Vec<Removed>,
}

/// A value that is taken out.
pub struct Removed {
    /// Those of the elements in which it stood, one for each `*` of its path.
    pub keys: Vec<String>,
    /// `None` if it cannot be written elsewhere.
    pub code: Option<String>,
}

/// Its steps give `None` where the edit cannot be made.
pub struct Editor<'a> {
    pub program: &'a Program<'a>,
    pub module: &'a Declarations,
    pub given: &'a Given,
    pub edit: &'a InputEdit,
    pub heading: Option<&'a str>,
    /// The edit is only for the element with these keys, one for each of the path's first `*`.
    pub only: &'a [String],
    /// Those of the elements that the walk is in.
    pub keys: Vec<String>,
    pub edited: Edited,
}

impl Editor<'_> {
    /// The holder is the value at the first `depth` names of the path.
    pub fn in_holder(&mut self, holder: Holder, depth: usize) -> Option<()> {
        let name = &self.edit.path[depth];
        if name == EVERY {
            let mut entries = holder.entries().into_iter();
            return entries.try_for_each(|it| self.in_element(&it.key.key(), it.value, depth));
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

    /// The path has its `*` at `depth`.
    fn in_element(&mut self, key: &str, element: Value, depth: usize) -> Option<()> {
        if self.only.get(self.keys.len()).is_some_and(|it| it != key) {
            return Some(());
        }
        self.keys.push(key.into());
        let done = self.in_value(element, depth + 1);
        self.keys.pop();
        done
    }

    fn note_removed(&mut self, code: Option<String>) {
        let keys = self.keys.clone();
        self.edited.removed.push(Removed { keys, code });
    }

    /// What a default puts where the value at the first `depth` names is missing.
    pub fn missing_value(&self, depth: usize) -> Option<String> {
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
                self.note_removed(entry.code());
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

    pub fn in_value(&mut self, value: Value, depth: usize) -> Option<()> {
        let parsed = value.parse().ok()?;
        let expression = match value.file.is_json {
            true => &parsed,
            false => parsed.unwrapped(),
        };
        let name = &self.edit.path[depth];
        let mut in_each = |parts: &[&Expr]| {
            let mut parts = parts.iter();
            parts.try_for_each(|part| self.in_value(value.at(part.span), depth))
        };
        match &expression.kind {
            ExprKind::Null => Some(()),
            ExprKind::Object(_) => self.in_holder(Holder::Object(value.at(expression.span)), depth),
            ExprKind::Tuple(elements) if name == EVERY => {
                let mut elements = elements.iter().enumerate();
                elements.try_for_each(|(index, element)| {
                    self.in_element(&index.to_string(), value.at(element.span), depth)
                })
            }
            ExprKind::For(each) if name == EVERY && !each.groups => {
                self.in_element(EVERY, value.at(each.value.span), depth)
            }
            ExprKind::Conditional {
                then, otherwise, ..
            } => in_each(&[then, otherwise]),
            ExprKind::Call(call) if name == EVERY && ["merge", "concat"].contains(&&*call.name) => {
                in_each(&Vec::from_iter(&call.arguments))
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
        self.note_removed(None);
        Some(())
    }
}
