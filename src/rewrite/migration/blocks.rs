//! Reads a block's body as its provider sees it: a `dynamic` block stands for the one it makes.

use crate::hcl::{Item, Location, Span};

const RESOURCE_META: [&str; 7] = [
    "count",
    "for_each",
    "provider",
    "depends_on",
    "lifecycle",
    "provisioner",
    "connection",
];
const PROVIDER_META: [&str; 3] = ["alias", "version", "for_each"];

/// An argument, a block or a `dynamic` block.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub item: Item<'a>,
    pub parent: Item<'a>,
}

impl<'a> Entry<'a> {
    pub fn is_dynamic(self) -> bool {
        self.item.is_block() && self.item.is("dynamic")
    }

    pub fn name(self) -> String {
        if self.is_dynamic() {
            return self.item.label(0).into();
        }
        self.item.name().into()
    }

    /// Where an argument's or a plain block's name is written.
    pub fn name_location(self) -> Location {
        let start = self.item.head().span.start();
        let name = Span::new(start, start + self.item.name().len());
        self.item.file.location(name)
    }

    /// The block that holds what the provider gets. `None` for an argument.
    pub fn body(self) -> Option<Item<'a>> {
        if self.is_dynamic() {
            return self.item.items().blocks("content").next();
        }
        if self.item.is_block() {
            return Some(self.item);
        }
        None
    }
}

/// Whether Terraform itself takes this name in a top-level block.
pub(super) fn is_meta(top: Item, name: &str) -> bool {
    if top.is("provider") {
        return PROVIDER_META.contains(&name);
    }
    RESOURCE_META.contains(&name)
}

pub(super) fn entries(parent: Item<'_>) -> Vec<Entry<'_>> {
    parent.items().map(|item| Entry { item, parent }).collect()
}

pub(super) fn named<'a>(parent: Item<'a>, name: &str) -> Vec<Entry<'a>> {
    let mut found = entries(parent);
    found.retain(|entry| entry.name() == name);
    found
}

/// The bodies of all blocks at the end of a path of names.
pub(super) fn bodies_at<'a>(top: Item<'a>, path: &[String]) -> Vec<Item<'a>> {
    let mut bodies = vec![top];
    for name in path {
        let found = bodies.into_iter().flat_map(|body| named(body, name));
        bodies = found.filter_map(Entry::body).collect();
    }
    bodies
}
