//! Changes one entry of a `module` block or of an object, in either syntax.

use super::evaluate::key_code;
use crate::edit::{Edit, layout};
use crate::hcl::{Item, Location, Span, Value};
use crate::text::hcl_string;

#[derive(Clone, Copy)]
pub enum Holder<'a> {
    Block(Item<'a>),
    Object(Value<'a>),
}

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub key: Value<'a>,
    pub value: Value<'a>,
}

impl<'a> Holder<'a> {
    pub fn of_block(block: Item<'a>) -> Self {
        match block.file.is_json {
            true => Self::Object(block.value()),
            false => Self::Block(block),
        }
    }

    pub fn entries(self) -> Vec<Entry<'a>> {
        let entry = |(key, value)| Entry { key, value };
        match self {
            Self::Object(object) => object.members().into_iter().flatten().map(entry).collect(),
            Self::Block(block) => {
                let arguments = block.items().filter(|item| !item.is_block());
                let pairs = arguments.map(|it| (it.value().at(it.head().span), it.value()));
                pairs.map(entry).collect()
            }
        }
    }

    pub fn entry(self, name: &str) -> Option<Entry<'a>> {
        self.entries().into_iter().rfind(|it| it.key.key() == name)
    }

    /// Adds an entry at the end. In a block, `heading` is a comment to stand above it, unless it is there already.
    pub fn add(self, name: &str, code: &str, heading: Option<&str>) -> Option<Vec<Edit>> {
        let block = match self {
            Self::Block(block) => block,
            Self::Object(object) => return Some(vec![add_member(object, "", name, code)?]),
        };
        let lines = match heading.filter(|it| !block.value().source().contains(it)) {
            Some(heading) => format!("\n# {heading}\n{name} = {code}\n"),
            None => format!("{name} = {code}\n"),
        };
        Some(layout::append_to_block(block, &lines))
    }

    pub fn add_after(self, entry: Entry, name: &str, code: &str) -> Option<Edit> {
        if let Self::Object(object) = self {
            return add_member(object, &entry.key.key(), name, code);
        }
        let file = entry.key.file;
        let indent = layout::indent_at(file, entry.key.span.start());
        let line = file.location(file.line_around(entry.value.span.end()));
        Some(Edit::insert_after(
            &line,
            format!("{indent}{name} = {code}\n"),
        ))
    }
}

fn add_member(object: Value, after: &str, name: &str, code: &str) -> Option<Edit> {
    if object.file.is_json {
        return layout::add_member(object, after, name, &in_json(code));
    }
    let indent_of = |value: Value| layout::indent_at(object.file, value.span.start()).to_owned();
    let indent = match object.members()?.last() {
        Some(&(key, _)) => indent_of(key),
        None if object.source().contains('\n') => indent_of(object) + "  ",
        None => indent_of(object),
    };
    let code = code.replace('\n', &format!("\n{indent}"));
    layout::add_member(object, after, &key_code(name), &code)
}

/// In JSON, an expression is a string that holds nothing else.
fn in_json(code: &str) -> String {
    match serde_json::from_str::<serde_json::Value>(code) {
        Ok(_) => code.into(),
        Err(_) => serde_json::Value::from(format!("${{{code}}}")).to_string(),
    }
}

impl Entry<'_> {
    pub fn rename(self, name: &str) -> Edit {
        let is_quoted = self.key.bytes().starts_with(b"\"");
        let key = if is_quoted {
            hcl_string(name)
        } else {
            key_code(name)
        };
        Edit::replace(self.key.location(), key)
    }

    /// Its value, with the later lines indented as if the entry stood at the margin.
    pub fn code(self) -> Option<String> {
        let source = self.value.source();
        if self.value.file.is_json || source.contains("<<") {
            return None;
        }
        let indent = layout::indent_at(self.key.file, self.key.span.start());
        Some(source.replace(&format!("\n{indent}"), "\n"))
    }

    /// A comma goes with it.
    pub fn remove(self) -> Edit {
        let file = self.key.file;
        let span = self.key.span.to(self.value.span);
        let is_blank = |byte: &&u8| matches!(byte, b' ' | b'\t');
        let blanks_at = |offset: usize| file.bytes[offset..].iter().take_while(is_blank).count();
        let next = span.end() + blanks_at(span.end());
        let before = file.bytes[..span.start()].trim_ascii_end();
        let shares_its_line = file.line_of(before.len()) == file.line_of(span.start());
        let location = |start, end| -> Location { file.location(Span::new(start, end)) };
        match file.bytes.get(next) {
            Some(b',') if shares_its_line => {
                Edit::replace(location(span.start(), next + 1 + blanks_at(next + 1)), "")
            }
            Some(b',') => layout::remove(&location(span.start(), next + 1)),
            _ if before.ends_with(b",") && (shares_its_line || file.is_json) => {
                Edit::replace(location(before.len() - 1, span.end()), "")
            }
            _ => layout::remove(&file.location(span)),
        }
    }
}
