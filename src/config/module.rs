//! One folder of configuration, merged as Terraform merges it.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use memchr::memmem;

use super::declarations::{Use, import_target, local_name_in};
use super::folder::is_override;
use super::stacks;
use super::{Call, Folder, ProviderAddress, Reference, RequiredProvider, Tool, WrittenConstraint};
use crate::hcl::{File, Item, Location, ReadError, read_bytes};

/// Providers are looked up by a scan, so the rules take time with the square of this.
const MAX_PROVIDERS: usize = 1000;

const RESOURCE_KINDS: [&str; 4] = ["resource", "data", "ephemeral", "action"];
const REFERABLE_KINDS: [&str; 6] = [
    "variable",
    "resource",
    "data",
    "ephemeral",
    "module",
    "output",
];

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub folder: Arc<Folder>,
    /// Ordinary files first, then override files.
    pub files: Vec<Arc<File>>,
    pub errors: Vec<ReadError>,
    pub entries: Vec<RequiredProvider>,
    pub uses: Vec<Use>,
    /// `version` in provider blocks, by local name.
    pub block_versions: Vec<(String, WrittenConstraint)>,
    pub calls: Vec<Call>,
    declared: OnceLock<HashSet<String>>,
    pub(super) feature_uses: OnceLock<Vec<super::core_releases::FeatureUse>>,
    pub module_references: OnceLock<Vec<Reference>>,
}

/// How expressions refer to a block, as in `var.region` or `data.aws_ami.base`.
pub fn reference_to(block: Item) -> String {
    match &*block.name() {
        "variable" => format!("var.{}", block.label(0)),
        "resource" => format!("{}.{}", block.label(0), block.label(1)),
        kind @ ("data" | "ephemeral" | "action") => {
            format!("{kind}.{}.{}", block.label(0), block.label(1))
        }
        kind => format!("{kind}.{}", block.label(0)),
    }
}

impl Module {
    pub fn new(
        folder: Arc<Folder>,
        mut files: Vec<Result<Arc<File>, ReadError>>,
        tool: Tool,
    ) -> Self {
        stacks::translate(&mut files);
        let mut module = Self {
            folder,
            ..Self::default()
        };
        let mut files: Vec<_> = files
            .into_iter()
            .filter_map(|file| module.keep(file))
            .collect();
        files.sort_by_key(|file| is_override(&file.path));
        let mut provider_overrides = HashMap::new();
        for file in &files {
            for block in file.items().filter(|item| item.is_block()) {
                let is_resource = RESOURCE_KINDS.iter().any(|kind| block.is(kind));
                if !is_resource || !is_override(&file.path) {
                    module.read_block(block, tool);
                } else if let Some(provider) = block.get("provider") {
                    provider_overrides.insert(reference_to(block), local_name_in(provider));
                }
            }
        }
        module.override_providers(&provider_overrides);
        module.files = files;
        if tool == Tool::Terraform {
            module.drop_imports_that_require_nothing();
        }
        module.refuse_too_many_providers();
        module
    }

    /// Gives resources the local names of the providers that override files name for them.
    fn override_providers(&mut self, local_names: &HashMap<String, String>) {
        if local_names.is_empty() {
            return;
        }
        for used in &mut self.uses {
            if let Some(local_name) = local_names.get(&reference_to(used.item())) {
                used.local_name.clone_from(local_name);
            }
        }
    }

    fn refuse_too_many_providers(&mut self) {
        let entries = self
            .entries
            .iter()
            .map(|entry| (&entry.local_name, &entry.location));
        let uses = self
            .uses
            .iter()
            .map(|used| (&used.local_name, &used.location));
        let mut names = HashSet::new();
        let mut first_mentions = entries.chain(uses).filter(|(name, _)| names.insert(*name));
        let Some((_, location)) = first_mentions.nth(MAX_PROVIDERS) else {
            return;
        };
        let cause = format!("this module has more than the limit of {MAX_PROVIDERS} providers");
        self.errors.push(location.error(cause));
        self.entries.clear();
        self.uses.clear();
        self.block_versions.clear();
    }

    /// Notes an error, so that the rest of the module is still read.
    fn keep<T>(&mut self, read: Result<T, ReadError>) -> Option<T> {
        read.map_err(|error| self.errors.push(error)).ok()
    }

    fn read_block(&mut self, block: Item, tool: Tool) {
        match &*block.name() {
            "terraform" => self.read_required_providers(block, tool),
            "provider" => self.read_provider(block),
            "resource" | "data" | "ephemeral" | "action" | "import" => {
                self.uses.extend(Use::read(block));
            }
            "check" => {
                let data_sources = block.items().blocks("data");
                self.uses.extend(data_sources.filter_map(Use::read));
            }
            "module" => self.read_call(block),
            _ => {}
        }
    }

    fn read_required_providers(&mut self, terraform: Item, tool: Tool) {
        let blocks = terraform.items().blocks("required_providers");
        for item in blocks.flat_map(Item::items) {
            let Some(entry) = self.keep(RequiredProvider::read(item, tool)) else {
                continue;
            };
            if is_override(&item.file.path) {
                self.entries
                    .retain(|earlier| earlier.local_name != entry.local_name);
            }
            self.entries.push(entry);
        }
    }

    fn read_provider(&mut self, block: Item) {
        self.uses.extend(Use::read(block));
        let Some(version) = block.get("version") else {
            return;
        };
        let Some(written) = self.keep(WrittenConstraint::read(version)) else {
            return;
        };
        let local_name = block.label(0);
        if is_override(&block.file.path) {
            self.block_versions.retain(|(name, _)| *name != local_name);
        }
        self.block_versions.push((local_name.into(), written));
    }

