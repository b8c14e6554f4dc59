//! Whether edits would break a root or unit anywhere in the repository, or move its versions.

mod kind;
mod shared_lock;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

pub use kind::Harm;
use kind::HarmKind;
use rayon::prelude::*;

use super::Graph;
use crate::config::{Downloads, Loader, ProviderAddress, Tool};
use crate::repository::{Project, Role, Usage};
use crate::version::Constraint;

/// A folder to look at. For a unit, `code_dir` is one of the folders that its source may be.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Witness<'a> {
    dir: &'a Path,
    code_dir: Option<&'a Path>,
}

impl Graph {
    /// The first harm that the `changed` files do, whose new text `edited` assumes. A folder's
    /// versions may move by edits to its own files, or if it is among the `moving` ones.
    pub fn harm(
        &self,
        edited: &Loader,
        changed: &[&Path],
        moving: &BTreeSet<PathBuf>,
    ) -> Option<Harm> {
        let mut must_stay: BTreeMap<Witness, bool> = BTreeMap::new();
        for &file in changed {
            for witness in self.witnesses_of(file) {
                let is_imposed =
                    file.parent() != Some(witness.dir) && !moving.contains(witness.dir);
                *must_stay.entry(witness).or_default() |= is_imposed;
            }
        }
        let harm = must_stay
            .into_par_iter()
            .find_map_first(|(witness, must_stay)| {
                let kind = self.harm_to(&witness, edited, must_stay)?;
                Some(Harm {
                    dir: witness.dir.into(),
                    kind,
                })
            });
        harm.or_else(|| self.harm_to_possible_callers(edited, changed))
    }

    /// Their trees do not hold the edited module, so its constraints are held against theirs.
    fn harm_to_possible_callers(&self, edited: &Loader, changed: &[&Path]) -> Option<Harm> {
        if self.possible_calls.is_empty() {
            return None;
        }
        let affected: BTreeSet<&Path> = changed
            .iter()
            .flat_map(|file| self.affected_by(file))
            .collect();
        for module_dir in affected {
            let calls = self
                .possible_calls
                .iter()
                .filter(|call| call.callee.fits(module_dir));
            let mut callers = self.with_all_callers(calls.map(|call| call.caller.as_path()));
            callers.retain(|dir| *dir != module_dir && self.has_versions_of_its_own(dir));
            if callers.is_empty() || self.runs_on_its_own(module_dir) {
                continue;
            }
            for dir in callers {
                let tool = self.guess_tool(dir);
                let before = self.project(&self.loader, module_dir, tool);
                let after = self.project(edited, module_dir, tool);
                if let Some(kind) = exclusion(&self.project(edited, dir, tool), &before, &after) {
                    return Some(Harm {
                        dir: dir.into(),
                        kind,
                    });
                }
            }
        }
        None
    }

    /// The first folder besides `own_dir` whose code is among the `changed` files.
    pub fn sharer(&self, own_dir: &Path, changed: &[&Path]) -> Option<Harm> {
        let mut affected = changed.iter().flat_map(|file| self.affected_by(file));
        Some(Harm {
            dir: affected.find(|dir| *dir != own_dir)?.into(),
            kind: HarmKind::SharesCode,
        })
    }

    fn witnesses_of<'a>(&'a self, file: &'a Path) -> Vec<Witness<'a>> {
        let affected = self.affected_by(file);
        let mut witnesses = Vec::new();
        for &dir in &affected {
            witnesses.push(Witness {
                dir,
                code_dir: None,
            });
            if let Some(unit) = self.unit(dir) {
                let other_choices = unit.local_sources().skip(1);
                witnesses.extend(other_choices.map(|choice| Witness {
                    dir,
                    code_dir: Some(choice),
                }));
                continue;
            }
            for run in &self.possible_runs {
                if run.callee.fits(dir) && !self.runs_on_its_own(dir) {
                    witnesses.push(Witness {
                        dir: &run.caller,
                        code_dir: Some(dir),
                    });
                }
            }
        }
        witnesses
    }

    /// Whether a folder shows that people run it where it is, so that it is no unit's source.
    pub(super) fn runs_on_its_own(&self, dir: &Path) -> bool {
        let module = self.loader.module(dir, self.guess_tool(dir));
        let has_own_backend = module
            .backend_block()
            .is_some_and(|backend| backend.items().next().is_some());
        has_own_backend || module.folder.has_state() || module.folder.lock_path().is_some()
    }

    fn load(&self, witness: &Witness, loader: &Loader, tool: Tool) -> Project {
        match (self.unit(witness.dir), witness.code_dir) {
            (Some(unit), Some(code_dir)) => {
                let downloads = Downloads::in_dir(witness.dir);
                Project::load_unit(
                    loader,
                    unit.with_edits(loader),
                    Some(code_dir),
                    &downloads,
                    tool,
                )
            }
            _ => self.project(loader, witness.dir, tool),
        }
    }

