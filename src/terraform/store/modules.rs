//! Gives a scratch copy its modules. What one copy has downloaded, the others get without a request.
//!
//! Terraform keeps a module whose folder exists and whose record in `modules.json` fits the call.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::Store;
use crate::config::{Announced, Manifest, ModuleSource, RemoteCall, Tree};
use crate::diagnostic::Diagnostic;
use crate::terraform::copier::copy_folder;
use crate::terraform::module_fetch::{
    complaint_in_full, fail_if_a_source_failed, is_a_missing_release, message_of,
};
use crate::terraform::{ScratchCopy, scratch_dir};

const MODULES: &str = ".terraform/modules";
const MANIFEST: &str = ".terraform/modules/modules.json";

/// What came of fetching a copy's modules.
#[derive(Default)]
pub struct ModuleDownloads {
    /// A release is listed, but its files are gone.
    pub missing_release: Option<(Diagnostic, String)>,
    /// The code does not load.
    pub errors: Vec<Diagnostic>,
    /// What was downloaded, whether or not Terraform recorded that.
    pub announced: Vec<Announced>,
}

/// One call's download, with those of the calls inside it. Keys and folders lack the call's own key.
struct Download {
    files: TempDir,
    records: Vec<Value>,
}

type Slot = Arc<Mutex<Option<Download>>>;

/// By a call's source and version, as they are written.
#[derive(Default)]
pub(super) struct SharedModules(Mutex<HashMap<String, Slot>>);

impl SharedModules {
    fn slot(&self, request: &str) -> Slot {
        let mut slots = self.0.lock().expect("no thread panicked");
        slots.entry(request.into()).or_default().clone()
    }
}

impl ScratchCopy {
    /// Makes these calls fetch their modules again, as Terraform's record of them may be wrong.
    pub fn discard_modules(&self, keys: &[String]) -> Result<()> {
        let mut records = Records::read(&self.dir);
        keys.iter().try_for_each(|key| records.discard(key))?;
        records.write()
    }
}

impl Store {
    /// A registry or a host that fails is an error, and says nothing about the release.
    pub fn install_modules(&self, copy: &ScratchCopy) -> Result<ModuleDownloads> {
        let mut records = Records::read(&copy.dir);
        let tree = copy.project().tree;
        if tree.nodes.len() == 1 && tree.is_complete() {
            return Ok(ModuleDownloads::default());
        }
        records.add_local_modules(&tree);

        // Every thread takes its slots in the same order, so none waits for one that waits for it.
        let missing = missing_calls(&tree);
        let slots: Vec<Slot> = missing.keys().map(|it| self.modules.slot(it)).collect();
        let mut unfilled = Vec::new();
        for (slot, keys) in slots.iter().zip(missing.values()) {
            let slot = slot.lock().expect("no thread panicked");
            match &*slot {
                Some(download) => keys.iter().try_for_each(|key| records.add(key, download))?,
                None => unfilled.push((slot, &keys[0])),
            }
        }
        records.write()?;
        if unfilled.is_empty() && records.cover(&copy.project().tree) {
            return Ok(ModuleDownloads::default());
        }

        let downloads = get(copy)?;
        let records = Records::read(&copy.dir);
        if downloads.errors.is_empty() && downloads.missing_release.is_none() {
            for (mut slot, key) in unfilled {
                *slot = records.download_of(key)?;
            }
        }
        Ok(downloads)
    }
}

/// The keys of the user's own calls that lack a download, by what they ask for.
fn missing_calls(tree: &Tree) -> BTreeMap<String, Vec<String>> {
    let is_missing = |call: &RemoteCall| call.is_own() && call.callee().is_none();
    let mut keys_by_request: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for call in tree.remote_calls().filter(is_missing) {
        if call.call.is_computed() {
            continue;
        }
        let version = call.wanted().constraint().unwrap_or_default();
        let request = format!("{} {version}", call.source.with_secrets());
        keys_by_request.entry(request).or_default().push(call.key());
    }
    keys_by_request
}

fn get(copy: &ScratchCopy) -> Result<ModuleDownloads> {
    let before = Manifest::read(&copy.dir.join(".terraform"), &[]);
    let outcome = copy.run(&["get"])?;
    let errors = outcome.errors();
    if let Some(missing) = errors.iter().find(|error| is_a_missing_release(error)) {
        return Ok(ModuleDownloads {
            missing_release: Some((missing.clone(), message_of(missing))),
            ..ModuleDownloads::default()
        });
    }
    fail_if_a_source_failed(&outcome)?;
    if outcome.status.success() {
        return Ok(ModuleDownloads::default());
    }
    ensure!(!errors.is_empty(), complaint_in_full(&outcome));
    Ok(ModuleDownloads {
        missing_release: None,
        errors,
        announced: Announced::all_in(&String::from_utf8_lossy(&outcome.stdout), &before),
    })
}

/// A copy's `modules.json`, by key.
struct Records {
    dir: PathBuf,
    by_key: BTreeMap<String, Value>,
}

