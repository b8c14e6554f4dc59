//! Shows one cure, asks, and carries it out.

use std::io::IsTerminal;

use anyhow::{Context, Result, ensure};

use super::search::{self, Found};
use super::{Healer, limits, state};
use crate::analysis::diagnose::{Action, FailureContext};
use crate::analysis::pin::RootProvider;
use crate::edit::{Fix, PendingEdits};
use crate::model::{Project, ProviderAddress};
use crate::report::{Edited, console};
use crate::sys::unless_interrupted;
use crate::terraform::TrialRunner;
use crate::text;

impl Healer<'_> {
    fn consents(&self, question: &str) -> Result<bool> {
        if self.has_consent {
            return Ok(true);
        }
        if !std::io::stdin().is_terminal() {
            console::print_status("nothing was changed; run again with --yes to go ahead");
            return Ok(false);
        }
        console::show(&format!("{question} [y/N] "));
        let answer = unless_interrupted(|| std::io::stdin().lines().next())?
            .transpose()?
            .unwrap_or_default();
        Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
    }

    /// Why a cure must not be applied.
    fn objection(
        &self,
        project: &Project,
        fixes: &[&Fix],
        pending: &PendingEdits,
    ) -> Option<String> {
        let is_read_only = self.init.has_read_only_lock() || self.goals[0].has_read_only_lock();
        let after = Project::load(&pending.loader, &self.dir, self.binary.tool, false);
        let denial = || {
            limits::breaches(&after, &self.policy)
                .into_iter()
                .find(|finding| finding.path != project.lock_path())
        };
        (is_read_only && !fixes.is_empty())
            .then(|| "the lock file is read-only in this run".into())
            .or_else(|| {
                fixes
                    .iter()
                    .find_map(|fix| Some(fix.refusal()?.to_string()))
            })
            .or_else(|| denial().map(|finding| finding.message))
    }

    pub(super) fn apply(&mut self, project: &Project, actions: &[Action]) -> Result<bool> {
        let fixes: Vec<&Fix> = actions.iter().filter_map(Action::edit).collect();
        let mut pending = PendingEdits::default();
        let applied = pending.apply(fixes.iter().copied())?;
        if let Some(objection) = self.objection(project, &fixes, &pending) {
            console::print_status(&format!("heal will not apply the cure: {objection}"));
            return Ok(false);
        }
        // Edits that touch each other wait for the next round, and the commands wait with them.
        let actions = if applied.contains(&false) {
            &[][..]
        } else {
            actions
        };
        let needs_init = actions.iter().any(|action| matches!(action, Action::Init));
        console::show(&String::from_utf8_lossy(&pending.diff()));
        let state_commands = actions.iter().filter_map(state::arguments);
        let steps = state_commands.map(|words| {
            self.commands()
                .terraform(&words.iter().map(String::as_str).collect::<Vec<_>>())
        });
        steps
            .chain(needs_init.then(|| self.commands().init()))
            .for_each(|step| console::command(&step));
        if !self.consents("Apply this?")? {
            return Ok(false);
        }
        self.transaction.write(&pending)?;
        self.report.edits.extend(
            fixes
                .iter()
                .zip(applied)
                .filter(|(_, is_applied)| *is_applied)
                .map(|(fix, _)| Edited::new(fix, None)),
        );
        state::change(self.binary, &self.project(), &self.commands(), actions)?;
        self.needs_init |= needs_init;
        Ok(true)
    }

    pub(super) fn try_releases(
        &mut self,
        project: &Project,
        address: &ProviderAddress,
        only_newer: bool,
    ) -> Result<bool> {
        let policy = self.policy.clone();
        let provider = RootProvider::new(project, &policy, address)
            .context("the provider is not in the code")?;
        let locked = &project
            .locked(address)
            .context("the provider is not locked")?
            .version;
        self.trials += 1;
        ensure!(
            self.trials <= search::MAX_TRIALS,
            "gave up after trying {} releases",
            search::MAX_TRIALS
        );
        console::print_status(&format!(
            "heal can try up to {} other releases of {address} in a scratch copy",
            search::MAX_TRIALS
        ));
        if !self.consents("Download and try them?")? {
            return Ok(false);
        }
        match search::search(
            &mut TrialRunner::new(self.binary)?,
            &provider,
            locked,
            only_newer,
        )? {
            Found::Release(version) => {
                console::print_status(&format!("{address} {version} accepts the code"));
                let context = FailureContext::new(project, &policy, self.last_goal(), &|| None);
                let cure = context.reselection(&provider, Some(&provider.pin_around(&version)));
                ensure!(
                    !cure.is_empty(),
                    "a reusable module gets no cap; pin {address} to {version} in the roots that call it"
                );
                self.apply(project, &cure)
            }
            Found::Nothing(tried) if tried.is_empty() => {
                console::print_status(&format!(
                    "no other release of {address} is on offer that the called modules and the policy allow"
                ));
                Ok(false)
            }
            Found::Nothing(tried) => {
                console::print_status(&format!(
                    "the version of {address} is not the cause: the code fails on {} as well",
                    text::list(tried)
                ));
                Ok(false)
            }
        }
    }
}
