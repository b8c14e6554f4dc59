//! Judges the moves that somebody else has made: those between a git ref and the work tree.

mod base;
mod judge;
mod moves;
mod take_back;

use std::path::{Path, PathBuf};

use anyhow::Result;
pub use base::Base;
use rayon::prelude::*;

use self::judge::Judge;
use self::moves::Sides;
use self::take_back::files_of;
use super::{Cause, Decision, Dependency, Engine, ModuleDir, Outcome, workers};
use crate::repository::{Project, Role};
use crate::sys;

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

#[derive(Default)]
pub struct Reviewed {
    /// Sorted by folder.
    pub outcomes: Vec<Outcome>,
    /// One for each outcome.
    pub addenda: Vec<Addendum>,
    /// Folders that have changed, and in which a move may hide behind an expression.
    pub unknown: Vec<PathBuf>,
}

/// A folder that a move may reach.
struct Reached<'a> {
    dir: &'a ModuleDir,
    old: Project,
    new: Project,
    changed: Vec<Dependency>,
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

impl Engine<'_> {
    /// Starts Terraform only for the folders in which something has moved. Nothing is written.
    pub fn review(&self, base: &Base, purpose: Purpose) -> Result<Reviewed> {
        let mut reviewed = Reviewed::default();
        if base.is_the_work_tree() {
            return Ok(reviewed);
        }
        let dirs = self.repository.dirs.par_iter();
        let dirs = dirs.filter(|dir| self.is_judged_by_itself(dir));
        let mut reached: Vec<Reached> = dirs.map(|dir| self.compare(dir, base)).collect();
        let unknown = reached.iter().filter(|it| it.may_hide_a_move(base));
        reviewed.unknown = unknown.map(|it| it.dir.dir.clone()).collect();
        reached.retain(|it| !it.changed.is_empty() || it.new_fault().is_some());

        let judge = |reached: &Reached| {
            let judge = Judge {
                engine: self,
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

    fn compare<'d>(&self, dir: &'d ModuleDir, base: &Base) -> Reached<'d> {
        let tool = Some(self.tool());
        let mut reached = Reached {
            dir,
            old: dir.project(&base.edits.loader, tool),
            new: dir.project(&self.repository.graph.loader, tool),
            changed: Vec::new(),
        };
        reached.changed = reached.sides().changed();
        reached
    }
}
