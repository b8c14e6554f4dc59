//! The data source turns each of its `vars` into a string, and `templatefile()` does not.

use super::Declined;
use super::template::Template;
use crate::config::Module;
use crate::hcl::expr::{Expr, ExprKind, Member};
use crate::hcl::is_identifier;
use crate::rewrite::expression::{ExpressionRewriter, loop_head};

const TEXT_FUNCTIONS: [&str; 12] = [
    "base64encode",
    "file",
    "format",
    "indent",
    "join",
    "jsonencode",
    "lower",
    "replace",
    "tostring",
    "trimspace",
    "upper",
    "yamlencode",
];

/// The code of the function's second argument.
pub(super) fn as_strings(
    module: &Module,
    rewriter: &mut ExpressionRewriter,
    vars: Option<&Expr>,
    template: Option<&Template>,
) -> Result<String, Declined> {
    let Some(vars) = vars else {
        check_names(&[], template)?;
        return Ok("{}".into());
    };
    let ExprKind::Object(members) = &vars.unwrapped().kind else {
        let vars = rewriter.text(vars.span);
        if template.is_some_and(|template| template.computed_with.is_empty()) {
            return Ok(vars);
        }
        let head = loop_head("name, value", vars);
        return Ok(format!("{{ {head} name => tostring(value) }}"));
    };
    check_names(members, template)?;
    for Member { key, value } in members {
        let type_matters = match (template, key.constant()) {
            (Some(template), Some(name)) => template.computed_with.contains(&name),
            _ => true,
        };
        if type_matters && !is_text(value) && !is_string_variable(module, value) {
            rewriter.wrap(value.span, "tostring(", ")");
        }
    }
    Ok(rewriter.text(vars.span))
}

/// The function is stricter than the data source, even about a branch that is not taken.
fn check_names(members: &[Member], template: Option<&Template>) -> Result<(), Declined> {
    let names: Vec<String> = members
        .iter()
        .filter_map(|member| member.key.constant())
        .collect();
    if let Some(name) = names.iter().find(|name| !is_identifier(name)) {
        return Err(Declined::InvalidName(name.clone()));
    }
    if let Some(template) = template
        && names.len() == members.len()
        && let Some(missing) = template.variables.iter().find(|read| !names.contains(read))
    {
        return Err(Declined::MissingVariable(missing.clone()));
    }
    Ok(())
}

pub(super) fn is_text(expression: &Expr) -> bool {
    match &expression.unwrapped().kind {
        ExprKind::Template(_) => true,
        ExprKind::Call(call) => TEXT_FUNCTIONS.contains(&call.name.as_str()),
        _ => false,
    }
}

fn is_string_variable(module: &Module, expression: &Expr) -> bool {
    let Some(reference) = expression.unwrapped().as_reference() else {
        return false;
    };
    reference.starts_with(&["each", "key"])
        || module.blocks("variable").any(|variable| {
            let written_type = variable.get("type");
            reference.starts_with(&["var", &variable.label(0)])
                && written_type.is_some_and(|written| written.bytes() == b"string")
        })
}
