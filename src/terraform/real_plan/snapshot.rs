//! Decides whether a root's state may be read, and reads it once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::Result;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::backend::{self, Pulled, Unreachable};
use super::setting::Setting;
use super::unit::Rendered;
use super::{NotPlanned, Root};
use crate::config::{Backend, BackendSettings, DEFAULT_WORKSPACE, State};
use crate::git;
use crate::sys::environment;
use crate::text::pattern;

/// These store an empty state for any workspace that is asked for.
const CREATING_BACKENDS: [&str; 3] = ["azurerm", "gcs", "kubernetes"];

/// A root's state as it was at one moment, with all else that its plans need.
pub struct Snapshot {
    /// In plain text. It is empty if there is no state.
    pub bytes: Vec<u8>,
    /// The instances of `resource` blocks.
    pub resource_count: usize,
    /// They share the root's code and lock file.
    pub other_workspaces: Vec<String>,
    pub(super) setting: Setting,
}

/// The backends that have failed in a way that another root would wait for again, with the complaint.
#[derive(Default)]
pub struct DeadBackends(Mutex<HashMap<String, String>>);

#[derive(Deserialize)]
struct Stored {
    resources: Vec<StoredResource>,
}

#[derive(Deserialize)]
struct StoredResource {
    mode: String,
    #[serde(default)]
    instances: Vec<IgnoredAny>,
}

/// `None` for a state that is encrypted, old or damaged.
fn count_resources(state: &[u8]) -> Option<usize> {
    if state.trim_ascii().is_empty() {
        return Some(0);
    }
    let stored: Stored = serde_json::from_slice(state).ok()?;
    let managed = stored.resources.iter().filter(|it| it.mode == "managed");
    Some(managed.map(|resource| resource.instances.len()).sum())
}

impl Root {
    /// What the user's own `init` recorded of the backend. One that came with the checkout does not count.
    fn backend_record(&self) -> Option<Vec<u8>> {
        BackendSettings::recorded_in(&self.data_dir)?;
        let top_of_cache = self
            .data_dir
            .ancestors()
            .find(|dir| dir.ends_with(".terragrunt-cache"));
        if git::is_tracked(top_of_cache.unwrap_or(&self.data_dir)) {
            return None;
        }
        std::fs::read(self.data_dir.join("terraform.tfstate")).ok()
    }

