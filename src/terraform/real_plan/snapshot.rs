//! Decides whether a root's state may be read, and reads it once.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Mutex;

use anyhow::Result;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::backend::{self, Pulled, Unreachable};
use super::setting::Setting;
use super::unit::Rendered;
use super::{NotPlanned, Root};
use crate::config::{BackendSettings, DEFAULT_WORKSPACE, State};
use crate::git;
use crate::text::pattern;

/// A root's state as it was at one moment, with all else that its plans need.
pub struct Snapshot {
    /// In plain text. It is empty if there is no state.
    pub bytes: Vec<u8>,
    /// The instances of `resource` blocks.
    pub resource_count: usize,
    /// They share the root's code and lock file, and are not planned.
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

    /// Reaches a backend only if the user has set it up, or if `may_set_up`.
    pub fn snapshot(&self, may_set_up: bool, dead: &DeadBackends) -> Result<Snapshot, NotPlanned> {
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
        let setting = Setting::new(self, unit);
        if setting.backend_module.may_run_remotely() {
            return Err(NotPlanned::RemoteRuns);
        }
        let pulled = match setting.local_file(self) {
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
            Pulled::File(file) => (State::bytes_at(&file)?, local_workspaces(&self.working_dir)),
        };
        if count_resources(&bytes).is_none() {
            bytes = backend::decode(self, &setting, &bytes)?;
        }
        // Every backend lists the default workspace, whether or not it has a state.
        workspaces.retain(|name| *name != setting.workspace && name != DEFAULT_WORKSPACE);
        Ok(Snapshot {
            resource_count: count_resources(&bytes)
                .ok_or(anyhow::anyhow!("its format is unknown"))?,
            bytes,
            other_workspaces: workspaces,
            setting,
        })
    }
}

impl Snapshot {
    /// Whether the user's arguments leave a part of the root out of its plans.
    pub fn is_targeted(&self) -> bool {
        self.setting.arguments.is_targeted()
    }
}

fn local_workspaces(dir: &Path) -> Vec<String> {
    let entries = dir
        .join("terraform.tfstate.d")
        .read_dir()
        .into_iter()
        .flatten()
        .flatten();
    let with_a_state = entries.filter(|entry| entry.path().join("terraform.tfstate").exists());
    let mut names: Vec<String> = with_a_state
        .map(|entry| entry.file_name().to_string_lossy().into())
        .collect();
    names.sort();
    names
}
