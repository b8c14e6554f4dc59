//! The passes for JSON syntax, where blocks and objects are written alike.

use std::path::Path;

use super::blocks::entries;
use super::to_argument::{self, Element};
use super::{Pass, Problem};
use crate::edit::Edit;
use crate::hcl::expr::ExprKind;
use crate::hcl::{File, Kind, Lexer, Span, Value};
use crate::rewrite::expression::ExpressionRewriter;
use crate::schema::{Field, Fields, Syntax};
use crate::text::hcl_string;

/// A block is an object, or a list of them.
fn objects(value: Value) -> Vec<Value> {
    let mut objects = value.elements().unwrap_or_else(|| vec![value]);
    objects.retain(|object| object.bytes().starts_with(b"{"));
    objects
}

fn dynamic_blocks<'a>(body: Value<'a>, name: &str) -> Vec<Value<'a>> {
    let by_name = body.member("dynamic").map(objects).unwrap_or_default();
    let found = by_name.into_iter().filter_map(|all| all.member(name));
    found.flat_map(objects).collect()
}

pub(super) fn bodies<'a>(body: Value<'a>, name: &str) -> Vec<Value<'a>> {
    let dynamic = dynamic_blocks(body, name).into_iter();
    let contents = dynamic.filter_map(|block| block.member("content"));
    let all = body.member(name).into_iter().chain(contents);
    all.flat_map(objects).collect()
}

pub(super) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

pub(super) fn has_dynamic(body: Value, name: &str) -> bool {
    !dynamic_blocks(body, name).is_empty()
}

pub(super) fn reshape(body: Value, fields: Fields, key: &str, pass: &mut Pass) {
    let edit_count = pass.edits.len();
    let members = body.members().unwrap_or_default();
    for (name, value) in &members {
        let Some(field) = fields.get(&name.key()) else {
            continue;
        };
        let Some(inner) = field.fields else { continue };
        for object in objects(*value) {
            reshape(object, inner, &format!("{key}.{}", name.key()), pass);
        }
        if field.syntax == Syntax::Argument {
            fit_brackets(*value, field, pass);
        }
    }
    if pass.edits.len() == edit_count {
        reshape_dynamic(body, fields, key, pass);
    }
}

fn fit_brackets(value: Value, field: Field, pass: &mut Pass) {
    if field.is_sequence() && value.bytes().starts_with(b"{") {
        pass.edits.push(Edit::insert_before(&value.location(), "["));
        pass.edits.push(Edit::insert_after(&value.location(), "]"));
    } else if !field.is_sequence()
        && let Some([only]) = value.elements().as_deref()
    {
        let opener = Span::new(value.span.start(), only.span.start());
        let closer = Span::new(only.span.end(), value.span.end());
        for bracket in [opener, closer] {
            pass.edits
                .push(Edit::replace(value.file.location(bracket), ""));
        }
    }
}

/// Replaces a body's `dynamic` member, if every block in it becomes an argument.
fn reshape_dynamic(body: Value, fields: Fields, key: &str, pass: &mut Pass) {
    let members = body.members().unwrap_or_default();
    let Some((word, all)) = members.iter().find(|(name, _)| name.key() == "dynamic") else {
        return;
    };
    let labels = objects(*all)
        .into_iter()
        .filter_map(Value::members)
        .flatten();
    let mut names: Vec<String> = labels.map(|(label, _)| label.key().into()).collect();
    names.sort();
    names.dedup();
    let as_argument = |name: &str| fields.get(name).filter(|it| it.syntax == Syntax::Argument);
    let Some(first) = names.iter().find(|name| as_argument(name).is_some()) else {
        return;
    };
    let mut new_members = Vec::new();
    let mut edits = Vec::new();
    for name in &names {
        let Some(json) = as_argument(name).and_then(|field| argument(body, name, field)) else {
            let key = format!("{key}.{first}");
            pass.problems.push((word.location(), Problem::Json { key }));
            return;
        };
        match body.member(name) {
            Some(plain) => edits.push(Edit::replace(plain.location(), json)),
            None => new_members.push(format!("{}: {json}", quoted(name))),
        }
    }
    let mut gone = word.span.to(all.span);
    if new_members.is_empty() {
        // The comma goes too. There is another member, as the plain blocks are one.
        let position = members.iter().position(|(name, _)| name.span == word.span);
        gone = match position.and_then(|position| position.checked_sub(1)) {
            Some(previous) => Span::new(members[previous].1.span.end(), gone.end()),
            None => Span::new(gone.start(), members[1].0.span.start()),
        };
    }
    edits.push(Edit::replace(
        body.file.location(gone),
        new_members.join(", "),
    ));
    pass.edits.extend(edits);
    pass.dropped.add_constants(body);
}

