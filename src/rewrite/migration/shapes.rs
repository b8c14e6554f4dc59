//! Writes each name as the new schema wants it: as blocks, or as an argument.

use std::collections::HashSet;

use super::blocks::{Entry, entries, is_meta, named};
use super::{Migration, Pass, Problem, json, to_argument, to_blocks};
use crate::hcl::Item;
use crate::schema::{Field, Fields, Nesting, Syntax, key_of};

/// One round. Blocks become arguments from the inside out, and arguments blocks from the outside in.
pub(super) fn reshape(migration: &Migration, blocks: &[Item]) -> Pass {
    let mut pass = Pass::default();
    for &top in blocks {
        let key = key_of(top);
        let Some(new) = migration.new.fields_of(&key) else {
            continue;
        };
        if top.file.is_json {
            json::reshape(top.value(), new, &key, &mut pass);
            continue;
        }
        let level = Level {
            old: migration.old.as_ref().and_then(|old| old.fields_of(&key)),
            new,
            key,
            is_in_object: false,
        };
        let mut own = entries(top);
        own.retain(|entry| !is_meta(top, &entry.name()));
        level.reshape(top, &own, &mut pass);
    }
    pass
}

struct Level<'a> {
    old: Option<Fields<'a>>,
    new: Fields<'a>,
    key: String,
    /// An object can hold no block.
    is_in_object: bool,
}

impl<'a> Level<'a> {
    fn reshape(&self, body: Item, own: &[Entry], pass: &mut Pass) {
        let mut seen = HashSet::new();
        for entry in own {
            let name = entry.name();
            let Some(field) = self.new.get(&name) else {
                continue;
            };
            let mut edits = Some(Vec::new());
            if !entry.item.is_block() && field.syntax == Syntax::Block {
                let old = self.old.and_then(|old| old.get(&name));
                let was_one = old.is_some_and(|old| old.nesting == Nesting::Single);
                edits = to_blocks::edit(*entry, field, was_one).map(|edit| vec![edit]);
            } else if entry.item.is_block() && seen.insert(name.clone()) {
                let blocks = named(body, &name);
                if self.reshape_inside(&blocks, field, pass) == Inside::Ready {
                    edits = to_argument::edits(&blocks, field, &mut pass.dropped);
                }
            }
            match edits {
                Some(edits) => pass.edits.extend(edits),
                None => {
                    let key = format!("{}.{name}", self.key);
                    pass.problems
                        .push((entry.item.head(), Problem::Shape { key }));
                }
            }
        }
    }

    fn reshape_inside(&self, blocks: &[Entry], field: Field<'a>, pass: &mut Pass) -> Inside {
        let name = blocks[0].name();
        let becomes_argument = self.is_in_object || field.syntax == Syntax::Argument;
        let bodies: Vec<Item> = blocks.iter().filter_map(|entry| entry.body()).collect();
        if let Some(new) = field.fields {
            let level = Level {
                old: self.old.and_then(|old| old.get(&name)?.fields),
                new,
                key: format!("{}.{name}", self.key),
                is_in_object: becomes_argument,
            };
            for &body in &bodies {
                level.reshape(body, &entries(body), pass);
            }
        }
        let holds_block = |body: &Item| body.items().any(Item::is_block);
        if !becomes_argument || bodies.iter().any(holds_block) {
            return Inside::StaysBlocks;
        }
        Inside::Ready
    }
}

#[derive(PartialEq)]
enum Inside {
    /// For good, or until a later round.
    StaysBlocks,
    Ready,
}
