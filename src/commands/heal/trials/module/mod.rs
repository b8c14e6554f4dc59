//! Finds the newest release or tag of a module that fits the code, and moves its calls there.

mod calls;
mod releases;

use anyhow::{Context, Result};
use calls::Calls;
use releases::{ModuleSearch, Providers};

use super::nothing_fits;
use crate::analysis::diagnose::Action;
use crate::analysis::pin::{around_module, pin_between};
use crate::commands::consent::Answer;
use crate::commands::heal::Healer;
use crate::commands::heal::cure::CureOutcome;
use crate::config::RemoteCall;
use crate::engine::search::{self, Found, Start};
use crate::report::console;
use crate::repository::Project;
use crate::terraform::{Runner, TrialRunner, validate};
use crate::text;
use crate::version::ModuleRelease;
use crate::version::{Constraint, Version, next_breaking};

impl Healer<'_> {
    pub(in crate::commands::heal) fn try_module_releases(
        &mut self,
        project: &Project,
        key: &str,
    ) -> Result<CureOutcome> {
        self.count_search()?;
        let mut remote_calls = project.tree.remote_calls();
        let call = remote_calls
            .find(|call| call.key() == key)
            .context("the module is not in the code")?;
        let name = call.source.name();
        console::print_status(&format!(
            "heal can try other releases of {name} in a scratch copy: up to about 8 downloads of it, and the providers that they need"
        ));
        if self.ask("Download and try them?")? == Answer::No {
            return Ok(CureOutcome::NotApplied);
        }

        let trials = TrialRunner::for_command(self.binary, &self.goals[0])?;
        let mut search = ModuleSearch::new(&trials, project, call)?;
        let earlier = crate::repository::ModuleRequest::from(call)
            .earlier_release()
            .map(|earlier| earlier.version);
        if !search.shows_the_failure() {
            return self.without_a_search(project, &mut search, earlier);
        }
        let Some(in_use) = search.in_use.clone() else {
            return nothing_fits(&format!("{name} has no release to try"));
        };
        let start = Start {
            failing: &in_use,
            earlier: earlier.as_ref(),
            limit: self.policy.module(call.source, project.tool).allowed(),
        };
        let mut found = search::cure(&mut search, &start)?;
        if matches!(found, Found::Nothing(_)) && search.may_fit_on_other_providers() {
            console::print_status(
                "none fits the providers as they are locked; looking for one that fits the calls",
            );
            search.providers = Providers::MayMove;
            found = search::cure(&mut search, &start)?;
        }
        match found {
            Found::Nothing(tried) => nothing_fits(&no_release(&name, &tried)),
            Found::Release {
                version,
                next_failing,
            } => {
                let failing: Vec<&Version> = next_failing.iter().chain([&in_use]).collect();
                let pin = self.module_pin(project, &call, &version, &failing);
                if version >= next_breaking(&in_use) {
                    console::print_status("that is a new major, so read the plan before you apply");
                }
                self.move_calls(project, &search.calls, &search.release(&version)?, &pin)
            }
        }
    }

    /// A fresh copy of the release in use passes `validate`. Either the user's download is stale, or
    /// only a plan shows the failure, and then their own command tells whether going back cures it.
    fn without_a_search(
        &mut self,
        project: &Project,
        search: &mut ModuleSearch,
        earlier: Option<Version>,
    ) -> Result<CureOutcome> {
        let call = search.calls.first();
        if self.fails_in_place(project, &call) {
            console::print_status("a fresh copy accepts the code, so the download is stale");
            return self.apply(project, &search.calls.refetch());
        }
        if let Some(earlier) = earlier
            && let Some(release) = search.if_it_fits(&earlier)?
        {
            let pin = Constraint::exactly(&release.version);
            return self.move_calls(project, &search.calls, &release, &pin);
        }
        nothing_fits(&format!(
            "validate passes on this release of {}, so trials of others cannot tell",
            call.source.name()
        ))
    }

    fn fails_in_place(&self, project: &Project, call: &RemoteCall) -> bool {
        if !self.last_goal().plans() {
            return true;
        }
        let runner = Runner::for_command(self.binary, project, &self.goals[0]);
        let errors = validate(&runner).unwrap_or_default();
        let mut suspects = errors.iter().flat_map(|it| it.suspected_calls(project));
        suspects.any(|suspect| suspect.call.key() == call.key())
    }

    /// Modules have no lock file, so an exact version stays exact.
    fn module_pin(
        &self,
        project: &Project,
        call: &RemoteCall,
        passing: &Version,
        failing: &[&Version],
    ) -> Constraint {
        let own = call.wanted().constraint().unwrap_or_default();
        if own.only_version().is_some() {
            return Constraint::exactly(passing);
        }
        let around = around_module(&self.policy, call.source, project.tool, passing);
        let terms = self.policy.module(call.source, project.tool);
        terms.narrow(pin_between(&own, around, passing, failing))
    }

    fn move_calls(
        &mut self,
        project: &Project,
        calls: &Calls,
        release: &ModuleRelease,
        pin: &Constraint,
    ) -> Result<CureOutcome> {
        let mut actions = Vec::new();
        if release.tag.is_some() || *pin != calls.own_range() {
            actions.extend(calls.moves_to(release, pin)?.into_iter().map(Action::Edit));
        }
        actions.extend(calls.refetch());
        self.apply(project, &actions)
    }
}

fn no_release(name: &str, tried: &[Version]) -> String {
    if tried.is_empty() {
        return format!("no other release of {name} is on offer that the policy allows");
    }
    format!(
        "no release of {name} fits: the code fails on {} as well, so look for a mistake in it",
        text::list(tried)
    )
}
