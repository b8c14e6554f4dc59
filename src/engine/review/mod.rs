//! Judges the moves that somebody else has made: those between a git ref and the work tree.

mod base;
mod judge;
mod moves;
mod take_back;
mod terraform;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};

use anyhow::Result;
pub use base::Base;
use rayon::prelude::*;

use self::judge::Judge;
use self::moves::Sides;
use self::take_back::files_of;
use self::terraform::{Change, Demands, Shelf};
use super::core_version::CoreTarget;
use super::real_plans::PlanOptions;
use super::{Cause, Decision, Dependency, Engine, ModuleDir, Move, Outcome, Releases, workers};
use crate::hcl::Item;
use crate::repository::{Project, Role};
use crate::sys;
use crate::terraform::Store;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Judge the work tree as it is.
    Verdict,
    /// Judge it with what `upgrade` would have written.
    Fix,
}

/// What an outcome cannot tell of a review.
#[derive(Default)]
pub struct Addendum {
    /// The moves pass once `--fix` has changed these files.
    pub files_to_fix: Vec<PathBuf>,
    /// The work tree does not run with only the moves taken back, so the plan from before is that
    /// of the ref, and other edits count too.
    pub counts_other_edits: bool,
}

/// Why a folder that has changed gets no verdict on that.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unjudged {
    /// A source or a version is one that only Terraform or Terragrunt can work out.
    Expression,
    /// A stack takes units or other stacks from a remote source.
    RemotePartOfAStack,
    Submodule,
    /// What it asks of Terraform has changed, and names no other release.
    TerraformStays,
}

#[derive(Default)]
pub struct Reviewed {
    /// Sorted by folder.
    pub outcomes: Vec<Outcome>,
    /// One for each outcome.
    pub addenda: Vec<Addendum>,
    pub unjudged: BTreeMap<Unjudged, Vec<PathBuf>>,
}

/// A folder that a move may reach.
struct Reached<'a> {
    dir: &'a ModuleDir,
    old: Project,
    new: Project,
    changed: Vec<Dependency>,
    terraform: Change,
}

impl Reached<'_> {
    fn sides(&self) -> Sides<'_> {
        Sides {
            old: &self.old,
            new: &self.new,
        }
    }

    /// A file that the branch has made unreadable may hold any move.
    fn new_fault(&self) -> Option<String> {
        let first_fault = |project: &Project| {
            let mut errors = project.tree.errors().chain(&project.lock_error);
            let error = errors.next().or(project.module_lock.as_ref().err());
            error.map(ToString::to_string)
        };
        first_fault(&self.new).filter(|_| first_fault(&self.old).is_none())
    }

    fn move_of_terraform(&self) -> Option<&Move> {
        match &self.terraform {
            Change::Moved(moved) => Some(moved),
            Change::Nothing | Change::NoMove => None,
        }
    }

    fn new_terraform(&self) -> Option<&CoreTarget> {
        Some(self.move_of_terraform()?.terraform()?)
    }

    fn unjudged(&self, base: &Base) -> Option<Unjudged> {
        if self.may_hide_a_move(base) {
            return Some(Unjudged::Expression);
        }
        if self.new.is_stack() && self.has_changed_a_remote_stack(base) {
            return Some(Unjudged::RemotePartOfAStack);
        }
        matches!(self.terraform, Change::NoMove).then_some(Unjudged::TerraformStays)
    }

    /// A Stack from a registry is no module, so the project does not hold it.
    fn has_changed_a_remote_stack(&self, base: &Base) -> bool {
        let files = self.new.module().files.iter();
        let mut originals = files.filter_map(|file| Some(&file.generated_at.as_ref()?.file));
        originals.any(|file| {
            let is_remote = |block: Item| file.is_json || block.get("version").is_some();
            let mut stacks = file.items().filter(|item| item.is("stack"));
            base.old_text(&file.path).is_some() && stacks.any(is_remote)
        })
    }

    fn may_hide_a_move(&self, base: &Base) -> bool {
        let own_nodes = self
            .new
            .tree
            .nodes
            .iter()
            .filter(|node| !node.is_downloaded);
        let mut calls = own_nodes.flat_map(|node| &node.module.calls);
        let is_computed = calls.any(|call| call.is_computed())
            || self.new.unit.as_ref().is_some_and(|it| !it.gaps.is_empty());
        let has_changed = |file: &PathBuf| base.old_text(file).is_some();
        is_computed && self.changed.is_empty() && files_of(&self.new).iter().any(has_changed)
    }
}