    /// Why Terragrunt is not asked about a unit whose backend the user has not set up.
    fn obstacle_to_rendering(&self) -> Option<NotPlanned> {
        let unit = self.unit.as_ref()?;
        let reads_others = unit.read_files.iter().any(|path| {
            let text = std::fs::read_to_string(path).unwrap_or_default();
            pattern!(r#"\bdependency\s*""#).is_match(&text)
        });
        let has_run = self.data_dir.exists() || self.working_dir.join("terraform.tfstate").exists();
        match self.module.backend_block() {
            Some(block) if block.label(0) == "local" && !reads_others => None,
            None if has_run && !git::is_tracked(&self.dir.join(".terragrunt-cache")) => None,
            None if unit.gaps.is_empty() && !self.module.files.is_empty() => {
                Some(NotPlanned::NothingExists {
                    other_workspaces: Vec::new(),
                })
            }
            _ => Some(NotPlanned::FreshCheckout),
        }
    }

    /// Of the selected workspace, unless `other_workspace` names one. It reaches a backend only if
    /// the user has set that up, or if `may_set_up`.
    pub fn snapshot(
        &self,
        other_workspace: Option<&str>,
        may_set_up: bool,
        dead: &DeadBackends,
    ) -> Result<Snapshot, NotPlanned> {
        if self.is_stack {
            return Err(NotPlanned::Stack);
        }
        let record = self.backend_record();
        let may_reach_out = may_set_up || record.is_some();
        let mut unit = Rendered::default();
        if self.unit.is_some() {
            if let Some(obstacle) = self.obstacle_to_rendering().filter(|_| !may_reach_out) {
                return Err(obstacle);
            }
            let is_set_up = self.data_dir.exists();
            unit = Rendered::of(self, is_set_up)
                .map_err(|error| NotPlanned::UnitUnread(error.to_string()))?;
        }
        let mut setting = Setting::new(self, unit);
        if setting.backend_module.may_run_remotely() {
            return Err(NotPlanned::RemoteRuns);
        }
        let mut file = setting.local_file(self);
        if let Some(workspace) = other_workspace {
            setting.workspace = workspace.into();
            file = file.and_then(|_| self.file_of(workspace, &setting));
        }
        let pulled = match file {
            Some(file) => Ok(Pulled::File(file)),
            None if may_reach_out => self.pull(&setting, record, dead),
            None => return Err(NotPlanned::FreshCheckout),
        };
        let snapshot = pulled.and_then(|pulled| self.read(pulled, setting));
        snapshot.map_err(|error| NotPlanned::StateUnread(format!("{error:#}")))
    }

    fn pull(
        &self,
        setting: &Setting,
        record: Option<Vec<u8>>,
        dead: &DeadBackends,
    ) -> Result<Pulled> {
        let is_named_anew =
            setting.unit.backend.is_some() || !setting.init_arguments.for_backend().is_empty();
        let record = record.as_deref().filter(|_| !is_named_anew);
        let key = setting.backend_key(record);
        let known = || dead.0.lock().expect("no thread panicked");
        if let Some(complaint) = known().get(&key) {
            anyhow::bail!("its backend has just failed for another root: {complaint}");
        }
        backend::pull(self, setting, record).inspect_err(|error| {
            if error.is::<Unreachable>() {
                known().insert(key, error.to_string());
            }
        })
    }

    fn read(&self, pulled: Pulled, setting: Setting) -> Result<Snapshot> {
        let (mut bytes, mut workspaces) = match pulled {
            Pulled::State { bytes, workspaces } => (bytes, workspaces),
            Pulled::File(file) => (State::bytes_at(&file)?, self.local_workspaces(&setting)),
        };
        if count_resources(&bytes).is_none() {
            bytes = backend::decode(self, &setting, &bytes)?;
        }
        let backend = setting.backend_module.backend_block();
        let creates_a_default =
            backend.is_some_and(|it| CREATING_BACKENDS.contains(&&*it.label(0)));
        workspaces.retain(|name| *name != setting.workspace);
        // Every backend lists the default workspace, whether or not it has a state.
        workspaces.retain(|name| name != DEFAULT_WORKSPACE || !creates_a_default);
        Ok(Snapshot {
            resource_count: count_resources(&bytes)
                .ok_or(anyhow::anyhow!("its format is unknown"))?,
            bytes,
            other_workspaces: workspaces,
            setting,
        })
    }

    /// Where a local backend keeps the state of a workspace.
    fn file_of(&self, workspace: &str, setting: &Setting) -> Option<PathBuf> {
        let module = &setting.backend_module;
        let file = Backend::in_workspace(module, &self.data_dir, workspace).into_file()?;
        // A unit's relative path starts in Terragrunt's copy, and not in the source.
        let relative = file.strip_prefix(module.dir()).unwrap_or(&file);
        Some(self.working_dir.join(relative))
    }

    /// Those that have a state. With `-state`, the user means none of them.
    fn local_workspaces(&self, setting: &Setting) -> Vec<String> {
        if !setting.arguments.values_of("state").is_empty() {
            return Vec::new();
        }
        // Each state lies at FOLDER/WORKSPACE/terraform.tfstate, so any name leads to that folder.
        let sample = self.file_of("any", setting);
        let folder = sample.as_deref().and_then(|file| file.ancestors().nth(2));
        let entries = folder
            .into_iter()
            .flat_map(Path::read_dir)
            .flatten()
            .flatten();
        let mut names: Vec<String> = entries
            .map(|it| it.file_name().to_string_lossy().into())
            .collect();
        names.push(DEFAULT_WORKSPACE.into());
        names.retain(|name| {
            self.file_of(name, setting)
                .is_some_and(|file| file.exists())
        });
        names.sort();
        names
    }
}

impl Snapshot {
    /// Whether the user's arguments leave a part of the root out of its plans.
    pub fn is_targeted(&self) -> bool {
        self.setting.arguments.is_targeted()
    }

    /// The other workspaces that somebody has created. The default one is always there.
    pub fn named_workspaces(&self) -> Vec<String> {
        let names = self.other_workspaces.iter().cloned();
        names.filter(|name| name != DEFAULT_WORKSPACE).collect()
    }

    /// Whether the user or a unit has named the one workspace that is meant.
    pub fn is_of_a_named_workspace(&self) -> bool {
        let variable = "TF_WORKSPACE";
        environment::variable(variable).is_some()
            || self.setting.unit.environment.contains_key(variable)
    }
}
