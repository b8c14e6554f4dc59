//! Rewrites the one step of a reference that reads an attribute of the provider's.

use std::rc::Rc;

use super::known::{Known, Object};
use super::{Follower, Position};
use crate::hcl::Span;
use crate::hcl::expr::{Step, StepKind};
use crate::rewrite::migration::{Note, Problem};
use crate::schema::{Code, Conversion, Field, Nesting, Operation, Recipe, Syntax};

impl<'m> Follower<'_, 'm> {
    /// Returns what the step leads to, and the steps that are left.
    pub(super) fn attribute<'s>(
        &mut self,
        object: &Object<'m>,
        step: &Step,
        rest: &'s [Step],
        at: Position,
    ) -> (Known<'m>, &'s [Step]) {
        let Some(name) = step.name() else {
            return (Known::Nothing, rest);
        };
        let key = format!("{}.{name}", object.key);
        let old = object.old.and_then(|old| old.get(name));
        let mut path = vec![name.to_owned()];
        for recipe in &self.resolver.migration.recipes {
            // The split points these at its new resource.
            if let Operation::Split(split) = &recipe.operation
                && recipe.type_key == object.key
                && split.attributes.iter().any(|moved| moved == name)
            {
                return (Known::Nothing, rest);
            }
            if !is_key(recipe, &object.key, &path) {
                continue;
            }
            match &recipe.operation {
                Operation::Rename { to } => {
                    path.pop();
                    path.extend_from_slice(to);
                }
                Operation::Convert(conversion) if object.new.at(&path).is_none() => {
                    if self.read_converted(conversion, step, at).is_none() {
                        self.problems.push(Problem::Reference { key });
                    }
                    return (Known::Nothing, rest);
                }
                // An address names the attribute, whatever that holds.
                Operation::Read { code } if !self.wants_addresses => {
                    match self.read_as(code, step, at) {
                        None => self.problems.push(Problem::Reference { key }),
                        Some(()) if object.new.at(&path).is_some() => {
                            self.notes.push(Note::Reread { key });
                        }
                        Some(()) => {}
                    }
                    return (Known::Nothing, rest);
                }
                Operation::Delete if recipe.when.is_none() && object.new.at(&path).is_none() => {
                    self.problems.push(Problem::ReadsDeleted { key });
                    return (Known::Nothing, rest);
                }
                Operation::Unwrap => {
                    self.problems.push(Problem::Reference { key });
                    return (Known::Nothing, rest);
                }
                Operation::Manual { step } if object.new.at(&path).is_none() => {
                    let step = step.clone();
                    self.problems.push(Problem::Manual { key, step });
                    return (Known::Nothing, rest);
                }
                // A note on an argument speaks where that is set.
                Operation::Note { text }
                    if old.is_some_and(|it| it.syntax == Syntax::ReadOnly) || name == "id" =>
                {
                    self.notes.push(Note::Remark(text.clone()));
                }
                _ => {}
            }
        }
        let Some(new) = object.new.at(&path) else {
            if old.is_some() || object.old.is_none() {
                self.problems.push(Problem::Gone { key });
            }
            return (Known::Nothing, rest);
        };
        if path != [name] && self.rename(object, step, &path, at).is_none() {
            self.problems.push(Problem::Reference { key });
            return (Known::Nothing, rest);
        }
        let inner = new.fields.map_or(Known::Nothing, |fields| {
            Known::Object(Rc::new(Object {
                key: key.clone(),
                old: old.and_then(|old| old.fields),
                new: fields,
                recipes: object.recipes,
            }))
        });
        let reshaped = self.reshape(old, new, step, rest, at);
        let Some((nesting, rest)) = reshaped else {
            self.problems.push(Problem::Reference { key });
            return (Known::Nothing, rest);
        };
        (inner.nested(nesting), rest)
    }

    /// `lookup` takes a name as a string and hides its absence, so a change there needs a person.
    pub(super) fn look_up(&mut self, known: &Known<'m>, name: Option<&str>) -> Known<'m> {
        if let (Known::Object(object), Some(name)) = (known, name)
            && object.changes(name)
        {
            let key = format!("{}.{name}", object.key);
            self.problems.push(Problem::Reference { key });
        }
        known.member(name)
    }

    fn rename(
        &mut self,
        object: &Object,
        step: &Step,
        path: &[String],
        at: Position,
    ) -> Option<()> {
        let mut code = String::from(dot_before(step, at));
        for length in 1..path.len() {
            code += &path[length - 1];
            match object.new.at(&path[..length])?.nesting {
                Nesting::Single => code += ".",
                Nesting::List => {
                    code += "[0].";
                    self.added_brackets += 1;
                }
                Nesting::Set | Nesting::Map => return None,
            }
        }
        self.rewriter.replace(step.span, &(code + path.last()?));
        Some(())
    }

    fn read_converted(&mut self, conversion: &Conversion, step: &Step, at: Position) -> Option<()> {
        if self.wants_addresses {
            let names = conversion.to.iter().map(|(path, _)| path[0].as_str());
            let names: Vec<&str> = names.collect();
            names.first()?;
            // Only at the start of an address can one name become several.
            if names.len() > 1 && step.span.start() != at.start {
                return None;
            }
            let code = format!("{}{}", dot_before(step, at), names.join(", "));
            self.rewriter.replace(step.span, &code);
            return Some(());
        }
        self.read_as(conversion.read.as_ref()?, step, at)
    }

    /// Puts an expression of `self` in the place of the step.
    fn read_as(&mut self, read: &Code, step: &Step, at: Position) -> Option<()> {
        let whole = read.expr.span;
        let own = read.expr.references().first()?.root_span;
        let before = read.file.word(Span::new(whole.start(), own.start()));
        let after = read.file.word(Span::new(own.end(), whole.end()));
        if read.expr.as_reference().is_some() {
            self.added_brackets += usize::from(after.contains('['));
            self.rewriter.replace(step.span, after);
            return Some(());
        }
        if at.is_in_splat {
            return None;
        }
        self.rewriter.replace(step.span, after);
        self.rewriter.wrap(at.up_to(step), before, "");
        if at.up_to(step) != self.rewriter.value().span {
            self.rewriter.wrap(at.up_to(step), "(", ")");
        }
        Some(())
    }

    /// Makes up for a change between a list and one object. Returns the nesting that the steps
    /// which are left now meet.
    fn reshape<'s>(
        &mut self,
        old: Option<Field>,
        new: Field,
        step: &Step,
        rest: &'s [Step],
        at: Position,
    ) -> Option<(Nesting, &'s [Step])> {
        let next = rest.first();
        let is_splat_next = next.is_some_and(Step::is_splat);
        let is_name_next = next.and_then(Step::name).is_some();
        let is_index_next = next.is_some() && !is_splat_next && !is_name_next;
        let unchanged = Some((new.nesting, rest));
        // A set has no order, so no element of it is the one that was meant.
        let was_list = old.is_some_and(|old| old.nesting == Nesting::List);
        if was_list && new.nesting == Nesting::Set && is_index_next {
            return None;
        }
        if new.fields.is_none() || is_splat_next {
            return unchanged;
        }
        let was_one = old.map(|old| old.nesting == Nesting::Single);
        let end = Span::empty(step.span.end());
        match new.nesting {
            Nesting::Single if was_one != Some(true) && is_index_next => {
                if !may_be_first(&rest[0]) {
                    return None;
                }
                self.rewriter.replace(rest[0].span, "");
                Some((Nesting::Single, &rest[1..]))
            }
            // A splat makes a list of one of an object, and an empty list of null.
            Nesting::Single
                if was_one == Some(false) && next.is_none() && !self.wants_addresses =>
            {
                self.added_brackets += 1;
                self.rewriter.replace(end, "[*]");
                Some((Nesting::List, rest))
            }
            Nesting::List if was_one != Some(false) && is_name_next => {
                self.added_brackets += 1;
                self.rewriter.replace(end, "[0]");
                Some((Nesting::Single, rest))
            }
            Nesting::List | Nesting::Set
                if was_one == Some(true) && !is_index_next && !self.wants_addresses =>
            {
                if at.is_in_splat {
                    return None;
                }
                self.rewriter.wrap(at.up_to(step), "one(", ")");
                Some((Nesting::Single, rest))
            }
            _ => unchanged,
        }
    }
}

fn is_key(recipe: &Recipe, parent_key: &str, path: &[String]) -> bool {
    recipe.path.last() == path.last() && recipe.key() == format!("{parent_key}.{}", path.join("."))
}

/// The first name of an address in `ignore_changes` has no dot.
fn dot_before(step: &Step, at: Position) -> &'static str {
    if step.span.start() == at.start {
        ""
    } else {
        "."
    }
}

/// The list held at most one object, so a computed index can only have been 0.
fn may_be_first(index: &Step) -> bool {
    match &index.kind {
        StepKind::LegacyIndex(position) => *position == 0,
        StepKind::Index(key) => key.constant().is_none_or(|position| position == "0"),
        _ => false,
    }
}
