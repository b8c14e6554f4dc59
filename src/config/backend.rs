//! Where a root's state lives.

use std::fmt;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Module;
use crate::hcl::{Item, read_bytes};
use crate::sys::environment;
use crate::text::{self, pattern};

pub const DEFAULT_WORKSPACE: &str = "default";

/// The settings that tell one state from another. A password in a URL is masked.
const NAMING_SETTINGS: [&str; 13] = [
    "address",
    "conn_str",
    "schema_name",
    "hostname",
    "organization",
    "storage_account_name",
    "container_name",
    "bucket",
    "prefix",
    "key",
    "path",
    "namespace",
    "secret_suffix",
];

/// The backend, the naming setting, and the variable that gives it where it is left out.
const SETTING_VARIABLES: [(&str, &str, &str); 5] = [
    ("http", "address", "TF_HTTP_ADDRESS"),
    ("pg", "conn_str", "PG_CONN_STR"),
    ("pg", "schema_name", "PG_SCHEMA_NAME"),
    ("cloud", "hostname", "TF_CLOUD_HOSTNAME"),
    ("cloud", "organization", "TF_CLOUD_ORGANIZATION"),
];

struct SetByVariable {
    setting: &'static str,
    variable: &'static str,
    value: String,
}

impl SetByVariable {
    fn may_be_secret(&self) -> bool {
        cannot_be_masked(self.setting, &self.value)
            || text::without_secrets(&self.value) != self.value
    }
}

/// A connection string that is no URL has the password among its words.
fn cannot_be_masked(setting: &str, value: &str) -> bool {
    setting == "conn_str" && !value.contains("://")
}

/// A backend as an `init` has set it up: the block, `-backend-config` and variables together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BackendSettings {
    pub kind: String,
    /// Only those that are set, as Terraform's releases differ in which there are.
    values: serde_json::Map<String, Value>,
}

impl BackendSettings {
    /// Reads what the last `init` recorded in a data folder.
    pub fn recorded_in(data_dir: &Path) -> Option<Self> {
        let bytes = read_bytes(&data_dir.join("terraform.tfstate")).ok()?;
        let record: Value = serde_json::from_slice(&bytes).ok()?;
        let backend = &record["backend"];
        let mut values = backend["config"].as_object().cloned().unwrap_or_default();
        values.retain(|_, value| !value.is_null());
        Some(Self {
            kind: backend["type"].as_str()?.into(),
            values,
        })
    }

    fn get(&self, name: &str) -> Option<String> {
        Some(self.values.get(name)?.as_str()?.into())
    }

    /// The state's file, if this is the local backend of the root in `dir`.
    pub fn file(&self, dir: &Path, workspace: &str) -> Option<PathBuf> {
        if self.kind != "local" {
            return None;
        }
        Some(local_file(dir, workspace, |name| self.get(name)))
    }

    /// The naming settings that were left out, and that a variable gives in this run.
    fn set_by_variables(&self) -> Vec<SetByVariable> {
        let mut found = Vec::new();
        for (kind, setting, variable) in SETTING_VARIABLES {
            if kind == self.kind
                && self.get(setting).is_none()
                && let Some(value) = environment::variable(variable)
            {
                let value = value.to_string_lossy().into();
                found.push(SetByVariable {
                    setting,
                    variable,
                    value,
                });
            }
        }
        found
    }

    /// The variables that name the state, for a command that must reach it from a new shell.
    pub fn printable_variables(&self) -> Vec<(&'static str, String)> {
        let mut variables = self.set_by_variables();
        variables.retain(|each| !each.may_be_secret());
        variables
            .into_iter()
            .map(|each| (each.variable, each.value))
            .collect()
    }

