//! Schemas in the user's cache folder, by address and version, with a table for each provider.
//!
//! Files are renamed into place, so runs need no lock, and each starts with a checksum, so a
//! damaged one counts as missing.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, RwLock};

use sha2::{Digest, Sha256};

use super::{Column, Origin, Schema, Table, tabulate};
use crate::config::{ProviderAddress, Tool};
use crate::hcl::read_bytes;
use crate::sys;
use crate::version::{Version, parse_version};

const TABLE_FILE: &str = "table";
/// Bounds the time to make a table, and its size.
const MAX_RELEASES: usize = 16;

/// `check` asks for each root, and should read each table once.
static TABLES: LazyLock<RwLock<HashMap<String, Option<Arc<Table>>>>> =
    LazyLock::new(RwLock::default);

fn folder(address: &ProviderAddress, tool: Tool) -> Option<PathBuf> {
    // The number changes with the format of the files.
    let schemas = sys::cache_dir()?.join("schemas-2");
    Some(schemas.join(address.in_full(tool).replace(':', "_")))
}

fn read_checked(path: &Path) -> Option<Vec<u8>> {
    let mut bytes = read_bytes(path).ok()?;
    let (checksum, contents) = bytes.split_at_checked(Sha256::output_size())?;
    if *checksum != Sha256::digest(contents)[..] {
        tracing::debug!(path = %path.display(), "ignoring a damaged file in the cache");
        return None;
    }
    bytes.drain(..Sha256::output_size());
    Some(bytes)
}

fn write_checked(folder: &Path, name: &str, contents: &[u8]) -> std::io::Result<()> {
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&Sha256::digest(contents))?;
    file.write_all(contents)?;
    file.persist(folder.join(name))?;
    Ok(())
}

fn read_schema(folder: &Path, version: &Version) -> Option<Schema> {
    let json = read_checked(&folder.join(version.to_string()))?;
    let types = serde_json::from_slice(&json).ok()?;
    Some(Schema { types })
}

fn read_table(folder: &Path) -> Option<Table> {
    Table::parse(read_checked(&folder.join(TABLE_FILE))?.into())
}

pub fn schema(address: &ProviderAddress, tool: Tool, version: &Version) -> Option<Schema> {
    read_schema(&folder(address, tool)?, version)
}

/// What differs between the cached releases of a provider.
pub(super) fn table(address: &ProviderAddress, tool: Tool) -> Option<Arc<Table>> {
    let key = address.in_full(tool);
    if let Some(known) = TABLES.read().ok()?.get(&key) {
        return known.clone();
    }
    let mut tables = TABLES.write().ok()?;
    let read = || read_table(&folder(address, tool)?).map(Arc::new);
    tables.entry(key).or_insert_with(read).clone()
}

/// A cache that cannot be written only costs time, so this does not fail.
pub fn store(address: &ProviderAddress, tool: Tool, version: &Version, schema: &Schema) {
    let Some(folder) = folder(address, tool) else {
        return;
    };
    let json = serde_json::to_vec(&schema.types).map_err(std::io::Error::from);
    let written = json.and_then(|json| write_checked(&folder, &version.to_string(), &json));
    if let Err(error) = written {
        tracing::debug!(%address, %version, %error, "cannot cache the schema");
    }
}

/// Brings a provider's table in line with its cached schemas.
pub fn refresh_table(address: &ProviderAddress, tool: Tool) {
    let Some(folder) = folder(address, tool) else {
        return;
    };
    let versions = latest_versions(&folder);
    if versions.len() < 2 || read_table(&folder).is_some_and(|it| it.releases() == versions) {
        return;
    }
    let mut columns = Vec::new();
    for version in versions {
        if let Some(schema) = read_schema(&folder, &version) {
            columns.push(Column {
                version,
                origin: Origin::Measured,
                schema,
            });
        }
    }
    if let Err(error) = write_checked(&folder, TABLE_FILE, tabulate(&columns).as_bytes()) {
        tracing::debug!(%address, %error, "cannot cache the table");
    }
    if let Ok(mut tables) = TABLES.write() {
        tables.remove(&address.in_full(tool));
    }
}

/// The releases that were cached last, in ascending order.
fn latest_versions(folder: &Path) -> Vec<Version> {
    let mut cached = Vec::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if let Some(version) = parse_version(&entry.file_name().to_string_lossy())
            && let Ok(written) = entry.metadata().and_then(|file| file.modified())
        {
            cached.push((Reverse(written), version));
        }
    }
    cached.sort();
    cached.truncate(MAX_RELEASES);
    let mut versions: Vec<Version> = cached.into_iter().map(|(_, version)| version).collect();
    versions.sort();
    versions
}
