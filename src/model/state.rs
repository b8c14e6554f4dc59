//! Where the state lives, and which providers it needs. No attribute of a resource is kept.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{Module, ProviderAddress, Tool};
use crate::hcl::{read_at_most, read_bytes};
use crate::sys::environment;
use crate::text::pattern;

pub const MAX_STATE_BYTES: u64 = 512 << 20;

#[derive(Debug, PartialEq, Eq)]
pub enum Backend {
    /// The current workspace's file, which need not exist.
    Local(PathBuf),
    Remote,
}

impl Backend {
    pub fn workspace(data_dir: &Path) -> String {
        let selected = || String::from_utf8(read_bytes(&data_dir.join("environment")).ok()?).ok();
        let name = environment::variable("TF_WORKSPACE")
            .and_then(|name| name.into_string().ok())
            .or_else(selected)
            .unwrap_or_default();
        if name.trim().is_empty() {
            "default".into()
        } else {
            name.trim().into()
        }
    }

    /// The backend that the last `init` set up: its `type` and its whole `config`.
    pub fn initialised(data_dir: &Path) -> Option<serde_json::Value> {
        let mut saved: serde_json::Value =
            serde_json::from_slice(&read_bytes(&data_dir.join("terraform.tfstate")).ok()?).ok()?;
        saved
            .get_mut("backend")
            .map(serde_json::Value::take)
            .filter(|backend| backend["type"].is_string())
    }

    /// Whether the backend or the encryption is worked out from variables, as OpenTofu allows.
    pub fn uses_variables(module: &Module) -> bool {
        let mut blocks = module
            .settings()
            .filter(|item| item.is("backend") || item.is("cloud") || item.is("encryption"));
        blocks.any(|block| {
            let text = String::from_utf8_lossy(block.file.slice(block.whole().span));
            pattern!(r"\b(var|local)\.").is_match(&text)
        })
    }

    pub fn from_module(module: &Module, data_dir: &Path) -> Self {
        let block = module.backend_block();
        if block.is_some_and(|block| block.label(0) != "local") {
            return Self::Remote;
        }
        let setting = |name: &str, default: &str| {
            let saved = || {
                Some(
                    Self::initialised(data_dir)?["config"][name]
                        .as_str()?
                        .to_owned(),
                )
            };
            let value =
                block.and_then(|block| saved().or_else(|| Some(block.get(name)?.string()?.into())));
            module.dir().join(value.as_deref().unwrap_or(default))
        };
        Self::Local(match Self::workspace(data_dir).as_str() {
            "default" => setting("path", "terraform.tfstate"),
            name => setting("workspace_dir", "terraform.tfstate.d")
                .join(name)
                .join("terraform.tfstate"),
        })
    }
}

#[derive(Debug)]
pub struct StateResource {
    /// Without an instance key, so it names every instance.
    pub address: String,
    pub resource_type: String,
    pub is_managed: bool,
    pub provider: ProviderAddress,
    pub schema_version: u64,
}

#[derive(Debug, Default)]
pub struct State {
    pub resources: Vec<StateResource>,
}

#[derive(Deserialize)]
struct Stored {
    resources: Vec<StoredResource>,
}

#[derive(Deserialize)]
struct StoredResource {
    module: Option<String>,
    mode: String,
    r#type: String,
    name: String,
    provider: String,
    #[serde(default)]
    instances: Vec<StoredInstance>,
}

#[derive(Deserialize)]
struct StoredInstance {
    #[serde(default)]
    schema_version: u64,
}

/// Reads `module.m.provider["host/ns/name"].alias`, or the `provider.name` of 0.12.
fn provider_in(text: &str, tool: Tool) -> Option<ProviderAddress> {
    match text.rsplit_once("provider[\"") {
        Some((_, rest)) => ProviderAddress::parse(rest.split('"').next()?, tool),
        None => ProviderAddress::parse(
            &format!("-/{}", text.rsplit_once("provider.")?.1.split('.').next()?),
            tool,
        ),
    }
}

impl State {
    /// Reads format 4. `state pull` turns older and encrypted states into it.
    pub fn parse(json: &[u8], tool: Tool) -> Option<Self> {
        if json.trim_ascii().is_empty() {
            return Some(Self::default());
        }
        let stored: Stored = serde_json::from_slice(json).ok()?;
        let resources = stored.resources.into_iter().map(|resource| {
            let is_managed = resource.mode != "data";
            let module = resource
                .module
                .map(|module| module + ".")
                .unwrap_or_default();
            Some(StateResource {
                address: format!(
                    "{module}{}{}.{}",
                    if is_managed { "" } else { "data." },
                    resource.r#type,
                    resource.name
                ),
                provider: provider_in(&resource.provider, tool)?,
                schema_version: resource
                    .instances
                    .iter()
                    .map(|instance| instance.schema_version)
                    .max()
                    .unwrap_or(0),
                resource_type: resource.r#type,
                is_managed,
            })
        });
        Some(Self {
            resources: resources.collect::<Option<_>>()?,
        })
    }

    pub fn bytes_at(path: &Path) -> std::io::Result<Vec<u8>> {
        if path.exists() {
            read_at_most(path, MAX_STATE_BYTES)
        } else {
            Ok(Vec::new())
        }
    }

    pub fn resources_of<'a>(
        &'a self,
        provider: &'a ProviderAddress,
    ) -> impl Iterator<Item = &'a StateResource> {
        self.resources
            .iter()
            .filter(move |resource| resource.provider == *provider)
    }
}
