//! The modules that Terraform has downloaded, by its record and by what it has just printed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::module_lock::{Checkout, is_within};
use super::{Call, CallVersion, ModuleSource, RemoteSource, Tool, normalize};
use crate::hcl::read_bytes;
use crate::text::pattern;
use crate::version::{Tag, Version, parse_tolerantly};

const MANIFEST: &str = "modules.json";
/// A copy of the whole folder writes the record and the files in any order, but close together.
const COPYING_TIME: Duration = Duration::from_millis(20);

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(rename_all = "PascalCase")]
struct Record {
    key: String,
    source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<String>,
    /// The module's folder, which may be relative to the root.
    dir: PathBuf,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(rename_all = "PascalCase")]
struct Stored {
    modules: Vec<Record>,
}

/// A download that a run announced. Terraform 1.15 records none of them if a module fails to load.
#[derive(Clone, Debug)]
pub struct Announced {
    pub key: String,
    pub version: Option<Version>,
    /// What was downloaded before that run.
    replaced: Option<Version>,
}

impl Announced {
    /// Most releases of Terraform overwrite the record, so only a look before the run tells what was there.
    pub fn all_in(output: &str, before: &Manifest) -> Vec<Self> {
        let line = pattern!(r"Downloading \S+ (?:(v?[0-9]\S*) )?for ([\w-]+(?:\.[\w-]+)*)\.\.\.");
        let announced = line.captures_iter(output).map(|found| Self {
            key: found[2].into(),
            version: found
                .get(1)
                .and_then(|text| parse_tolerantly(text.as_str())),
            replaced: before.get(&found[2]).and_then(Download::release),
        });
        announced.collect()
    }
}

/// The copy of one call's package.
#[derive(Clone, Debug)]
pub struct Download {
    /// The release, for a module from a registry.
    pub version: Option<Version>,
    /// Another release that this folder held before the last run.
    pub earlier_version: Option<Version>,
    /// The folder of the whole package.
    pub package_dir: PathBuf,
    /// What Terraform made of the call's source. `None` if that is local, or the last run fetched it.
    pub source: Option<RemoteSource>,
    /// `None` if the last run fetched it.
    record: Option<Record>,
}

/// By key, as in `network.subnets`.
#[derive(Clone, Debug, Default)]
pub struct Manifest(HashMap<String, Download>);

impl Manifest {
    /// A manifest that cannot be read records nothing, and `get` rewrites it.
    pub fn read(data_dir: &Path, announced: &[Announced]) -> Self {
        let folder = data_dir.join("modules");
        let path = folder.join(MANIFEST);
        let mut bytes = Vec::new();
        // Most folders have none, and this is the cheapest way to tell.
        if path.exists() {
            bytes = read_bytes(&path).unwrap_or_default();
        }
        let stored: Stored = serde_json::from_slice(&bytes).unwrap_or_default();
        let mut downloads = HashMap::new();
        for record in stored.modules {
            // The root has the empty key, and a key with a slash would lead out of the folder.
            if !record.key.starts_with(|c: char| c != '.') || record.key.contains(['/', '\\']) {
                continue;
            }
            downloads.insert(record.key.clone(), Download::recorded(&folder, record));
        }
        for fetched in announced {
            let replaced = fetched.replaced.clone();
            let download = Download {
                version: fetched.version.clone(),
                earlier_version: replaced.filter(|old| Some(old) != fetched.version.as_ref()),
                package_dir: folder.join(&fetched.key),
                source: None,
                record: None,
            };
            downloads.insert(fetched.key.clone(), download);
        }
        Self(downloads)
    }

    pub fn get(&self, key: &str) -> Option<&Download> {
        self.0.get(key)
    }

    pub fn all(&self) -> impl Iterator<Item = (&String, &Download)> {
        self.0.iter()
    }

    /// Notes a module as Terraform would have. `dir` is what `path.module` will be.
    pub fn record(
        &mut self,
        data_dir: &Path,
        key: &str,
        source: &str,
        version: Option<&Version>,
        dir: &Path,
    ) {
        let record = Record {
            key: key.into(),
            source: source.into(),
            version: version.map(Version::to_string),
            dir: dir.into(),
        };
        let download = Download::recorded(&data_dir.join("modules"), record);
        self.0.insert(key.into(), download);
    }

