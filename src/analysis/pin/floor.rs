//! Chooses the lower bound that a reusable module should declare.

use std::collections::{HashMap, HashSet};

use memchr::memmem::{self, Finder};

use super::RootProvider;
use crate::config::{ModuleId, reference_to};
use crate::hcl::Item;
use crate::repository::Project;
use crate::schema::Compatibility;
use crate::version::{Constraint, FIRST, Version};

/// The lowest release that the code is known to run on, by trial or by schemas. A lock file or a
/// pin alone proves nothing: a fresh `init` locks the newest release, whether or not it works.
pub fn floor(provider: &RootProvider, callers: &[&Project]) -> Option<Version> {
    if provider.project.rejected.contains_key(provider.address) {
        return None;
    }
    let schemas = provider.schemas_with_reads();
    let by_trial = provider.project.resolved.get(provider.address).cloned();
    let by_schemas = || lowest_measured(provider, schemas.as_ref()?);
    let mut floor = by_trial.or_else(by_schemas)?;

    // Between two measured releases, the schemas cannot tell. What a caller runs there stays allowed.
    let may_run = |version: &Version| schemas.as_ref().is_none_or(|it| it.runs_on(version));
    let mut limits = vec![provider.allowed()];
    limits.extend(provider.terms().pin().map(|pin| pin.value.clone()));
    for caller in callers {
        let locked = caller.locked(provider.address);
        limits.extend(locked.map(|locked| Constraint::exactly(&locked.version)));
        let requirement = caller.tree.requirements.get(provider.address);
        limits.extend(requirement.map(|it| it.constraint()));
    }
    for limit in limits {
        if limit.is_satisfiable() && !limit.overlaps(&Constraint::at_least(&floor)) {
            let highest = limit.highest()?;
            // A caller that cannot run the code anyway is no reason to promise its release.
            if may_run(&highest) {
                floor = limit
                    .lowest()
                    .filter(|it| *it > FIRST && it.pre.is_empty() && may_run(it))?;
            }
        }
    }
    // The modules that it calls may ask for more.
    let below = provider.requirement.modules_constraint().lowest()?;
    Some(floor.max(below))
}

/// The first of the last unbroken run of measured releases that take the code.
fn lowest_measured(provider: &RootProvider, schemas: &Compatibility) -> Option<Version> {
    if provider.has_function_calls() {
        return None;
    }
    let newest_first = schemas.table.releases().iter().rev();
    let taking = newest_first
        .skip_while(|release| !schemas.runs_on(release))
        .take_while(|release| schemas.runs_on(release));
    taking.last().cloned()
}

impl RootProvider<'_> {
    /// The lowest release that the catalog's schemas vouch for.
    pub fn lowest_by_schemas(&self) -> Option<Version> {
        lowest_measured(self, &self.schemas_with_reads()?)
    }

    /// The catalog does not know which release brought a provider's function.
    fn has_function_calls(&self) -> bool {
        self.requirement.entries.iter().any(|entry| {
            let prefix = format!("provider::{}::", entry.local_name);
            let mut files = self.project.tree[entry.module].module.files.iter();
            files.any(|file| memmem::find(&file.bytes, prefix.as_bytes()).is_some())
        })
    }

    /// A promise must also hold for the attributes that expressions read.
    fn schemas_with_reads(&self) -> Option<Compatibility> {
        let known = self.compatibility.as_ref()?;
        let mut schemas = Compatibility {
            provider: known.provider.clone(),
            table: known.table.clone(),
            usages: known.usages.clone(),
        };
        let mut modules: Vec<ModuleId> = self.requirement.uses.iter().map(|it| it.module).collect();
        modules.dedup();
        for module in modules {
            self.note_reads(module, &mut schemas);
        }
        Some(schemas)
    }

    fn note_reads(&self, id: ModuleId, schemas: &mut Compatibility) {
        let tree = &self.project.tree;
        let blocks = tree.blocks_of(self.address).into_iter();
        let own = blocks.filter(|block| block.module == id);
        let by_reference: HashMap<String, _> = own
            .map(|block| (reference_to(block.item), block.item))
            .collect();
        // Types share their first word, and a search for that spares most values the parser.
        let first_word =
            |block: &Item| block.label(0).split_inclusive('_').next().map(String::from);
        let resources = by_reference.values().filter(|block| !block.is("provider"));
        let first_words: HashSet<String> = resources.filter_map(first_word).collect();
        let finders: Vec<Finder> = first_words.iter().map(Finder::new).collect();
        for (_, attribute) in tree[id].module.attributes() {
            let value = attribute.value();
            let may_read = finders
                .iter()
                .any(|word| word.find(value.bytes()).is_some());
            let calls = |function: &[u8]| memmem::find(value.bytes(), function).is_some();
            if !may_read || calls(b"try(") || calls(b"can(") {
                continue;
            }
            for traversal in value.traversals() {
                let names = traversal.names();
                let length = if matches!(names[0], "data" | "ephemeral") {
                    3
                } else {
                    2
                };
                if let Some(read) = names.get(length)
                    && let Some(resource) = by_reference.get(&names[..length].join("."))
                {
                    let location = value.file.location(traversal.span());
                    schemas.note_read(*resource, read, &location, id);
                }
            }
        }
    }
}
