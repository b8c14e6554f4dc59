//! The dependency lock file.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{ProviderAddress, Tool, Tree};
use crate::hcl::{File, Item, Location, ReadError};
use crate::version::{Version, parse_version};

pub const LOCK_FILE: &str = ".terraform.lock.hcl";

#[derive(Clone, Debug)]
pub struct Locked {
    pub version: Version,
    /// The provider's whole block.
    pub location: Location,
    /// Terraform wrote it, and OpenTofu's next `init` takes over its version but not its hashes.
    pub is_carried_over: bool,
    index: usize,
}

impl Locked {
    pub fn item(&self) -> Item<'_> {
        self.location.file.item(self.index)
    }

    pub fn hashes(&self) -> Vec<String> {
        let Some(list) = self.item().get("hashes") else {
            return Vec::new();
        };
        let mut hashes = Vec::new();
        for element in list.elements().into_iter().flatten() {
            if let Some(hash) = element.string() {
                hashes.push(hash.into());
            }
        }
        hashes
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(self.location.file.slice(self.location.span)).into()
    }
}

#[derive(Clone, Debug)]
pub struct Lock {
    pub file: Arc<File>,
    pub providers: BTreeMap<ProviderAddress, Locked>,
}

impl Lock {
    pub fn read(file: Arc<File>, tool: Tool) -> Result<Self, ReadError> {
        let mut providers = BTreeMap::new();
        for block in file.items().blocks("provider") {
            let address = ProviderAddress::parse(&block.label(0), tool);
            let version = block
                .get("version")
                .and_then(|version| parse_version(&version.string()?));
            let (Some(address), Some(version)) = (address, version) else {
                let cause = "this entry needs a provider's address and an exact version";
                return Err(block.head().error(cause));
            };
            let entry = Locked {
                version,
                location: block.whole(),
                is_carried_over: false,
                index: block.index,
            };
            providers.insert(address, entry);
        }
        Ok(Self { file, providers })
    }

    /// From 1.10 on, OpenTofu's `init` keeps the versions that Terraform locked for `hashicorp/*`.
    pub fn carry_over_to_tofu(&mut self, tree: &Tree) {
        let addresses: Vec<ProviderAddress> = self.providers.keys().cloned().collect();
        for foreign in addresses {
            let own = ProviderAddress {
                host: None,
                ..foreign.clone()
            };
            let is_carried_over = foreign.host.as_deref() == Some(Tool::Terraform.host())
                && foreign.namespace == "hashicorp"
                && !self.providers.contains_key(&own)
                && !tree.requirements.contains_key(&foreign);
            if is_carried_over && let Some(mut entry) = self.providers.remove(&foreign) {
                entry.is_carried_over = true;
                self.providers.insert(own, entry);
            }
        }
    }

    /// The entry that the other tool wrote for this provider, which the running one ignores.
    pub fn foreign_entry(&self, address: &ProviderAddress, tool: Tool) -> Option<&Locked> {
        if address.host.is_some() || self.providers.contains_key(address) {
            return None;
        }
        let twin = ProviderAddress {
            host: Some(tool.other().host().into()),
            ..address.clone()
        };
        self.providers.get(&twin)
    }
}
