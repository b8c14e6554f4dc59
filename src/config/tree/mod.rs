//! A module with everything that it calls, and the providers that they need together.

mod build;
mod constants;

use std::collections::{BTreeMap, HashMap};
use std::ops::Index;
use std::path::PathBuf;
use std::sync::Arc;

pub use build::test_calls;

use super::{
    Call, InModule, Manifest, Module, ProviderAddress, ProviderRequirement, WrittenConstraint,
};
use crate::hcl::{Item, Location, ReadError};

/// Where tests are, unless `-test-directory` says otherwise.
pub const TEST_DIR: &str = "tests";

/// Names one module of a tree. Modules nearer to the top sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModuleId(usize);

impl ModuleId {
    pub const TOP: Self = Self(0);
}

/// A folder appears once, under the first call that reaches it, so a cycle of calls ends.
#[derive(Debug)]
pub struct Node {
    /// The calls that lead here, joined by dots. The top module's key is empty.
    pub key: String,
    pub module: Arc<Module>,
    pub is_downloaded: bool,
    pub parent: Option<ModuleId>,
    /// Where its calls lead, by call name.
    callees: HashMap<String, ModuleId>,
}

impl Node {
    pub fn name(&self) -> String {
        if self.key.is_empty() {
            return "the root module".into();
        }
        format!("module.{}", self.key.replace('.', ".module."))
    }
}

#[derive(Debug, Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
    /// Calls whose code is not on disk, or is there in a copy that may be stale.
    pub missing: Vec<Call>,
    pub requirements: BTreeMap<ProviderAddress, ProviderRequirement>,
    /// The top module is a unit's, and has files that only Terragrunt can fetch or generate.
    pub is_top_partial: bool,
    /// Relative to the top module.
    pub test_files: Vec<PathBuf>,
    /// What those run, under names like `test.tests.main.setup`.
    pub test_calls: Vec<Call>,
    /// Empty if every call is local.
    pub manifest: Manifest,
    /// The first call that was not followed because it lies too deep.
    too_deep: Option<ReadError>,
}

impl Index<ModuleId> for Tree {
    type Output = Node;

    fn index(&self, id: ModuleId) -> &Node {
        &self.nodes[id.0]
    }
}

impl Tree {
    pub fn top(&self) -> &Module {
        &self[ModuleId::TOP].module
    }

    pub fn ids(&self) -> impl Iterator<Item = ModuleId> + use<> {
        (0..self.nodes.len()).map(ModuleId)
    }

    /// Every block that requires a provider.
    pub fn blocks_of(&self, address: &ProviderAddress) -> Vec<InModule<Item<'_>>> {
        let Some(requirement) = self.requirements.get(address) else {
            return Vec::new();
        };
        let mut blocks = Vec::new();
        for first in &requirement.uses {
            for used in &self[first.module].module.uses {
                if used.local_name == first.local_name {
                    blocks.push(InModule {
                        module: first.module,
                        item: used.item(),
                    });
                }
            }
        }
        blocks
    }

    /// Whether anything but a provider block requires it.
    pub fn has_resources_of(&self, address: &ProviderAddress) -> bool {
        self.blocks_of(address)
            .iter()
            .any(|block| !block.is("provider"))
    }

    pub fn errors(&self) -> impl Iterator<Item = &ReadError> {
        self.nodes
            .iter()
            .flat_map(|node| &node.module.errors)
            .chain(&self.too_deep)
    }

    pub fn is_top_known(&self) -> bool {
        !self.is_top_partial
    }

    pub fn has_tofu_files(&self) -> bool {
        let is_for_tofu = |node: &Node| node.module.folder.has_tofu_files();
        self.nodes.iter().any(is_for_tofu)
    }

    pub fn is_complete(&self) -> bool {
        self.is_top_known() && self.missing.is_empty() && self.errors().next().is_none()
    }

    /// The module that one of a module's calls leads to.
    pub fn callee(&self, caller: ModuleId, call_name: &str) -> Option<ModuleId> {
        self[caller].callees.get(call_name).copied()
    }

    /// The calls of which no code was read at all.
    pub fn unread_calls(&self) -> Vec<&Call> {
        let mut calls = Vec::new();
        for node in &self.nodes {
            let is_unread = |call: &&Call| !node.callees.contains_key(&call.name);
            calls.extend(node.module.calls.iter().filter(is_unread));
        }
        calls
    }

    /// The module and those above it, up to the top.
    pub fn lineage(&self, id: ModuleId) -> impl Iterator<Item = &Node> {
        std::iter::successors(Some(&self[id]), |node| Some(&self[node.parent?]))
    }

    pub fn is_for_tests(&self, id: ModuleId) -> bool {
        // The name of a module block has no dot, and that of a test's call has.
        self.lineage(id)
            .any(|node| node.parent == Some(ModuleId::TOP) && node.key.contains('.'))
    }

    /// A location that the user can edit: the given one, or else the call that leads to its download.
    pub fn editable(&self, id: ModuleId, location: &Location) -> Location {
        if self[id].is_downloaded {
            self.seen_from_top(id, location)
        } else {
            location.clone()
        }
    }

    /// A constraint with its module and location, as in `module.a asks for ">= 2" (a/main.tf:3)`.
    pub fn demand(&self, written: &InModule<WrittenConstraint>) -> String {
        let module = self[written.module].name();
        format!(
            "{module} asks for \"{}\" ({})",
            written.constraint, written.location
        )
    }

    /// A location in the top module: the given one, or else the call that leads to its module.
    pub fn seen_from_top(&self, id: ModuleId, location: &Location) -> Location {
        let first_call = self[id].key.split('.').next().unwrap_or_default();
        match self.top().calls.iter().find(|call| call.name == first_call) {
            Some(call) => call.location.clone(),
            None => location.clone(),
        }
    }
}
