//! A block together with what override files say of it, as Terraform merges them.

use std::borrow::Cow;

use super::{Module, is_override};
use crate::hcl::{Item, Value};

/// Whether two top-level blocks declare the same thing.
fn is_same_block(a: Item, b: Item) -> bool {
    let alias = |block: Item| block.get("alias").and_then(Value::string).map(String::from);
    a.is(&b.name())
        && a.label(0) == b.label(0)
        && a.label(1) == b.label(1)
        && (!a.is("provider") || alias(a) == alias(b))
}

/// A `dynamic` block stands for the blocks that it makes.
fn merged_name(item: Item<'_>) -> Cow<'_, str> {
    if item.is_block() && item.is("dynamic") {
        return item.label(0);
    }
    item.name()
}

impl Module {
    /// The blocks of override files that change a block, in the order in which they apply.
    fn overrides_of<'a>(&'a self, block: Item<'a>) -> impl Iterator<Item = Item<'a>> {
        let last_files = self.files.iter().rev();
        let count = last_files
            .take_while(|file| is_override(&file.path))
            .count();
        self.files[self.files.len() - count..]
            .iter()
            .flat_map(|file| file.items())
            .filter(move |other| is_same_block(*other, block))
    }

    /// Whether a block only changes one that comes before it.
    pub fn is_an_override(&self, block: Item) -> bool {
        if !is_override(&block.file.path) {
            return false;
        }
        let mut blocks = self.files.iter().flat_map(|file| file.items());
        let first = blocks.find(|other| is_same_block(*other, block));
        first.is_some_and(|first| first.file.path != block.file.path || first.index != block.index)
    }

    /// The arguments and nested blocks of a top-level block that count. An override replaces an
    /// argument, and all nested blocks of a type.
    pub fn merged_items<'a>(&'a self, block: Item<'a>) -> Vec<Item<'a>> {
        let mut items: Vec<Item> = block.items().collect();
        for later in self.overrides_of(block) {
            let names: Vec<Cow<str>> = later.items().map(merged_name).collect();
            items.retain(|item| !names.contains(&merged_name(*item)));
            items.extend(later.items());
        }
        items
    }
}
