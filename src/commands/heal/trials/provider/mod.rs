//! Finds the newest release of a provider that runs the code and reads the state, and locks it.

mod baseline;
mod releases;

use std::sync::Arc;

use anyhow::{Context, Result};
use baseline::Baseline;
use releases::ProviderReleases;

use super::nothing_fits;
use crate::analysis::diagnose::{Action, FailureContext, Suspicion};
use crate::analysis::pin::RootProvider;
use crate::commands::consent::Answer;
use crate::commands::heal::Healer;
use crate::commands::heal::cure::CureOutcome;
use crate::config::ProviderAddress;
use crate::edit::Fix;
use crate::engine::search::{self, Found, Releases, Start, Verdict};
use crate::report::console;
use crate::repository::{EarlierRelease, Project};
use crate::rewrite::lock;
use crate::schema::{self, Column, Compatibility, Origin, Table};
use crate::terraform::{self, Selection, TrialRunner};
use crate::text;
use crate::version::{Constraint, Version};

const EXPLAINED_PLACES: usize = 5;

impl Healer<'_> {
    pub(in crate::commands::heal) fn try_provider_releases(
        &mut self,
        project: &Project,
        address: &ProviderAddress,
        suspicion: &Suspicion,
    ) -> Result<CureOutcome> {
        if *suspicion == Suspicion::Mistake {
            return nothing_fits(&format!(
                "this is a mistake in the code: no release of {address} in the catalog accepts it"
            ));
        }
        self.count_search()?;
        let policy = self.policy.clone();
        let provider = RootProvider::new(project, &policy, address)
            .context("the provider is not in the code")?;
        let trials = TrialRunner::for_command(self.binary, &self.goals[0])?;
        let in_use = trials
            .select(project, address, &[])?
            .with_context(|| format!("cannot install the locked release of {address}"))?;
        let locked = &in_use.locked.version;
        let baseline = Baseline::new(&in_use, address, project.state(), suspicion)?;
        let earlier = project.earlier_release(address);
        let shows_the_failure = baseline.shows_the_failure();
        let just_left = earlier.as_ref().filter(|earlier| earlier.is_recent);
        if !shows_the_failure && just_left.is_none() {
            return nothing_fits(&format!(
                "heal knows no cure for this: validate passes on {address} {locked}, so trials of other releases cannot tell"
            ));
        }

        console::print_status(&announcement(project, address, locked));
        if self.ask("Download and try them?")? == Answer::No {
            return Ok(CureOutcome::NotApplied);
        }
        let mut releases = ProviderReleases::new(&trials, &provider, locked, baseline);
        let found = match just_left {
            Some(earlier) if !shows_the_failure => {
                go_back(&mut releases, &provider, &earlier.version)?
            }
            _ => {
                let start = start_of_search(&provider, locked, earlier.as_ref(), suspicion);
                search::cure(&mut releases, &start)?
            }
        };
        let (version, next_failing) = match found {
            Found::Release {
                version,
                next_failing,
            } => (version, next_failing),
            Found::Nothing(tried) => {
                return nothing_fits(&no_release(&provider, &tried, &releases));
            }
        };

        let failing: Vec<&Version> = next_failing.iter().chain([locked]).collect();
        let pin = if shows_the_failure {
            provider.pin_between(&version, &failing)
        } else {
            // Nothing is known of the releases between the two.
            provider.pin_between(&version, &[&search::next_patch(&version), locked])
        };
        let chosen = releases
            .select(&version, &pin)?
            .filter(|chosen| chosen.locked.version == version)
            .with_context(|| format!("\"{pin}\" does not select {address} {version}"))?;
        let first_failing = next_failing.and_then(|version| releases.tried.get(&version));
        explain(&provider, &in_use, &chosen, first_failing);
        self.move_to(&provider, &chosen, &pin)
    }

    fn move_to(
        &mut self,
        provider: &RootProvider,
        chosen: &Selection,
        pin: &Constraint,
    ) -> Result<CureOutcome> {
        let project = provider.project;
        let address = provider.address;
        let version = &chosen.locked.version;
        let mut actions = Vec::new();
        if !FailureContext::new(project, provider.policy, self.last_goal()).is_root() {
            return nothing_fits(&format!(
                "a reusable module gets no upper bound; pin {address} to \"{pin}\" in the root modules that call it"
            ));
        }
        if *pin != provider.requirement.own_constraint() {
            let fix = provider.replace_pin(pin).context("cannot write the pin")?;
            actions.push(Action::Edit(fix));
        }
        let lock_path = project.lock_path();
        let entry = chosen.lock_entry();
        let edit = lock::put_entry(project.lock.as_ref(), &lock_path, address, &entry);
        let summary = format!("locked {address} {version} in {}", text::path(&lock_path));
        actions.extend([Action::Edit(Fix::safe(summary, vec![edit])), Action::Init]);

        let outcome = self.apply(project, &actions)?;
        if outcome == CureOutcome::Applied {
            chosen.hand_over_to(project);
        }
        Ok(outcome)
    }
}

