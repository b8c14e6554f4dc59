//! One cure after another, until the commands pass or no cure is left.

use anyhow::{Result, bail};

use super::cure::CureOutcome;
use super::goals::RunOutcome;
use super::{Healer, gate, lock_entries};
use crate::analysis::diagnose::{self, Action, Diagnosis, FailureContext};
use crate::commands::ExitStatus;
use crate::config::RemoteSource;
use crate::diagnostic::Diagnostic;
use crate::report::console;
use crate::repository::Project;
use crate::terraform::{ModuleReleases, Runner};
use crate::text;

/// Bounds the whole. Each round applies one cure, and no cure is applied twice.
const MAX_ROUNDS: usize = 40;

/// Tells a cure from the others, so that one that did not help is not tried again.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct CureId {
    cause: String,
    edits: Vec<String>,
}

impl CureId {
    fn new(diagnosis: &Diagnosis) -> Self {
        let fixes = diagnosis.cure.iter().filter_map(Action::edit);
        Self {
            cause: diagnosis.cause.clone(),
            edits: fixes.map(|fix| fix.summary.clone()).collect(),
        }
    }
}

impl Healer<'_> {
    pub(super) fn rounds(&mut self) -> Result<ExitStatus> {
        self.transaction.track(&self.original.lock_path())?;
        // `init` would drop the other tool's versions without an error.
        let project = self.project();
        let context = FailureContext::new(&project, &self.policy, &self.goals[0]);
        if let Some(diagnosis) = diagnose::foreign_lock(&context)
            && let Some(status) = self.cure_one_of(&project, vec![diagnosis], false)?
        {
            return Ok(status);
        }
        for _ in 0..MAX_ROUNDS {
            let outcome = self.run_goals()?;
            let project = self.project().with_announced(&self.announced);
            let status = match outcome {
                RunOutcome::Passed(destructions) => {
                    match self.harm_of_moves(&project, destructions)? {
                        diagnoses if diagnoses.is_empty() => Some(self.finish()),
                        diagnoses => self.cure_one_of(&project, diagnoses, true)?,
                    }
                }
                RunOutcome::Failed(errors) => {
                    let diagnoses = self.diagnose(&project, &errors);
                    self.cure_one_of(&project, diagnoses, false)?
                }
                RunOutcome::StoppedByLock => Some(ExitStatus::Failure),
                RunOutcome::Stopped(stop) => {
                    self.show_stop(stop);
                    Some(ExitStatus::Failure)
                }
            };
            if let Some(status) = status {
                return Ok(status);
            }
        }
        bail!("gave up after {MAX_ROUNDS} cures")
    }

    /// Tries the first cure that is left. `None` if another round is to follow.
    fn cure_one_of(
        &mut self,
        project: &Project,
        diagnoses: Vec<Diagnosis>,
        commands_pass: bool,
    ) -> Result<Option<ExitStatus>> {
        let Some(index) = diagnoses.iter().position(|it| self.is_worth_trying(it)) else {
            return Ok(Some(self.give_up(project, diagnoses)));
        };
        let diagnosis = &diagnoses[index];
        self.applied.insert(CureId::new(diagnosis));
        console::show("\n");
        console::print_status(&diagnosis.cause);
        let outcome = self.cure(project, diagnosis)?;
        let is_no_harm = outcome == CureOutcome::IsTheUsersOwn
            || outcome == CureOutcome::NothingFits
                && diagnosis.is_quiet
                && !self.has_cured_anything();
        if commands_pass && is_no_harm {
            let mut others = diagnoses;
            others.remove(index);
            if others.is_empty() {
                return Ok(Some(self.finish()));
            }
            return self.cure_one_of(project, others, true);
        }
        self.report.diagnoses.push(diagnosis.clone());
        if outcome == CureOutcome::Applied {
            return Ok(None);
        }
        let has_advice = !diagnosis.notes.is_empty()
            || !diagnosis.steps.is_empty()
            || !diagnosis.alternatives.is_empty();
        if outcome == CureOutcome::NothingFits && !diagnosis.is_quiet && has_advice {
            console::advise(&[Diagnosis {
                cause: "heal cannot do this for you".into(),
                ..diagnosis.clone()
            }]);
        }
        Ok(Some(ExitStatus::Failure))
    }

    fn has_cured_anything(&self) -> bool {
        !self.report.diagnoses.is_empty()
    }

    pub(super) fn diagnose(&self, project: &Project, errors: &[Diagnostic]) -> Vec<Diagnosis> {
        let runner = Runner::for_command(self.binary, project, &self.goals[0]);
        let list_refs = |source: &RemoteSource| ModuleReleases::refs_of(&runner, source);
        let context = FailureContext::new(project, &self.policy, self.last_goal());
        diagnose::diagnose(&context.with_git(&list_refs), errors)
    }

    pub(super) fn is_worth_trying(&self, diagnosis: &Diagnosis) -> bool {
        let why_not = if diagnosis.cure.is_empty() {
            "only a person can apply this cure"
        } else if self.terragrunt.is_some() && diagnosis.changes_state() {
            "only Terragrunt knows where a unit's state is"
        } else if self.applied.contains(&CureId::new(diagnosis)) {
            "this cure was applied, and did not help"
        } else {
            return true;
        };
        tracing::debug!(kind = diagnosis.kind, "{why_not}");
        false
    }

    /// The commands pass. That counts unless the way there broke the policy.
    fn finish(&self) -> ExitStatus {
        let project = self.project();
        let known = gate::breaches(&self.original, &self.policy);
        let mut breaches = gate::breaches(&project, &self.policy);
        breaches.retain(|breach| known.iter().all(|old| old.message != breach.message));
        if !breaches.is_empty() {
            console::errors(&Vec::from_iter(&breaches));
            return ExitStatus::Failure;
        }
        let mut moved = lock_entries::not_carried_over(&self.original, &project);
        let diagnoses = &self.report.diagnoses;
        moved.retain(|&address| {
            !diagnoses
                .iter()
                .any(|cured| cured.provider.as_ref() == Some(address))
        });
        if !moved.is_empty() && !self.goals[0].matching_init().is_on("upgrade") {
            console::print_status(&format!(
                "this OpenTofu does not keep the version of {} that Terraform locked; 1.10 and later do",
                text::list(moved)
            ));
            return ExitStatus::Failure;
        }
        for lost in &self.lost_platforms {
            lost.print(&self.commands());
        }
        if self.has_cured_anything() {
            console::print_status(&format!("healed: {} passes", self.last_goal().command));
        }
        ExitStatus::Success
    }

    fn give_up(&mut self, project: &Project, mut diagnoses: Vec<Diagnosis>) -> ExitStatus {
        diagnoses.retain(|diagnosis| !diagnosis.is_quiet);
        console::advise(&diagnoses);
        console::print_status(if project.has_unreadable_state() {
            "heal cannot do this without the state"
        } else if diagnoses.is_empty() {
            "heal knows no cure for this"
        } else {
            "heal cannot do this for you"
        });
        self.report.diagnoses.extend(diagnoses);
        ExitStatus::Failure
    }
}
