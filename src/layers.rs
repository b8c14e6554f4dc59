//! Holds the source to the table of layers in docs/architecture.md.

use std::path::{Path, PathBuf};

use crate::text::pattern;

/// Each layer with those that it may import. `text` is open to all.
const LAYERS: [(&str, &str); 14] = [
    ("text", ""),
    ("sys", ""),
    ("version", ""),
    ("hcl", ""),
    ("model", "sys version hcl"),
    ("schema", "sys version hcl model"),
    ("policy", "sys version hcl model schema"),
    ("edit", "sys version hcl model"),
    ("rewrite", "version hcl model schema edit"),
    ("terraform", "sys version hcl model schema"),
    ("analysis", "version hcl model schema policy edit rewrite"),
    (
        "report",
        "sys version hcl model schema policy edit rewrite analysis",
    ),
    (
        "commands",
        "sys version hcl model schema policy edit rewrite terraform analysis report",
    ),
    ("cli", "commands report"),
];

/// These tie the layers together, or exist only for tests.
const OUTSIDE_THE_LAYERS: [&str; 4] = ["lib", "main", "invariants", "layers"];

struct SourceFile {
    path: PathBuf,
    layer: String,
    /// Without comments and tests.
    code: String,
}

fn source_files() -> Vec<SourceFile> {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut files = Vec::new();
    for entry in ignore::Walk::new(&src) {
        let path = entry.unwrap().into_path();
        if path.extension() != Some("rs".as_ref()) || path.ends_with("tests.rs") {
            continue;
        }
        let relative = path.strip_prefix(&src).unwrap();
        let top = Path::new(relative.iter().next().unwrap());
        let layer = top.file_stem().unwrap().to_str().unwrap();
        if !OUTSIDE_THE_LAYERS.contains(&layer) {
            files.push(SourceFile {
                path: relative.into(),
                layer: layer.into(),
                code: product_code(&std::fs::read_to_string(&path).unwrap()),
            });
        }
    }
    files
}

fn product_code(text: &str) -> String {
    let (product, _) = text
        .split_once("#[cfg(test)]\nmod tests {")
        .unwrap_or((text, ""));
    pattern!(r"(?m)^\s*//.*").replace_all(product, "").into()
}

/// The layers that some code names, as in `crate::model::Tool` or `crate::{sys, text}`.
fn imported_layers(code: &str) -> Vec<&str> {
    let mut layers = Vec::new();
    for import in pattern!(r"crate::(\w+|\{[^;]*)").captures_iter(code) {
        let names = pattern!(r"\w+").find_iter(import.get(1).unwrap().as_str());
        layers.extend(names.map(|name| name.as_str()));
    }
    layers.retain(|name| LAYERS.iter().any(|(layer, _)| layer == name));
    layers
}

#[track_caller]
fn assert_nowhere(is_checked: impl Fn(&SourceFile) -> bool, forbidden: &regex::Regex) {
    let mut breaches = Vec::new();
    for file in source_files().into_iter().filter(is_checked) {
        for found in forbidden.find_iter(&file.code) {
            breaches.push(format!("{}: {}", file.path.display(), found.as_str()));
        }
    }
    assert!(breaches.is_empty(), "{breaches:#?}");
}

#[test]
fn each_layer_imports_only_what_it_may() {
    let mut breaches = Vec::new();
    for file in source_files() {
        let row = LAYERS.iter().find(|(layer, _)| *layer == file.layer);
        let (_, allowed) = row.unwrap_or_else(|| panic!("{} is in no layer", file.path.display()));
        for imported in imported_layers(&file.code) {
            let is_allowed = allowed.split(' ').any(|layer| layer == imported);
            if !is_allowed && imported != file.layer && imported != "text" {
                breaches.push(format!("{} imports {imported}", file.path.display()));
            }
        }
    }
    assert!(breaches.is_empty(), "{breaches:#?}");
}

#[test]
fn each_way_to_write_an_import_is_seen() {
    let code =
        "use crate::sys::git;\nuse crate::{\n  model::Tool,\n  report,\n};\ncrate::cli::main()";
    assert_eq!(imported_layers(code), ["sys", "model", "report", "cli"]);
}

#[test]
fn only_sys_knows_the_platform() {
    let platform =
        pattern!(r"std::os::|libc::|rustix::|signal_hook|cfg!?\([^)]*(unix|windows|target_)");
    assert_nowhere(|file| file.layer != "sys", platform);
}

#[test]
fn analysis_and_rewrites_touch_neither_disk_nor_process() {
    let io = pattern!(
        r"\bfs::|std::process|std::env|\.(exists|is_dir|is_file|read_dir|canonicalize|metadata)\(\)"
    );
    assert_nowhere(
        |file| file.layer == "analysis" || file.layer == "rewrite",
        io,
    );
}
