//! The names that `dynamic` blocks bind for the arguments inside them.

use crate::hcl::{Item, Value};

/// The name by which the `content` of a `dynamic` block reaches each element.
#[derive(Clone)]
pub struct BlockIterator<'a> {
    pub name: String,
    pub collection: Value<'a>,
}

/// An argument at any depth of a block.
pub struct ScopedArgument<'a> {
    pub item: Item<'a>,
    /// The block that directly holds it.
    pub parent: Item<'a>,
    /// Outermost first.
    pub iterators: Vec<BlockIterator<'a>>,
}

impl ScopedArgument<'_> {
    pub fn is_iterator(&self, name: &str) -> bool {
        self.iterators.iter().any(|iterator| iterator.name == name)
    }
}

impl<'a> Item<'a> {
    /// `None` unless this is a `dynamic` block with a `for_each`.
    pub fn iterator(self) -> Option<BlockIterator<'a>> {
        if !self.is_block() || !self.is("dynamic") {
            return None;
        }
        let name = match self.get("iterator") {
            Some(name) => name.key(),
            None => self.label(0),
        };
        Some(BlockIterator {
            name: name.into_owned(),
            collection: self.get("for_each")?,
        })
    }

    /// Every argument inside this block, in the order written.
    pub fn scoped_arguments(self) -> Vec<ScopedArgument<'a>> {
        let mut arguments = Vec::new();
        self.collect_arguments(&[], &mut arguments);
        arguments
    }

    fn collect_arguments(self, outer: &[BlockIterator<'a>], found: &mut Vec<ScopedArgument<'a>>) {
        let own = self.iterator();
        for item in self.items() {
            let mut iterators = outer.to_vec();
            if !item.is("for_each") {
                iterators.extend(own.clone());
            }
            if item.is_block() {
                item.collect_arguments(&iterators, found);
            } else if own.is_none() || !item.is("iterator") {
                found.push(ScopedArgument {
                    item,
                    parent: self,
                    iterators,
                });
            }
        }
    }
}