    fn read_call(&mut self, block: Item) {
        let name = block.label(0);
        if !is_override(&block.file.path) {
            let call = self.keep(Call::read(name.into(), block));
            self.calls.extend(call);
        } else if let Some(base) = self.calls.iter_mut().find(|call| call.name == name) {
            base.take_arguments_of(block);
        }
    }

    /// Terraform takes an import's provider from the resource's block, here or in a called module.
    /// Under OpenTofu every import requires one.
    fn drop_imports_that_require_nothing(&mut self) {
        let mut uses = std::mem::take(&mut self.uses);
        let has_resource_block = |import: Item| {
            import_target(import)
                .is_some_and(|target| target.starts_with("module.") || self.declares(&target))
        };
        uses.retain(|used| !used.item().is("import") || !has_resource_block(used.item()));
        self.uses = uses;
    }

    /// The module with some of its files replaced or added.
    pub fn with_files<'a>(
        &self,
        edited: impl IntoIterator<Item = &'a Arc<File>>,
        tool: Tool,
    ) -> Self {
        let mut files = self.files.clone();
        for file in edited {
            match files.iter_mut().find(|known| known.path == file.path) {
                Some(known) => *known = file.clone(),
                None => files.push(file.clone()),
            }
        }
        Self::new(
            self.folder.clone(),
            files.into_iter().map(Ok).collect(),
            tool,
        )
    }

    pub fn dir(&self) -> &Path {
        &self.folder.path
    }

    /// Where to report what the module as a whole lacks.
    pub fn heading(&self) -> Option<Location> {
        let first = || self.files.iter().flat_map(|file| file.items()).next();
        self.blocks("terraform")
            .next()
            .or_else(first)
            .map(Item::head)
    }

    pub fn blocks<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = Item<'a>> {
        self.files
            .iter()
            .flat_map(move |file| file.items().blocks(kind))
    }

    /// Every attribute in native syntax, at any depth, with its top-level block.
    pub fn attributes(&self) -> impl Iterator<Item = (Item<'_>, Item<'_>)> {
        let blocks = self
            .files
            .iter()
            .filter(|file| !file.is_json)
            .flat_map(|file| file.items());
        blocks.flat_map(|block| {
            block
                .descendants()
                .filter(|item| !item.is_block())
                .map(move |attribute| (block, attribute))
        })
    }

    /// Everything inside the `terraform` blocks.
    pub fn settings(&self) -> impl Iterator<Item = Item<'_>> {
        self.blocks("terraform").flat_map(Item::items)
    }

    /// The `required_providers` blocks of the ordinary files. Terraform allows one.
    pub fn requirements_blocks(&self) -> impl Iterator<Item = Item<'_>> {
        self.settings().filter(|item| {
            item.is_block() && item.is("required_providers") && !is_override(&item.file.path)
        })
    }

    /// What a reference such as `data.aws_ami.base.id` names here, if anything.
    pub fn declared_part(&self, names: &[&str]) -> Option<String> {
        let length = match names[0] {
            "output" => return None,
            "data" | "ephemeral" => 3,
            _ => 2,
        };
        let reference = names.get(..length)?.join(".");
        if !self.declares(&reference) {
            return None;
        }
        Some(reference)
    }

    pub fn backend_block(&self) -> Option<Item<'_>> {
        self.settings()
            .filter(|item| item.is_block() && (item.is("backend") || item.is("cloud")))
            .last()
    }

    pub fn entry(&self, local_name: &str) -> Option<&RequiredProvider> {
        self.entries
            .iter()
            .find(|entry| entry.local_name == local_name)
    }

    pub fn entry_for(&self, address: &ProviderAddress) -> Option<&RequiredProvider> {
        self.entries.iter().find(|entry| entry.address == *address)
    }

    pub fn address_of(&self, local_name: &str) -> ProviderAddress {
        match self.entry(local_name) {
            Some(entry) => entry.address.clone(),
            None => ProviderAddress::implied(local_name),
        }
    }

    /// Whether a local name is mentioned by something that does not itself require the provider.
    pub fn mentions(&self, local_name: &str) -> bool {
        self.passes_on(local_name)
            || self.is_in_a_query(local_name)
            || self.calls_function_of(local_name)
    }

    fn passes_on(&self, local_name: &str) -> bool {
        let maps = self
            .calls
            .iter()
            .filter_map(|call| call.item().get("providers")?.members());
        maps.flatten()
            .any(|(_, provider)| local_name_in(provider) == local_name)
    }

    /// A query's `list` block needs its provider's entry, and requires nothing itself.
    fn is_in_a_query(&self, local_name: &str) -> bool {
        let mut queries = self.folder.query_files().flat_map(|path| read_bytes(&path));
        queries.any(|query| memmem::find(&query, local_name.as_bytes()).is_some())
    }

    fn calls_function_of(&self, local_name: &str) -> bool {
        let prefix = format!("provider::{local_name}::");
        let mut files = self.files.iter();
        files.any(|file| memmem::find(&file.bytes, prefix.as_bytes()).is_some())
    }

    /// Whether a reference such as `var.region`, `local.tags` or `aws_vpc.main` names something.
    pub fn declares(&self, reference: &str) -> bool {
        let declared = self.declared.get_or_init(|| self.declared_names());
        declared.contains(reference)
    }

    fn declared_names(&self) -> HashSet<String> {
        let mut names = HashSet::new();
        for kind in REFERABLE_KINDS {
            names.extend(self.blocks(kind).map(reference_to));
        }
        for local in self.blocks("locals").flat_map(Item::items) {
            names.insert(format!("local.{}", local.name()));
        }
        names
    }
}
