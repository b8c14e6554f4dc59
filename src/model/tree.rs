//! A module with everything that it calls, and the providers that they need together.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::declarations::Use;
use super::{
    Call, Loader, Module, ModuleSource, ProviderAddress, RequiredProvider, Tool, VersionSite,
    manifest,
};
use crate::hcl::{Item, Location, ReadError};
use crate::version::{Constraint, Version};

const MAX_DEPTH: usize = 50;

/// A folder appears once, under the first call that reaches it, so a cycle of calls ends.
#[derive(Debug)]
pub struct Node {
    /// The calls that lead here, joined by dots. The top module's key is empty.
    pub key: String,
    pub module: Arc<Module>,
    pub is_downloaded: bool,
    pub parent: Option<usize>,
}

impl Node {
    pub fn name(&self) -> String {
        match self.key.as_str() {
            "" => "the root module".into(),
            key => format!("module.{}", key.replace('.', ".module.")),
        }
    }
}

/// Everything in a tree that requires one provider. Each part comes with the index of its node.
#[derive(Debug, Default)]
pub struct ProviderRequirement {
    pub entries: Vec<(usize, RequiredProvider)>,
    pub versions: Vec<(usize, VersionSite)>,
    /// The first use in each module.
    pub uses: Vec<(usize, Use)>,
}

impl ProviderRequirement {
    pub fn constraint(&self) -> Constraint {
        Constraint::all_of(self.versions.iter().map(|(_, site)| &site.constraint))
    }

    /// What the called modules ask for.
    pub fn modules_constraint(&self) -> Constraint {
        Constraint::all_of(
            self.versions
                .iter()
                .filter(|(node, _)| *node > 0)
                .map(|(_, site)| &site.constraint),
        )
    }

    /// The top module's own constraints.
    pub fn own_versions(&self) -> impl Iterator<Item = &VersionSite> {
        self.versions
            .iter()
            .filter(|(node, _)| *node == 0)
            .map(|(_, site)| site)
    }

    pub fn own_constraint(&self) -> Constraint {
        Constraint::all_of(self.own_versions().map(|site| &site.constraint))
    }

    /// The first constraint that shuts out a version.
    pub fn excluding(&self, version: &Version) -> Option<&(usize, VersionSite)> {
        self.versions
            .iter()
            .find(|(_, site)| !site.constraint.admits(version))
    }

    /// Where each module that needs the provider first says so: its entry, or else its first use.
    pub fn sites(&self) -> BTreeMap<usize, &Location> {
        let uses = self
            .uses
            .iter()
            .rev()
            .map(|(node, used)| (*node, &used.location));
        uses.chain(
            self.entries
                .iter()
                .rev()
                .map(|(node, entry)| (*node, &entry.location)),
        )
        .collect()
    }

    /// The constraints that leave no version between them, without those that play no part.
    pub fn conflict(&self) -> Vec<&(usize, VersionSite)> {
        if self.constraint().is_satisfiable() {
            return Vec::new();
        }
        let clashes = |site: &VersionSite| {
            self.versions
                .iter()
                .any(|(_, other)| !site.constraint.overlaps(&other.constraint))
        };
        let pairs: Vec<_> = self
            .versions
            .iter()
            .filter(|(_, site)| clashes(site))
            .collect();
        if pairs.is_empty() {
            self.versions.iter().collect()
        } else {
            pairs
        }
    }

    pub fn is_pinned(&self) -> bool {
        self.own_versions().next().is_some()
    }

    /// The entry or use nearest to the top.
    pub fn first(&self) -> (usize, &Location) {
        let entries = self
            .entries
            .iter()
            .map(|(node, entry)| (*node, &entry.location));
        let uses = self.uses.iter().map(|(node, used)| (*node, &used.location));
        entries
            .chain(uses)
            .min_by_key(|(node, _)| *node)
            .expect("a need comes from an entry or a use")
    }
}

#[derive(Debug)]
pub struct Tree {
    pub nodes: Vec<Node>,
    /// Calls whose code is not on disk, or is there in a copy that may be stale.
    pub missing: Vec<Call>,
    pub requirements: BTreeMap<ProviderAddress, ProviderRequirement>,
    /// The first call that was not followed because it lies too deep.
    too_deep: Option<ReadError>,
    /// Where each node's calls lead, by call name.
    callees: Vec<HashMap<String, usize>>,
}

