//! Rewrites one module's code for a new release of a provider.
//!
//! It works in passes, and reads the text again after each: references, each recipe in turn, then
//! the shapes that the new schema asks for. What no pass can do is an obstacle for a person.

mod blocks;
mod check;
mod dynamic;
mod fold;
mod inventory;
mod json;
mod mocks;
mod optional;
mod outcome;
mod placement;
mod plans;
mod recipes;
mod references;
mod shapes;
mod split;
mod to_argument;
mod to_blocks;

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
pub use outcome::{Note, Place, Problem, Rewritten};
use tracing::debug;

use crate::config::{Loader, Module, ProviderAddress, Tool, is_override, reference_to};
use crate::edit::{Edit, Fix};
use crate::hcl::{Item, Location};
use crate::schema::{Operation, Recipe, Schema, key_of};
use inventory::Inventory;
use split::Splitter;

/// Each round reshapes one level of nesting, and blocks nest no deeper than this.
const MAX_ROUNDS: usize = 100;

pub struct Migration {
    pub address: ProviderAddress,
    pub tool: Tool,
    /// `None` if the old release can no longer be installed.
    pub old: Option<Arc<Schema>>,
    pub new: Arc<Schema>,
    /// Those of each change that is crossed, in order.
    pub recipes: Vec<Recipe>,
}

/// Whether a module's resources exist already, which decides what a new resource needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existing {
    /// A root that has never been applied.
    Nothing,
    /// A root whose Terraform takes `import` blocks with `for_each`.
    Importable,
    /// They may be in a state that no block of this module can import into.
    OutOfReach,
}

/// What one pass finds and changes.
#[derive(Default)]
struct Pass {
    edits: Vec<Edit>,
    problems: Vec<(Location, Problem)>,
    notes: Vec<(Location, Note)>,
    /// What a recipe has dropped on purpose.
    dropped: Inventory,
}

impl Migration {
    /// For a module that others call. Nothing is written. The loader reads the modules that this
    /// one calls.
    pub fn rewrite(&self, loader: &Loader, original: &Arc<Module>) -> Result<Rewritten> {
        self.rewrite_with(loader, original, Existing::OutOfReach, &[])
    }

    /// The same for any module, with its test files. Their paths are relative to its folder.
    pub fn rewrite_with(
        &self,
        loader: &Loader,
        original: &Arc<Module>,
        existing: Existing,
        test_files: &[PathBuf],
    ) -> Result<Rewritten> {
        // A test configures providers and reads resources as the module's own files do.
        let paths = test_files.iter().map(|path| original.dir().join(path));
        let tests: Vec<_> = paths.filter_map(|path| loader.file(&path).ok()).collect();
        let (json_tests, tests): (Vec<_>, Vec<_>) = tests.into_iter().partition(|it| it.is_json);
        let with_tests = Arc::new(original.with_files(&tests, self.tool));
        let mut rewritten = self.run_passes(loader, &with_tests, existing)?;

        let edited = rewritten.pending.changes().map(|change| &change.after);
        let own = edited.filter(|file| tests.iter().all(|test| test.path != file.path));
        rewritten.module = Arc::new(original.with_files(own, self.tool));
        if rewritten.changes_code() {
            let starts = json_tests.iter().map(|it| it.location(it.line_span(1)));
            rewritten.record(Vec::new(), starts.map(|at| (at, Note::JsonTest)).collect());
        }
        Ok(rewritten)
    }

    fn run_passes(
        &self,
        loader: &Loader,
        original: &Arc<Module>,
        existing: Existing,
    ) -> Result<Rewritten> {
        let mut progress = Progress {
            rewritten: Rewritten::unchanged(original),
            dropped: Inventory::default(),
            tool: self.tool,
        };
        progress.apply(references::follow(self, loader, original))?;
        progress.apply(mocks::follow(self, &progress.rewritten.module))?;
        let types: HashSet<String> = self.blocks_in(original).into_iter().map(key_of).collect();
        for recipe in &self.recipes {
            if types.contains(&recipe.type_key) {
                self.follow_recipe(recipe, existing, &mut progress)?;
            }
        }
        let module = progress.rewritten.module.clone();
        progress.apply(check::names(self, &self.blocks_in(&module)))?;
        for round in 0.. {
            ensure!(round < MAX_ROUNDS, "blocks are nested too deeply");
            let pass = shapes::reshape(self, &self.blocks_in(&progress.rewritten.module));
            let is_done = pass.edits.is_empty();
            progress.apply(pass)?;
            if is_done {
                break;
            }
        }
        let mut last = Pass::default();
        if progress.rewritten.changes_code() {
            last.problems =
                inventory::losses(original, &progress.rewritten.module, &progress.dropped);
        }
        progress.apply(last)?;
        debug!(
            dir = %original.dir().display(),
            changes_code = progress.rewritten.changes_code(),
            problems = progress.rewritten.problems.len(),
            "rewrote a module"
        );
        Ok(progress.rewritten)
    }

    fn follow_recipe(
        &self,
        recipe: &Recipe,
        existing: Existing,
        progress: &mut Progress,
    ) -> Result<()> {
        let module = progress.rewritten.module.clone();
        let mut blocks = self.blocks_in(&module);
        blocks.retain(|block| key_of(*block) == recipe.type_key);
        let Operation::Split(split) = &recipe.operation else {
            return progress.apply(recipes::apply(self, recipe, &module, &blocks));
        };
        // Each resource needs a pass of its own, as one may read another.
        let addresses: BTreeSet<String> = blocks.into_iter().map(reference_to).collect();
        for address in addresses {
            let splitter = Splitter {
                migration: self,
                recipe,
                split,
                module: &progress.rewritten.module,
                existing,
            };
            let pass = splitter.apply(&address);
            progress.apply(pass)?;
        }
        Ok(())
    }

    /// The provider's resources, data sources and configurations.
    fn blocks_in<'a>(&self, module: &'a Module) -> Vec<Item<'a>> {
        let uses = module.uses.iter();
        let own = uses.filter(|used| module.address_of(&used.local_name) == self.address);
        let mut blocks: Vec<Item> = own.map(|used| used.item()).collect();
        blocks.retain(|block| !block.is("import") && !block.is("action"));
        // A resource in an override file is no use of its own, and has the provider of its base.
        let mut overrides = Vec::new();
        for file in module.files.iter().filter(|file| is_override(&file.path)) {
            for block in file.items().filter(|block| !block.is("provider")) {
                let address = reference_to(block);
                if blocks.iter().any(|base| reference_to(*base) == address) {
                    overrides.push(block);
                }
            }
        }
        blocks.extend(overrides);
        blocks
    }
}

struct Progress {
    rewritten: Rewritten,
    dropped: Inventory,
    tool: Tool,
}

impl Progress {
    fn apply(&mut self, pass: Pass) -> Result<()> {
        self.rewritten.record(pass.problems, pass.notes);
        self.dropped.merge(pass.dropped);
        if pass.edits.is_empty() {
            return Ok(());
        }
        let pending = &mut self.rewritten.pending;
        pending.apply([&Fix::changing_plans("", pass.edits)])?;
        let edited = pending.changes().map(|change| &change.after);
        let module = self.rewritten.module.with_files(edited, self.tool);
        self.rewritten.module = Arc::new(module);
        Ok(())
    }
}
