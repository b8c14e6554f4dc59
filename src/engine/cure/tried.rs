//! What one trial found: the engine's decision and a real plan, as faults that can be compared.

use anyhow::Result;

use super::fault::{Blame, is_about_writing};
use super::{BrokenRoot, Fault, Suspect};
use crate::config::ProviderAddress;
use crate::diagnostic::{Diagnostic, InstanceSite};
use crate::engine::real_plans::{NotPlanned, PlanFailure, PlanFault, PlanOutcome};
use crate::engine::{Cause, Decision, Obstacle, SetUp};
use crate::plan::without_keys;
use crate::repository::Project;
use crate::version::Constraint;

#[derive(Clone, Default)]
pub(super) struct Tried {
    pub faults: Vec<Fault>,
    /// Why the release cannot be had, in its source's words.
    pub unavailable: Option<String>,
    /// What the module on trial asks of providers that the root does not have.
    pub needs: Vec<(ProviderAddress, Constraint)>,
    /// The keys of the suspect's calls that fail.
    pub failing_calls: Vec<String>,
    /// `None` if it did not get as far as a plan.
    pub plan: Option<Result<(), NotPlanned>>,
}

impl Tried {
    /// Without a suspect, every fault counts.
    pub fn without_a_plan(
        broken: &BrokenRoot,
        decision: &Decision,
        suspect: Option<&Suspect>,
    ) -> Self {
        let mut tried = Self::default();
        let in_copy = decision.tried.as_ref().map(|set_up| &set_up.project);
        let project = in_copy.unwrap_or(&broken.root.project);
        for obstacle in &decision.findings.obstacles {
            match &obstacle.cause {
                Cause::Invalid(error) => tried.note_error(error, project, suspect),
                Cause::Unavailable(of, _, why)
                    if suspect.is_some_and(|it| it.dependencies.contains(of)) =>
                {
                    tried.unavailable = Some(why.clone());
                }
                // A trial's pin is not the one that will be written.
                cause if is_about_writing(cause) && suspect.is_some() && in_copy.is_some() => {}
                _ => tried.note_obstacle(obstacle, &broken.root.project, suspect),
            }
        }
        tried
    }

    /// It plans only what has passed every other check.
    pub fn with_its_plan(
        broken: &BrokenRoot,
        decision: &Decision,
        suspect: Option<&Suspect>,
    ) -> Result<Self> {
        let mut tried = Self::without_a_plan(broken, decision, suspect);
        if let Some(set_up) = decision.tried.as_ref().filter(|set_up| set_up.is_ready())
            && tried.faults.is_empty()
        {
            let plan = tried.note_plan(broken, set_up, suspect)?;
            if let (Err(reason), Some(suspect)) = (&plan, suspect)
                && !matches!(reason, NotPlanned::NothingExists { .. })
            {
                tried.note_dropped_resources(broken, &set_up.project, suspect);
            }
            tried.plan = Some(plan);
        }
        Ok(tried)
    }

    fn note_error(&mut self, error: &Diagnostic, project: &Project, suspect: Option<&Suspect>) {
        let blame = suspect.map_or(Blame::Suspect, |it| it.blame_for(error, project));
        self.failing_calls.extend(
            suspect
                .iter()
                .flat_map(|it| it.calls_behind(error, project)),
        );
        self.faults.push(Fault::invalid(error, project, blame));
    }

    fn note_obstacle(&mut self, obstacle: &Obstacle, project: &Project, suspect: Option<&Suspect>) {
        let mut blame = Blame::Suspect;
        if let Cause::Needs {
            provider, range, ..
        } = &obstacle.cause
            && let Some(suspect) = suspect.filter(|it| it.provider() != Some(provider))
        {
            let call = obstacle
                .place
                .as_ref()
                .and_then(|place| suspect.call_around(place));
            let can_be_met = suspect.asked_by_the_rest(project, provider).overlaps(range);
            blame = match call {
                None => Blame::Unknown,
                Some(_) if can_be_met => Blame::SuspectOnTheseProviders,
                Some(_) => Blame::Suspect,
            };
            self.failing_calls
                .extend(call.and_then(|call| call.key.clone()));
            if blame == Blame::SuspectOnTheseProviders {
                self.needs.push((provider.clone(), range.clone()));
            }
        }
        self.faults.push(Fault::blocked(obstacle, blame));
    }

