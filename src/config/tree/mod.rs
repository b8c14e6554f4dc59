//! A module with everything that it calls, and the providers that they need together.

mod constants;

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Index;
use std::path::PathBuf;
use std::sync::Arc;

use super::{
    Call, Downloads, InModule, Loader, Manifest, Module, ModuleSource, ProviderAddress,
    ProviderRequirement, Tool, WrittenConstraint,
};
use crate::hcl::eval::Value;
use crate::hcl::{Item, Location, ReadError, may_read};

const MAX_DEPTH: usize = 50;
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

/// Follows calls, one level after another.
struct TreeBuilder<'a> {
    loader: &'a Loader,
    downloads: &'a Downloads,
    tool: Tool,
    /// What sets the top module's variables, besides its own files.
    inputs: &'a Value,
    /// Read only if some call is not local.
    manifest: OnceCell<Manifest>,
    ids_by_dir: HashMap<PathBuf, ModuleId>,
    tree: Tree,
}

impl TreeBuilder<'_> {
    fn add_node(&mut self, node: Node) -> ModuleId {
        let id = ModuleId(self.tree.nodes.len());
        self.ids_by_dir.insert(node.module.dir().into(), id);
        self.tree.add_requirements(id, &node.module);
        self.tree.nodes.push(node);
        id
    }

    /// The folder of the downloaded copy, if it is what the call asks for.
    fn download_of(&self, key: &str, call: &Call) -> Option<PathBuf> {
        let downloads = self.downloads;
        let read = || Manifest::read(&downloads.data_dir, &downloads.announced);
        let download = self.manifest.get_or_init(read).get(key)?;
        if downloads.just_fetched || call.is_computed() || download.answers(call, self.tool) {
            return Some(downloads.working_dir.join(download.dir(call)));
        }
        tracing::debug!(module = key, "the downloaded copy is stale");
        None
    }

    fn arguments_of(&self, caller: ModuleId, call: &Call) -> Value {
        let node = &self.tree[caller];
        let name = node.key.rsplit('.').next().unwrap_or_default();
        let inputs = match node.parent {
            None => constants::with_variable_files(self.loader, &node.module, self.inputs),
            Some(parent) => {
                let mut calls = self.tree[parent].module.calls.iter();
                let own_call = calls.find(|call| call.name == name);
                own_call.map_or(Value::Unknown, |call| self.arguments_of(parent, call))
            }
        };
        constants::arguments_of(call, &node.module, inputs)
    }

    fn follow(&mut self, caller: ModuleId, call: &Call) {
        let parent = &self.tree[caller];
        let key = self.tree.key_of(caller, call);
        let (dir, is_downloaded) = match &call.source {
            ModuleSource::Local(relative) => (
                Some(parent.module.dir().join(relative)),
                parent.is_downloaded,
            ),
            _ => (self.download_of(&key, call), true),
        };
        let dir = dir.and_then(|dir| self.loader.real_path(dir));
        let dir = dir.filter(|dir| may_read(dir));
        let may_be_stale = call.is_computed() && !self.downloads.just_fetched;
        if dir.is_none() || may_be_stale {
            self.tree.missing.push(call.clone());
        }
        let Some(dir) = dir else { return };

        let callee = match self.ids_by_dir.get(&dir) {
            Some(&known) => known,
            None if self.tree.lineage(caller).count() > MAX_DEPTH => {
                let cause = format!("modules are nested deeper than the limit of {MAX_DEPTH}");
                self.tree.too_deep.get_or_insert(call.location.error(cause));
                return;
            }
            None => self.add_node(Node {
                key,
                module: constants::with_evaluated_calls(
                    self.loader.module(&dir, self.tool),
                    || self.arguments_of(caller, call),
                ),
                is_downloaded,
                parent: Some(caller),
                callees: HashMap::new(),
            }),
        };
        self.tree.nodes[caller.0]
            .callees
            .insert(call.name.clone(), callee);
    }
}

impl Tree {
    /// For a top module whose variables may be set to anything.
    pub fn load(loader: &Loader, top: Arc<Module>, downloads: &Downloads, tool: Tool) -> Self {
        Self::load_given(loader, top, &Value::Unknown, downloads, tool)
    }

    /// `inputs` is an object of what sets the top module's variables, besides its own files.
    pub fn load_given(
        loader: &Loader,
        top: Arc<Module>,
        inputs: &Value,
        downloads: &Downloads,
        tool: Tool,
    ) -> Self {
        let all_inputs = || constants::with_variable_files(loader, &top, inputs);
        let top = constants::with_evaluated_calls(top.clone(), all_inputs);
        let mut builder = TreeBuilder {
            loader,
            downloads,
            tool,
            inputs,
            manifest: OnceCell::new(),
            ids_by_dir: HashMap::new(),
            tree: Self::default(),
        };
        builder.add_node(Node {
            key: String::new(),
            module: top.clone(),
            is_downloaded: false,
            parent: None,
            callees: HashMap::new(),
        });
        builder.tree.test_files = top.folder.test_files(tool, &downloads.test_dir);
        let of_tests = test_calls(loader, &top, &builder.tree.test_files);
        for call in top.calls.iter().chain(&of_tests) {
            builder.follow(ModuleId::TOP, call);
        }
        builder.tree.test_calls = of_tests;
        // Following a call adds nodes at the end, so this reaches them all.
        let mut next = 1;
        while let Some(node) = builder.tree.nodes.get(next) {
            for call in &node.module.clone().calls {
                builder.follow(ModuleId(next), call);
            }
            next += 1;
        }
        let mut tree = builder.tree;
        tree.manifest = builder.manifest.into_inner().unwrap_or_default();
        tree.requirements.retain(|address, _| !address.is_builtin());
        tree
    }

    fn add_requirements(&mut self, id: ModuleId, module: &Module) {
        for entry in &module.entries {
            let requirement = self.requirements.entry(entry.address.clone()).or_default();
            requirement.entries.push(InModule {
                module: id,
                item: entry.clone(),
            });
            if let Some(item) = entry.version.clone() {
                requirement.constraints.push(InModule { module: id, item });
            }
        }
        for (local_name, written) in &module.block_versions {
            let requirement = self
                .requirements
                .entry(module.address_of(local_name))
                .or_default();
            requirement.constraints.push(InModule {
                module: id,
                item: written.clone(),
            });
        }
        let mut seen_names = HashSet::new();
        for used in &module.uses {
            if seen_names.insert(&used.local_name) {
                let address = module.address_of(&used.local_name);
                let requirement = self.requirements.entry(address).or_default();
                requirement.uses.push(InModule {
                    module: id,
                    item: used.clone(),
                });
            }
        }
    }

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

/// `init` installs the modules that tests run, under keys like `test.tests.main.setup`.
pub fn test_calls(loader: &Loader, module: &Module, test_files: &[PathBuf]) -> Vec<Call> {
    let mut calls = Vec::new();
    for relative in test_files {
        let Ok(file) = loader.shared_file(&module.dir().join(relative)) else {
            continue;
        };
        let without_endings = relative.with_extension("").with_extension("");
        let stem = without_endings.to_string_lossy().replace('/', ".");
        for run in file.items().blocks("run") {
            let name = format!("test.{stem}.{}", run.label(0));
            for block in run.items().blocks("module") {
                calls.extend(Call::read(name.clone(), block).ok());
            }
        }
    }
    calls
}
