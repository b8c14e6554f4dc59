//! The check that a rewrite lost nothing: each comment, constant and reference of a file is
//! still in it, at least as often.

use std::collections::HashMap;

use super::Problem;
use crate::config::Module;
use crate::hcl::expr::{Expr, ExprKind, Part, Step};
use crate::hcl::{Item, Kind, Lexer, Location, Value};

#[derive(Clone, PartialEq, Eq, Hash)]
enum Piece {
    Comment(Vec<u8>),
    Constant(String),
    Reference(String),
}

#[derive(Default)]
pub(super) struct Inventory {
    pieces: HashMap<Piece, Vec<Location>>,
}

/// Where the old module has something that neither the new one nor `dropped` has.
pub(super) fn losses(old: &Module, new: &Module, dropped: &Inventory) -> Vec<(Location, Problem)> {
    let mut losses = Vec::new();
    for (before, after) in old.files.iter().zip(&new.files) {
        if before.bytes == after.bytes {
            continue;
        }
        let mut kept = Inventory::default();
        after.items().for_each(|block| kept.add_item(block));
        let mut had = Inventory::default();
        before.items().for_each(|block| had.add_item(block));
        for (piece, locations) in had.pieces {
            if let Some(lost) = locations.get(kept.count(&piece) + dropped.count(&piece)) {
                losses.push((lost.clone(), Problem::Lost));
            }
        }
    }
    losses.sort_by_key(|(location, _)| (location.file.path.clone(), location.span));
    losses
}

impl Inventory {
    fn count(&self, piece: &Piece) -> usize {
        self.pieces.get(piece).map_or(0, Vec::len)
    }

    fn add(&mut self, piece: Piece, value: Value) {
        self.pieces.entry(piece).or_default().push(value.location());
    }

    pub fn merge(&mut self, other: Self) {
        for (piece, locations) in other.pieces {
            self.pieces.entry(piece).or_default().extend(locations);
        }
    }

    pub fn add_item(&mut self, item: Item) {
        let whole = item.value();
        if !item.is_block() {
            self.add_value(whole);
            return;
        }
        if !item.file.is_json {
            self.add_comments(whole);
        }
        for argument in item.scoped_arguments() {
            // These are names of arguments, which a recipe may change.
            if argument.item.is("ignore_changes") {
                continue;
            }
            self.add_constants(argument.item.value());
            self.add_references(argument.item.value(), |name| argument.is_iterator(name));
        }
    }

    pub fn add_value(&mut self, value: Value) {
        self.add_constants(value);
        self.add_references(value, |_| false);
    }

    fn add_comments(&mut self, value: Value) {
        for token in Lexer::within(&value.file.bytes, value.span) {
            if token.kind == Kind::Comment {
                let comment = value.at(token.span);
                // Line ends become the file's own.
                let mut text = comment.bytes().trim_ascii_end().to_vec();
                text.retain(|byte| *byte != b'\r');
                self.add(Piece::Comment(text), comment);
            }
        }
    }

    fn add_references(&mut self, value: Value, is_iterator: impl Fn(&str) -> bool) {
        let Ok(expression) = value.parse() else {
            return;
        };
        for reference in expression.references() {
            if is_iterator(reference.root) {
                continue;
            }
            let mut name = reference.root.to_owned();
            // What follows `self` is an attribute, which a recipe may rename.
            if name != "self" {
                name += reference
                    .steps
                    .first()
                    .and_then(Step::name)
                    .unwrap_or_default();
            }
            self.add(Piece::Reference(name), value.at(reference.root_span));
        }
    }

    pub fn add_constants(&mut self, value: Value) {
        if let Ok(expression) = value.parse() {
            self.add_constants_in(value, &expression);
        }
    }

    /// Keys and indexes do not count: they become names, or go with a change of shape.
    fn add_constants_in(&mut self, value: Value, expression: &Expr) {
        let written = value.at(expression.span);
        let mut inner: Vec<&Expr> = expression.children().iter().map(|it| it.expr).collect();
        match &expression.kind {
            ExprKind::Bool(_) | ExprKind::Number(_) => {
                self.add(Piece::Constant(written.source().into()), written);
            }
            ExprKind::Template(parts) => {
                for part in parts {
                    if let Part::Text(text) = part {
                        self.add(Piece::Constant(text.replace('\r', "")), written);
                    }
                }
            }
            ExprKind::Object(members) => inner = members.iter().map(|it| &it.value).collect(),
            ExprKind::Traversal { .. } => inner.truncate(1),
            _ => {}
        }
        for expression in inner {
            self.add_constants_in(value, expression);
        }
    }
}
