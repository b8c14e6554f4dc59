//! One call that moves, and the code of its caller as it is being rewritten.

use std::cell::Cell;
use std::rc::Rc;

use super::compare::{Cost, Difference, Matching};
use super::evaluate::{Declarations, Extent, Outcome, Program, Value};
use super::given::Given;
use super::interface::Interface;
use super::outcome::{Misfit, MisfitKind, Rewrite, RewriteKind};
use super::pairing::Standard;
use super::{CallMove, pairing};
use crate::config::ModuleId;
use crate::edit::{Edit, PendingEdits};
use crate::hcl::Location;

/// The work of all trials for one call. The examples of the largest public modules need less than a
/// fiftieth of it.
const MAX_WORK_OF_TRIALS: usize = 50_000_000;

/// The project on the new release, with the edits so far.
#[derive(Clone)]
pub struct Draft<'a> {
    pub program: Program<'a>,
    pub edits: PendingEdits,
    pub rewrites: Vec<Rewrite>,
}

impl Draft<'_> {
    /// `None` if there is nothing to do, or if the result would not be valid.
    pub fn with(&self, edits: Vec<Edit>) -> Option<Self> {
        if edits.is_empty() {
            return None;
        }
        let mut draft = self.clone();
        draft.edits.apply_edits(edits.clone()).ok()?;
        for change in draft.edits.changes() {
            if edits.iter().any(|edit| edit.path() == change.path()) {
                draft.program.assume(&change.after);
            }
        }
        Some(draft)
    }
}

pub struct Call<'a> {
    pub asked: &'a CallMove,
    /// The module that holds the `module` block, and that block's name. `None` for a unit's source.
    pub block: Option<(ModuleId, String)>,
    pub location: Location,
    pub old: Interface,
    pub new: Interface,
    /// What the call came to on the old release.
    pub before: Outcome,
    /// The files that held its arguments then.
    pub old_caller: Vec<Rc<Declarations>>,
    work: Cell<usize>,
}

impl<'a> Call<'a> {
    /// `None` if the code of one of the releases is not at hand.
    pub fn new(asked: &'a CallMove, before: &Program, after: &Program) -> Option<Self> {
        let (old_block, old_module) = find(before, &asked.key)?;
        let (block, new_module) = find(after, &asked.key)?;
        Some(Self {
            asked,
            block,
            location: asked.location.clone(),
            old: Interface::read(before, old_module),
            new: Interface::read(after, new_module),
            before: before.evaluate(Extent::Call(&asked.key)),
            work: Cell::new(0),
            old_caller: match old_block {
                Some((caller, _)) => vec![before.module(caller)],
                None => before.unit_files.clone(),
            },
        })
    }

    /// The module in which its `moved` blocks stand.
    pub fn caller(&self) -> ModuleId {
        self.block.as_ref().map_or(ModuleId::TOP, |(id, _)| *id)
    }

    pub fn evaluate(&self, draft: &Draft) -> Outcome {
        self.evaluate_part(draft, Extent::Call(&self.asked.key))
    }

    fn evaluate_part(&self, draft: &Draft, extent: Extent) -> Outcome {
        let outcome = draft.program.evaluate(extent);
        self.work.set(self.work.get() + outcome.work);
        outcome
    }

    /// From then on no more edits are tried. What still differs is named, as ever.
    pub fn is_out_of_trials(&self) -> bool {
        self.work.get() > MAX_WORK_OF_TRIALS
    }

    pub fn given(&self, draft: &Draft) -> Given {
        let outcome = self.evaluate_part(draft, Extent::InputsOf(&self.asked.key));
        let instances = outcome.calls.into_iter();
        let mut inputs: Vec<Value> = instances.map(|it| Value::object(it.inputs)).collect();
        if let Some((caller, name)) = &self.block
            && (inputs.is_empty() || *caller != ModuleId::TOP)
        {
            inputs.push(Value::object(draft.program.written_inputs(*caller, name)));
        }
        Given(inputs)
    }

    /// With the moves that can be derived.
    pub fn matching<'m>(&'m self, after: &'m Outcome) -> (Matching<'m>, Vec<pairing::Ambiguity>) {
        let mut matching = Matching::new(&self.before, after);
        let torn = pairing::pair(&mut matching, &self.old, &self.new, Standard::Proven);
        (matching, torn)
    }

    /// A resource that has moved may look like another until its inputs are followed too.
    pub fn differences(&self, draft: &Draft) -> Vec<Difference> {
        let after = self.evaluate(draft);
        let (mut matching, _) = self.matching(&after);
        pairing::pair(&mut matching, &self.old, &self.new, Standard::Supposed);
        matching.differences()
    }

    pub fn cost(&self, draft: &Draft) -> Cost {
        Cost::of(&self.differences(draft))
    }

    pub fn rewrite(&self, kind: RewriteKind) -> Rewrite {
        Rewrite {
            call: self.asked.name(),
            key: self.asked.key.clone(),
            kind,
        }
    }

    pub fn misfit(&self, kind: MisfitKind) -> Misfit {
        self.asked.misfit(kind)
    }
}

/// The block of the call with this key, and the module that it leads to.
fn find(program: &Program, key: &str) -> Option<(Option<(ModuleId, String)>, ModuleId)> {
    let tree = program.tree;
    if key.is_empty() {
        return (!tree.top().files.is_empty()).then_some((None, ModuleId::TOP));
    }
    let call = tree.remote_calls().find(|call| call.key() == key)?;
    Some((Some((call.caller, call.call.name.clone())), call.callee()?))
}