    /// Drops the records of a module and of all that it calls.
    pub fn forget(&mut self, key: &str) {
        self.0.retain(|other, _| !is_within(other, key));
    }

    pub fn save(&self, data_dir: &Path) -> std::io::Result<()> {
        let root = Record {
            dir: ".".into(),
            ..Record::default()
        };
        let mut modules = vec![root];
        modules.extend(self.0.values().filter_map(|copy| copy.record.clone()));
        modules.sort_by(|a, b| a.key.cmp(&b.key));
        let path = data_dir.join("modules").join(MANIFEST);
        let staged = path.with_file_name(format!(".{MANIFEST}"));
        fs_err::write(&staged, serde_json::to_vec(&Stored { modules })?)?;
        fs_err::rename(staged, path)
    }

    /// Deletes one download, so that the next `init` fetches that module, and no other, again.
    pub fn discard(&self, key: &str) -> std::io::Result<()> {
        match self.get(key) {
            Some(download) if download.package_dir.is_dir() => {
                std::fs::remove_dir_all(&download.package_dir)
            }
            _ => Ok(()),
        }
    }

    /// Whether this tool's own registry is in the record, which tells that it ran here.
    pub fn comes_from(&self, tool: Tool) -> bool {
        let mut records = self.0.values().filter_map(|copy| copy.record.as_ref());
        records.any(|record| record.source.starts_with(tool.host()))
    }
}

impl Download {
    fn recorded(folder: &Path, record: Record) -> Self {
        Self {
            version: record.version.as_deref().and_then(parse_tolerantly),
            earlier_version: None,
            package_dir: folder.join(&record.key),
            source: ModuleSource::parse(record.source.clone()).remote().cloned(),
            record: Some(record),
        }
    }

    /// The source and the module's folder, as Terraform's record has them.
    pub fn as_recorded(&self) -> Option<(&str, &Path)> {
        let record = self.record.as_ref()?;
        Some((&record.source, &record.dir))
    }

    /// The module's folder within the package. `None` if the record leads out of it.
    pub fn subfolder(&self, working_dir: &Path) -> Option<String> {
        let dir = normalize(&working_dir.join(&self.record.as_ref()?.dir));
        let inside = dir.strip_prefix(normalize(&self.package_dir)).ok()?;
        Some(inside.to_string_lossy().replace('\\', "/"))
    }

    /// Whether the last run fetched it.
    pub fn is_fresh(&self) -> bool {
        self.record.is_none()
    }

    /// Its version, or that of the tag in its source.
    pub(super) fn release(&self) -> Option<Version> {
        if self.version.is_some() {
            return self.version.clone();
        }
        Some(Tag::parse(self.source.as_ref()?.revision()?)?.version)
    }

    /// The module's folder, which may be relative to the root.
    pub(super) fn dir(&self, call: &Call) -> PathBuf {
        match (&self.record, call.source.remote()) {
            (Some(record), _) => record.dir.clone(),
            (None, Some(source)) => self.package_dir.join(&source.subdir),
            (None, None) => self.package_dir.clone(),
        }
    }

    pub fn commit(&self) -> Option<String> {
        Checkout::in_dir(&self.package_dir).commit
    }

    /// Whether Terraform keeps this copy for the call, or fetches it again.
    pub fn answers(&self, call: &Call, tool: Tool) -> bool {
        let Some(record) = &self.record else {
            return true;
        };
        let Some(source) = call.source.remote() else {
            return false;
        };
        if !source.is_recorded_as(&record.source, tool) {
            return false;
        }
        match (&call.version, &self.version) {
            (CallVersion::Written(wanted), Some(version)) => wanted.constraint.keeps(version),
            (CallVersion::Unknown, Some(_)) => false,
            (CallVersion::Absent, _) | (_, None) => true,
        }
    }

    /// Whether a run replaced the files and failed before it recorded that. The version is then wrong.
    pub fn is_newer_than_its_record(&self) -> bool {
        let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
        let manifest = self.package_dir.with_file_name(MANIFEST);
        match (modified(&self.package_dir), modified(&manifest)) {
            (Some(files), Some(record)) => !self.is_fresh() && files > record + COPYING_TIME,
            _ => false,
        }
    }
}
