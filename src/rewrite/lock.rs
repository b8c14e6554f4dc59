//! Edits to the dependency lock file.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use crate::config::{Lock, Locked, ProviderAddress};
use crate::edit::Edit;
use crate::edit::layout::{append_to_block, append_to_file, indent_at, remove};
use crate::hcl::{File, Span, Value};
use crate::text;

pub fn drop_entry(locked: &Locked) -> Edit {
    remove(&locked.location)
}

/// Puts a block that Terraform wrote elsewhere in the place of a provider's entry.
pub fn put_entry(lock: Option<&Lock>, path: &Path, address: &ProviderAddress, block: &str) -> Edit {
    let file = lock.map_or_else(
        || Arc::new(File::unparsed(path, Vec::new())),
        |lock| lock.file.clone(),
    );
    match lock.and_then(|lock| lock.providers.get(address)) {
        Some(locked) => Edit::replace(locked.location.clone(), block),
        None => append_to_file(&file, &format!("{block}\n")),
    }
}

/// Adds checksums to an entry where Terraform would sort them, so that `init` leaves the file alone.
pub fn add_hashes(locked: &Locked, new: &BTreeSet<String>) -> Vec<Edit> {
    if new.is_empty() {
        return Vec::new();
    }
    let Some(list) = locked.item().get("hashes") else {
        let attribute = format!("hashes = [\n{}]\n", hash_lines("  ", new));
        return append_to_block(locked.item(), &attribute);
    };
    let file = &locked.location.file;
    let recorded = list.elements().unwrap_or_default();
    let Some(&last) = recorded.last() else {
        let whole = format!("[\n{}  ]", hash_lines("    ", new));
        return vec![Edit::replace(list.location(), whole)];
    };

    let mut edits = Vec::new();
    let mut remaining = new.clone();
    for element in recorded {
        let later = remaining.split_off(element.string().unwrap_or_default().as_ref() as &str);
        let indent = indent_at(file, element.span.start());
        let lines: String = remaining
            .iter()
            .map(|hash| format!("{},\n{indent}", text::hcl_string(hash)))
            .collect();
        if !lines.is_empty() {
            edits.push(Edit::insert_before(&element.location(), lines));
        }
        remaining = later;
    }
    if !remaining.is_empty() {
        edits.push(append_hashes(list, last, &remaining));
    }
    edits
}

fn hash_lines(indent: &str, hashes: &BTreeSet<String>) -> String {
    let line = |hash: &String| format!("{indent}{},\n", text::hcl_string(hash));
    hashes.iter().map(line).collect()
}

fn append_hashes(list: Value, last: Value, hashes: &BTreeSet<String>) -> Edit {
    let file = list.location().file;
    let indent = indent_at(&file, last.span.start());
    let closing_line = file.line_around(list.span.end() - 1);
    let after_last = file.slice(Span::new(last.span.end(), list.span.end()));
    // Whole lines keep a comment beside the checksum that it speaks of.
    if after_last.starts_with(b",") && closing_line.start() > last.span.end() {
        return Edit::insert_before(&file.location(closing_line), hash_lines(indent, hashes));
    }
    let elements: String = hashes
        .iter()
        .map(|hash| format!(", {}", text::hcl_string(hash)))
        .collect();
    Edit::insert_after(&last.location(), elements)
}