    fn note_plan(
        &mut self,
        broken: &BrokenRoot,
        set_up: &SetUp,
        suspect: Option<&Suspect>,
    ) -> Result<Result<(), NotPlanned>> {
        if let Some(reason) = broken.cannot_plan.get() {
            return Ok(Err(reason.clone()));
        }
        let project = &set_up.project;
        let hopeless = match broken.root.plans.plan(&set_up.copy)? {
            PlanOutcome::Planned { plan, .. } => {
                for change in plan.destroyed() {
                    self.note_destruction(&change.address, project, suspect);
                }
                return Ok(Ok(()));
            }
            PlanOutcome::Failed(failure) if is_about_the_surroundings(&failure) => {
                NotPlanned::Fails(failure)
            }
            PlanOutcome::Failed(failure) => {
                self.note_failure(&failure, project, suspect);
                return Ok(Err(NotPlanned::Fails(failure)));
            }
            PlanOutcome::NotPlanned(reason) => reason,
        };
        Ok(Err(broken.cannot_plan.get_or_init(|| hopeless).clone()))
    }

    /// Without a plan, the state still shows what a module's release no longer declares.
    fn note_dropped_resources(
        &mut self,
        broken: &BrokenRoot,
        project: &Project,
        suspect: &Suspect,
    ) {
        if suspect.provider().is_some() {
            return;
        }
        let resources = broken
            .root
            .project
            .state()
            .into_iter()
            .flat_map(|state| &state.resources);
        for resource in resources.filter(|resource| resource.is_managed) {
            let site = InstanceSite::of(&project.tree, &resource.address);
            if site.declared.is_none()
                && suspect.call_that_holds(&site).is_some()
                && !may_be_moved(project, &resource.address)
            {
                self.note_destruction(&resource.address, project, Some(suspect));
            }
        }
    }

    fn note_failure(
        &mut self,
        failure: &PlanFailure,
        project: &Project,
        suspect: Option<&Suspect>,
    ) {
        if let PlanFault::Protected(instances) = &failure.fault {
            for instance in instances {
                self.note_destruction(instance, project, suspect);
            }
            return;
        }
        for error in &failure.errors {
            let blame = suspect.map_or(Blame::Suspect, |it| it.blame_for_a_plans(error, project));
            self.failing_calls.extend(
                suspect
                    .iter()
                    .flat_map(|it| it.calls_behind(error, project)),
            );
            self.faults.push(Fault::in_the_plan(error, blame));
        }
    }

    fn note_destruction(&mut self, instance: &str, project: &Project, suspect: Option<&Suspect>) {
        let site = InstanceSite::of(&project.tree, instance);
        let call = suspect.and_then(|it| it.call_that_holds(&site));
        let is_its_providers = suspect
            .is_none_or(|it| it.provider().is_some() && it.provider() == site.provider().as_ref());
        let blame = if call.is_some() || is_its_providers {
            Blame::Suspect
        } else {
            Blame::Unknown
        };
        self.failing_calls
            .extend(call.and_then(|call| call.key.clone()));
        let is_dropped = call.is_some() && site.declared.is_none();
        self.faults
            .push(Fault::destroys(instance, is_dropped, blame));
    }

    /// Whether `init` and `validate` pass, and a plan was at least begun.
    pub fn works(&self) -> bool {
        self.plan.is_some()
    }
}

/// Whether a `moved` or `removed` block names a part of an address.
fn may_be_moved(project: &Project, address: &str) -> bool {
    let address = without_keys(address);
    let modules = project.tree.nodes.iter().map(|node| &node.module);
    let blocks = modules.flat_map(|module| module.blocks("moved").chain(module.blocks("removed")));
    let mut sources = blocks.filter_map(|block| block.get("from"));
    sources.any(|from| address.contains(&without_keys(&from.key())))
}

pub(super) fn is_about_the_surroundings(failure: &PlanFailure) -> bool {
    let mut errors = failure.errors.iter();
    failure.fault == PlanFault::Error && errors.all(Diagnostic::is_about_the_surroundings)
}
