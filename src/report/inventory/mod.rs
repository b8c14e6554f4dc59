//! The inventory in every format of `tfguard list`.

mod rows;
mod screen;
mod table;

use serde_json::{Value, json};

use crate::analysis::inventory::{FolderEntry, FolderKind, Inventory, ModuleEntry, ProviderEntry};
use crate::hcl::Location;
use crate::text;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// A summary that fits one screen
    #[default]
    Text,
    Json,
    Csv,
    Markdown,
}

pub fn render(inventory: &Inventory, format: Format) -> String {
    match format {
        Format::Text => screen::render(inventory),
        Format::Json => format!("{:#}\n", as_json(inventory)),
        Format::Csv => rows::csv(inventory),
        Format::Markdown => rows::markdown(inventory),
    }
}

fn role_word(kind: FolderKind) -> &'static str {
    match kind {
        FolderKind::Root => "root",
        FolderKind::Unit => "unit",
        FolderKind::Reusable => "reusable",
    }
}

/// `docs/reports.md` is its contract.
fn as_json(inventory: &Inventory) -> Value {
    json!({
        "version": 1,
        "folders": inventory.folders.iter().map(folder).collect::<Value>(),
        "notes": inventory.notes,
    })
}

fn folder(folder: &FolderEntry) -> Value {
    json!({
        "path": text::relative_path(&folder.dir),
        "role": role_word(folder.kind),
        "why": folder.why.to_string(),
        "lock_file": folder.has_lock_file,
        "required_version": folder.required_version,
        "providers": folder.providers.iter().map(provider).collect::<Value>(),
        "modules": folder.modules.iter().map(module).collect::<Value>(),
    })
}

fn provider(provider: &ProviderEntry) -> Value {
    let constraint = Some(&provider.constraint).filter(|constraint| !constraint.is_open());
    let obstacles = provider.next_major.iter().flat_map(|next| &next.obstacles);
    json!({
        "provider": provider.address.to_string(),
        "constraint": constraint.map(ToString::to_string),
        "locked": provider.locked.as_ref().map(ToString::to_string),
        "newest": provider.newest.as_ref().map(ToString::to_string),
        "newest_in_major": provider.newest_in_major.as_ref().map(ToString::to_string),
        "written_at": provider.written_at.as_ref().map(place),
        "obstacles": obstacles.collect::<Vec<_>>(),
    })
}

fn module(module: &ModuleEntry) -> Value {
    json!({
        "name": module.name,
        "source": module.source,
        "version": module.version,
        "written_at": module.written_at.as_ref().map(place),
        "locked": module.locked,
        "newest": module.newest.as_ref().map(ToString::to_string),
        "newest_in_major": module.newest_in_major.as_ref().map(ToString::to_string),
    })
}

fn place(location: &Location) -> String {
    format!(
        "{}:{}",
        text::relative_path(&location.file.path),
        location.line()
    )
}
