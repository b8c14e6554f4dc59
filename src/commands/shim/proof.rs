//! Lets `validate` decide whether a pin is right. One run of it answers for all pins.

use std::cell::OnceCell;

use crate::config::{ProviderAddress, RemoteCall};
use crate::diagnostic::Diagnostic;
use crate::repository::Project;
use crate::terraform::{Runner, validate};

/// What a pin takes `validate` to say of the release that is installed.
pub enum Claim {
    ProviderPasses(ProviderAddress),
    /// The catalog says so of the locked release, and the pin will exclude it.
    ProviderFails(ProviderAddress),
    /// The download for this call, as in `module.vpc`, and for the other calls of its source.
    ModulePasses(String),
}

#[derive(Debug)]
pub enum Objection {
    /// Says which release fails, and where.
    Rejected(String),
    /// The code runs on the release that the pin would exclude.
    Runs,
    /// The next `init` will bring the proof.
    NeedsInit,
}

pub struct Proof<'a> {
    runner: &'a Runner,
    /// As it is on disk, since the lines of errors are those of the files there.
    project: &'a Project,
    /// Holds `None` if `validate` cannot run.
    errors: OnceCell<Option<Vec<Diagnostic>>>,
}

impl<'a> Proof<'a> {
    pub fn new(runner: &'a Runner, project: &'a Project) -> Self {
        Self {
            runner,
            project,
            errors: OnceCell::new(),
        }
    }

    fn errors(&self) -> Option<&[Diagnostic]> {
        let run = || {
            let errors = validate(self.runner);
            errors
                .inspect_err(|error| tracing::debug!("{error:#}"))
                .ok()
        };
        self.errors.get_or_init(run).as_deref()
    }

    /// A `validate` that cannot run proves nothing, so then what the schemas say stands.
    pub fn objection_to(&self, claim: &Claim) -> Option<Objection> {
        let errors = self.errors()?;
        let needs_init = errors.iter().any(|error| error.kind.calls_for_init());
        match claim {
            Claim::ProviderFails(address) if errors.is_empty() => {
                tracing::debug!(%address, "validate passes, so the catalog is wrong");
                Some(Objection::Runs)
            }
            Claim::ProviderFails(_) => None,
            _ if needs_init => Some(Objection::NeedsInit),
            Claim::ProviderPasses(address) => self.rejection_of_provider(errors, address),
            Claim::ModulePasses(name) => self.rejection_of_module(errors, name),
        }
    }

    fn rejection_of_provider(
        &self,
        errors: &[Diagnostic],
        address: &ProviderAddress,
    ) -> Option<Objection> {
        let version = &self.project.locked(address)?.version;
        for error in errors {
            if error.suspected_providers(self.project).contains(address) {
                return Some(rejected(&version.to_string(), error));
            }
            // The release of that module which fits may not run on this one of the provider.
            for suspect in error.suspected_calls(self.project) {
                if suspect.call.wanted().can_move() && self.is_used_below(&suspect.call, address) {
                    return Some(rejected(&suspect.call.name(), error));
                }
            }
        }
        None
    }

    fn is_used_below(&self, call: &RemoteCall, address: &ProviderAddress) -> bool {
        let tree = &self.project.tree;
        let Some(requirement) = tree.requirements.get(address) else {
            return false;
        };
        let mut users = requirement.locations().into_keys();
        users.any(|module| call.downloads(module))
    }

    fn rejection_of_module(&self, errors: &[Diagnostic], name: &str) -> Option<Objection> {
        let mut calls = self.project.tree.remote_calls();
        let pinned = calls.find(|call| call.name() == name)?;
        let is_about_it = |error: &&Diagnostic| {
            let suspects = error.suspected_calls(self.project);
            suspects.iter().any(|it| it.call.source == pinned.source)
        };
        let error = errors.iter().find(is_about_it)?;
        Some(rejected(&pinned.version()?.to_string(), error))
    }
}

fn rejected(release: &str, error: &Diagnostic) -> Objection {
    Objection::Rejected(format!("validate fails on {release} ({})", error.brief()))
}
