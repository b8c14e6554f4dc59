//! Terraform 1.15 fetches nothing below a call whose arguments do not fit. These edits, for a
//! scratch copy only, make every call fit, so that a new release can be read in full.

use super::entries::Holder;
use super::evaluate::CALL_ARGUMENTS;
use crate::config::{Module, RemoteCall, Tree};
use crate::edit::Edit;
use crate::hcl::Item;
use crate::text::hcl_string;

/// Each call of a download passes null for the required inputs, and nothing else.
pub fn loadable_calls(tree: &Tree) -> Vec<Edit> {
    let loadable = |call: RemoteCall| {
        let block = call.call.item();
        let is_written = call.is_own() && block.file.generated_at.is_none();
        let callee = call.callee().filter(|_| is_written)?;
        let body = body(block, &tree[callee].module);
        Some(Edit::replace(block.value().location(), body))
    };
    tree.remote_calls().filter_map(loadable).collect()
}

fn body(block: Item, callee: &Module) -> String {
    let mut arguments = Vec::new();
    for entry in Holder::of_block(block).entries() {
        if CALL_ARGUMENTS.contains(&&*entry.key.key()) {
            arguments.push((entry.key.key(), entry.value.source()));
        }
    }
    for variable in callee.blocks("variable") {
        let name = variable.label(0);
        let is_there = arguments.iter().any(|(known, _)| *known == name);
        if variable.get("default").is_none() && !is_there {
            arguments.push((name, "null".into()));
        }
    }
    let arguments = arguments.iter();
    if block.file.is_json {
        let members = arguments.map(|(name, value)| format!("{}: {value}", hcl_string(name)));
        return format!("{{{}}}", Vec::from_iter(members).join(", "));
    }
    let lines = arguments.map(|(name, value)| format!("{name} = {value}\n"));
    format!("{{\n{}}}", String::from_iter(lines))
}
