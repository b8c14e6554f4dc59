//! Points what reads the data source at the local value.

use super::{Declined, Repetition, secrets};
use crate::config::Module;
use crate::edit::Edit;
use crate::hcl::expr::{Reference, ScopedArgument, StepKind};
use crate::hcl::{Item, Span};
use crate::rewrite::expression::ExpressionRewriter;

pub(super) fn redirect(
    module: &Module,
    source: Item,
    local: &str,
    repetition: &Repetition,
) -> Result<Vec<Edit>, Declined> {
    let name = source.label(1);
    let holds_secret = secrets::may_be_sensitive(module, source.get("vars"));
    let mut edits = Vec::new();
    for block in module.files.iter().flat_map(|file| file.items()) {
        if !mentions(block, &name) {
            continue;
        }
        for argument in block.scoped_arguments() {
            if !mentions(argument.item, &name) {
                continue;
            }
            let changes = redirect_argument(&argument, &name, local, repetition)?;
            if changes.is_empty() {
                continue;
            }
            if block.file.path == source.file.path && block.index == source.index {
                return Err(Declined::ReadsItself);
            }
            if holds_secret && !secrets::takes_sensitive_values(block, argument.item) {
                return Err(Declined::Sensitive(argument.item.head()));
            }
            edits.extend(changes);
        }
    }
    Ok(edits)
}

/// A test that spares most values the parser.
fn mentions(item: Item, name: &str) -> bool {
    let has = |word: &str| memchr::memmem::find(item.value().bytes(), word.as_bytes()).is_some();
    has("template_file") && has(name)
}

fn redirect_argument(
    argument: &ScopedArgument,
    name: &str,
    local: &str,
    repetition: &Repetition,
) -> Result<Vec<Edit>, Declined> {
    let value = argument.item.value();
    let other_use = || Declined::OtherUse(value.location());
    // JSON writes these addresses as plain strings, which hold no reference to follow.
    if value.file.is_json && argument.item.is("depends_on") {
        return Err(other_use());
    }
    let expression = value.parse()?;
    let mut references = expression.references();
    references.retain(|reference| reference.starts_with(&["data", "template_file", name]));
    if references.is_empty() || argument.is_iterator("data") {
        return Ok(Vec::new());
    }
    let mut hides_locals = argument.is_iterator("local");
    expression.walk(&mut |_, bound| hides_locals |= bound.contains(&"local"));
    if hides_locals {
        return Err(other_use());
    }
    let mut rewriter = ExpressionRewriter::new(value);
    for reference in references {
        let (head, dropped) = replacement(reference, local, repetition).ok_or_else(other_use)?;
        rewriter.replace(reference.span_of(2), &head);
        rewriter.replace(dropped, "");
    }
    Ok(rewriter.into_edits())
}

/// What takes the place of the address, and the steps that go. `None` unless the reference reads
/// `rendered` of one instance, or of all in a list.
fn replacement(
    reference: Reference,
    local: &str,
    repetition: &Repetition,
) -> Option<(String, Span)> {
    let steps = &reference.steps[2..];
    let position = steps
        .iter()
        .position(|step| step.name() == Some("rendered"))?;
    let rendered = steps[position].span;
    let local = format!("local.{local}");
    match (&steps[..position], repetition) {
        ([], Repetition::Once) => Some((local, rendered)),
        ([splat], _) if splat.is_splat() => {
            // After `.*` a step in brackets applies to the list, and after `[*]` to each text.
            let applies_to_list = steps.get(position + 1).is_none_or(|next| {
                splat.kind == StepKind::LegacySplat && matches!(next.kind, StepKind::Index(_))
            });
            match repetition {
                _ if !applies_to_list => None,
                Repetition::Once => Some((format!("[{local}]"), splat.span.to(rendered))),
                Repetition::Count(_) => Some((local, splat.span.to(rendered))),
                Repetition::ForEach(_) => None,
            }
        }
        ([_key], Repetition::Count(_) | Repetition::ForEach(_)) => Some((local, rendered)),
        _ => None,
    }
}
