//! Decides whether a root's state may be read, and reads it once.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::backend::{self, Pulled, RECORD, Unreachable};
use super::unit::Rendered;
use super::{NotPlanned, PlanArguments, Root};
use crate::config::{Backend, BackendSettings, DEFAULT_WORKSPACE, Module, State, is_configuration};
use crate::git;
use crate::hcl::File;
use crate::terraform::ScratchCopy;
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

/// What the user's own commands would run with.
pub(super) struct Setting {
    pub workspace: String,
    pub arguments: PlanArguments,
    pub init_arguments: PlanArguments,
    pub unit: Rendered,
    /// The code that names the backend.
    pub backend_module: Arc<Module>,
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

impl Setting {
    fn new(root: &Root, unit: Rendered) -> Self {
        let mut files = root.module.files.clone();
        for generated in unit
            .generated
            .iter()
            .filter(|it| is_configuration(it.path.as_os_str()))
        {
            let has_the_name =
                |file: &Arc<File>| file.path.file_name() == Some(generated.path.as_os_str());
            files.retain(|file| {
                !has_the_name(file) || file.generated_at.is_none() && !generated.overwrites
            });
            if !files.iter().any(has_the_name) {
                let path = root.dir.join(&generated.path);
                files.extend(File::parse(&path, generated.contents.clone().into()));
            }
        }
        if let Some(backend) = &unit.backend {
            let path = root.dir.join("tfguard_backend_override.tf.json");
            files.extend(File::parse(&path, backend.to_string().into()));
        }
        let mut backend_module = root.module.clone();
        if root.unit.is_some() {
            let files = files.into_iter().map(Ok).collect();
            backend_module = Arc::new(Module::new(root.module.folder.clone(), files, root.tool()));
        }
        let workspace = unit
            .environment
            .get("TF_WORKSPACE")
            .unwrap_or(&root.runner.workspace);
        Self {
            workspace: workspace.clone(),
            arguments: root
                .arguments
                .after(&unit.plan_arguments, &root.dir)
                .declared_in(&backend_module),
            init_arguments: root.arguments.after(&unit.init_arguments, &root.dir),
            backend_module,
            unit,
        }
    }

    /// A run in a copy. `arguments` are its name and flags.
    pub fn command(
        &self,
        root: &Root,
        copy: &ScratchCopy,
        mut arguments: Vec<OsString>,
        operands: &[&OsStr],
    ) -> Command {
        // OpenTofu works out keys, backends and sources from variables, on every command.
        if root.loads_with_variables
            && root.tool() == crate::config::Tool::Tofu
            && arguments[0] != "plan"
        {
            arguments.extend(self.arguments.variables());
        }
        arguments.extend(operands.iter().map(OsString::from));
        let mut command = copy.command(&arguments);
        command
            .envs(&self.unit.environment)
            .env("TF_WORKSPACE", &self.workspace);
        command
    }

    /// The state's file, if the code and the arguments tell it.
    fn local_file(&self, root: &Root) -> Option<PathBuf> {
        let module = &self.backend_module;
        let is_local = module
            .backend_block()
            .is_none_or(|block| block.label(0) == "local");
        if let Some(named) = self.arguments.values_of("state").pop().filter(|_| is_local) {
            return Some(named.into());
        }
        if module.backend_block().is_some() && !self.init_arguments.for_backend().is_empty() {
            return None;
        }
        let file = Backend::from_module(module, &root.data_dir).into_file()?;
        // A unit's relative path starts in Terragrunt's copy, and not in the source.
        match file.strip_prefix(module.dir()) {
            Ok(relative) if !self.names_an_absolute_path() => Some(root.working_dir.join(relative)),
            _ => Some(file),
        }
    }

    fn names_an_absolute_path(&self) -> bool {
        let path = self
            .backend_module
            .backend_block()
            .and_then(|block| block.get("path"));
        path.and_then(|path| path.string())
            .is_some_and(|path| Path::new(&*path).is_absolute())
    }

    /// All that names the backend, less what tells one of its states from another.
    fn backend_key(&self, record: Option<&[u8]>) -> String {
        let block = self
            .backend_module
            .backend_block()
            .map(|block| block.file.slice(block.whole().span));
        let settings = String::from_utf8_lossy(record.or(block).unwrap_or_default());
        let settings = format!("{settings} {:?}", self.init_arguments.for_backend());
        let of_one_state = pattern!(
            r#"(://[^/"]*)[^"]*|"?\b(?:key|prefix|path|hash|serial|lineage|secret_suffix)"?\s*[=:]\s*(?:"[^"]*"|[0-9]+)"#
        );
        let credentials = self
            .unit
            .environment
            .iter()
            .filter(|(name, _)| !name.starts_with("TF_VAR_"));
        format!(
            "{} {:?}",
            of_one_state.replace_all(&settings, "$1"),
            Vec::from_iter(credentials)
        )
    }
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
        std::fs::read(self.data_dir.join(RECORD)).ok()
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
