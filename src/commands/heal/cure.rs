//! Shows one cure, asks, and carries it out.

use std::io::IsTerminal;

use anyhow::{Context, Result};

use super::releases::{Case, refetch};
use super::session::LiveLine;
use super::state::StateChange;
use super::{Healer, gate};
use crate::analysis::diagnose::{Action, Diagnosis, Step, UNIT_SOURCE};
use crate::commands::consent::{self, Answer};
use crate::config::{BackendSettings, Download};
use crate::edit::{self, ApprovedEdits, Change, Fix, PendingEdits};
use crate::engine::cure::{Cure, PlanProof, rest_of_its_major};
use crate::report::{Edited, console, heal as wording};
use crate::repository::Project;
use crate::text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CureOutcome {
    Applied,
    /// The reason has been printed.
    NotApplied,
    /// No release was found. That has been printed too.
    NothingFits,
    /// A provider needs no trial: once its lock entry is gone, `init` selects it.
    IsLeftToInit,
    /// There is nothing to cure, as no release is behind what the plan destroys.
    IsTheUsersOwn,
}

impl Healer<'_> {
    pub(super) fn cure(&mut self, project: &Project, diagnosis: &Diagnosis) -> Result<CureOutcome> {
        let trial_count = diagnosis
            .cure
            .iter()
            .take_while(|it| it.is_a_trial())
            .count();
        let (trials, rest) = diagnosis.cure.split_at(trial_count);
        let reselects = trials
            .iter()
            .any(|it| matches!(it, Action::Reselect { .. }));
        if trials.is_empty() || self.stays_within_its_major(project, trials) {
            return self.apply(project, rest);
        }
        if !self.can_run_trials(project) {
            return match reselects {
                true => self.apply(project, rest),
                false => Ok(CureOutcome::NotApplied),
            };
        }
        let (session, dir, state) = (self.session, self.dir.clone(), self.state());
        let outcome = session.with_root(&dir, self.plan_options(), Some(&state), |broken| {
            self.find_releases(Case::new(broken, project, diagnosis), trials)
        })?;
        match outcome {
            CureOutcome::IsLeftToInit => self.apply(project, rest),
            // What follows a reselection is that very move, unchecked.
            CureOutcome::NothingFits if !rest.is_empty() && !reselects => self.apply(project, rest),
            outcome => Ok(outcome),
        }
    }

    /// Whether all that is needed is a later release of the locked major, or a first one. That takes
    /// no rewrite and puts no state at risk, and the last plan judges it.
    fn stays_within_its_major(&self, project: &Project, trials: &[Action]) -> bool {
        let [Action::Reselect { provider, pin }] = trials else {
            return false;
        };
        let requirement = project.tree.requirements.get(provider);
        let (Some(locked), Some(requirement)) = (project.locked(provider), requirement) else {
            return true;
        };
        let own = pin.clone().unwrap_or(requirement.own_constraint());
        let range = own.and(&requirement.modules_constraint());
        range.is_within(&rest_of_its_major(&locked.version))
    }

    pub(super) fn ask(&self, question: &str) -> Result<Answer> {
        if self.session.choices.has_consent {
            return Ok(Answer::Yes);
        }
        LiveLine::hide();
        if !std::io::stdin().is_terminal() {
            console::print_status("nothing was changed; run again with --yes to go ahead");
            return Ok(Answer::No);
        }
        consent::ask(question)
    }

    /// Every edit of `heal` passes the gate here.
    pub(super) fn approve(&self, pending: PendingEdits) -> Result<ApprovedEdits> {
        Ok(edit::approve(pending, &self.scope()).map_err(|mut refusals| refusals.remove(0))?)
    }

    /// The edits as they may be written, or else why they must not be.
    fn permitted(&self, project: &Project, pending: PendingEdits) -> Result<ApprovedEdits, String> {
        let changes_files = pending.changes().next().is_some();
        if changes_files && self.goals[0].matching_init().has_read_only_lock() {
            return Err("the lock file is read-only in this run".into());
        }
        let after = self.project_in(&pending.loader);
        let approved = self
            .approve(pending)
            .map_err(|refusal| refusal.to_string())?;
        // The lock file is not final before `init` has run, so `finish` checks that.
        let mut breaches = gate::breaches(&after, &self.policy).into_iter();
        match breaches.find(|finding| finding.path != project.lock_path()) {
            Some(breach) => Err(breach.message),
            None => Ok(approved),
        }
    }

    /// Carries out a diagnosis's own actions.
    pub(super) fn apply(&mut self, project: &Project, actions: &[Action]) -> Result<CureOutcome> {
        let fixes: Vec<&Fix> = actions.iter().filter_map(Action::edit).collect();
        let mut pending = PendingEdits::default();
        // A cure may move the versions of this root, and of no other.
        pending.allow_moving(&self.dir);
        let applied = pending.apply(fixes.iter().copied())?;
        let mut commands = actions.to_vec();
        // Edits that touch each other wait for the next round, and the commands wait with them.
        if applied.contains(&false) {
            commands.clear();
        }
        if self.leaves_the_backend_alone(project) {
            commands.retain(|action| !action.changes_state());
        }
        let made = fixes
            .into_iter()
            .zip(applied)
            .filter(|(_, is_applied)| *is_applied);
        let edited = made.map(|(fix, _)| Edited::new(fix, None)).collect();
        self.carry_out(project, pending, edited, &commands)
    }

    /// Whether the user's command runs without the state, so that it names none to change.
    fn leaves_the_backend_alone(&self, project: &Project) -> bool {
        self.goals[0].matching_init().is_off("backend")
            && project.module().backend_block().is_some()
            && BackendSettings::recorded_in(&project.data_dir).is_none()
    }

    /// Carries out what the engine has found.
    pub(super) fn apply_cure(&mut self, case: &Case, cure: &Cure) -> Result<CureOutcome> {
        wording::show_cure(cure);
        let pending = match self.with_the_others(case, cure)? {
            Ok(pending) => pending,
            Err(objection) => return Ok(decline(&objection)),
        };
        let summary = format!("took {}", wording::moves(cure));
        let edited = pending
            .changes()
            .map(|change| edited(change, &summary))
            .collect();
        let moves = &cure.decision.moves;
        let commands = refetch(moves.iter().map(|moved| &moved.dependency));
        let outcome = self.carry_out(case.project, pending, edited, &commands)?;
        if outcome != CureOutcome::Applied {
            return Ok(outcome);
        }
        case.broken.hand_over(cure, case.project)?;
        if let PlanProof::Planned { users_own } = &cure.plan {
            self.users_own.extend(users_own.iter().cloned());
        }
        for moved in moves {
            match (&cure.plan, moved.provider(), moved.module()) {
                (PlanProof::Pending, _, Some(call)) => {
                    self.unproven_calls
                        .push(call.key.clone().unwrap_or(UNIT_SOURCE.into()));
                }
                (PlanProof::Planned { .. } | PlanProof::NotPlanned(_), Some(address), _) => {
                    self.proven
                        .insert(address.clone(), moved.to.version.clone());
                }
                _ => {}
            }
        }
        Ok(outcome)
    }

    fn carry_out(
        &mut self,
        project: &Project,
        pending: PendingEdits,
        edited: Vec<Edited>,
        commands: &[Action],
    ) -> Result<CureOutcome> {
        let approved = match self.permitted(project, pending) {
            Ok(approved) => approved,
            Err(objection) => return Ok(decline(&objection)),
        };
        let needs_init = commands.iter().any(|action| matches!(action, Action::Init));
        let reconfigures = commands
            .iter()
            .any(|action| matches!(action, Action::Reconfigure));
        let downloads = downloads_to_discard(project, commands);
        let state_change = StateChange::prepare(self.binary, project, &self.goals[0], commands)
            .context("changed nothing, as the state cannot be reached")?;

        // A module's source may hold a token.
        let diff = approved.edits().diff();
        console::show(&text::without_secrets(&String::from_utf8_lossy(&diff)));
        if let Some(change) = &state_change {
            change.show();
        }
        for download in &downloads {
            let dir = text::path(&download.package_dir);
            console::command(&Step::by_hand(format!("delete {dir}")));
        }
        if reconfigures {
            console::command(&self.commands().init_reconfigure());
        } else if needs_init {
            console::command(&self.commands().init());
        }
        if self.ask("Apply this?")? == Answer::No {
            return Ok(CureOutcome::NotApplied);
        }

        self.transaction.apply(&approved)?;
        self.report.edits.extend(edited);
        if let Some(change) = state_change {
            change.carry_out(project, &mut self.backup)?;
        }
        for action in commands {
            if let Action::Refetch(key) = action {
                let discarded = project.tree.manifest.discard(key);
                discarded.context("cannot delete a module's download")?;
            }
        }
        self.needs_init |= needs_init || reconfigures;
        self.reconfigures |= reconfigures;
        Ok(CureOutcome::Applied)
    }
}

fn decline(objection: &str) -> CureOutcome {
    console::print_status(&format!("heal will not apply the cure: {objection}"));
    CureOutcome::NotApplied
}

/// At the first line that differs.
fn edited(change: &Change, summary: &str) -> Edited {
    let lines = |bytes| <[u8]>::split(bytes, |byte| *byte == b'\n');
    let pairs = lines(change.before.as_deref().unwrap_or_default()).zip(lines(&change.after.bytes));
    Edited {
        path: change.path().into(),
        line: pairs.take_while(|(before, after)| before == after).count() + 1,
        summary: summary.into(),
        why: None,
        provider: None,
    }
}

fn downloads_to_discard<'p>(project: &'p Project, actions: &[Action]) -> Vec<&'p Download> {
    let mut downloads = Vec::new();
    for action in actions {
        if let Action::Refetch(key) = action {
            downloads.extend(project.tree.manifest.get(key));
        }
    }
    downloads
}
