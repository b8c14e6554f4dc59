//! The commands pass. That is not the end while a plan would destroy something because of a move.

use anyhow::Result;

use super::Healer;
use super::session::LiveLine;
use crate::analysis::diagnose::{self, Action, Diagnosis, Suspicion};
use crate::diagnostic::{Diagnostic, InstanceSite};
use crate::engine::real_plans::{NotPlanned, PlanFault, PlanOutcome};
use crate::report::{console, heal as wording, plans};
use crate::repository::Project;

impl Healer<'_> {
    /// What is still to be cured. `destructions` are those of the user's own plan.
    pub(super) fn harm_of_moves(
        &mut self,
        project: &Project,
        mut destructions: Vec<Diagnostic>,
    ) -> Result<Vec<Diagnosis>> {
        destructions.retain(|it| {
            it.subject
                .as_ref()
                .is_some_and(|it| !self.users_own.contains(it))
        });
        let unproven = self.unproven_moves(project);
        let has_a_harmless_plan = self.last_goal().plans() && destructions.is_empty();
        if !unproven.is_empty() && !has_a_harmless_plan {
            self.unproven_calls.clear();
            self.proven = project
                .all_locked()
                .map(|(address, it)| (address.clone(), it.version.clone()))
                .collect();
            if let Some(diagnosis) = self.plan_after_its_own_moves(project, unproven)? {
                return Ok(vec![diagnosis]);
            }
        }
        let mut diagnoses = self.diagnose(project, &destructions);
        // Where an edit may explain it, trials are only worth their downloads if nobody has to be asked.
        diagnoses.retain(|it| {
            !it.is_quiet || self.session.choices.has_consent && self.is_worth_trying(it)
        });
        Ok(diagnoses)
    }

    /// A trial for each move of this run that no plan has judged.
    fn unproven_moves(&self, project: &Project) -> Vec<Action> {
        let mut trials: Vec<Action> = self
            .unproven_calls
            .iter()
            .cloned()
            .map(Action::ModuleTrial)
            .collect();
        for (address, locked) in project.all_locked() {
            let before = self.proven.get(address);
            if before.is_some_and(|before| *before != locked.version) {
                trials.push(Action::Trial {
                    provider: address.clone(),
                    suspicion: Suspicion::Plan,
                });
            }
        }
        trials
    }

    fn plan_after_its_own_moves(
        &mut self,
        project: &Project,
        mut trials: Vec<Action>,
    ) -> Result<Option<Diagnosis>> {
        let has_no_state = project
            .local_state()
            .is_some_and(|state| state.resources.is_empty());
        if has_no_state && project.unit.is_none() || !self.can_run_trials(project) {
            return Ok(None);
        }
        let _live_line = LiveLine::show();
        let mut destroyed = match self.with_root(|broken| broken.plan_as_it_is())? {
            PlanOutcome::Planned { plan, .. } => {
                plan.destroyed().into_iter().map(|it| it.address).collect()
            }
            PlanOutcome::Failed(failure) => match failure.fault.clone() {
                PlanFault::Protected(instances) => instances,
                PlanFault::Error => return Ok(tell_of_no_plan(&NotPlanned::Fails(failure))),
                PlanFault::Crash | PlanFault::UnreadableState(_) => {
                    self.has_failed_in_a_plan = true;
                    let cause = format!("after these cures, {}", plans::failure(&failure));
                    return Ok(Some(diagnose::after_own_moves(cause, Vec::new(), trials)));
                }
            },
            PlanOutcome::NotPlanned(reason) => return Ok(tell_of_no_plan(&reason)),
        };
        destroyed.retain(|instance| !self.users_own.contains(instance));
        if destroyed.is_empty() {
            return Ok(None);
        }
        let names = wording::instances(&destroyed);
        trials.retain(|trial| {
            destroyed
                .iter()
                .any(|instance| may_destroy(trial, instance, project))
        });
        if trials.is_empty() {
            console::print_status(&format!(
                "the plan destroys {names}, which lies in nothing that heal has moved"
            ));
            self.users_own.extend(destroyed);
            return Ok(None);
        }
        let cause = format!("after these cures, the plan would destroy {names}");
        Ok(Some(diagnose::after_own_moves(cause, destroyed, trials)))
    }
}

fn tell_of_no_plan(reason: &NotPlanned) -> Option<Diagnosis> {
    console::print_status(&wording::no_plan(reason)?);
    None
}

fn may_destroy(trial: &Action, instance: &str, project: &Project) -> bool {
    let site = InstanceSite::of(&project.tree, instance);
    match trial {
        Action::Trial { provider, .. } => site.provider().as_ref() == Some(provider),
        Action::ModuleTrial(key) => {
            key == diagnose::UNIT_SOURCE || site.calls().iter().any(|call| call.key() == *key)
        }
        _ => false,
    }
}
