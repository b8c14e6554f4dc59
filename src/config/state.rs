//! Which providers a state needs. No attribute of a resource is kept.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{ProviderAddress, Tool, Tree};
use crate::hcl::read_at_most;
use crate::sys::environment;

const MAX_STATE_BYTES: u64 = 512 << 20;

#[derive(Clone, Debug)]
pub struct StateResource {
    /// Without an instance key, so it names every instance.
    pub address: String,
    pub resource_type: String,
    pub is_managed: bool,
    /// As `init` and `plan` read it.
    pub provider: ProviderAddress,
    /// As the state commands read it. Under OpenTofu the two may differ.
    pub stored_provider: ProviderAddress,
    pub schema_version: u64,
    /// From Terraform 1.12 on, a provider may store what identifies a resource beside its attributes.
    pub has_identity: bool,
}

#[derive(Clone, Debug, Default)]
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
    identity: Option<IgnoredAny>,
}

/// Reads `module.m.provider["host/ns/name"].alias`, or the `provider.name` of 0.12.
fn provider_in(text: &str, tool: Tool) -> Option<ProviderAddress> {
    if let Some((_, rest)) = text.rsplit_once("provider[\"") {
        return ProviderAddress::parse(rest.split('"').next()?, tool);
    }
    let (_, rest) = text.rsplit_once("provider.")?;
    let name = rest.split('.').next()?;
    ProviderAddress::parse(&format!("-/{name}"), tool)
}

/// OpenTofu takes a provider from Terraform's registry for its own, unless the code asks for that host.
fn as_loaded(stored: &ProviderAddress, tool: Tool, tree: &Tree) -> ProviderAddress {
    let setting = environment::variable("OPENTOFU_STATEFILE_PROVIDER_ADDRESS_TRANSLATION");
    let is_translated = tool == Tool::Tofu
        && stored.host(tool) == Tool::Terraform.host()
        && !tree.requirements.contains_key(stored)
        && setting.is_none_or(|setting| setting != "0");
    let mut address = stored.clone();
    if is_translated {
        address.host = None;
    }
    address
}

impl StoredResource {
    fn read(self, tool: Tool, tree: &Tree) -> Option<StateResource> {
        let is_managed = self.mode != "data";
        let mut parts: Vec<&str> = self.module.as_deref().into_iter().collect();
        if !is_managed {
            parts.push("data");
        }
        parts.extend([self.r#type.as_str(), self.name.as_str()]);
        let stored_provider = provider_in(&self.provider, tool)?;
        let versions = self.instances.iter().map(|each| each.schema_version);
        Some(StateResource {
            address: parts.join("."),
            provider: as_loaded(&stored_provider, tool, tree),
            stored_provider,
            schema_version: versions.max().unwrap_or(0),
            has_identity: self.instances.iter().any(|each| each.identity.is_some()),
            resource_type: self.r#type,
            is_managed,
        })
    }
}

impl State {
    /// Reads format 4, as the tool does for this code. `state pull` turns older and encrypted
    /// states into that format.
    pub fn parse(json: &[u8], tool: Tool, tree: &Tree) -> Option<Self> {
        if json.trim_ascii().is_empty() {
            return Some(Self::default());
        }
        let stored: Stored = serde_json::from_slice(json).ok()?;
        let mut resources = Vec::new();
        for resource in stored.resources {
            resources.push(resource.read(tool, tree)?);
        }
        Some(Self { resources })
    }

    /// A file that does not exist is an empty state.
    pub fn bytes_at(path: &Path) -> std::io::Result<Vec<u8>> {
        if !path.exists() {
            return Ok(Vec::new());
        }
        read_at_most(path, MAX_STATE_BYTES)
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

type Fetch = Box<dyn FnOnce() -> Option<State> + Send>;

/// A state that is fetched when it is first needed, and once for all of its clones.
#[derive(Clone)]
pub struct LazyState(Arc<LazyLock<Option<State>, Fetch>>);

impl LazyState {
    pub fn new(fetch: impl FnOnce() -> Option<State> + Send + 'static) -> Self {
        Self(Arc::new(LazyLock::new(Box::new(fetch))))
    }

    /// `None` if it cannot be read.
    pub fn get(&self) -> Option<&State> {
        (**self.0).as_ref()
    }

    /// Whether it was needed, and could not be read.
    pub fn has_failed(&self) -> bool {
        matches!(LazyLock::get(&self.0), Some(None))
    }
}

impl fmt::Debug for LazyState {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("LazyState")
    }
}

impl StateResource {
    /// `instance` is an address as errors print it, such as `module.a["x"].b.c[0]`.
    pub fn has_instance(&self, instance: &str) -> bool {
        match instance.strip_prefix(&self.address) {
            Some(key) => key.is_empty() || key.starts_with(['[', ' ']),
            None => false,
        }
    }
}
