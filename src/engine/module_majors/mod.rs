//! Takes a caller across a module's major: rewrites the call, mends what its plan shows, and
//! rehearses the move where there is no state.

mod variables;

use anyhow::Result;

use crate::config::RemoteSource;
use crate::edit::PendingEdits;
use crate::policy::Policy;
use crate::repository::Project;
use crate::rewrite::module_major::{CallMove, ModuleMajor, STACK_BYTES};
pub use crate::rewrite::module_major::{Misfit, RealPlan, Rehearsal, Rewrite, Rewritten};
use crate::version::Version;

#[derive(Clone)]
pub struct MovedCall {
    /// Its key in the tree. `None` for a unit's source.
    pub key: Option<String>,
    pub source: RemoteSource,
    pub from: Version,
    pub to: Version,
}

/// A root or unit, and the calls that move in it.
pub struct Crossing<'a> {
    /// With the old releases downloaded.
    pub before: &'a Project,
    /// With the new releases downloaded, and its own files at the user's paths.
    pub after: &'a Project,
    pub calls: Vec<MovedCall>,
    pub policy: &'a Policy,
    pub plan_arguments: &'a [String],
}

impl Crossing<'_> {
    /// Adds the edits that the new releases need in any case: recipes, inputs, outputs and `moved` blocks.
    pub fn rewrite(&self, pending: &mut PendingEdits) -> Result<Rewritten> {
        let (edits, rewritten) = self.work_out(pending, |major| major.rewrite())?;
        pending.merge(&edits)?;
        Ok(rewritten)
    }

    /// Adds the old defaults and `moved` blocks that a real plan asks for, or else that a rehearsal does.
    pub fn mend(&self, real: Option<RealPlan>, pending: &mut PendingEdits) -> Result<Vec<Rewrite>> {
        let (edits, rewrites) = self.work_out(pending, |major| major.mend(real))?;
        pending.merge(&edits)?;
        Ok(rewrites)
    }

    pub fn rehearse(&self, pending: &PendingEdits) -> Result<Rehearsal> {
        self.work_out(pending, |major| major.rehearse())
    }

    /// Modules nest their expressions deeper than a worker's stack allows.
    fn work_out<T: Send>(
        &self,
        pending: &PendingEdits,
        work: impl FnOnce(&ModuleMajor) -> T + Send,
    ) -> Result<T> {
        let major = ModuleMajor {
            before: self.before,
            after: self.after,
            calls: self
                .calls
                .iter()
                .filter_map(|it| self.call_move(it))
                .collect(),
            assignments: variables::assignments(self.before, self.policy, self.plan_arguments),
            unit_files: variables::unit_files(self.before),
            edited: pending.changes().map(|it| it.after.clone()).collect(),
        };
        std::thread::scope(|scope| {
            let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
            let thread = builder.spawn_scoped(scope, || work(&major))?;
            Ok(thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }

    fn call_move(&self, call: &MovedCall) -> Option<CallMove> {
        let mut requests = self.before.module_requests().into_iter();
        let request = requests.find(|request| request.call.map(|it| it.key()) == call.key)?;
        let terms = self.policy.module(&call.source, self.before.tool);
        Some(CallMove {
            key: call.key.clone().unwrap_or_default(),
            location: request.location.clone(),
            recipes: terms.module_recipes(&call.from, &call.to),
            from: call.from.clone(),
            to: call.to.clone(),
        })
    }
}