fn binaries_of(target: &CoreTarget) -> [Option<&Path>; 2] {
    [&target.earlier_binary, &target.binary].map(|binary| Some(binary.as_ref()?.path.as_path()))
}

impl Engine<'_> {
    /// Starts Terraform only for the folders in which something has moved. Nothing is written.
    pub fn review(&self, base: &Base, purpose: Purpose, plans: &PlanOptions) -> Result<Reviewed> {
        let mut reviewed = Reviewed::default();
        let mut leave_out =
            |why, dir: &Path| reviewed.unjudged.entry(why).or_default().push(dir.into());
        for dir in &base.submodules {
            leave_out(Unjudged::Submodule, dir);
        }
        if base.is_the_work_tree() {
            return Ok(reviewed);
        }
        for (dir, stack) in self.repository.stacks() {
            let has_changed = stack
                .read_files
                .iter()
                .any(|it| base.old_text(it).is_some());
            if has_changed && stack.remote_templates().next().is_some() {
                leave_out(Unjudged::RemotePartOfAStack, dir);
            }
        }
        let shelf = Shelf::default();
        let dirs = self.repository.dirs.par_iter();
        let dirs = dirs.filter(|dir| self.is_judged_by_itself(dir));
        let mut reached: Vec<Reached> = dirs.map(|dir| self.compare(dir, base, &shelf)).collect();
        for each in &reached {
            if let Some(why) = each.unjudged(base) {
                leave_out(why, &each.dir.dir);
            }
        }
        reached.retain(|it| {
            !it.changed.is_empty() || it.new_terraform().is_some() || it.new_fault().is_some()
        });

        // Folders that move Terraform itself run on other binaries than the user's.
        let mut releases = BTreeMap::new();
        for target in reached.iter().filter_map(Reached::new_terraform) {
            if let Entry::Vacant(entry) = releases.entry(binaries_of(target)) {
                let at_hand = target.earlier_binary.as_ref().or(target.binary.as_ref());
                let binary = at_hand.unwrap_or(&self.releases.store.binary);
                entry.insert((Releases::new(binary, None)?, target));
            }
        }
        let mut engines = BTreeMap::new();
        for (binaries, (releases, target)) in &releases {
            let mut engine = Engine::new(self.repository, releases, plans.clone())?;
            if let Some(new) = &target.binary {
                engine.new_terraform = Some(Store::new(new, None)?);
            }
            engines.insert(binaries, engine);
        }

        let judge = |reached: &Reached| {
            let own_engine = reached.new_terraform().map(|it| &engines[&binaries_of(it)]);
            let judge = Judge {
                engine: own_engine.unwrap_or(self),
                base,
                reached,
            };
            match judge.review(purpose) {
                Err(error) if sys::interruption().is_none() => {
                    let decision = Decision::blocked_by(Cause::failed(&error));
                    Ok(Some((decision, Addendum::default())))
                }
                judged => judged,
            }
        };
        let judged = workers::side_by_side(&reached, |it| &it.dir.dir, judge)?;
        for (reached, judged) in reached.iter().zip(judged) {
            if let Some((decision, addendum)) = judged {
                reviewed
                    .outcomes
                    .push(Outcome::new(&reached.dir.dir, decision));
                reviewed.addenda.push(addendum);
            }
        }
        Ok(reviewed)
    }

    /// A module that a selected folder calls is judged with that one.
    fn is_judged_by_itself(&self, dir: &ModuleDir) -> bool {
        let mut callers = self.repository.graph.callers(&dir.dir);
        dir.role() == Role::Root || !callers.any(|caller: &Path| self.is_selected(caller))
    }

    fn compare<'d>(&self, dir: &'d ModuleDir, base: &Base, shelf: &Shelf) -> Reached<'d> {
        let read = |loader| {
            let project = dir.project(loader, Some(self.tool()));
            (Demands::of(loader, &project), project)
        };
        let (old_demands, old) = read(&base.edits.loader);
        let (new_demands, new) = read(&self.repository.graph.loader);
        let is_a_new_folder = old.module().files.iter().all(|it| it.bytes.is_empty())
            && old.unit.as_ref().is_none_or(|unit| unit.sources.is_empty());
        let terraform = match is_a_new_folder {
            true => Change::Nothing,
            false => shelf.change_between(&old_demands, &new_demands, &new),
        };
        let sides = Sides {
            old: &old,
            new: &new,
        };
        Reached {
            changed: sides.changed(),
            dir,
            old,
            new,
            terraform,
        }
    }
}
