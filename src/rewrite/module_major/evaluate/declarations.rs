//! A module's blocks by name, with override files merged in. An expression is parsed once, when it is needed.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::types::Field;
use crate::config::reference_to;
use crate::hcl::expr::Expr;
use crate::hcl::{self, File, Item, Location, Span};
use crate::rewrite::module_major::address::{Address, Moved};

pub struct Code {
    pub location: Location,
    parsed: OnceCell<Option<Expr>>,
}

impl Code {
    pub fn at(location: Location) -> Self {
        let parsed = OnceCell::new();
        Self { location, parsed }
    }

    /// An expression that stands in no file.
    pub fn from_text(text: &str) -> Self {
        let file = Arc::new(File::unparsed(Path::new(""), text.into()));
        Self::at(file.location(Span::new(0, text.len())))
    }

    pub fn value(&self) -> hcl::Value<'_> {
        hcl::Value::new(&self.location.file, self.location.span)
    }

    pub fn expr(&self) -> Option<&Expr> {
        let parse = || self.value().parse().ok();
        self.parsed.get_or_init(parse).as_ref()
    }
}

#[derive(Default)]
pub struct Body {
    pub arguments: BTreeMap<String, Code>,
    pub blocks: Vec<Block>,
}

pub struct Block {
    /// For a `dynamic` block, the kind that it makes.
    pub kind: String,
    pub is_dynamic: bool,
    pub body: Body,
}

impl Body {
    /// As an override file does, a later block's items take the place of those with the same name.
    fn add(&mut self, block: Item) {
        let mut blocks = Vec::new();
        for item in block.items() {
            if !item.is_block() {
                let code = Code::at(item.value().location());
                self.arguments.insert(item.name().into(), code);
                continue;
            }
            let is_dynamic = item.is("dynamic");
            let kind = if is_dynamic {
                item.label(0)
            } else {
                item.name()
            };
            let mut body = Body::default();
            body.add(item);
            self.blocks.retain(|earlier| earlier.kind != kind);
            blocks.push(Block {
                kind: kind.into(),
                is_dynamic,
                body,
            });
        }
        self.blocks.extend(blocks);
    }

    pub fn block(&self, kind: &str) -> Option<&Body> {
        let found = self.blocks.iter().find(|block| block.kind == kind)?;
        Some(&found.body)
    }

    /// The arguments that `ignore_changes` names as a whole, or `all`.
    pub fn ignored_arguments(&self) -> Vec<String> {
        let lifecycle = self.block("lifecycle");
        let Some(list) = lifecycle.and_then(|it| it.arguments.get("ignore_changes")) else {
            return Vec::new();
        };
        let names = list.value().elements().unwrap_or(vec![list.value()]);
        names.into_iter().map(|name| name.key().into()).collect()
    }
}

#[derive(Default)]
pub struct Variable {
    pub body: Body,
    pub(super) declared: OnceCell<Field>,
}

#[derive(Default)]
pub struct Declarations {
    pub files: Vec<Arc<File>>,
    pub variables: BTreeMap<String, Variable>,
    pub locals: Body,
    pub outputs: BTreeMap<String, Body>,
    /// Data sources too, by how expressions refer to them.
    pub resources: BTreeMap<String, Body>,
    pub calls: BTreeMap<String, Body>,
    pub moved: Vec<Moved>,
    /// In a file of Terragrunt's.
    pub inputs: Option<Code>,
}

impl Declarations {
    /// Override files come last.
    pub fn read(files: Vec<Arc<File>>) -> Self {
        let mut all = Self::default();
        for item in files.iter().flat_map(|file| file.items()) {
            let label = item.label(0).into_owned();
            match &*item.name() {
                "variable" => all.variables.entry(label).or_default().body.add(item),
                "locals" => all.locals.add(item),
                "output" => all.outputs.entry(label).or_default().add(item),
                "module" => all.calls.entry(label).or_default().add(item),
                "resource" | "data" | "ephemeral" => {
                    let name = reference_to(item);
                    all.resources.entry(name).or_default().add(item);
                }
                "moved" => all.moved.extend(moved(item)),
                "inputs" => all.inputs = Some(Code::at(item.value().location())),
                _ => {}
            }
        }
        Self { files, ..all }
    }

    /// Every attribute of the files, at any depth.
    pub fn attributes(&self) -> impl Iterator<Item = Item<'_>> {
        let top_level = self.files.iter().flat_map(|file| file.items());
        top_level
            .flat_map(|item| [item].into_iter().chain(item.descendants()))
            .filter(|item| !item.is_block())
    }
}

/// In JSON, `moved` is an argument that holds one object or several.
fn moved(item: Item) -> Vec<Moved> {
    let read = |from: Option<hcl::Value>, to: Option<hcl::Value>| {
        Some(Moved {
            from: Address::parse(&from?.key())?,
            to: Address::parse(&to?.key())?,
        })
    };
    if item.is_block() {
        return Vec::from_iter(read(item.get("from"), item.get("to")));
    }
    let objects = item.value().elements().unwrap_or(vec![item.value()]);
    let read_object = |object: hcl::Value| read(object.member("from"), object.member("to"));
    objects.into_iter().filter_map(read_object).collect()
}
