//! What differs between releases of a provider.

use std::collections::BTreeSet;

use super::{Block, Schema, Shape, Syntax};

/// A name whose shape is not the same in every release.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// Such as `resource.helm_release.set`.
    pub key: String,
    /// One for each release.
    pub shapes: Vec<Shape>,
}

/// The names that differ between releases, which come oldest first.
pub fn differences(releases: &[&Schema]) -> Vec<Difference> {
    let keys: BTreeSet<&String> = releases
        .iter()
        .flat_map(|schema| schema.types.keys())
        .collect();
    let mut found = Vec::new();
    for key in keys {
        let blocks: Vec<Option<&Block>> = releases
            .iter()
            .map(|schema| Some(&schema.types.get(key)?.block))
            .collect();
        let shapes = blocks.iter().map(|block| match block {
            Some(_) => Shape::TYPE,
            None => Shape::Absent,
        });
        note(key.clone(), shapes.collect(), &mut found);
        compare_blocks(key, &blocks, &mut found);
    }
    // The old plugin SDK adds `id` to every type, and has changed its mind on whether it can be set.
    found.retain(|difference| !is_own_id(&difference.key));
    found
}

fn is_own_id(key: &str) -> bool {
    key.strip_suffix(".id").is_some_and(super::is_type_key)
}

fn compare_blocks(parent: &str, blocks: &[Option<&Block>], found: &mut Vec<Difference>) {
    let names: BTreeSet<&String> = blocks
        .iter()
        .flatten()
        .flat_map(|block| block.attributes.keys().chain(block.blocks.keys()))
        .collect();
    for name in names {
        let key = format!("{parent}.{name}");
        let shapes = blocks.iter().map(|block| match block {
            Some(block) => Shape::in_block(block, name),
            None => Shape::Unknown,
        });
        let nested: Vec<Option<&Block>> = blocks
            .iter()
            .map(|&block| Some(&block?.blocks.get(name)?.block))
            .collect();
        note(key.clone(), shapes.collect(), found);
        compare_blocks(&key, &nested, found);
    }
}

fn note(key: String, shapes: Vec<Shape>, found: &mut Vec<Difference>) {
    if matters(&shapes) {
        found.push(Difference { key, shapes });
    }
}

/// A read-only attribute that was only added breaks nothing, and there are thousands.
fn matters(shapes: &[Shape]) -> bool {
    let mut history: Vec<Shape> = shapes.to_vec();
    history.retain(|shape| *shape != Shape::Unknown);
    history.dedup();
    match history[..] {
        [] | [_] => false,
        [Shape::Absent, added] => added.syntax() != Some(Syntax::ReadOnly),
        _ => true,
    }
}