impl Tree {
    /// With `just_fetched`, Terraform has this moment brought every download up to date.
    pub fn load(
        loader: &Loader,
        dir: &Path,
        data_dir: &Path,
        tool: Tool,
        just_fetched: bool,
    ) -> Self {
        let records = LazyCell::new(|| manifest::read(data_dir));
        let top = Node {
            key: String::new(),
            module: loader.module(dir, tool),
            is_downloaded: false,
            parent: None,
        };
        let test_calls = test_calls(loader, &top.module, tool);
        let mut tree = Self {
            nodes: vec![top],
            missing: Vec::new(),
            requirements: BTreeMap::new(),
            too_deep: None,
            callees: Vec::new(),
        };
        let mut seen = HashMap::from([(dir.to_path_buf(), 0)]);
        while let Some(node) = tree.nodes.get(tree.callees.len()) {
            let (index, module, prefix, in_download) = (
                tree.callees.len(),
                node.module.clone(),
                node.key.clone(),
                node.is_downloaded,
            );
            let mut callees = HashMap::new();
            for call in module
                .calls
                .iter()
                .chain(test_calls.iter().filter(|_| index == 0))
            {
                let key = if index == 0 {
                    call.name.clone()
                } else {
                    format!("{prefix}.{}", call.name)
                };
                let (path, is_downloaded) = match &call.source {
                    ModuleSource::Local(relative) => {
                        (Some(module.dir().join(relative)), in_download)
                    }
                    _ => {
                        let record = records.get(&key).filter(|record| {
                            just_fetched || call.is_computed() || record.answers(call)
                        });
                        (record.map(|record| dir.join(&record.dir)), true)
                    }
                };
                let path = path.and_then(|path| loader.real_path(path));
                if path.is_none() || call.is_computed() && !just_fetched {
                    tree.missing.push(call.clone());
                }
                let Some(path) = path else { continue };
                if !seen.contains_key(&path) && tree.lineage(index).count() > MAX_DEPTH {
                    let cause = format!("modules are nested deeper than the limit of {MAX_DEPTH}");
                    tree.too_deep
                        .get_or_insert_with(|| call.location.error(cause));
                    continue;
                }
                let callee = seen.entry(path).or_insert_with_key(|path| {
                    tree.nodes.push(Node {
                        key,
                        module: loader.module(path, tool),
                        is_downloaded,
                        parent: Some(index),
                    });
                    tree.nodes.len() - 1
                });
                callees.insert(call.name.clone(), *callee);
            }
            tree.callees.push(callees);
            tree.add_requirements(index, &module);
        }
        tree.requirements.retain(|address, _| !address.is_builtin());
        tree
    }

    fn add_requirements(&mut self, index: usize, module: &Module) {
        for entry in &module.entries {
            let requirement = self.requirements.entry(entry.address.clone()).or_default();
            requirement.entries.push((index, entry.clone()));
            requirement
                .versions
                .extend(entry.version.clone().map(|site| (index, site)));
        }
        for (local_name, site) in &module.block_versions {
            self.requirements
                .entry(module.address_of(local_name))
                .or_default()
                .versions
                .push((index, site.clone()));
        }
        let mut named = HashSet::new();
        for used in module
            .uses
            .iter()
            .filter(|used| named.insert(&used.local_name))
        {
            self.requirements
                .entry(module.address_of(&used.local_name))
                .or_default()
                .uses
                .push((index, used.clone()));
        }
    }

    pub fn top(&self) -> &Module {
        &self.nodes[0].module
    }

    /// Every block that requires a provider, with its node.
    pub fn blocks_of(
        &self,
        address: &ProviderAddress,
    ) -> impl Iterator<Item = (usize, Item<'_>)> + use<'_> {
        self.requirements
            .get(address)
            .into_iter()
            .flat_map(|requirement| &requirement.uses)
            .flat_map(|(node, first)| {
                let uses = self.nodes[*node]
                    .module
                    .uses
                    .iter()
                    .filter(|used| used.local_name == first.local_name);
                uses.map(|used| (*node, used.item()))
            })
    }

    /// Whether anything but a provider block requires it.
    pub fn has_resources_of(&self, address: &ProviderAddress) -> bool {
        self.blocks_of(address)
            .any(|(_, block)| !block.is("provider"))
    }

    pub fn errors(&self) -> impl Iterator<Item = &ReadError> {
        self.nodes
            .iter()
            .flat_map(|node| &node.module.errors)
            .chain(&self.too_deep)
    }

    pub fn is_complete(&self) -> bool {
        self.missing.is_empty() && self.errors().next().is_none()
    }

    /// The node that one of a node's calls leads to.
    pub fn callee(&self, node: usize, call_name: &str) -> Option<usize> {
        self.callees[node].get(call_name).copied()
    }

    /// The node and those above it, up to the top.
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = &Node> {
        std::iter::successors(self.nodes.get(node), |node| {
            node.parent.map(|parent| &self.nodes[parent])
        })
    }

    pub fn is_for_tests(&self, node: usize) -> bool {
        // The name of a module block has no dot, and that of a test's call has.
        self.lineage(node)
            .any(|node| node.parent == Some(0) && node.key.contains('.'))
    }

    /// A place that the user can edit: the given one, or else the call that leads to its download.
    pub fn editable(&self, node: usize, location: &Location) -> Location {
        if self.nodes[node].is_downloaded {
            self.seen_from_top(node, location)
        } else {
            location.clone()
        }
    }

    /// A constraint with its module and place, as in `module.a asks for ">= 2" (a/main.tf:3)`.
    pub fn demand(&self, (node, site): &(usize, VersionSite)) -> String {
        format!(
            "{} asks for \"{}\" ({})",
            self.nodes[*node].name(),
            site.constraint,
            site.location
        )
    }

    /// A place in the top module: the given one, or else the call that leads to its node.
    pub fn seen_from_top(&self, node: usize, location: &Location) -> Location {
        let name = self.nodes[node].key.split('.').next().unwrap_or_default();
        self.top()
            .calls
            .iter()
            .find(|call| call.name == name)
            .map_or(location, |call| &call.location)
            .clone()
    }
}

/// `init` installs the modules that tests run, under keys like `test.tests.main.setup`.
fn test_calls(loader: &Loader, module: &Module, tool: Tool) -> Vec<Call> {
    let mut calls = Vec::new();
    for relative in module.folder.test_files(tool) {
        let Ok(file) = loader.file(&module.dir().join(&relative)) else {
            continue;
        };
        let stem = relative
            .with_extension("")
            .with_extension("")
            .to_string_lossy()
            .replace('/', ".");
        for run in file.items().blocks("run") {
            let name = format!("test.{stem}.{}", run.label(0));
            calls.extend(
                run.items()
                    .blocks("module")
                    .filter_map(|block| Call::read(name.clone(), block).ok()),
            );
        }
    }
    calls
}
