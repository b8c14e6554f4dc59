//! Follows a module's calls, and gathers the providers that each module needs.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::{ModuleId, Node, Tree, constants};
use crate::config::{Call, Downloads, InModule, Loader, Manifest, Module, ModuleSource, Tool};
use crate::hcl::eval::Value;
use crate::hcl::may_read;

const MAX_DEPTH: usize = 50;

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
