//! Turns an argument into blocks: plain ones where the objects are written out, else `dynamic`.

use super::blocks::Entry;
use super::fold::{Term, is_never_null};
use super::placement;
use crate::edit::{Edit, layout};
use crate::hcl::expr::{Expr, ExprKind, For, Member};
use crate::hcl::{Span, Value, is_identifier};
use crate::rewrite::expression::{ExpressionRewriter, Names, comments_outside, operand};
use crate::schema::{Field, Nesting, Syntax};

/// `was_one` tells that the argument held one object, and not a list.
pub(super) fn edit(entry: Entry, field: Field, was_one: bool) -> Option<Edit> {
    if field.nesting == Nesting::Map {
        return None;
    }
    let written = entry.item.value();
    let value = written.parse().ok()?;
    let mut writer = Writer {
        name: entry.name(),
        written,
        kept: Vec::new(),
    };
    let blocks = match writer.literal_blocks(value.unwrapped()) {
        Some(blocks) => blocks,
        None => vec![writer.dynamic_block(&value, field, was_one)?],
    };
    let mut lines = comments_outside(written, &writer.kept);
    if !blocks.is_empty() {
        lines.push(blocks.join("\n\n"));
    }
    if lines.is_empty() {
        return Some(layout::remove(&entry.item.whole()));
    }
    Some(placement::replace(
        entry.parent,
        entry.item,
        &lines.join("\n"),
    ))
}

struct Writer<'a> {
    name: String,
    written: Value<'a>,
    /// The parts that are copied with their comments.
    kept: Vec<Span>,
}

impl Writer<'_> {
    fn literal_blocks(&mut self, value: &Expr) -> Option<Vec<String>> {
        let unchanged = ExpressionRewriter::new(self.written);
        match &value.kind {
            ExprKind::Null => Some(Vec::new()),
            ExprKind::Object(_) => Some(vec![self.block(value, &unchanged)?]),
            ExprKind::Tuple(objects) => {
                let blocks = objects.iter().map(|object| self.block(object, &unchanged));
                blocks.collect()
            }
            ExprKind::For(each) if each.key.is_none() && each.condition.is_none() => {
                self.loop_blocks(each)
            }
            ExprKind::Conditional { .. } => self.optional_blocks(value, true.into()),
            _ => None,
        }
    }

    /// For a choice between objects that are written out.
    fn optional_blocks(&mut self, value: &Expr, guard: Term) -> Option<Vec<String>> {
        let value = value.unwrapped();
        let objects = match &value.kind {
            ExprKind::Conditional {
                condition,
                then,
                otherwise,
            } => {
                self.kept.push(condition.span);
                let code = self.written.at(condition.span).source().into_owned();
                let condition = Term::plain(condition, code);
                let mut blocks =
                    self.optional_blocks(then, guard.clone().and(condition.clone()))?;
                blocks.extend(self.optional_blocks(otherwise, guard.and(condition.not()))?);
                return Some(blocks);
            }
            ExprKind::Null => &[],
            ExprKind::Tuple(objects) => objects.as_slice(),
            _ => std::slice::from_ref(value),
        };
        let unchanged = ExpressionRewriter::new(self.written);
        let mut blocks = Vec::new();
        for object in objects {
            let body = self.body(object, &unchanged)?;
            blocks.push(placement::optional_block(&self.name, guard.clone(), &body));
        }
        Some(blocks)
    }

    fn block(&mut self, object: &Expr, rewriter: &ExpressionRewriter) -> Option<String> {
        let body = self.body(object, rewriter)?;
        Some(format!("{} {body}", self.name))
    }

    fn body(&mut self, object: &Expr, rewriter: &ExpressionRewriter) -> Option<String> {
        let ExprKind::Object(members) = &object.kind else {
            return None;
        };
        let mut body = String::from("{\n");
        for Member { key, value } in members {
            let name = key.constant().filter(|name| is_identifier(name))?;
            if value.kind != ExprKind::Null {
                body += &format!("{name} = {}\n", rewriter.text(value.span));
            }
            self.kept.push(value.span);
        }
        if body == "{\n" {
            return Some("{}".into());
        }
        Some(body + "}")
    }

    fn loop_blocks(&mut self, each: &For) -> Option<Vec<String>> {
        let collection = &each.head.collection;
        let written = self.written;
        let with_names = |key: &str, value: &str| {
            let mut rewriter = ExpressionRewriter::new(written);
            if let Some(key_name) = &each.head.key_name {
                rewriter.replace_references(&each.value, &[key_name], key);
            }
            rewriter.replace_references(&each.value, &[&each.head.value_name], value);
            rewriter
        };
        let mut has_inner_loop = false;
        each.value
            .walk(&mut |_, bound| has_inner_loop |= !bound.is_empty());
        if let ExprKind::Tuple(elements) = &collection.kind
            && !has_inner_loop
        {
            let mut blocks = Vec::new();
            for (index, element) in elements.iter().enumerate() {
                let code = operand(element, written.at(element.span).source().into_owned());
                blocks.push(self.block(&each.value, &with_names(&index.to_string(), &code))?);
            }
            return Some(blocks);
        }
        let mut names = Names::default();
        names.avoid(&each.value, |found| {
            each.head.names().any(|own| own == found.root)
        });
        let iterator = names.pick(&self.name);
        let rewriter = with_names(&format!("{iterator}.key"), &format!("{iterator}.value"));
        let content = self.body(&each.value, &rewriter)?;
        self.kept.push(collection.span);
        let collection = written.at(collection.span).source();
        Some(vec![placement::dynamic_block(
            &self.name,
            &collection,
            &iterator,
            &content,
        )])
    }

    /// For a value whose objects cannot be seen, every name of the block is passed on.
    fn dynamic_block(&mut self, value: &Expr, field: Field, was_one: bool) -> Option<String> {
        self.kept = vec![value.span];
        let code = self.written.source().into_owned();
        let collection = if was_one || field.nesting == Nesting::Single {
            format!("{}[*]", operand(value, code))
        } else if is_never_null(value) {
            code
        } else {
            format!("coalesce({code}, [])")
        };
        let fields = field.fields?;
        let mut content = String::from("{\n");
        for name in fields.names() {
            if fields.get(name)?.syntax != Syntax::ReadOnly {
                content += &format!("{name} = try({}.value.{name}, null)\n", self.name);
            }
        }
        Some(placement::dynamic_block(
            &self.name,
            &collection,
            &self.name,
            &(content + "}"),
        ))
    }
}
