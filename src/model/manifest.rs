//! Terraform's record of the modules that it has downloaded.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::Call;
use crate::hcl::read_bytes;
use crate::version::{Constraint, parse_version};

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct Record {
    key: String,
    source: String,
    version: Option<String>,
    pub dir: PathBuf,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Manifest {
    modules: Vec<Record>,
}

/// The records by key. A manifest that cannot be read records nothing, and `get` rewrites it.
pub(super) fn read(data_dir: &Path) -> HashMap<String, Record> {
    let bytes = read_bytes(&data_dir.join("modules/modules.json")).unwrap_or_default();
    let manifest: Manifest = serde_json::from_slice(&bytes).unwrap_or_default();
    manifest
        .modules
        .into_iter()
        .map(|record| (record.key.clone(), record))
        .collect()
}

impl Record {
    /// Whether the copy on disk is what the call asks for today.
    pub fn answers(&self, call: &Call) -> bool {
        let version_fits = match (
            &call.version,
            self.version.as_deref().and_then(parse_version),
        ) {
            (Some(Some(wanted)), Some(version)) => {
                Constraint::parse_loosely(wanted).is_some_and(|wanted| wanted.allows(&version))
            }
            (wanted, _) => wanted.is_none(),
        };
        version_fits && call.source.is_recorded_as(&self.source)
    }
}
