//! Finds by trial the releases that `fix --resolve` writes: a root's pins, and a module's floors.

mod floor;

use std::collections::BTreeMap;

use anyhow::Result;

use super::{Move, Pin, Root, progress};
use crate::analysis::pin::{Choice, RootProvider};
use crate::config::{ModuleId, ProviderAddress};
use crate::diagnostic::Diagnostic;
use crate::repository::{Project, Role};
use crate::schema;
use crate::version::{Constraint, Version, series_start};

/// How many earlier majors are tried for a provider whose newest one fails. `heal` looks further.
const MAX_EARLIER_SERIES: usize = 4;

type Selection = BTreeMap<ProviderAddress, Version>;

#[derive(Default)]
pub struct Resolution {
    /// For a root, the release to pin. For a reusable module, the lowest that passes.
    pub releases: Selection,
    /// The providers for which no release is known to pass, each with what went wrong.
    pub rejected: BTreeMap<ProviderAddress, String>,
}

/// What `init` and `validate` say of one selection.
struct Failure {
    first_error: String,
    /// The providers that the errors point at.
    suspects: Vec<ProviderAddress>,
}

/// Whether `fix` would write a version for a provider.
pub fn awaits_a_version(provider: &RootProvider, role: Role) -> bool {
    let requirement = provider.requirement;
    let is_open = !requirement.is_pinned()
        && !provider.terms().is_denied()
        && schema::archived(provider.address).is_none()
        && requirement.constraint().overlaps(&provider.allowed());
    match role {
        Role::Root => is_open && provider.terms().pin().is_none(),
        Role::Reusable => is_open && requirement.first().module == ModuleId::TOP,
    }
}

fn suspects_of(error: &Diagnostic, project: &Project) -> Vec<ProviderAddress> {
    let mut suspects = error.suspected_providers(project);
    suspects.extend(error.failing_provider(project));
    if let Some(site) = error.site_in(project) {
        let line = site.location();
        let line = line.file.word(line.span);
        let entries = project.tree[site.module].module.entries.iter();
        let called = entries.filter(|it| line.contains(&format!("provider::{}::", it.local_name)));
        suspects.extend(called.map(|entry| entry.address.clone()));
    }
    suspects
}

impl Root<'_> {
    pub fn resolve(&self) -> Result<Resolution> {
        let mut providers = RootProvider::all(&self.project, &self.dir.policy);
        providers.retain(|provider| awaits_a_version(provider, self.dir.role()));
        let mut resolution = Resolution::default();
        for provider in &providers {
            let address = provider.address.clone();
            match self.first_guess(provider) {
                Ok(Some(release)) => _ = resolution.releases.insert(address, release),
                Ok(None) => {
                    _ = resolution
                        .rejected
                        .insert(address, "no release is on offer".into())
                }
                Err(error) => _ = resolution.rejected.insert(address, format!("{error:#}")),
            }
        }
        // Without one of its providers, the folder cannot be tried at all.
        if !resolution.rejected.is_empty() {
            return Ok(resolution);
        }
        if let Some(failure) = self.go_back_until_valid(&providers, &mut resolution.releases)? {
            for (address, release) in std::mem::take(&mut resolution.releases) {
                let why = format!(
                    "on {release}, {}; `tfguard heal` looks further",
                    failure.first_error
                );
                resolution.rejected.insert(address, why);
            }
        } else if self.dir.role() == Role::Reusable {
            let passing = resolution.releases.clone();
            for provider in &providers {
                let lowest = self.lowest_passing(provider, &passing)?;
                resolution.releases.insert(provider.address.clone(), lowest);
            }
        }
        Ok(resolution)
    }

    fn newest(&self, provider: &RootProvider, within: &Constraint) -> Result<Option<Version>> {
        let range = provider
            .requirement
            .constraint()
            .and(&provider.allowed())
            .and(within);
        let offer = self
            .engine
            .releases
            .offer(&self.project, provider.address, &range)?;
        Ok(offer.map(|offer| offer.version))
    }

    /// The release that the pin would select without a trial.
    fn first_guess(&self, provider: &RootProvider) -> Result<Option<Version>> {
        if let Some(locked) = provider.working() {
            return Ok(Some(locked.clone()));
        }
        progress::doing(&self.dir.dir, &format!("asking for {}", provider.address));
        match provider.choose() {
            Choice::Pin(pin) => self.newest(provider, &pin.constraint),
            _ => self.newest(provider, &Constraint::default()),
        }
    }

    fn failure_with(&self, selection: &Selection) -> Result<Option<Failure>> {
        let moved = |(address, release)| Move::of_provider(address, None, release, Pin::Stays);
        let moves: Vec<Move> = selection.iter().map(moved).collect();
        let names = selection
            .iter()
            .map(|(address, release)| format!("{address} {release}"));
        progress::doing(
            &self.dir.dir,
            &format!("validating {}", crate::text::list(names)),
        );

        let set_up = self.set_up(&self.project, &self.edits.loader, &moves, &[])?;
        if let Some(obstacle) = set_up.obstacles.first() {
            let super::Cause::Unavailable(super::Dependency::Provider(address), _, why) =
                &obstacle.cause
            else {
                anyhow::bail!("its modules cannot be set up");
            };
            return Ok(Some(Failure {
                first_error: why.clone(),
                suspects: vec![address.clone()],
            }));
        }
        let (command, errors) = match set_up.is_ready() {
            true => ("validate", set_up.copy.validate()?),
            false => ("init", set_up.errors.clone()),
        };
        Ok(errors.first().map(|first| Failure {
            first_error: format!("{command} fails with {}", first.brief()),
            suspects: errors
                .iter()
                .flat_map(|it| suspects_of(it, &set_up.project))
                .collect(),
        }))
    }

    /// Takes each provider that the errors point at back by whole majors, so that a pin around its
    /// release selects that release. Returns the first failure if that cures nothing, and then leaves
    /// `selection` as it was.
    fn go_back_until_valid(
        &self,
        providers: &[RootProvider],
        selection: &mut Selection,
    ) -> Result<Option<Failure>> {
        if selection.is_empty() {
            return Ok(None);
        }
        let Some(first) = self.failure_with(selection)? else {
            return Ok(None);
        };
        let mut suspects = first.suspects.clone();
        let mut candidate = selection.clone();
        for _ in 0..MAX_EARLIER_SERIES {
            let mut has_moved = false;
            for provider in providers.iter().filter(|it| suspects.contains(it.address)) {
                // A root leaves its locked release only through `heal`, which minds the state.
                if self.dir.role() == Role::Root && provider.locked().is_some() {
                    continue;
                }
                let before = Constraint::below(&series_start(&candidate[provider.address]));
                if let Some(earlier) = self.newest(provider, &before)? {
                    candidate.insert(provider.address.clone(), earlier);
                    has_moved = true;
                }
            }
            if !has_moved {
                break;
            }
            let Some(failure) = self.failure_with(&candidate)? else {
                *selection = candidate;
                return Ok(None);
            };
            suspects = failure.suspects;
        }
        Ok(Some(first))
    }
}