    /// The names of those that may hold a password.
    pub fn secret_variables(&self) -> Vec<&'static str> {
        let mut variables = self.set_by_variables();
        variables.retain(SetByVariable::may_be_secret);
        variables.iter().map(|each| each.variable).collect()
    }

    fn printable(&self, name: &str) -> Option<String> {
        let mut variables = self.set_by_variables().into_iter();
        let value = match variables.find(|each| each.setting == name) {
            Some(set) => set.value,
            None => self.get(name)?,
        };
        if cannot_be_masked(name, &value) {
            return None;
        }
        Some(format!("{name} {}", text::without_secrets(&value)))
    }
}

impl fmt::Display for BackendSettings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "the {} backend", self.kind)?;
        let settings: Vec<String> = NAMING_SETTINGS
            .iter()
            .filter_map(|name| self.printable(name))
            .collect();
        if !settings.is_empty() {
            write!(f, " ({})", settings.join(", "))?;
        }
        Ok(())
    }
}

fn local_file(dir: &Path, workspace: &str, setting: impl Fn(&str) -> Option<String>) -> PathBuf {
    if workspace == DEFAULT_WORKSPACE {
        return dir.join(setting("path").unwrap_or("terraform.tfstate".into()));
    }
    let workspaces = setting("workspace_dir").unwrap_or("terraform.tfstate.d".into());
    dir.join(workspaces)
        .join(workspace)
        .join("terraform.tfstate")
}

fn text_of(block: Item) -> String {
    String::from_utf8_lossy(block.file.slice(block.whole().span)).into()
}

impl Module {
    /// Whether a plan may run on another machine, whose log comes on stdout.
    pub fn may_run_remotely(&self) -> bool {
        self.backend_block()
            .is_some_and(|block| block.is("cloud") || block.label(0) == "remote")
    }
}

/// What the files alone tell of where the state is.
#[derive(Debug, PartialEq, Eq)]
pub enum Backend {
    /// The current workspace's file, which need not exist.
    Local(PathBuf),
    /// Only Terraform can find it.
    Remote,
}

impl Backend {
    pub fn into_file(self) -> Option<PathBuf> {
        match self {
            Self::Local(file) => Some(file),
            Self::Remote => None,
        }
    }

    pub fn workspace(data_dir: &Path) -> String {
        let name = match environment::variable("TF_WORKSPACE") {
            Some(name) => name.into_encoded_bytes(),
            None => read_bytes(&data_dir.join("environment")).unwrap_or_default(),
        };
        match String::from_utf8_lossy(&name).trim() {
            "" => DEFAULT_WORKSPACE.into(),
            name => name.into(),
        }
    }

    /// Whether the backend or the encryption is worked out from variables, as OpenTofu allows.
    pub fn uses_variables(module: &Module) -> bool {
        module
            .settings()
            .filter(|item| item.is("backend") || item.is("cloud") || item.is("encryption"))
            .any(|block| pattern!(r"\b(var|local)\.").is_match(&text_of(block)))
    }

    /// Whether OpenTofu may store this module's state encrypted.
    pub fn may_encrypt(module: &Module) -> bool {
        environment::variable("TF_ENCRYPTION").is_some()
            || module.settings().any(|item| item.is("encryption"))
    }

    pub fn from_module(module: &Module, data_dir: &Path) -> Self {
        Self::in_workspace(module, data_dir, &Self::workspace(data_dir))
    }

    pub fn in_workspace(module: &Module, data_dir: &Path, workspace: &str) -> Self {
        let Some(block) = module.backend_block() else {
            return Self::Local(local_file(module.dir(), workspace, |_| None));
        };
        if block.label(0) != "local" {
            return Self::Remote;
        }
        let recorded = BackendSettings::recorded_in(data_dir);
        if let Some(file) = recorded.and_then(|recorded| recorded.file(module.dir(), workspace)) {
            return Self::Local(file);
        }
        if Self::uses_variables(module) {
            return Self::Remote;
        }
        let written = |name: &str| Some(block.get(name)?.string()?.into());
        Self::Local(local_file(module.dir(), workspace, written))
    }
}