/// All blocks of a name as one JSON string, by way of native syntax.
fn argument(body: Value, name: &str, field: Field) -> Option<String> {
    let mut code = String::from("all {\n");
    for plain in body.member(name).map(objects).unwrap_or_default() {
        code += &format!("{name} {}\n", native_body(plain)?);
    }
    for block in dynamic_blocks(body, name) {
        let collection = native(block.member("for_each")?)?;
        let iterator = block.member("iterator").map_or(name.into(), Value::key);
        let content = native_body(*objects(block.member("content")?).first()?)?;
        code += &format!(
            "dynamic \"{name}\" {{\nfor_each = {collection}\niterator = {iterator}\ncontent {content}\n}}\n"
        );
    }
    let file = File::parse(Path::new("blocks.tf"), (code + "}\n").into()).ok()?;
    let blocks = entries(file.item(0)).into_iter();
    let elements: Option<Vec<Element>> = blocks.map(|entry| Element::new(entry, field)).collect();
    let value = to_argument::value(&elements?, field)?;
    Some(quoted(&format!("${{{}}}", on_one_line(&value))))
}

fn on_one_line(code: &str) -> String {
    let code = code.replace("{\n", "{ ").replace("\n}", " }");
    let code = code
        .replace("[\n", "[")
        .replace(",\n]", "]")
        .replace("\n]", "]");
    let code = code.replace("(\n", "(").replace(",\n)", ")");
    code.replace(",\n", ", ").replace('\n', ", ")
}

fn native_body(object: Value) -> Option<String> {
    let mut body = String::from("{\n");
    for (name, value) in object.members()? {
        match &*name.key() {
            "//" => {}
            "dynamic" => return None,
            name => body += &format!("{name} = {}\n", native(value)?),
        }
    }
    Some(body + "}")
}

/// A JSON value in native syntax, on one line.
pub(super) fn native(value: Value) -> Option<String> {
    let join = |parts: Option<Vec<String>>| Some(parts?.join(", "));
    if let Some(elements) = value.elements() {
        return Some(format!(
            "[{}]",
            join(elements.into_iter().map(native).collect())?
        ));
    }
    if let Some(members) = value.members() {
        let member = |(key, value)| Some(format!("({}) = {}", native(key)?, native(value)?));
        return Some(format!(
            "{{ {} }}",
            join(members.into_iter().map(member).collect())?
        ));
    }
    if !matches!(value.parse().ok()?.kind, ExprKind::Template(_)) {
        return Some(value.source().into());
    }
    let template = value.string()?.into_owned();
    let file = std::sync::Arc::new(File::unparsed(Path::new("template"), template.into()));
    let whole = Value::new(&file, Span::new(0, file.bytes.len()));
    let mut rewriter = ExpressionRewriter::new(whole);
    for token in Lexer::bare_template(&file.bytes, whole.span) {
        if token.kind == Kind::Newline {
            return None;
        }
        if token.kind == Kind::Text && token.depth == 1 {
            let text = file.word(token.span);
            let escaped = hcl_string(&text.replace("$${", "${").replace("%%{", "%{"));
            rewriter.replace(token.span, &escaped[1..escaped.len() - 1]);
        }
    }
    let parsed = whole.parse_template().ok()?;
    let inner = parsed.unwrapped();
    if *inner != parsed {
        return Some(rewriter.text(inner.span));
    }
    Some(format!("\"{}\"", rewriter.text(whole.span)))
}
