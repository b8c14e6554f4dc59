//! What a provider's releases accept, and what changed between them.
//!
//! A `Schema` is one release. A `Table` holds what differs between several, and is built in or
//! made from the cache. `Compatibility` compares a tree's code with a table. `docs/contributing.md` has
//! the formats.

pub mod cache;
mod catalog;
mod compatibility;
mod diff;
mod fields;
mod guide;
mod nulls;
mod recipe;
mod release;
mod row;
mod scan;
mod shape;
mod table;
mod tabulate;
mod usage;

pub use catalog::{Provider, addresses, archived, moved_to, provider};
pub use compatibility::Compatibility;
pub use diff::{Difference, differences};
pub use fields::{Field, Fields};
pub use recipe::{
    Code, Conversion, Mismatch, Operation, Overlap, Recipe, Split, knows_defaults_of,
    recipes_between,
};
pub use release::{Attribute, Block, NestedBlock, Nesting, PROVIDER_KEY, Schema};
pub use row::Row;
pub use scan::key_of;
pub use shape::{Shape, Syntax, SyntaxForm};
pub use table::Table;
pub use tabulate::{Column, Origin, tabulate};
pub use usage::Usage;

/// Whether a key names a whole type, like `resource.aws_eip`, and not something in one.
fn is_type_key(key: &str) -> bool {
    key.split_once('.')
        .is_some_and(|(kind, name)| kind != PROVIDER_KEY && !name.contains('.'))
}
