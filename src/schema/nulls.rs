//! Whether an argument may be null. A null argument is as good as none to most releases.

use crate::config::{ModuleId, Tree};
use crate::hcl::{Kind, Value};

pub(super) fn may_be_null(tree: &Tree, module: ModuleId, value: Value) -> bool {
    let sources = tree.sources_of(module, value);
    sources.iter().any(|source| may_yield_null(source.item))
}

fn may_yield_null(value: Value) -> bool {
    // `optional` in a variable's type gives null, and so does `one` of nothing.
    let names_null = value.tokens().any(|token| {
        let word = value.file.slice(token.span);
        token.kind == Kind::Name && matches!(word, b"null" | b"optional" | b"one")
    });
    // The collection behind `each.value` or a `dynamic` block may hold anything.
    let iterates = |names: Vec<&str>| names[1] == "value" && !matches!(names[0], "var" | "local");
    names_null || value.traversals().iter().any(|it| iterates(it.names()))
}
