//! Rewrites a unit's reads of another unit's renamed outputs.
//!
//! Terragrunt reads them from that unit's state, which has the old name until its next apply and the
//! new one after it. So each read tries both.

use std::sync::Arc;

use crate::edit::Edit;
use crate::hcl::expr::{Expr, ExprKind, Reference, Step};
use crate::hcl::{File, Span};

/// An output that a unit loses, and its successor if it has one.
pub type LostOutput = (String, Option<String>);

/// `label` is that of the file's `dependency` on the unit that moves.
pub fn follow_dependency(file: &Arc<File>, label: &str, lost: &[LostOutput]) -> Vec<Edit> {
    let items = file.items();
    let items = items.flat_map(|item| [item].into_iter().chain(item.descendants()));
    let mut edits = Vec::new();
    for attribute in items.filter(|item| !item.is_block()) {
        let value = attribute.value();
        let Ok(expression) = value.parse() else {
            continue;
        };
        for reference in expression.references() {
            let Some((span, successor)) = renamed_read(reference, label, lost) else {
                continue;
            };
            let outputs = file.word(reference.span_of(2));
            let new = format!("{outputs}.{successor}");
            if !is_tried_after(file, &expression, span, &new) {
                let both = format!("try({new}, {})", file.word(span));
                edits.push(Edit::replace(file.location(span), both));
            }
        }
    }
    edits
}

/// The span up to the output's name, and the new name.
fn renamed_read<'a>(
    reference: Reference,
    label: &str,
    lost: &'a [LostOutput],
) -> Option<(Span, &'a str)> {
    let output = reference.steps.get(2).and_then(Step::name)?;
    let (_, successor) = lost.iter().find(|(old, _)| old == output)?;
    let is_of_the_unit = reference.starts_with(&["dependency", label, "outputs"]);
    is_of_the_unit.then_some((reference.span_of(3), successor.as_deref()?))
}

/// Several units may include one file, and it is rewritten for the first.
fn is_tried_after(file: &File, expression: &Expr, read: Span, new: &str) -> bool {
    let mut is_tried = false;
    expression.walk(&mut |node, _| {
        if let ExprKind::Call(call) = &node.kind
            && let ("try", [first, second]) = (call.name.as_str(), call.arguments.as_slice())
        {
            is_tried |= second.span == read && file.word(first.span) == new;
        }
    });
    is_tried
}
