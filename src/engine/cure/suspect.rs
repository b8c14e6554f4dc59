//! The provider, or the calls of one module, whose release may be what a root fails on.

use anyhow::{Context, Result};

use super::fault::Blame;
use crate::analysis::pin::RootProvider;
use crate::config::{Getter, ProviderAddress, Wanted};
use crate::diagnostic::{Diagnostic, InstanceSite, ModuleFault};
use crate::engine::search::next_patch;
use crate::engine::{Dependency, ModuleCall, Move, Pin, Place, Rewriting, Root};
use crate::repository::{EarlierRelease, ModuleRequest, Project};
use crate::version::{Constraint, Release, Version, next_breaking, series_start};

#[derive(Clone)]
pub struct Suspect {
    /// Calls that ask for the same release of one package move together. Never empty.
    pub dependencies: Vec<Dependency>,
    /// For a branch, a version just above its newest tag.
    pub in_use: Release,
    pub earlier: Option<EarlierRelease>,
    /// The state was written by another release than the one in use, which is the one to find.
    pub follows_the_state: bool,
    /// What the user's own code asks for, which a cure may replace.
    pub(super) own: Constraint,
    /// What other code and the policy allow.
    pub limit: Constraint,
    is_a_branch: bool,
}

impl Suspect {
    /// `None` if the code does not need the provider, or it has no release. Only the caller can tell
    /// which release ran before.
    pub fn of_provider(root: &Root, address: &ProviderAddress) -> Result<Option<Self>> {
        let project = &root.project;
        let Some(provider) = RootProvider::new(project, &root.dir.policy, address) else {
            return Ok(None);
        };
        let dependency = Dependency::Provider(address.clone());
        let in_use = match provider.locked() {
            Some(locked) => Some(Release::in_registry(locked.clone())),
            None => {
                let wanted = provider.requirement.constraint();
                root.engine
                    .releases
                    .newest_within(project, &dependency, &wanted)?
            }
        };
        Ok(in_use.map(|in_use| Self {
            dependencies: vec![dependency],
            in_use,
            earlier: None,
            follows_the_state: false,
            own: provider.requirement.own_constraint(),
            limit: provider.limit(),
            is_a_branch: false,
        }))
    }

    /// `request` is of the user's folder, which knows best what has run there. `None` if the module
    /// has no release.
    pub fn of_module(root: &Root, request: &ModuleRequest) -> Result<Option<Self>> {
        let project = &root.project;
        let call = ModuleCall::of(request);
        let own = request.wanted.constraint().unwrap_or_default();
        let is_a_branch = request.wanted.constraint().is_none();
        let dependency = Dependency::Module(call.clone());
        let newest = |range: &Constraint| {
            root.engine
                .releases
                .newest_within(project, &dependency, range)
        };
        let in_use = match request.version().filter(|_| !is_a_branch) {
            Some(version) => {
                let listed = newest(&Constraint::exactly(&version))?;
                Some(listed.unwrap_or(Release::in_registry(version)))
            }
            None if is_a_branch => {
                newest(&own)?.map(|tag| Release::in_registry(next_patch(&tag.version)))
            }
            None => newest(&own)?,
        };
        let Some(in_use) = in_use else {
            return Ok(None);
        };

        let package = request.source.identity(project.tool);
        let is_alike = |other: &&ModuleRequest| {
            other.is_own()
                && other.call.is_some() == request.call.is_some()
                && ModuleCall::of(other).key != call.key
                && other.source.identity(project.tool) == package
                && other.wanted == request.wanted
        };
        let requests = project.module_requests();
        let alike = requests.iter().filter(is_alike).map(ModuleCall::of);
        let mut dependencies = vec![dependency.clone()];
        dependencies.extend(alike.map(Dependency::Module));
        Ok(Some(Self {
            dependencies,
            in_use,
            earlier: request.earlier_release(),
            follows_the_state: false,
            own,
            limit: root
                .dir
                .policy
                .module(request.source, project.tool)
                .allowed(),
            is_a_branch,
        }))
    }

    pub fn dependency(&self) -> &Dependency {
        &self.dependencies[0]
    }

    pub fn provider(&self) -> Option<&ProviderAddress> {
        match self.dependency() {
            Dependency::Provider(address) => Some(address),
            _ => None,
        }
    }

    pub fn calls(&self) -> impl Iterator<Item = &ModuleCall> {
        self.dependencies
            .iter()
            .filter_map(|dependency| match dependency {
                Dependency::Module(call) => Some(call),
                _ => None,
            })
    }

    /// The release that ran before, unless that is long ago.
    pub fn recent(&self) -> Option<&Version> {
        let earlier = self.earlier.as_ref().filter(|earlier| earlier.is_recent)?;
        Some(&earlier.version)
    }

