//! Rewrites a caller for another release of a module, from the code of the two releases.
//!
//! `evaluate` works out the resources that the project declares on each release, and `compare` how
//! they differ. The other files propose edits, and keep those that leave fewer differences.

mod address;
mod arguments;
mod call;
mod compare;
mod comparer;
mod defaults;
mod dependents;
mod digest;
mod editor;
mod entries;
mod evaluate;
mod feeds;
mod footprint;
mod formula;
mod given;
mod inputs;
mod interface;
mod loadable;
mod misfits;
mod moved;
mod outcome;
mod outputs;
mod pairing;
mod recipes;
mod rehearsal;
mod reshape;
mod subfolder;
mod successors;

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use call::{Call, Draft};
use compare::{Difference, DifferenceKind};
pub use dependents::{LostOutput, follow_dependency};
use evaluate::Program;
pub use evaluate::{Assignments, STACK_BYTES};
pub use loadable::loadable_calls;
use moved::Defaults;
pub use outcome::{Misfit, MisfitKind, Rehearsal, Rewrite, RewriteKind, Rewritten};
pub use subfolder::{set_folder, successor_folder};

use crate::config::ModuleRecipe;
use crate::edit::PendingEdits;
use crate::hcl::{File, Location};
use crate::plan::{self, Action, Plan};
use crate::repository::Project;
use crate::version::Version;

/// Ends the search for edits, whatever the two releases are like.
const MAX_REWRITES: usize = 2000;

/// A call that moves.
pub struct CallMove {
    /// Its key in the tree. That of a unit's source is empty.
    pub key: String,
    pub location: Location,
    pub from: Version,
    pub to: Version,
    pub crosses_a_major: bool,
    pub recipes: Vec<ModuleRecipe>,
}

impl CallMove {
    fn name(&self) -> String {
        if self.key.is_empty() {
            return "the unit".into();
        }
        format!("module.{}", self.key.replace('.', ".module."))
    }

    pub fn misfit(&self, kind: MisfitKind) -> Misfit {
        Misfit {
            call: self.name(),
            release: self.to.to_string(),
            location: self.location.clone(),
            kind,
        }
    }
}

/// A real plan of the moved project, and what is new in it.
#[derive(Clone, Copy)]
pub struct RealPlan<'a> {
    pub plan: &'a Plan,
    pub difference: &'a plan::Difference,
}

/// The code on one side of the move.
pub struct Side<'a> {
    pub project: &'a Project,
    /// The unit's files that have `inputs`, its own last.
    pub unit_files: Vec<Arc<File>>,
}

/// A project on the old and on the new releases. Its methods need a stack of `STACK_BYTES`.
pub struct ModuleMajor<'a> {
    pub before: Side<'a>,
    pub after: Side<'a>,
    pub calls: Vec<CallMove>,
    pub assignments: Assignments,
}

