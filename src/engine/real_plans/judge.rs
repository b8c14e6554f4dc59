//! Judges a move by the root's plan as it would be and, unless that settles it, as it is.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::verdict::{added_failure, new_among};
use super::{Comparison, NotPlanned, PlanFailure, PlanOutcome, PlanVerdict, RootPlans};
use crate::diagnostic::Diagnostic;
use crate::plan::{Difference, Plan};
use crate::sys;
use crate::terraform::ScratchCopy;

/// A provider that fails after this long has waited for something, and would wait again.
const LONG_WAIT: Duration = Duration::from_secs(20);
/// `plantimestamp()` counts in seconds.
const CLOCK_TICK: Duration = Duration::from_secs(1);

impl RootPlans {
    /// `set_up_before` is called at most once, and only if the new plan alone does not settle the matter.
    pub(super) fn judge_in_this_workspace(
        &self,
        after: &ScratchCopy,
        is_rewritten: bool,
        set_up_before: &dyn Fn() -> Result<ScratchCopy>,
    ) -> Result<PlanVerdict> {
        let started = Instant::now();
        let (plan, warnings) = match self.plan_and_read(after, false)? {
            PlanOutcome::Planned { plan, warnings } => (plan, warnings),
            PlanOutcome::Failed(failure) => {
                return self.judge_failure(failure, started.elapsed(), set_up_before);
            }
            PlanOutcome::NotPlanned(NotPlanned::TimedOut) => {
                return Ok(self.give_up(NotPlanned::TimedOut, true));
            }
            PlanOutcome::NotPlanned(reason) => return Ok(self.not_planned(reason)),
        };
        let planned_at = Instant::now();
        let mut comparison = Comparison {
            after: plan,
            warnings,
            ..Comparison::default()
        };
        if let Ok(snapshot) = self.snapshot()? {
            comparison.resource_count = snapshot.resource_count;
            comparison.is_targeted = snapshot.is_targeted();
            comparison.other_workspaces = snapshot.named_workspaces();
        }
        // A rewrite may lose an edit that was pending, which only the old plan shows.
        let may_differ =
            comparison.resource_count > 0 && (is_rewritten || !comparison.after.is_empty());
        if !may_differ && comparison.warnings.is_empty() {
            return Ok(PlanVerdict::Compared(comparison));
        }
        let mut before = Arc::default();
        match self.before(set_up_before)? {
            Some(PlanOutcome::Planned { plan, warnings }) => {
                before = plan.clone();
                comparison.warnings = new_among(&comparison.warnings, warnings);
            }
            _ => comparison.lacks_before = true,
        }
        if may_differ {
            comparison.difference =
                self.difference(&before, &comparison.after, after, planned_at)?;
        }
        Ok(PlanVerdict::Compared(comparison))
    }

    fn difference(
        &self,
        before: &Plan,
        after: &Plan,
        copy: &ScratchCopy,
        planned_at: Instant,
    ) -> Result<Difference> {
        let mut difference = Difference::between(before, after);
        if difference.is_in_doubt {
            std::thread::sleep(CLOCK_TICK.saturating_sub(planned_at.elapsed()));
            if let PlanOutcome::Planned { plan, .. } = self.plan(copy)? {
                difference = Difference::between_repeated(before, after, &plan);
            }
        }
        difference.accept(&self.run.options.accept);
        Ok(difference)
    }

    fn before(&self, set_up: &dyn Fn() -> Result<ScratchCopy>) -> Result<Option<&PlanOutcome>> {
        let outcome = self.before.get_or_try_init(|| match set_up() {
            Ok(copy) => self.plan(&copy).map(Some),
            Err(error) if sys::interruption().is_some() => Err(error),
            Err(error) => {
                tracing::debug!(%error, "the root cannot be set up as it is");
                Ok(None)
            }
        })?;
        Ok(outcome.as_ref())
    }

    fn judge_failure(
        &self,
        failure: PlanFailure,
        waited: Duration,
        set_up_before: &dyn Fn() -> Result<ScratchCopy>,
    ) -> Result<PlanVerdict> {
        let before = match self.before(set_up_before)? {
            Some(PlanOutcome::Planned { .. }) => return Ok(PlanVerdict::Fails(failure)),
            Some(PlanOutcome::Failed(before)) => Some(before),
            _ => None,
        };
        if let Some(added) = added_failure(before, &failure) {
            return Ok(PlanVerdict::Fails(added));
        }
        let is_of_a_provider = |error: &Diagnostic| {
            error
                .subject
                .as_ref()
                .is_some_and(|subject| subject.contains("provider["))
        };
        let would_wait_again = waited > LONG_WAIT && failure.errors.iter().any(is_of_a_provider);
        if before.is_none() && !would_wait_again {
            return Ok(self.not_planned(NotPlanned::Fails(failure)));
        }
        Ok(self.give_up(NotPlanned::Fails(failure), would_wait_again))
    }

    /// Plans no other release of this root, and if its providers made it wait, no root like it.
    fn give_up(&self, reason: NotPlanned, would_wait_again: bool) -> PlanVerdict {
        if let Some(Some(PlanOutcome::Planned { .. })) = self.before.get() {
            return PlanVerdict::NotPlanned {
                reason,
                blocks: true,
            };
        }
        if would_wait_again && !self.provider_blocks.is_empty() {
            let mut dead = self.run.dead_providers.lock().expect("no thread panicked");
            dead.insert(self.provider_blocks.clone(), reason.clone());
        }
        self.not_planned(self.hopeless.get_or_init(|| reason).clone())
    }

    fn not_planned(&self, reason: NotPlanned) -> PlanVerdict {
        PlanVerdict::NotPlanned {
            reason,
            blocks: self.run.options.plan,
        }
    }
}