    /// A call that works on the release in use may not work on another, so it stays where it is.
    pub(super) fn keep_calls(&mut self, failing: &[String]) {
        let first = self.dependency().clone();
        self.dependencies.retain(|dependency| match dependency {
            Dependency::Module(ModuleCall { key: Some(key), .. }) => {
                *dependency == first || failing.contains(key)
            }
            _ => true,
        });
    }

    pub(super) fn moves_to(&self, to: &Release, pin: &Pin) -> Vec<Move> {
        let from = Some(self.in_use.clone()).filter(|_| !self.is_a_branch);
        let moved = |dependency: &Dependency| Move {
            dependency: dependency.clone(),
            from: from.clone(),
            to: to.clone(),
            pin: pin.clone(),
        };
        self.dependencies.iter().map(moved).collect()
    }

    /// The moves that give a copy the release in use, freshly fetched.
    pub(super) fn staying(&self, project: &Project) -> Result<Vec<Move>> {
        let Some(call) = self.calls().next() else {
            return Ok(Vec::new());
        };
        let request = call.request_in(project).context("the call is gone")?;
        let floats =
            request.source.getter == Getter::Registry && matches!(request.wanted, Wanted::Range(_));
        let pin = match floats {
            true => Pin::Becomes(Constraint::exactly(&self.in_use.version)),
            false => Pin::Stays,
        };
        Ok(self.moves_to(&self.in_use, &pin))
    }

    /// A major that has never run here gets all of `upgrade`'s rewrites, and its old defaults.
    pub(super) fn rewriting_for(&self, to: &Version) -> Rewriting {
        let is_a_later_major = *to >= next_breaking(&self.in_use.version);
        let has_run = self
            .recent()
            .is_some_and(|recent| *recent >= series_start(to));
        if is_a_later_major && !has_run && !self.follows_the_state {
            return Rewriting::Code;
        }
        Rewriting::Versions
    }

    fn is_the_units_source(&self) -> bool {
        self.calls().any(|call| call.key.is_none())
    }

    fn has_key(&self, key: &str) -> bool {
        self.calls().any(|call| call.key.as_deref() == Some(key))
    }

    /// The keys of its calls that an error may be laid to.
    pub(super) fn calls_behind(&self, error: &Diagnostic, project: &Project) -> Vec<String> {
        let keys = error
            .suspected_calls(project)
            .into_iter()
            .map(|it| it.call.key());
        keys.filter(|key| self.has_key(key)).collect()
    }

    pub(super) fn call_around(&self, place: &Place) -> Option<&ModuleCall> {
        self.calls().find(|call| place.is_inside(&call.name()))
    }

    pub(super) fn call_that_holds(&self, site: &InstanceSite) -> Option<&ModuleCall> {
        let around: Vec<String> = site.calls().iter().map(|call| call.key()).collect();
        self.calls()
            .find(|call| call.key.as_ref().is_none_or(|key| around.contains(key)))
    }

    /// What the code asks of a provider outside the suspect's own downloads.
    pub(super) fn asked_by_the_rest(
        &self,
        project: &Project,
        address: &ProviderAddress,
    ) -> Constraint {
        let requirement = project.tree.requirements.get(address);
        let constraints = requirement.iter().flat_map(|it| &it.constraints);
        let others = constraints.filter(|it| {
            self.call_around(&Place::of(project, &it.location))
                .is_none()
        });
        Constraint::all_of(others.map(|written| &written.constraint))
    }

    /// For an error of `init` or `validate`. `project` is that of the copy.
    pub(super) fn blame_for(&self, error: &Diagnostic, project: &Project) -> Blame {
        let providers = error.suspected_providers(project);
        if let Some(address) = self.provider() {
            return match &providers[..] {
                [] => Blame::Unknown,
                _ if providers.contains(address) => Blame::Suspect,
                _ => Blame::Another,
            };
        }
        let calls = error.suspected_calls(project);
        let own = calls.iter().find(|it| self.has_key(&it.call.key()));
        let lies_inside = self.is_the_units_source()
            || own.is_some_and(|it| it.fault == ModuleFault::FailsInside);
        if lies_inside && !providers.is_empty() {
            Blame::SuspectOnTheseProviders
        } else if lies_inside || own.is_some() {
            Blame::Suspect
        } else if !calls.is_empty() || error.site_in(project).is_some() {
            // It may only show once this module loads.
            Blame::Another
        } else {
            Blame::Unknown
        }
    }

    /// A plan's error that is new with a release is that release's, wherever it lies.
    pub(super) fn blame_for_a_plans(&self, error: &Diagnostic, project: &Project) -> Blame {
        let is_its_own = match self.provider() {
            Some(address) => error
                .failing_provider(project)
                .is_none_or(|it| it == *address),
            None => self.is_the_units_source() || !self.calls_behind(error, project).is_empty(),
        };
        if is_its_own {
            return Blame::Suspect;
        }
        Blame::Unknown
    }
}
