//! Rewrites one module's code for a new major of a provider.
//!
//! It works in passes, and reads the text again after each: references, each recipe in turn, then
//! the shapes that the new schema asks for. What no pass can do is an obstacle for a person.

mod blocks;
mod check;
mod fold;
mod inventory;
mod json;
mod optional;
mod outcome;
mod placement;
mod plans;
mod recipes;
mod references;
mod shapes;
mod to_argument;
mod to_blocks;

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Result, ensure};
pub use outcome::{Note, Place, Problem, Rewritten};
use tracing::debug;

use crate::config::{Loader, Module, ProviderAddress, Tool, is_override, reference_to};
use crate::edit::{Edit, Fix};
use crate::hcl::{Item, Location};
use crate::schema::{Recipe, Schema, key_of};
use inventory::Inventory;

/// Each round reshapes one level of nesting, and blocks nest no deeper than this.
const MAX_ROUNDS: usize = 100;

pub struct Migration {
    pub address: ProviderAddress,
    pub tool: Tool,
    /// `None` if the old release can no longer be installed.
    pub old: Option<Arc<Schema>>,
    pub new: Arc<Schema>,
    /// Those of each major that is crossed, in order.
    pub recipes: Vec<Recipe>,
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
    /// Nothing is written. The loader reads the modules that this one calls.
    pub fn rewrite(&self, loader: &Loader, original: &Arc<Module>) -> Result<Rewritten> {
        let mut progress = Progress {
            rewritten: Rewritten::unchanged(original),
            dropped: Inventory::default(),
            tool: self.tool,
        };
        progress.apply(references::follow(self, loader, original))?;
        let types: HashSet<String> = self.blocks_in(original).into_iter().map(key_of).collect();
        for recipe in &self.recipes {
            if !types.contains(&recipe.type_key) {
                continue;
            }
            let module = progress.rewritten.module.clone();
            let blocks = self.blocks_in(&module);
            progress.apply(recipes::apply(recipe, &self.new, &blocks))?;
        }
        progress.apply(check::names(self, &progress.rewritten.module))?;
        for round in 0.. {
            ensure!(round < MAX_ROUNDS, "blocks are nested too deeply");
            let pass = shapes::reshape(self, &progress.rewritten.module);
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