impl ModuleMajor<'_> {
    /// Makes the edits without which the new release cannot be called, or would lose its resources.
    pub fn rewrite(&self) -> (PendingEdits, Rewritten) {
        let (before, mut draft) = self.programs();
        let mut told = Rewritten::default();
        let mut calls = Vec::new();
        for asked in &self.calls {
            match Call::new(asked, &before, &draft.program) {
                Some(call) => calls.push(call),
                None => told.remarks.push(asked.misfit(MisfitKind::NotCompared)),
            }
        }
        // One call may pass another's output on, so outputs go first. They go again once their values can be compared.
        for call in &mut calls {
            call.apply_recipes(&mut draft, &mut told);
            call.follow_outputs(&mut draft);
        }
        let unit = self.before.project.unit.as_ref();
        for call in &mut calls {
            let unplaced = call.follow_inputs(&mut draft);
            call.settle_unplaced(&mut draft, unplaced, &mut told);
            call.fill_required(&mut draft);
            let knows_all_inputs =
                call.block.is_some() || unit.is_some_and(|it| it.input_names.is_some());
            call.check_inputs(&draft, knows_all_inputs, &mut told);
            told.remarks
                .extend(call.follow_resources(&mut draft, Defaults::Untried));
        }
        for call in &calls {
            told.misfits.extend(call.follow_outputs(&mut draft));
            if call.block.is_none() {
                let lost = call.lost_outputs(&draft);
                if !lost.is_empty() {
                    let followed_in = Vec::new();
                    let kind = MisfitKind::UnitOutputs { lost, followed_in };
                    told.remarks.push(call.misfit(kind));
                }
            }
        }
        told.rewrites = draft.rewrites;
        (draft.edits, told)
    }

    /// Makes the edits that keep the plan. With a real one, only what that shows is mended.
    pub fn mend(&self, real: Option<RealPlan>) -> (PendingEdits, Vec<Rewrite>) {
        let (before, mut draft) = self.programs();
        for asked in &self.calls {
            if real.is_some_and(|real| !real.touches(asked)) {
                continue;
            }
            let Some(call) = Call::new(asked, &before, &draft.program) else {
                continue;
            };
            // A routine move is rewritten only to avert harm. Across a major, the plan is kept as it is.
            let counts = |it: &Difference| match (real, asked.crosses_a_major) {
                (Some(real), _) => real.shows(it, asked.crosses_a_major),
                (None, true) => !it.is_likely_no_change(),
                (None, false) => it.is_certain && !matches!(it.kind, DifferenceKind::New),
            };
            call.keep_defaults(&mut draft, &counts);
            // An old default may bring back a resource that has moved.
            call.follow_resources(&mut draft, Defaults::Kept);
            if let Some(real) = real
                && draft.rewrites.is_empty()
            {
                call.follow_planned_resources(&mut draft, real.plan);
            }
        }
        (draft.edits, draft.rewrites)
    }

    pub fn rehearse(&self) -> Rehearsal {
        let (before, draft) = self.programs();
        rehearsal::rehearse(&before, &draft.program)
    }

    fn programs(&self) -> (Program<'_>, Draft<'_>) {
        let keys: BTreeSet<String> = self.calls.iter().map(|call| call.key.clone()).collect();
        let [mut before, mut after] = [
            (&self.before, "the old release"),
            (&self.after, "the new release"),
        ]
        .map(|(side, label)| {
            Program::new(
                side.project,
                label,
                &keys,
                &self.assignments,
                &side.unit_files,
            )
        });

        // Terragrunt's own reader sees inputs that come from other files.
        let written = before.top_inputs();
        let mut assignments = self.assignments.clone();
        let names = self
            .before
            .project
            .unit
            .iter()
            .flat_map(|unit| &unit.input_names)
            .flatten();
        assignments.extend(
            names
                .filter(|it| !written.contains_key(*it))
                .map(|it| (it.clone(), None)),
        );
        before.assignments = Rc::new(assignments);
        after.assignments = before.assignments.clone();

        let draft = Draft {
            program: after,
            edits: PendingEdits::default(),
            rewrites: Vec::new(),
        };
        (before, draft)
    }
}

impl RealPlan<'_> {
    pub fn changes_a_resource(&self) -> bool {
        let mut changes = self.difference.changes.iter();
        changes.any(|it| it.action != Action::Move && !it.address.starts_with("output."))
    }

    fn touches(&self, call: &CallMove) -> bool {
        let mut changes = self.difference.changes.iter();
        // A local module may be called under several names, of which the key holds only the first.
        let name = call.key.rsplit('.').next().unwrap_or_default();
        call.key.is_empty()
            || changes
                .any(|it| plan::without_keys(&it.address).contains(&format!("module.{name}.")))
    }

    fn shows(&self, difference: &Difference, even_if_harmless: bool) -> bool {
        let block = difference.address.block();
        let changes = self.difference.changes.iter();
        let changes = changes.filter(|it| even_if_harmless || it.is_harm());
        let mut changes = changes.filter(|it| plan::without_keys(&it.address) == block);
        changes.any(|change| match (&difference.kind, change.action) {
            (DifferenceKind::Gone(_), Action::Delete | Action::Forget) => true,
            (DifferenceKind::New, Action::Create) => true,
            // It has no `moved` block yet, so the plan shows none of its arguments.
            (DifferenceKind::Argument { .. }, Action::Create) => true,
            (DifferenceKind::Argument { path, .. }, Action::Update | Action::Replace) => {
                let is_it = |it: &String| it.split('.').next() == path.first().map(String::as_str);
                change.paths.is_empty() || change.paths.iter().any(is_it)
            }
            // Whether it exists depends on a value that only the run knows.
            (DifferenceKind::Argument { path, .. }, Action::Delete) => path.is_empty(),
            _ => false,
        })
    }
}
