//! Cuts a root module down to what reaches its state, so that no provider or module is in the way.

use serde_json::Value;

use super::Replacement;
use crate::config::{Backend, Module};
use crate::hcl::{File, Item};

/// Blocks inside `terraform` that lead to the state.
pub(super) const BACKEND: &[&str] = &["backend", "cloud", "encryption"];
/// Those that are needed to read a state's file.
pub(super) const ENCRYPTION: &[&str] = &["encryption"];

fn push_block(code: &mut Vec<u8>, block: Item) {
    code.extend(block.file.slice(block.whole().span));
    code.push(b'\n');
}

fn cut_native(file: &std::sync::Arc<File>, settings: &[&str], others: &[&str]) -> Vec<u8> {
    let mut code = Vec::new();
    for block in file.items() {
        if others.contains(&&*block.name()) {
            push_block(&mut code, block);
        }
        if !block.is("terraform") {
            continue;
        }
        code.extend(b"terraform {\n");
        for setting in block.items() {
            if settings.contains(&&*setting.name()) {
                push_block(&mut code, setting);
            }
        }
        code.extend(b"}\n");
    }
    code
}

/// In JSON, a block's body is an object or a list of objects.
fn bodies(value: &mut Value) -> Vec<&mut serde_json::Map<String, Value>> {
    match value {
        Value::Object(body) => vec![body],
        Value::Array(list) => list.iter_mut().flat_map(bodies).collect(),
        _ => Vec::new(),
    }
}

fn cut_json(file: &File, settings: &[&str], others: &[&str]) -> Vec<u8> {
    let text = encoding_rs::UTF_8.decode(&file.bytes).0;
    let mut json = serde_json::from_str(&text).unwrap_or(serde_json::json!({}));
    for top in bodies(&mut json) {
        top.retain(|name, _| name == "terraform" || others.contains(&name.as_str()));
        for terraform in top.get_mut("terraform").into_iter().flat_map(bodies) {
            terraform.retain(|name, _| settings.contains(&name.as_str()));
        }
    }
    json.to_string().into()
}

/// The module's files with only these settings left, and the variables that they may use.
/// Each keeps its name, so override files still override.
pub(super) fn only(settings: &[&str], module: &Module) -> Vec<Replacement> {
    let mut others: &[&str] = &[];
    if Backend::uses_variables(module) {
        others = &["variable", "locals"];
    }
    let mut files = Vec::new();
    for file in &module.files {
        let code = if file.is_json {
            cut_json(file, settings, others)
        } else {
            cut_native(file, settings, others)
        };
        files.push((file.path.file_name().unwrap_or_default().into(), code));
    }
    files
}
