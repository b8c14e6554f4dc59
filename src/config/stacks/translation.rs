//! Writes one file of a Stack in Terraform's own language.

use std::sync::Arc;

use super::STAND_IN;
use crate::hcl::eval::{Text, TextBuilder};
use crate::hcl::{File, Item, Kind, ReadError, Span, Value, is_identifier};
use crate::text::{hcl_string, pattern};

/// What expressions refer to in a Stack, and cannot in the translation.
const STACKS_OWN: [&[u8]; 5] = [b"component", b"each", b"local", b"stack", b"provider"];

/// A block with its last label, in either syntax.
#[derive(Clone, Copy)]
enum Block<'a> {
    Native(Item<'a>),
    Json { label: Value<'a>, body: Value<'a> },
}

impl<'a> Block<'a> {
    /// JSON writes the blocks of one kind as the members of an object.
    fn all_of(item: Item<'a>) -> Vec<Self> {
        if !item.file.is_json {
            return vec![Self::Native(item)];
        }
        let members = item.value().members().unwrap_or_default().into_iter();
        members
            .map(|(label, body)| Self::Json { label, body })
            .collect()
    }

    fn label(self) -> Option<Value<'a>> {
        match self {
            Self::Native(item) => item.label_value(1).or(item.label_value(0)),
            Self::Json { label, .. } => Some(label),
        }
    }

    fn get(self, name: &str) -> Option<Value<'a>> {
        match self {
            Self::Native(item) => item.get(name),
            Self::Json { body, .. } => body.member(name),
        }
    }

    fn members_of(self, name: &str) -> Vec<(Value<'a>, Value<'a>)> {
        self.get(name).and_then(Value::members).unwrap_or_default()
    }
}

pub(super) struct Translation {
    original: Text,
    text: TextBuilder,
}

impl Translation {
    pub fn of(file: &Arc<File>, declares_stand_in: bool) -> Result<Arc<File>, ReadError> {
        let not_text = || ReadError::whole_file(&file.path, "this file is not UTF-8");
        let mut translation = Self {
            original: Text::of_file(file).ok_or_else(not_text)?,
            text: TextBuilder::default(),
        };
        for item in file.items() {
            translation.add(item);
        }
        if declares_stand_in {
            translation.variable(STAND_IN);
        }
        let origin = file.location(file.line_span(1));
        let path = file.path.with_extension("tf");
        File::from_generated_text(&path, translation.text.finish(), origin.clone())
            .map_err(|error| origin.error(error.cause))
    }

    fn write(&mut self, code: &str) {
        self.text.push_str(code);
    }

    fn copy(&mut self, span: Span) {
        self.text.push_slice(&self.original, span.range());
    }

    fn add(&mut self, item: Item) {
        match &*item.name() {
            "required_providers" => self.required_providers(item),
            "variable" => self.variable(&item.label(0)),
            "provider" => {
                for block in Block::all_of(item) {
                    self.provider(&item.label(0), block);
                }
            }
            "component" | "stack" => {
                for block in Block::all_of(item) {
                    let source = block.get("source").and_then(Value::string);
                    // A Stack from a registry is no module.
                    if item.is("component") || source.is_some_and(|it| it.starts_with('.')) {
                        self.call(block.label(), block);
                    }
                }
            }
            // What it destroys, it destroys with the module's code and providers.
            "removed" if item.is_block() => self.call(None, Block::Native(item)),
            _ => {}
        }
    }

    /// Its value comes from a deployment, and `validate` takes it for unknown.
    fn variable(&mut self, name: &str) {
        self.write(&format!(
            "variable {} {{\n  default = null\n}}\n\n",
            hcl_string(name)
        ));
    }

    fn required_providers(&mut self, item: Item) {
        self.write("terraform {\n");
        if item.is_block() {
            self.copy(item.whole().span);
        } else {
            self.write("required_providers {\n");
            for (name, entry) in item.value().members().unwrap_or_default() {
                self.argument(name, |it| it.copy(entry.span));
            }
            self.write("}");
        }
        self.write("\n}\n\n");
    }

    fn provider(&mut self, name: &str, block: Block) {
        let alias = block.label().map(Value::key).unwrap_or_default();
        self.write("provider ");
        match block {
            Block::Native(item) => {
                self.copy(item.label_value(0).map_or(Span::default(), |it| it.span))
            }
            Block::Json { .. } => self.write(&hcl_string(name)),
        }
        self.write(&format!(" {{\n  alias = {}\n\n", hcl_string(&alias)));
        if let Block::Native(item) = block
            && let Some(config) = item.items().blocks("config").next()
        {
            let braces = config.value();
            self.code(braces.at(Span::new(braces.span.start() + 1, braces.span.end() - 1)));
        }
        self.write("\n}\n\n");
    }

    fn call(&mut self, label: Option<Value>, block: Block) {
        self.write("module ");
        match (label, block.get("from")) {
            (Some(label), _) => self.copy(label.span),
            (None, from) => {
                let from = from.map(Value::source).unwrap_or_default();
                let name = pattern!(r"\W+").replace_all(&from, "_");
                self.write(&format!("\"removed_{name}\""));
            }
        }
        self.write(" {\n");
        for name in ["source", "version"] {
            if let Some(value) = block.get(name) {
                self.write(&format!("  {name} = "));
                self.copy(value.span);
                self.write("\n\n");
            }
        }
        self.write("  providers = {\n");
        for (name, reference) in block.members_of("providers") {
            let reference = reference.source();
            if let Some(found) = pattern!(r"\bprovider\.([\w-]+\.[\w-]+)").captures(&reference) {
                self.write(&format!("    {} = {}\n\n", name.key(), &found[1]));
            }
        }
        self.write("  }\n\n");
        for (name, value) in block.members_of("inputs") {
            self.argument(name, |it| match value.file.is_json {
                true => it.write(&format!("var.{STAND_IN}")),
                false => it.code(value),
            });
        }
        self.write("}\n\n");
    }

    fn argument(&mut self, name: Value, write_value: impl FnOnce(&mut Self)) {
        if !is_identifier(&name.key()) {
            return;
        }
        self.write("  ");
        if name.source() == name.key() {
            self.copy(name.span);
        } else {
            self.write(&name.key());
        }
        self.write(" = ");
        write_value(self);
        self.write("\n\n");
    }

    /// Copies code, and makes what only a Stack can refer to a part of the stand-in.
    fn code(&mut self, code: Value) {
        let tokens: Vec<_> = code.tokens().collect();
        let mut start = code.span.start();
        for (index, token) in tokens.iter().enumerate() {
            let before = index.checked_sub(1).map(|index| tokens[index].kind);
            let after = tokens.get(index + 1).map(|token| token.kind);
            let is_reference = token.kind == Kind::Name
                && before != Some(Kind::Mark(b'.'))
                && matches!(after, Some(Kind::Mark(b'.') | Kind::Open(b'[')));
            if is_reference && STACKS_OWN.contains(&code.file.slice(token.span)) {
                self.copy(Span::new(start, token.span.start()));
                self.write(&format!("var.{STAND_IN}."));
                start = token.span.start();
            }
        }
        self.copy(Span::new(start, code.span.end()));
    }
}
