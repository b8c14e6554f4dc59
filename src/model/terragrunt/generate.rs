//! The configuration files that Terragrunt writes into a unit's copy.

use std::path::Path;
use std::sync::Arc;

use super::config::Setting;
use super::value::{HOLE, Value};
use crate::hcl::{File, Item};
use crate::model::is_configuration;
use crate::text;

/// What Terragrunt does when the code has a file of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum IfExists {
    Overwrite,
    Skip,
    /// It overwrites only a file that it generated itself, or none.
    Fail,
}

#[derive(Clone, Debug)]
pub(super) struct GeneratedFile {
    pub file: Arc<File>,
    pub if_exists: IfExists,
}

pub(super) enum Generated {
    File(GeneratedFile),
    /// The block is disabled, or writes something that Terraform does not load.
    Nothing,
    Unknown,
}

/// What a `generate` block writes.
pub(super) fn from_block(block: &Setting, unit_dir: &Path) -> Generated {
    let contents = block.value.member("contents");
    match block.value.member("disable") {
        Value::Bool(true) => Generated::Nothing,
        Value::Bool(false) | Value::Null | Value::Failed => {
            generate(&block.value, &contents, block, unit_dir)
        }
        _ => generate(
            &block.value,
            &Value::either([contents, "".into()]),
            block,
            unit_dir,
        ),
    }
}

/// The `backend` block that `remote_state` writes. tfguard needs only its type.
pub(super) fn from_remote_state(remote_state: &Setting, unit_dir: &Path) -> Generated {
    let settings = remote_state.value.member("generate");
    let backend = text::hcl_string(&remote_state.value.member("backend").in_template());
    let contents = Value::Text(format!("terraform {{\n  backend {backend} {{}}\n}}\n"));
    match generate(&settings, &contents, remote_state, unit_dir) {
        // A backend requires no provider, so not knowing it hides none.
        Generated::Unknown => Generated::Nothing,
        known => known,
    }
}

fn generate(settings: &Value, contents: &Value, origin: &Setting, unit_dir: &Path) -> Generated {
    let path = settings.member("path");
    let Some(name) = path.text().map(|name| name.trim_start_matches("./")) else {
        return Generated::Unknown;
    };
    if name.contains('/') || !is_configuration(name.as_ref()) {
        return Generated::Nothing;
    }

    let mut versions = Vec::new();
    for alternative in contents.alternatives() {
        let bytes = alternative.in_template().into_bytes();
        let Ok(file) = File::parse_generated(&unit_dir.join(name), bytes, origin.location.clone())
        else {
            return Generated::Unknown;
        };
        versions.push(file);
    }
    // The longest shows the most. The others may differ from it, but not in what they require.
    versions.sort_by_key(|file| file.bytes.len());
    let file = versions
        .pop()
        .expect("a value has at least one alternative");
    let required = requirements(&file);
    if required.contains(HOLE) || versions.iter().any(|other| requirements(other) != required) {
        return Generated::Unknown;
    }
    let if_exists = match settings.member("if_exists").text() {
        Some("overwrite") => IfExists::Overwrite,
        Some("skip") => IfExists::Skip,
        _ => IfExists::Fail,
    };
    Generated::File(GeneratedFile { file, if_exists })
}

/// The text of all that says which versions a file asks for.
fn requirements(file: &Arc<File>) -> String {
    let settings = file.items().blocks("terraform").flat_map(Item::items);
    let provider_arguments = file.items().blocks("provider").flat_map(Item::items);
    let names_a_version = |item: &Item| item.is("required_providers") || item.is("version");
    let versions = settings.chain(provider_arguments).filter(names_a_version);
    let mut text: String = versions.map(|item| item.value().source()).collect();
    // The first label of a block tells its provider.
    if file
        .items()
        .any(|block| !block.is("variable") && block.label(0).contains(HOLE))
    {
        text.push(HOLE);
    }
    text
}
