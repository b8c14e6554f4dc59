//! Tells code that Terraform is sure to reject from code that it may never look at.

use std::collections::HashMap;
use std::path::PathBuf;

use super::{Context, Finding};
use crate::hcl::expr::{Expr, ExprKind, Operator, Part};
use crate::hcl::{Item, Location, Span};
use crate::repository::Project;
use crate::version::{Constraint, Version};

/// Terraform evaluates these only for some values, or only warns of their errors.
const SKIPPABLE_BLOCKS: [&str; 7] = [
    "check",
    "connection",
    "content",
    "lifecycle",
    "precondition",
    "provider",
    "validation",
];

/// Whether the code or a caller asks for a Terraform that still takes the syntax of 0.11.
pub(super) fn may_run_before_0_15(context: &Context) -> bool {
    let old = Constraint::below(&Version::new(0, 15, 0));
    let asks_for_old = |project: &Project| {
        let constraints = project.tree.core_constraints(project.tool);
        let wanted = Constraint::all_of(constraints.iter().map(|written| &written.constraint));
        // A lower bound alone does not say that anybody still runs an old release.
        wanted.overlaps(&old) && !wanted.allows(&Version::new(1, 0, 0))
    };
    asks_for_old(context.project) || context.callers.iter().any(|caller| asks_for_old(caller))
}

/// An error in a part that Terraform may skip need not fail a run, so such findings do not fail now.
pub(super) fn spare_what_may_be_skipped(findings: &mut [Finding]) {
    // A block is parsed once, however many findings it has.
    let mut by_block: HashMap<(PathBuf, Span), Vec<Span>> = HashMap::new();
    for finding in findings.iter_mut().filter(|finding| finding.fails_now) {
        let Some(Location { file, span }) = &finding.location else {
            continue;
        };
        let Some(block) = file.top_level_item_at(span.start()) else {
            continue;
        };
        let key = (file.path.clone(), block.head().span);
        let parts = by_block
            .entry(key)
            .or_insert_with(|| skippable_parts(block));
        let earlier_count = parts.partition_point(|part| part.start() <= span.start());
        if parts[..earlier_count]
            .last()
            .is_some_and(|part| part.contains(*span))
        {
            finding.fails_now = false;
        }
    }
}

/// Whether a place lies in a call of `try` or `can`, which code uses to do without it.
pub(super) fn is_guarded(location: &Location) -> bool {
    let block = location.file.top_level_item_at(location.span.start());
    let mut items = block
        .into_iter()
        .flat_map(|top| std::iter::once(top).chain(top.descendants()));
    let argument = items.find(|item| !item.is_block() && item.value().span.contains(location.span));
    let Some(Ok(expression)) = argument.map(|argument| argument.value().parse()) else {
        return false;
    };
    let mut is_guarded = false;
    expression.walk(&mut |node, _| {
        let guards =
            matches!(&node.kind, ExprKind::Call(call) if call.name == "try" || call.name == "can");
        is_guarded |= guards && node.span.contains(location.span);
    });
    is_guarded
}

/// In order. None lies inside another.
fn skippable_parts(item: Item) -> Vec<Span> {
    let whole = vec![item.value().span];
    if item.is_block() {
        if SKIPPABLE_BLOCKS.iter().any(|kind| item.is(kind)) {
            return whole;
        }
        return item.items().flat_map(skippable_parts).collect();
    }
    let Ok(expression) = item.value().parse() else {
        return whole;
    };
    let mut parts = Vec::new();
    add_skippable_parts(&expression, &mut parts);
    parts.sort();
    parts
}

fn add_skippable_parts(expression: &Expr, parts: &mut Vec<Span>) {
    let chooses = match &expression.kind {
        ExprKind::Call(call) => call.name == "try" || call.name == "can",
        ExprKind::Conditional { .. } => true,
        ExprKind::Operation { rest, .. } => rest
            .iter()
            .any(|(operator, _)| matches!(operator, Operator::And | Operator::Or)),
        ExprKind::Template(parts) => parts.iter().any(|part| matches!(part, Part::If { .. })),
        _ => false,
    };
    for child in expression.children() {
        if chooses || !child.loops.is_empty() {
            parts.push(child.expr.span);
        } else {
            add_skippable_parts(child.expr, parts);
        }
    }
}
