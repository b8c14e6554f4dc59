//! Keeps the values that a test gives to mocks in step with the attributes that the code reads.

use super::{Migration, Note, Pass};
use crate::config::Module;
use crate::edit::Edit;
use crate::hcl::expr::StepKind;
use crate::hcl::{Item, Span, Value};
use crate::schema::{Nesting, Operation};

pub(super) fn follow(migration: &Migration, module: &Module) -> Pass {
    let mut pass = Pass::default();
    let tops = module.files.iter().flat_map(|file| file.items());
    let tops = tops.filter(|top| !top.is("resource") && !top.is("data"));
    for block in tops.flat_map(|top| [top].into_iter().chain(top.descendants())) {
        let Some((type_key, values)) = mocked(block) else {
            continue;
        };
        for (name, value) in values.members().unwrap_or_default() {
            follow_attribute(migration, &type_key, name, value, &mut pass);
        }
    }
    pass
}

/// The type that a block mocks, and the object of its values.
fn mocked(block: Item<'_>) -> Option<(String, Value<'_>)> {
    let name = block.name();
    if let Some(kind) = name.strip_prefix("mock_") {
        return Some((format!("{kind}.{}", block.label(0)), block.get("defaults")?));
    }
    let kind = name.strip_prefix("override_")?;
    let target = block.get("target")?.parse().ok()?;
    let target = target.as_reference()?;
    let mut names = vec![target.root];
    names.extend(target.steps.iter().filter_map(|step| match &step.kind {
        StepKind::Attribute(name) => Some(name.as_str()),
        _ => None,
    }));
    let [.., of_type, _] = names[..] else {
        return None;
    };
    Some((format!("{kind}.{of_type}"), block.get("values")?))
}

fn follow_attribute(
    migration: &Migration,
    type_key: &str,
    written: Value,
    value: Value,
    pass: &mut Pass,
) {
    let Some(fields) = migration.new.fields_of(type_key) else {
        return;
    };
    let mut name = written.key().into_owned();
    let mut is_stale = false;
    for recipe in migration
        .recipes
        .iter()
        .filter(|it| it.type_key == type_key)
    {
        match &recipe.operation {
            _ if recipe.path != [name.as_str()] => {}
            Operation::Rename { to } if to.len() == 1 => name.clone_from(&to[0]),
            Operation::Read { .. } => is_stale = true,
            _ => {}
        }
    }
    let Some(field) = fields.get(&name).filter(|_| !is_stale) else {
        let key = format!("{type_key}.{}", written.key());
        pass.notes
            .push((written.location(), Note::StaleMock { key }));
        return;
    };
    if name != written.key() {
        pass.edits.push(Edit::replace(written.location(), name));
    }
    if field.nesting == Nesting::Single
        && field.fields.is_some()
        && let Some([only]) = value.elements().as_deref()
    {
        let opener = Span::new(value.span.start(), only.span.start());
        let closer = Span::new(only.span.end(), value.span.end());
        let brackets = [opener, closer].map(|span| Edit::replace(value.file.location(span), ""));
        pass.edits.extend(brackets);
    }
}