/// What follows a call's key in its own key, or in that of a call inside it.
fn below<'a>(key: &'a str, call: &str) -> Option<&'a str> {
    let rest = key.strip_prefix(call)?;
    (rest.is_empty() || rest.starts_with('.')).then_some(rest)
}

fn field<'a>(record: &'a Value, name: &str) -> &'a str {
    record[name].as_str().unwrap_or_default()
}

impl Records {
    fn read(dir: &Path) -> Self {
        let bytes = fs_err::read(dir.join(MANIFEST)).unwrap_or_default();
        let manifest: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        let records = manifest["Modules"].as_array().into_iter().flatten();
        Self {
            dir: dir.into(),
            by_key: records
                .map(|it| (field(it, "Key").into(), it.clone()))
                .collect(),
        }
    }

    fn write(&self) -> Result<()> {
        fs_err::create_dir_all(self.dir.join(MODULES))?;
        let manifest = json!({ "Modules": self.by_key.values().collect::<Vec<_>>() });
        Ok(fs_err::write(
            self.dir.join(MANIFEST),
            manifest.to_string(),
        )?)
    }

    /// The folders of a call's download and of those inside it, each with the rest of its name.
    fn folders_of(&self, call: &str) -> Vec<(String, PathBuf)> {
        let entries = self.dir.join(MODULES).read_dir().into_iter().flatten();
        let mut folders = Vec::new();
        for entry in entries.flatten().filter(|entry| entry.path().is_dir()) {
            if let Some(rest) = below(&entry.file_name().to_string_lossy(), call) {
                folders.push((rest.into(), entry.path()));
            }
        }
        folders
    }

    fn discard(&mut self, call: &str) -> Result<()> {
        self.by_key.retain(|key, _| below(key, call).is_none());
        for (_, folder) in self.folders_of(call) {
            fs_err::remove_dir_all(folder)?;
        }
        Ok(())
    }

    /// Without the record of a local module, Terraform drops those of the calls inside it.
    fn add_local_modules(&mut self, tree: &Tree) {
        let root = json!({ "Key": "", "Source": "", "Dir": "." });
        self.by_key.insert(String::new(), root);
        for caller in tree.ids().filter(|id| !tree[*id].is_downloaded) {
            for call in &tree[caller].module.calls {
                let (ModuleSource::Local(source), Some(callee)) =
                    (&call.source, tree.callee(caller, &call.name))
                else {
                    continue;
                };
                let key = tree.key_of(caller, call);
                let dir = pathdiff::diff_paths(tree[callee].module.dir(), &self.dir);
                let record = json!({ "Key": key, "Source": as_recorded(source), "Dir": dir });
                self.by_key.insert(key, record);
            }
        }
    }

    /// Whether `get` would find nothing to do. A folder that is called twice has a key for each call.
    fn cover(&self, tree: &Tree) -> bool {
        let calls = || tree.nodes.iter().flat_map(|node| &node.module.calls);
        tree.is_complete()
            && tree.test_files.is_empty()
            && calls().count() + 1 == tree.nodes.len()
            && tree
                .nodes
                .iter()
                .all(|it| self.by_key.contains_key(&it.key))
    }

    fn download_of(&self, call: &str) -> Result<Option<Download>> {
        let start = format!("{MODULES}/{call}");
        let mut records = Vec::new();
        for (key, record) in &self.by_key {
            let Some(rest_of_key) = below(key, call) else {
                continue;
            };
            let Some(rest_of_dir) = field(record, "Dir").strip_prefix(&start) else {
                return Ok(None);
            };
            let mut shared = record.clone();
            shared["Key"] = rest_of_key.into();
            shared["Dir"] = rest_of_dir.into();
            records.push(shared);
        }
        let files = scratch_dir()?;
        for (rest, folder) in self.folders_of(call) {
            copy_folder(&folder, &files.path().join(format!("call{rest}")))?;
        }
        Ok(Some(Download { files, records }))
    }

    fn add(&mut self, call: &str, download: &Download) -> Result<()> {
        self.discard(call)?;
        for folder in fs_err::read_dir(download.files.path())? {
            let folder = folder?;
            let name = folder
                .file_name()
                .to_string_lossy()
                .replacen("call", call, 1);
            copy_folder(&folder.path(), &self.dir.join(MODULES).join(name))?;
        }
        for shared in &download.records {
            let key = format!("{call}{}", field(shared, "Key"));
            let mut record = shared.clone();
            record["Key"] = key.clone().into();
            record["Dir"] = format!("{MODULES}/{call}{}", field(shared, "Dir")).into();
            self.by_key.insert(key, record);
        }
        Ok(())
    }
}

/// Terraform records a local source in its shortest form.
fn as_recorded(source: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in source.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    match parts[..] {
        [".."] => "../".into(),
        ["..", ..] => parts.join("/"),
        _ => format!("./{}", parts.join("/")),
    }
}
