//! Turns the blocks of one name into an argument: an object, or a list of them.

use super::blocks::Entry;
use super::inventory::Inventory;
use super::optional;
use super::placement::{end_of_previous, last_paragraph, next_line};
use crate::edit::Edit;
use crate::hcl::expr::{BlockIterator, Expr, ExprKind, Reference, Step};
use crate::hcl::{Item, Span};
use crate::rewrite::expression::{ExpressionRewriter, Names, comments_outside, inline, loop_head};
use crate::rewrite::indent;
use crate::schema::{Field, Fields, Nesting};

/// Names that a loop variable should not take, even where it would hide nothing.
const TERRAFORM_NAMES: [&str; 9] = [
    "count", "data", "each", "for", "local", "module", "path", "self", "var",
];

/// What one block becomes, with the comments that stood above it and after it.
pub(super) struct Element {
    above: String,
    code: String,
    after: String,
    is_loop: bool,
}

/// The argument takes the place of the first block. `None` if no argument can stand for them.
pub(super) fn edits(blocks: &[Entry], field: Field, dropped: &mut Inventory) -> Option<Vec<Edit>> {
    let first = blocks[0];
    let file = first.item.file;
    let name = first.name();
    if blocks.len() == 1
        && let Some(value) = optional::object(first, field, dropped)
    {
        let code = indent::like(first.item, &format!("{name} = {value}"));
        return Some(vec![Edit::replace(first.item.whole(), code)]);
    }
    let mut edits = Vec::new();
    let mut elements = Vec::new();
    let mut start = first.item.head().span.start();
    let mut end = first.item.value().span.end();
    for &entry in blocks {
        let mut element = Element::new(entry, field)?;
        let whole = entry.item.whole().span;
        // The comments around an only block are as true of the argument, and stay where they are.
        if blocks.len() > 1 {
            let gap_start = end_of_previous(entry.parent, entry.item)?;
            let line_end = next_line(entry.parent, whole.end())?;
            let mut above = file.word(Span::new(gap_start, whole.start()));
            let after = file.word(Span::new(whole.end(), line_end)).trim_end();
            if elements.is_empty() {
                above = last_paragraph(above).trim_start();
                start -= above.len();
                end += after.len();
            } else {
                let gone = file.location(Span::new(gap_start, line_end));
                edits.push(Edit::replace(gone, ""));
            }
            element.above.insert_str(0, above.trim_start());
            element.after = after.into();
        }
        elements.push(element);
    }
    let code = format!("{name} = {}", value(&elements, field)?);
    let place = file.location(Span::new(start, end));
    edits.push(Edit::replace(place, indent::like(first.item, &code)));
    Some(edits)
}

pub(super) fn value(elements: &[Element], field: Field) -> Option<String> {
    // A map of objects needs keys, which blocks without labels do not have.
    if field.nesting == Nesting::Map && field.fields.is_some() {
        return None;
    }
    let is_one = !field.is_sequence();
    if let [only] = elements
        && is_one
        && !only.is_loop
    {
        return Some(only.code.clone());
    }
    let runs = elements.chunk_by(|first, second| !first.is_loop && !second.is_loop);
    let lists: Vec<String> = runs.map(list).collect();
    let all = match lists.as_slice() {
        [only] => only.clone(),
        _ => format!("concat(\n{},\n)", lists.join(",\n")),
    };
    if is_one {
        return Some(format!("one({all})"));
    }
    Some(all)
}

/// One loop, or any number of objects.
fn list(elements: &[Element]) -> String {
    let mut text = String::from("[\n");
    for element in elements {
        let comma = if element.is_loop { "" } else { "," };
        text += &format!(
            "{}{}{comma}{}\n",
            element.above, element.code, element.after
        );
    }
    text + "]"
}

impl Element {
    pub(super) fn new(entry: Entry, field: Field) -> Option<Self> {
        let body = entry.body()?;
        if body.label_value(0).is_some() || entry.item.get("labels").is_some() && entry.is_dynamic()
        {
            return None;
        }
        let mut rewriter = ExpressionRewriter::new(body.value());
        let mut head = String::new();
        let mut above = String::new();
        if entry.is_dynamic() {
            let iterator = entry.item.iterator()?;
            let names = bind(&iterator, body, &mut rewriter)?;
            let mut collection = iterator.collection.source().into_owned();
            // Two colons in one head are hard to read.
            if matches!(
                iterator.collection.parse().ok()?.kind,
                ExprKind::Conditional { .. }
            ) {
                collection = format!("({})", inline(collection));
            }
            head = loop_head(&names, collection) + " ";
            let kept = [iterator.collection.span, body.value().span];
            for comment in comments_outside(entry.item.value(), &kept) {
                above += &format!("{comment}\n");
            }
        }
        Some(Self {
            above,
            code: head + &object(body, field, rewriter),
            after: String::new(),
            is_loop: entry.is_dynamic(),
        })
    }
}

/// A body that holds only arguments already reads as an object, with two exceptions.
pub(super) fn object(body: Item, field: Field, mut rewriter: ExpressionRewriter) -> String {
    for item in body.items().filter(|item| item.is("for")) {
        rewriter.replace(item.head().span, "\"for\"");
    }
    let text = rewriter.text(body.value().span);
    let Some(fields @ Fields::Object(_)) = field.fields else {
        return text;
    };
    let mut lines = vec![text[1..text.len() - 1].trim().to_owned()];
    for name in fields.names() {
        if body.get(name).is_none() {
            lines.push(format!("{name} = null"));
        }
    }
    format!("{{\n{}\n}}", lines.join("\n").trim_start())
}

/// Which part of an iterator a reference reads.
#[derive(PartialEq)]
enum Part {
    Key,
    Value,
    Whole,
}

fn part_read(reference: &Reference) -> Part {
    match reference.steps.first().and_then(Step::name) {
        Some("key") => Part::Key,
        Some("value") => Part::Value,
        _ => Part::Whole,
    }
}

/// Replaces the iterator by loop variables, and returns them as they follow `for`.
fn bind(iterator: &BlockIterator, body: Item, rewriter: &mut ExpressionRewriter) -> Option<String> {
    let values = body.items().map(|item| item.value().parse().ok());
    let values: Vec<Expr> = values.collect::<Option<_>>()?;
    let is_iterator = |reference: &Reference| reference.root == iterator.name;
    let mut references: Vec<Reference> = values.iter().flat_map(Expr::references).collect();
    references.retain(is_iterator);

    let mut names = Names::default();
    TERRAFORM_NAMES.iter().for_each(|name| names.reserve(name));
    for value in &values {
        names.avoid(value, is_iterator);
    }
    if references.is_empty() {
        return Some(names.pick("_"));
    }
    let mut key = String::new();
    let value;
    if references
        .iter()
        .any(|found| part_read(found) != Part::Value)
    {
        key = names.pick("key");
        value = names.pick("value");
    } else if TERRAFORM_NAMES.contains(&iterator.name.as_str()) {
        value = names.pick("item");
    } else {
        value = names.pick(&iterator.name);
    }
    for reference in &references {
        match part_read(reference) {
            Part::Key => rewriter.replace(reference.span_of(1), &key),
            Part::Value => rewriter.replace(reference.span_of(1), &value),
            Part::Whole => {
                let whole = format!("{{ key = {key}, value = {value} }}");
                rewriter.replace(reference.root_span, &whole);
            }
        }
    }
    if key.is_empty() {
        return Some(value);
    }
    Some(format!("{key}, {value}"))
}
