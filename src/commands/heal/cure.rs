//! Shows one cure, asks, and carries it out.

use std::io::IsTerminal;

use anyhow::{Context, Result};

use super::state::StateChange;
use super::{Healer, limits};
use crate::analysis::diagnose::{Action, Step};
use crate::commands::consent::{self, Answer};
use crate::config::Download;
use crate::edit::{Fix, PendingEdits};
use crate::report::{Edited, console};
use crate::repository::Project;
use crate::text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CureOutcome {
    Applied,
    /// The reason has been printed.
    NotApplied,
    /// A search found no release. That has been printed too.
    NothingFits,
}

impl Healer<'_> {
    pub(super) fn cure(&mut self, project: &Project, actions: &[Action]) -> Result<CureOutcome> {
        for (index, action) in actions.iter().enumerate() {
            let outcome = match action {
                Action::Trial { .. } | Action::ModuleTrial(_) if !self.can_run_trials(project) => {
                    CureOutcome::NotApplied
                }
                Action::Trial {
                    provider,
                    suspicion,
                } => self.try_provider_releases(project, provider, suspicion)?,
                Action::ModuleTrial(key) => self.try_module_releases(project, key)?,
                _ => return self.apply(project, &actions[index..]),
            };
            if outcome != CureOutcome::NothingFits {
                return Ok(outcome);
            }
        }
        Ok(CureOutcome::NothingFits)
    }

    pub(super) fn ask(&self, question: &str) -> Result<Answer> {
        if self.has_consent {
            return Ok(Answer::Yes);
        }
        if !std::io::stdin().is_terminal() {
            console::print_status("nothing was changed; run again with --yes to go ahead");
            return Ok(Answer::No);
        }
        consent::ask(question)
    }

    /// Why a cure must not be applied.
    fn objection(
        &self,
        project: &Project,
        fixes: &[&Fix],
        pending: &PendingEdits,
    ) -> Option<String> {
        if !fixes.is_empty() && self.goals[0].matching_init().has_read_only_lock() {
            return Some("the lock file is read-only in this run".into());
        }
        if let Some(refusal) = fixes.iter().find_map(|fix| fix.refusal()) {
            return Some(refusal.to_string());
        }
        if let Some(harm) = pending.harm() {
            return Some(harm.to_string());
        }
        // The lock file is not final before `init` has run, so `finish` checks that.
        let after = self.project_in(&pending.loader);
        let mut breaches = limits::breaches(&after, &self.policy).into_iter();
        let breach = breaches.find(|finding| finding.path != project.lock_path())?;
        Some(breach.message)
    }

    pub(super) fn apply(&mut self, project: &Project, actions: &[Action]) -> Result<CureOutcome> {
        let fixes: Vec<&Fix> = actions.iter().filter_map(Action::edit).collect();
        let mut pending = self.new_edits();
        let applied = pending.apply(fixes.iter().copied())?;
        if let Some(objection) = self.objection(project, &fixes, &pending) {
            console::print_status(&format!("heal will not apply the cure: {objection}"));
            return Ok(CureOutcome::NotApplied);
        }
        // Edits that touch each other wait for the next round, and the commands wait with them.
        let commands = if applied.contains(&false) {
            &[]
        } else {
            actions
        };
        let needs_init = commands.iter().any(|action| matches!(action, Action::Init));
        let reconfigures = commands
            .iter()
            .any(|action| matches!(action, Action::Reconfigure));
        let downloads = downloads_to_discard(project, commands);
        let state_change = StateChange::prepare(self.binary, project, &self.goals[0], commands)
            .context("changed nothing, as the state cannot be reached")?;

        // A module's source may hold a token.
        let diff = pending.diff();
        console::show(&text::without_secrets(&String::from_utf8_lossy(&diff)));
        if let Some(change) = &state_change {
            change.show();
        }
        for download in &downloads {
            console::command(&Step::by_hand(format!(
                "delete {}",
                text::path(&download.package_dir)
            )));
        }
        if reconfigures {
            console::command(&self.commands().init_reconfigure());
        } else if needs_init {
            console::command(&self.commands().init());
        }
        if self.ask("Apply this?")? == Answer::No {
            return Ok(CureOutcome::NotApplied);
        }

        self.transaction.write(&pending)?;
        for (fix, is_applied) in fixes.into_iter().zip(applied) {
            if is_applied {
                self.report.edits.push(Edited::new(fix, None));
            }
        }
        if let Some(change) = state_change {
            change.carry_out(project, &mut self.backup)?;
        }
        for action in commands {
            if let Action::Refetch(key) = action {
                project
                    .tree
                    .manifest
                    .discard(key)
                    .context("cannot delete a module's download")?;
            }
        }
        self.needs_init |= needs_init || reconfigures;
        self.reconfigures |= reconfigures;
        Ok(CureOutcome::Applied)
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
