//! A view of one block or attribute.

use std::borrow::Cow;
use std::sync::Arc;

use super::{File, Location, Node, Span, Value};

#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub file: &'a Arc<File>,
    /// Finds the item again, through `File::item`.
    pub index: usize,
}

/// The items of one body.
#[derive(Clone)]
pub struct Items<'a> {
    file: &'a Arc<File>,
    next: usize,
    end: usize,
}

impl<'a> Iterator for Items<'a> {
    type Item = Item<'a>;

    fn next(&mut self) -> Option<Item<'a>> {
        if self.next >= self.end {
            return None;
        }
        let item = self.file.item(self.next);
        self.next = item.node().end as usize;
        Some(item)
    }
}

impl<'a> Items<'a> {
    pub fn blocks(self, kind: &'a str) -> impl Iterator<Item = Item<'a>> {
        self.filter(move |item| item.is_block() && item.is(kind))
    }

    pub fn attribute(mut self, name: &str) -> Option<Item<'a>> {
        self.find(|item| !item.is_block() && item.is(name))
    }
}

impl File {
    pub fn items(self: &Arc<Self>) -> Items<'_> {
        Items {
            file: self,
            next: 0,
            end: self.outline.nodes.len(),
        }
    }

    pub fn top_level_item_at(self: &Arc<Self>, offset: usize) -> Option<Item<'_>> {
        let indexes = self
            .top_level
            .get_or_init(|| self.items().map(|item| item.index).collect());
        let ends_before = |&index: &usize| self.item(index).value().span.end() <= offset;
        let item = self.item(*indexes.get(indexes.partition_point(ends_before))?);
        if item.head().span.start() > offset {
            return None;
        }
        Some(item)
    }

    pub fn item(self: &Arc<Self>, index: usize) -> Item<'_> {
        Item { file: self, index }
    }
}

impl<'a> Item<'a> {
    fn node(self) -> &'a Node {
        &self.file.outline.nodes[self.index]
    }

    fn labels(self) -> &'a [Span] {
        let node = self.node();
        &self.file.outline.labels[node.first_label as usize..][..node.label_count.into()]
    }

    pub fn is_block(self) -> bool {
        self.node().is_block
    }

    pub fn is(self, name: &str) -> bool {
        if self.file.is_json {
            self.name() == name
        } else {
            self.file.slice(self.node().name) == name.as_bytes()
        }
    }

    /// An attribute's name, or a block's kind.
    pub fn name(self) -> Cow<'a, str> {
        Value::new(self.file, self.node().name).key()
    }

    /// The label at a position, or an empty string.
    pub fn label(self, position: usize) -> Cow<'a, str> {
        self.label_value(position)
            .map(Value::key)
            .unwrap_or_default()
    }

    pub fn label_value(self, position: usize) -> Option<Value<'a>> {
        self.labels()
            .get(position)
            .map(|&label| Value::new(self.file, label))
    }

    /// An attribute's expression, or a block's body with its braces.
    pub fn value(self) -> Value<'a> {
        Value::new(self.file, self.node().value)
    }

    pub fn items(self) -> Items<'a> {
        Items {
            file: self.file,
            next: self.index + 1,
            end: self.node().end as usize,
        }
    }

    /// Everything inside the block, at any depth.
    pub fn descendants(self) -> impl Iterator<Item = Item<'a>> {
        (self.index + 1..self.node().end as usize).map(|index| self.file.item(index))
    }

    /// The value of one of the block's attributes.
    pub fn get(self, name: &str) -> Option<Value<'a>> {
        self.items().attribute(name).map(Item::value)
    }

    /// The name with its labels. In JSON they lie apart, so the last one stands for all.
    pub fn head(self) -> Location {
        let name = self.node().name;
        let last = self.labels().last().copied().unwrap_or(name);
        self.file.location(if self.file.is_json {
            last
        } else {
            name.to(last)
        })
    }

    pub fn whole(self) -> Location {
        self.file.location(self.head().span.to(self.node().value))
    }
}