/// Terraform tells no size before a download, so the release in use stands for the others.
fn announcement(project: &Project, address: &ProviderAddress, locked: &Version) -> String {
    let bytes = terraform::size_of(&project.plugin_dir(address).join(locked.to_string()));
    format!(
        "heal can try other releases of {address} in a scratch copy: up to about 8 downloads, each some {} MB unpacked",
        bytes.div_ceil(1_000_000)
    )
}

fn start_of_search<'a>(
    provider: &RootProvider,
    locked: &'a Version,
    earlier: Option<&'a EarlierRelease>,
    suspicion: &Suspicion,
) -> Start<'a> {
    let mut limit = provider.limit();
    if *suspicion == Suspicion::NewerState {
        limit = limit.and(&Constraint::at_least(locked));
    }
    Start {
        failing: locked,
        earlier: earlier.map(|earlier| &earlier.version),
        limit,
    }
}

/// For a failure that only a plan shows. The user's own command then tells whether this cures it.
fn go_back(
    releases: &mut ProviderReleases,
    provider: &RootProvider,
    earlier: &Version,
) -> Result<Found> {
    if !provider.limit().allows(earlier) {
        return Ok(Found::Nothing(Vec::new()));
    }
    if releases.try_release(earlier)? != Verdict::Passes {
        return Ok(Found::Nothing(vec![earlier.clone()]));
    }
    Ok(Found::Release {
        version: earlier.clone(),
        next_failing: None,
    })
}

fn no_release(provider: &RootProvider, tried: &[Version], releases: &ProviderReleases) -> String {
    let address = provider.address;
    if tried.is_empty() {
        return format!(
            "no other release of {address} is on offer that the called modules and the policy allow"
        );
    }
    let tried = text::list(tried);
    if releases.has_met_a_state_fault {
        return format!(
            "no release of {address} both reads the state and runs the code; tried {tried}"
        );
    }
    format!(
        "the version of {address} is not the cause: the code fails on {tried} as well, so look for a mistake in it"
    )
}

/// Says what the schemas show of the break. Not every break is in a schema.
fn explain(
    provider: &RootProvider,
    failing: &Selection,
    passing: &Selection,
    first_failing: Option<&Selection>,
) {
    let mut columns = Vec::new();
    for selection in [failing, passing].into_iter().chain(first_failing) {
        match selection.schema() {
            Ok(schema) => columns.push(Column {
                version: selection.locked.version.clone(),
                origin: Origin::Measured,
                schema,
            }),
            Err(error) => return tracing::debug!("no explanation: {error:#}"),
        }
    }
    schema::cache::refresh_table(provider.address, provider.project.tool);
    columns.sort_by(|a, b| a.version.cmp(&b.version));
    let Some(table) = Table::parse(schema::tabulate(&columns).into_bytes().into()) else {
        return;
    };
    let tree = &provider.project.tree;
    let compatibility = Compatibility::with_table(tree, provider.address, Arc::new(table));
    let version = &failing.locked.version;
    for usage in compatibility.rejected_by(version).take(EXPLAINED_PLACES) {
        console::print_status(&provider.evidence(usage, version));
    }
}
