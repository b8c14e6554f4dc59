//! Rewrites a `template_file` data source as a local value that calls `templatefile()`.

use crate::edit::layout::indent_at;
use crate::edit::{Edit, Fix};
use crate::hcl::{Item, Kind, Lexer, Span, Value, is_name_byte};
use crate::model::Module;

pub fn blocks(module: &Module) -> impl Iterator<Item = Item<'_>> {
    module
        .blocks("data")
        .filter(|block| block.label(0) == "template_file")
}

/// `None` where the function would not do all that the data source does.
pub fn conversion(module: &Module, block: Item) -> Option<Fix> {
    let name = block.label(1);
    let local = [name.to_string(), format!("{name}_rendered")]
        .into_iter()
        .find(|local| !module.declares(&format!("local.{local}")))?;
    let is_plain = block.items().all(|item| {
        !item.is_block()
            && ["template", "vars", "count", "for_each"]
                .iter()
                .any(|key| item.is(key))
    });
    let is_text = str::from_utf8(block.value().bytes()).is_ok();
    if !is_plain
        || !is_text
        || block.file.is_json
        || mentions(block.value().bytes(), &name)
        || module
            .files
            .iter()
            .any(|file| file.is_json && mentions(&file.bytes, &name))
    {
        return None;
    }
    let indent = indent_at(block.file, block.get("template")?.span.start());
    let body = comments(block)
        .chain([format!("{local} = {}", expression(block)?)])
        .map(|line| format!("{indent}{line}\n"));
    let mut edits = vec![Edit::replace(
        block.whole(),
        format!("locals {{\n{}}}", body.collect::<String>()),
    )];
    for attribute in module
        .attributes()
        .map(|(_, attribute)| attribute)
        .filter(|attribute| mentions(attribute.value().bytes(), &name))
    {
        edits.extend(references(attribute.value(), &name, &local)?);
    }
    Some(Fix::changing_plans(
        format!("replaced data.template_file.{name} with templatefile()"),
        edits,
    ))
}

fn mentions(bytes: &[u8], name: &str) -> bool {
    let reference = format!("data.template_file.{name}");
    let goes_on = |byte: &u8| is_name_byte(*byte);
    memchr::memmem::find_iter(bytes, &reference)
        .any(|at| !bytes.get(at + reference.len()).is_some_and(goes_on))
}

/// The comments between the block's arguments.
fn comments(block: Item) -> impl Iterator<Item = String> {
    let tokens = Lexer::within(&block.file.bytes, block.value().span);
    tokens
        .filter(|token| token.kind == Kind::Comment && token.depth == 1)
        .map(move |token| block.file.word(token.span).trim_end().into())
}

fn expression(block: Item) -> Option<String> {
    let template = block.get("template")?;
    let source = template.source();
    let call = source
        .strip_prefix("\"${")
        .and_then(|inner| inner.strip_suffix("}\""))
        .unwrap_or(&source);
    let path = call
        .strip_prefix("file(")
        .and_then(|rest| rest.strip_suffix(')'))
        .filter(|path| !path.contains("file("));
    let rendered = match path {
        Some(path) => format!(
            "templatefile({path}, {})",
            block.get("vars").map_or("{}".into(), Value::source)
        ),
        None if template
            .string()
            .is_some_and(|text| !text.contains("${") && !text.contains("%{"))
            && source.starts_with('"') =>
        {
            source.into()
        }
        None => return None,
    };
    Some(match (block.get("count"), block.get("for_each")) {
        (Some(count), _) => {
            format!(
                "[for index in range({}) : {}]",
                count.source(),
                rendered.replace("count.index", "index")
            )
        }
        (_, Some(each)) => {
            let rendered = rendered
                .replace("each.key", "each_key")
                .replace("each.value", "each_value");
            format!(
                "{{ for each_key, each_value in {} : each_key => {rendered} }}",
                each.source()
            )
        }
        _ => rendered,
    })
}

/// `None` if a reference reads anything but `rendered`.
fn references(value: Value, name: &str, local: &str) -> Option<Vec<Edit>> {
    let mut edits = Vec::new();
    for traversal in value.traversals() {
        let names = traversal.names();
        if names.len() < 3 || names[..3] != ["data", "template_file", name] {
            continue;
        }
        if names.get(3) != Some(&"rendered") {
            return None;
        }
        let (head, last) = (
            traversal.steps[0].to(traversal.steps[2]),
            traversal.steps[3],
        );
        let is_splat = matches!(
            value.file.slice(Span::new(head.end(), last.start())),
            b".*." | b"[*]."
        );
        edits.push(Edit::replace(
            value.file.location(head),
            format!("local.{local}"),
        ));
        edits.push(Edit::replace(
            value.file.location(Span::new(
                if is_splat {
                    head.end()
                } else {
                    last.start() - 1
                },
                last.end(),
            )),
            "",
        ));
    }
    Some(edits)
}
