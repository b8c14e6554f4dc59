//! Whether an argument may be null. A null argument is as good as none to most releases.

use std::collections::HashSet;

use crate::hcl::{Item, Kind, Value};
use crate::model::{ModuleId, Tree};

pub(super) fn may_be_null(tree: &Tree, module: ModuleId, value: Value) -> bool {
    // Each name is followed once, so that locals which refer to each other end the search.
    let mut followed = HashSet::new();
    let mut open = vec![(module, value)];
    while let Some((module, value)) = open.pop() {
        if yields_null(value) {
            return true;
        }
        for traversal in value.traversals() {
            let names = traversal.names();
            if !followed.insert((module, names[0], names[1])) {
                continue;
            }
            match names[0] {
                "local" => open.extend(local(tree, module, names[1])),
                "var" => open.extend(variable(tree, module, names[1])),
                "module" => open.extend(outputs(tree, module, &names)),
                // The collection that these come from may hold anything.
                _ if names[1] == "value" => return true,
                _ => {}
            }
        }
    }
    false
}

/// `optional` in a variable's type gives null, and so does `one` of nothing.
fn yields_null(value: Value) -> bool {
    value.tokens().any(|token| {
        let word = value.file.slice(token.span);
        token.kind == Kind::Name && matches!(word, b"null" | b"optional" | b"one")
    })
}

fn local<'a>(tree: &'a Tree, module: ModuleId, name: &str) -> Option<(ModuleId, Value<'a>)> {
    let mut blocks = tree[module].module.blocks("locals");
    let value = blocks.find_map(|locals| locals.get(name))?;
    Some((module, value))
}

/// A variable's default and type, and what the module's callers give it.
fn variable<'a>(tree: &'a Tree, module: ModuleId, name: &str) -> Vec<(ModuleId, Value<'a>)> {
    let mut sources = Vec::new();
    let declarations = tree[module].module.blocks("variable");
    for declaration in declarations.filter(|block| block.label(0) == name) {
        sources.extend(declaration.get("default").map(|value| (module, value)));
        sources.extend(declaration.get("type").map(|value| (module, value)));
    }
    for caller in tree.ids() {
        for call in &tree[caller].module.calls {
            if tree.callee(caller, &call.name) == Some(module) {
                sources.extend(call.item().get(name).map(|value| (caller, value)));
            }
        }
    }
    sources
}

/// `names` starts with `module` and the call's name.
fn outputs<'a>(tree: &'a Tree, caller: ModuleId, names: &[&str]) -> Vec<(ModuleId, Value<'a>)> {
    let Some(callee) = tree.callee(caller, names[1]) else {
        return Vec::new();
    };
    let is_read = |output: &Item| names.get(2).is_none_or(|name| output.label(0) == *name);
    let outputs = tree[callee].module.blocks("output").filter(is_read);
    outputs
        .filter_map(|output| Some((callee, output.get("value")?)))
        .collect()
}
