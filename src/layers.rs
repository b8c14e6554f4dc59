//! Holds the source to the table of layers in docs/architecture.md.

use std::path::{Path, PathBuf};

use self::Imports::{AllBut, Only};
use crate::text::pattern;

/// Each layer, from the bottom up, with what it may import of the layers before it.
const LAYERS: [(&str, Imports); 22] = [
    ("text", Only("")),
    ("memo", Only("")),
    ("sys", Only("")),
    ("version", Only("")),
    ("hcl", Only("")),
    ("git", Only("sys version")),
    ("config", AllBut("")),
    ("plan", Only("config version")),
    ("terragrunt", AllBut("")),
    ("invocation", AllBut("")),
    ("repository", AllBut("")),
    ("diagnostic", AllBut("")),
    ("schema", AllBut("")),
    ("policy", AllBut("")),
    ("edit", AllBut("diagnostic schema policy")),
    ("rewrite", AllBut("policy git sys")),
    ("terraform", AllBut("policy edit rewrite")),
    ("analysis", AllBut("terraform git sys")),
    ("engine", AllBut("")),
    ("report", AllBut("terraform")),
    ("commands", AllBut("")),
    ("cli", Only("commands report")),
];
const OPEN_TO_ALL: [&str; 2] = ["text", "memo"];

enum Imports {
    Only(&'static str),
    AllBut(&'static str),
}

fn may_import(layer: &str, imported: &str) -> bool {
    let position_of = |wanted| {
        let position = LAYERS.iter().position(|(name, _)| *name == wanted);
        position.unwrap_or_else(|| panic!("{wanted} is in no layer"))
    };
    if imported == layer || OPEN_TO_ALL.contains(&imported) {
        return true;
    }
    let is_among = |names: &str| names.split(' ').any(|name| name == imported);
    match LAYERS[position_of(layer)].1 {
        Only(names) => is_among(names),
        AllBut(names) => position_of(imported) < position_of(layer) && !is_among(names),
    }
}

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

/// The layers that some code names, as in `crate::config::Tool` or `crate::{sys, text}`.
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
        let is_in_a_layer = LAYERS.iter().any(|(layer, _)| *layer == file.layer);
        assert!(is_in_a_layer, "{} is in no layer", file.path.display());
        for imported in imported_layers(&file.code) {
            if !may_import(&file.layer, imported) {
                breaches.push(format!("{} imports {imported}", file.path.display()));
            }
        }
    }
    assert!(breaches.is_empty(), "{breaches:#?}");
}

#[test]
fn each_way_to_write_an_import_is_seen() {
    let code =
        "use crate::sys::files;\nuse crate::{\n  config::Tool,\n  report,\n};\ncrate::cli::main()";
    assert_eq!(imported_layers(code), ["sys", "config", "report", "cli"]);
}

#[test]
fn only_sys_knows_the_platform() {
    let platform =
        pattern!(r"std::os::|libc::|rustix::|signal_hook|cfg!?\([^)]*(unix|windows|target_)");
    assert_nowhere(|file| file.layer != "sys", platform);
}

#[test]
fn plans_analysis_and_rewrites_touch_neither_disk_nor_process() {
    let io = pattern!(
        r"\bfs::|std::process|std::env|\.(exists|is_dir|is_file|read_dir|canonicalize|metadata)\(\)"
    );
    assert_nowhere(
        |file| ["plan", "analysis", "rewrite"].contains(&file.layer.as_str()),
        io,
    );
}

/// The tests' own dependencies turn on all of regex's Unicode tables, so no other test sees such a
/// pattern fail as it does in a release.
#[test]
fn no_pattern_needs_a_unicode_table_that_a_release_lacks() {
    assert_nowhere(|_| true, pattern!(r"\(\?[a-z]*i[a-z]*[):]|\\[pP]\{"));
}
