//! A `dynamic` block that is only switched on or off becomes `condition ? { ... } : null`.

use super::blocks::Entry;
use super::inventory::Inventory;
use super::to_argument;
use crate::hcl::Item;
use crate::hcl::expr::{Expr, ExprKind};
use crate::rewrite::expression::{ExpressionRewriter, comments_outside};
use crate::schema::{Field, Nesting};

/// `None` unless the field is one object, and the block's collection is as in `a ? [b] : []`.
pub(super) fn object(entry: Entry, field: Field, dropped: &mut Inventory) -> Option<String> {
    if field.nesting != Nesting::Single || !entry.is_dynamic() {
        return None;
    }
    let iterator = entry.item.iterator()?;
    let body = entry.body()?;
    let collection = iterator.collection.parse().ok()?;
    let ExprKind::Conditional {
        condition,
        then,
        otherwise,
    } = &collection.kind
    else {
        return None;
    };
    let (element, is_on_if_true) = match (elements(then)?, elements(otherwise)?) {
        ([element], []) => (element, true),
        ([], [element]) => (element, false),
        _ => return None,
    };
    let kept = [condition.span, body.value().span];
    if !comments_outside(entry.item.value(), &kept).is_empty() {
        return None;
    }
    let written = iterator.collection.at(element.span);
    let mut rewriter = ExpressionRewriter::new(body.value());
    put_element(
        body,
        &iterator.name,
        element,
        &written.source(),
        &mut rewriter,
    )?;
    dropped.add_value(written);
    let object = to_argument::object(body, field, rewriter);
    let condition = iterator.collection.at(condition.span).source();
    if is_on_if_true {
        return Some(format!("{condition} ? {object} : null"));
    }
    Some(format!("{condition} ? null : {object}"))
}

fn elements(expression: &Expr) -> Option<&[Expr]> {
    match &expression.kind {
        ExprKind::Tuple(elements) => Some(elements),
        _ => None,
    }
}

/// Writes the element wherever the body reads the iterator's value. `None` if that would repeat
/// more than a plain reference, or change what a name means.
fn put_element(
    body: Item,
    iterator: &str,
    element: &Expr,
    code: &str,
    rewriter: &mut ExpressionRewriter,
) -> Option<()> {
    for item in body.items() {
        let value = item.value().parse().ok()?;
        for reference in value.references().iter().filter(|it| it.root == iterator) {
            let own = element.as_reference()?;
            let mut is_captured = false;
            let read = element.references();
            value.walk(&mut |_, bound| {
                is_captured |= read.iter().any(|it| bound.contains(&it.root))
            });
            let has_splat = own.steps.iter().any(|step| step.is_splat());
            if is_captured || has_splat || !reference.starts_with(&[iterator, "value"]) {
                return None;
            }
            rewriter.replace(reference.span_of(1), code);
        }
    }
    Some(())
}
