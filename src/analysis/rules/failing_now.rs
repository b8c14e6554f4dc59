//! Tells code that Terraform is sure to reject from code that it may never look at.

use super::Context;
use crate::hcl::expr::{Expr, ExprKind, Operator, Part};
use crate::hcl::{Item, Location, Span};
use crate::model::Project;
use crate::version::{Constraint, Version};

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

/// Whether an error at a place fails `validate` whatever the variables are.
pub(super) fn is_always_evaluated(location: &Location) -> bool {
    let span = location.span;
    let Some(block) = location.file.top_level_item_at(span.start()) else {
        return false;
    };
    if block.is("check") {
        return false;
    }
    let holds_it = |item: &Item| item.value().span.contains(span);
    for item in block.descendants().filter(holds_it) {
        if !item.is_block() {
            let expression = item.value().parse();
            return expression.is_ok_and(|expression| always_reaches(&expression, span));
        }
        if ["content", "lifecycle", "precondition", "validation"]
            .iter()
            .any(|kind| item.is(kind))
        {
            return false;
        }
    }
    false
}

fn always_reaches(expression: &Expr, span: Span) -> bool {
    let mut children = expression.children().into_iter();
    let Some(child) = children.find(|child| child.expr.span.contains(span)) else {
        return true;
    };
    let may_be_skipped = match &expression.kind {
        ExprKind::Call(call) => call.name == "try" || call.name == "can",
        ExprKind::Conditional { condition, .. } => !condition.span.contains(span),
        ExprKind::Operation { rest, .. } => rest
            .iter()
            .any(|(operator, _)| matches!(operator, Operator::And | Operator::Or)),
        ExprKind::Template(parts) => parts.iter().any(|part| matches!(part, Part::If { .. })),
        _ => false,
    };
    !may_be_skipped && child.loops.is_empty() && always_reaches(child.expr, span)
}