    fn harm_to(&self, witness: &Witness, edited: &Loader, must_stay: bool) -> Option<HarmKind> {
        let own_tool = self.guess_tool(witness.dir);
        for tool in [own_tool, own_tool.other()] {
            let before = self.load(witness, &self.loader, tool);
            let after = self.load(witness, edited, tool);
            if let Some(kind) = breakage(&before, &after) {
                return Some(kind);
            }
            // The lock file is one tool's, and so are the versions in use.
            if must_stay && tool == own_tool && self.has_versions_of_its_own(witness.dir) {
                let before = self.with_own_edits(witness, edited, tool).unwrap_or(before);
                let mut providers = after.tree.requirements.keys();
                if let Some(kind) =
                    providers.find_map(|provider| movement(&before, &after, provider))
                {
                    return Some(kind);
                }
            }
            if !after.tree.has_tofu_files() {
                break;
            }
        }
        None
    }

    /// The folder with only the edits to its own files. `None` if it has none.
    fn with_own_edits(&self, witness: &Witness, edited: &Loader, tool: Tool) -> Option<Project> {
        edited.edited_files_in(witness.dir).next()?;
        let mut loader = Loader::default();
        for file in edited.edited_files_in(witness.dir) {
            loader.assume(file.clone());
        }
        Some(self.load(witness, &loader, tool))
    }

    /// A called module runs on its callers' versions. Any other folder may be run by somebody.
    fn has_versions_of_its_own(&self, dir: &Path) -> bool {
        self.usage(dir) == Usage::Uncalled || self.role_reason(dir).role() == Role::Root
    }
}

/// What would make `init` fail, whichever versions are locked.
fn breakage(before: &Project, after: &Project) -> Option<HarmKind> {
    let blocks_before = before.module().requirements_blocks().count();
    let blocks_after = after.module().requirements_blocks().count();
    if blocks_after > blocks_before {
        if blocks_after > 1 {
            return Some(HarmKind::SecondBlock(after.tool));
        }
        if !after.tree.is_top_known() {
            return Some(HarmKind::MaybeSecondBlock);
        }
    }
    if after.module().errors.len() > before.module().errors.len() {
        return Some(HarmKind::Unreadable(
            after.module().errors.last()?.to_string(),
        ));
    }
    for (provider, requirement) in &after.tree.requirements {
        if !requirement.constraint().is_satisfiable()
            && constraint_on(before, provider).is_satisfiable()
        {
            return Some(HarmKind::NoVersionFits(provider.clone()));
        }
    }
    None
}

fn constraint_on(project: &Project, provider: &ProviderAddress) -> Constraint {
    let requirement = project.tree.requirements.get(provider);
    requirement
        .map(|requirement| requirement.constraint())
        .unwrap_or_default()
}

/// What a module's new constraints would take from a root that calls it.
fn exclusion(root: &Project, before: &Project, after: &Project) -> Option<HarmKind> {
    for provider in after.tree.requirements.keys() {
        let old = constraint_on(before, provider);
        let new = constraint_on(after, provider);
        if let Some(locked) = root.locked(provider)
            && old.allows(&locked.version)
            && !new.allows(&locked.version)
        {
            return Some(HarmKind::ExcludesLocked(
                provider.clone(),
                locked.version.clone(),
            ));
        }
        let wanted = constraint_on(root, provider);
        if wanted.overlaps(&old) && !wanted.overlaps(&new) {
            return Some(HarmKind::NoVersionFits(provider.clone()));
        }
    }
    None
}

/// What would take a root off the version of a provider that it runs.
fn movement(before: &Project, after: &Project, provider: &ProviderAddress) -> Option<HarmKind> {
    let old = constraint_on(before, provider);
    let new = constraint_on(after, provider);
    let is_newly_required =
        !before.tree.requirements.contains_key(provider) && before.locked(provider).is_none();
    if is_newly_required && after.module().entry_for(provider).is_some() {
        return Some(HarmKind::RequiresMore(provider.clone()));
    }
    if old == new || !old.is_satisfiable() {
        return None;
    }
    if new.is_open() {
        return Some(HarmKind::LosesConstraint(provider.clone()));
    }
    match before.locked(provider) {
        Some(locked) if old.allows(&locked.version) && !new.allows(&locked.version) => Some(
            HarmKind::ExcludesLocked(provider.clone(), locked.version.clone()),
        ),
        Some(_) => None,
        None if new.highest() != old.highest() => Some(HarmKind::MovesSelection(provider.clone())),
        None if new.lowest() > old.lowest() && !before.tree.is_complete() => {
            Some(HarmKind::MaybeNoVersionFits(provider.clone()))
        }
        None => None,
    }
}
