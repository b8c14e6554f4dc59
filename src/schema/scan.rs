//! Finds the places in a tree's code that have a row in a table.

use super::nulls::may_be_null;
use super::table::{INDEXED_LIST, REQUIRED_LIST, Section};
use super::{PROVIDER_KEY, Row, SyntaxForm, Table, Usage};
use crate::config::{InModule, Module, ModuleId, ProviderAddress, Tree, reference_to};
use crate::hcl::{Item, Location, Value};

/// The key of a `resource`, `data`, `ephemeral` or `provider` block.
pub fn key_of(block: Item) -> String {
    if block.is("provider") {
        return PROVIDER_KEY.to_owned();
    }
    format!("{}.{}", block.name(), block.label(0))
}

pub(super) fn usages(tree: &Tree, address: &ProviderAddress, table: &Table) -> Vec<Usage> {
    let mut blocks = tree.blocks_of(address);
    // A module that only tests run cannot fail a plan.
    blocks.retain(|block| !tree.is_for_tests(block.module));
    blocks.retain(|block| !tree[block.module].module.is_an_override(block.item));

    let mut usages = Vec::new();
    for block in &blocks {
        let mut key = key_of(block.item);
        let section = table.section(&key);
        if section.is_empty() {
            continue;
        }
        if block.is("provider") && !is_configuration_used(tree, block, &blocks) {
            tracing::debug!(%address, "a provider block that nothing uses is no evidence");
            continue;
        }
        let mut scan = Scan {
            tree,
            module: block.module,
            section,
            usages: &mut usages,
        };
        if let Some(row) = section.row(&key) {
            scan.note(row, &key, SyntaxForm::Block, || block.head());
        }
        let items = tree[block.module].module.merged_items(block.item);
        scan.body(&mut key, block.item, items.into_iter());
        scan.indexed_reads(&mut key, block.item);
    }
    usages
}

/// Terraform does not read a provider block unless a resource uses it.
fn is_configuration_used(
    tree: &Tree,
    configuration: &InModule<Item>,
    blocks: &[InModule<Item>],
) -> bool {
    let mut resources = blocks.iter().filter(|block| !block.is("provider"));
    let Some(alias) = configuration.get("alias").and_then(Value::string) else {
        let has_alias = |block: &InModule<Item>| {
            let provider = block.get("provider");
            provider.is_some_and(|provider| provider.bytes().contains(&b'.'))
        };
        return resources.any(|block| block.module != configuration.module || !has_alias(block));
    };
    let reference = format!("{}.{alias}", configuration.label(0));
    resources.next().is_some() && mentions(&tree[configuration.module].module, &reference)
}

fn mentions(module: &Module, text: &str) -> bool {
    let finder = memchr::memmem::Finder::new(text);
    let mut files = module.files.iter();
    files.any(|file| finder.find(&file.bytes).is_some())
}

fn is_dynamic(item: Item) -> bool {
    item.is_block() && item.is("dynamic")
}

/// One top-level block's way through the rows of its type.
struct Scan<'a> {
    tree: &'a Tree,
    module: ModuleId,
    section: Section<'a>,
    usages: &'a mut Vec<Usage>,
}

impl Scan<'_> {
    fn note(&mut self, row: Row, key: &str, form: SyntaxForm, place: impl FnOnce() -> Location) {
        if row.matters_for(form) {
            self.usages.push(Usage {
                key: key.to_owned(),
                form,
                row,
                location: place(),
                node: self.module,
                failed_on: None,
            });
        }
    }

    fn form_of(&self, item: Item, row: &Row) -> SyntaxForm {
        if item.is_block() {
            return SyntaxForm::Block;
        }
        if item.file.is_json {
            if item.value().bytes() == b"null" {
                return SyntaxForm::Null;
            }
            return SyntaxForm::Either;
        }
        // Following references takes time, so it is done only where it can change the answer.
        let accepting = |form| row.accepted_by(form).count();
        if accepting(SyntaxForm::Null) > accepting(SyntaxForm::Argument)
            && may_be_null(self.tree, self.module, item.value())
        {
            return SyntaxForm::Null;
        }
        SyntaxForm::Argument
    }

    /// `key` is the block's. It grows and shrinks in place, as this runs for every name.
    fn body<'i>(
        &mut self,
        key: &mut String,
        block: Item,
        items: impl Iterator<Item = Item<'i>> + Clone,
    ) {
        let parent_length = key.len();
        for item in items.clone() {
            key.push('.');
            if is_dynamic(item) {
                key.push_str(&item.label(0));
            } else {
                key.push_str(&item.name());
            }
            if let Some(row) = self.section.row(key) {
                let form = self.form_of(item, &row);
                self.note(row, key, form, || item.head());
            }
            if is_dynamic(item) {
                for content in item.items().blocks("content") {
                    self.body(key, content, content.items());
                }
            } else if item.is_block() {
                self.body(key, item, item.items());
            }
            key.truncate(parent_length);
        }
        self.omissions(key, block, items);
    }

    fn omissions<'i>(
        &mut self,
        key: &mut String,
        block: Item,
        items: impl Iterator<Item = Item<'i>> + Clone,
    ) {
        for name in self.section.listed_names(key, REQUIRED_LIST) {
            let is_it = |item: Item| item.is(name) || is_dynamic(item) && item.label(0) == name;
            // Terraform wants a required argument in the block itself, whatever an override adds.
            let mut blocks = items
                .clone()
                .filter(|item| item.is_block() || item.file.is_json);
            if block.items().any(is_it) || blocks.any(is_it) {
                continue;
            }
            let key = format!("{key}.{name}");
            if let Some(row) = self.section.row(&key) {
                self.note(row, &key, SyntaxForm::Omitted, || block.head());
            }
        }
    }

    /// Expressions such as `aws_x.y.name[0]`, where `name` is not a list in every release.
    fn indexed_reads(&mut self, key: &mut String, resource: Item) {
        let module = &self.tree[self.module].module;
        for name in self.section.listed_names(key, INDEXED_LIST) {
            let read = format!("{}.{name}", reference_to(resource));
            if !mentions(module, &read) {
                continue;
            }
            let key = format!("{key}.{name}");
            for (_, attribute) in module.attributes() {
                if let Some(location) = sure_index_of(attribute.value(), &read)
                    && let Some(row) = self.section.row(&key)
                {
                    self.note(row, &key, SyntaxForm::Indexed, || location);
                }
            }
        }
    }
}

/// Where an expression takes a numbered element of `read`, unless it may swallow the error.
fn sure_index_of(value: Value, read: &str) -> Option<Location> {
    let source = value.source();
    let may_swallow = ["try(", "can(", "?", "%{", "for ", "&&", "||"];
    if !source.contains(read) || may_swallow.iter().any(|word| source.contains(word)) {
        return None;
    }
    for traversal in value.traversals() {
        let start = traversal.span().start();
        let rest = value.file.bytes[start..].strip_prefix(read.as_bytes());
        if let Some([b'[' | b'.', b'0'..=b'9', ..]) = rest {
            return Some(value.file.location(traversal.span()));
        }
    }
    None
}
