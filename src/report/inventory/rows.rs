//! The inventory as one table, with a row for each thing that a folder asks for.

use super::role_word;
use crate::analysis::inventory::{FolderEntry, Inventory};
use crate::report::markdown::{escaped, sentence};
use crate::text;

const HEADINGS: [&str; 9] = [
    "path",
    "role",
    "why",
    "kind",
    "name",
    "source",
    "constraint",
    "locked",
    "newest",
];

type Row = [String; HEADINGS.len()];

fn or_empty(value: Option<&impl ToString>) -> String {
    value.map(ToString::to_string).unwrap_or_default()
}

fn rows_of(folder: &FolderEntry) -> Vec<Row> {
    let row = |kind: &str, [name, source, constraint, locked, newest]: [String; 5]| {
        let path = text::relative_path(&folder.dir);
        [
            path,
            role_word(folder.kind).into(),
            folder.why.to_string(),
            kind.into(),
            name,
            source,
            constraint,
            locked,
            newest,
        ]
    };
    let none = String::new;
    // Every folder has this row, so that one which asks for nothing is listed too.
    let mut rows = vec![row(
        "terraform",
        [
            none(),
            none(),
            or_empty(folder.required_version.as_ref()),
            none(),
            none(),
        ],
    )];
    for provider in &folder.providers {
        let cells = [
            provider.address.name.clone(),
            provider.address.to_string(),
            provider.constraint.to_string(),
            or_empty(provider.locked.as_ref()),
            or_empty(provider.newest.as_ref()),
        ];
        rows.push(row("provider", cells));
    }
    for module in &folder.modules {
        let cells = [
            module.name.clone(),
            module.source.clone(),
            or_empty(module.version.as_ref()),
            or_empty(module.locked.as_ref()),
            or_empty(module.newest.as_ref()),
        ];
        rows.push(row("module", cells));
    }
    rows
}

/// A spreadsheet would run a cell that starts like a formula. An apostrophe makes it text.
fn as_spreadsheet_text(cell: &str) -> String {
    let cell = text::escape_controls(cell);
    if cell.trim_start().starts_with(['=', '+', '-', '@']) {
        return format!("'{cell}");
    }
    cell.into()
}

pub(super) fn csv(inventory: &Inventory) -> String {
    let write = || -> anyhow::Result<String> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(HEADINGS)?;
        for row in inventory.folders.iter().flat_map(rows_of) {
            writer.write_record(row.iter().map(|cell| as_spreadsheet_text(cell)))?;
        }
        Ok(String::from_utf8(writer.into_inner()?)?)
    };
    write().expect("writing text to memory cannot fail")
}

pub(super) fn markdown(inventory: &Inventory) -> String {
    let line = |cells: &[String]| format!("| {} |\n", cells.join(" | "));
    let mut page = line(&HEADINGS.map(String::from));
    page += &line(&HEADINGS.map(|_| "---".into()));
    for row in inventory.folders.iter().flat_map(rows_of) {
        page += &line(&row.map(|cell| escaped(&cell)));
    }
    for note in &inventory.notes {
        page += &format!("\n{}\n", sentence(note));
    }
    page
}
