//! The steps and the actions that several causes share.

use super::module_move::ModuleMove;
use super::{Action, FailureContext, Step};
use crate::analysis::pin::RootProvider;
use crate::config::{BackendSettings, ProviderAddress};
use crate::diagnostic::{Diagnostic, ModuleFault};
use crate::edit::Fix;
use crate::rewrite::lock;
use crate::text;
use crate::version::{Constraint, Version};

impl FailureContext<'_> {
    /// The `init` that selects a provider afresh.
    pub(super) fn reselect(&self, address: &ProviderAddress) -> Step {
        if self.project.locked(address).is_none() {
            return self.commands.init();
        }
        self.reselect_all(&[address])
    }

    /// `init -upgrade`, with the other providers that it may move.
    pub(super) fn reselect_all(&self, addresses: &[&ProviderAddress]) -> Step {
        let mut others = Vec::new();
        for (other, locked) in self.project.all_locked() {
            if !addresses.contains(&other) && !self.is_highest_allowed(other, &locked.version) {
                others.push(&other.name);
            }
        }
        let step = self.commands.init_upgrade();
        if others.is_empty() {
            return step;
        }
        step.with_note(format!("this may also move {}", text::list(others)))
    }

    fn is_highest_allowed(&self, address: &ProviderAddress, version: &Version) -> bool {
        let Some(requirement) = self.requirement(address) else {
            return false;
        };
        requirement.constraint().highest().as_ref() == Some(version)
    }

    /// A plain `init`, where Terraform's message or a habit would suggest `-upgrade`.
    pub(super) fn init_keeping_versions(&self) -> Step {
        self.commands
            .init()
            .with_note("this keeps every locked version")
    }

    /// Drops a provider from the lock file. `None` if it is not there.
    pub(super) fn unlock(&self, address: &ProviderAddress) -> Option<Action> {
        let edit = lock::drop_entry(self.project.locked(address)?);
        let summary = format!("dropped {address} from {}", self.lock_name());
        Some(Action::Edit(Fix::safe(summary, vec![edit])))
    }

    pub(super) fn unlock_step(&self, address: &ProviderAddress) -> Step {
        Step::by_hand(format!(
            "delete the block of {} from {}",
            address.in_full(self.project.tool),
            self.lock_name()
        ))
    }

    /// Selects one provider afresh, under a new pin if one is given. Empty if that cannot be written.
    pub(super) fn reselection(
        &self,
        provider: &RootProvider,
        pin: Option<&Constraint>,
    ) -> Vec<Action> {
        let wanted = provider.requirement.constraint();
        let allowed = provider.allowed();
        let mut pin = pin.cloned();
        // Without a pin, `init` could select a release that the policy does not allow.
        if pin.is_none() && !wanted.is_within(&allowed) {
            pin = Some(wanted.narrowed_to(&allowed));
        }

        let mut actions = vec![Action::Reselect {
            provider: provider.address.clone(),
            pin: pin.clone(),
        }];
        if let Some(pin) = pin {
            if !pin.is_satisfiable() || !self.is_root() {
                tracing::debug!(provider = %provider.address, %pin, "no cure: this folder cannot take the pin");
                return Vec::new();
            }
            let Some(fix) = provider.replace_pin(&pin) else {
                return Vec::new();
            };
            actions.push(Action::Edit(fix));
        }
        actions.extend(self.unlock(provider.address));
        actions.push(Action::Init);
        actions
    }

    /// What a person does for `reselection`.
    pub(super) fn reselection_steps(
        &self,
        provider: &RootProvider,
        pin: Option<&Constraint>,
    ) -> Vec<Step> {
        let mut steps = Vec::new();
        if let Some(pin) = pin {
            steps.push(self.pin_step(provider, pin));
        }
        steps.push(self.reselect(provider.address));
        steps
    }

    pub(super) fn pin_step(&self, provider: &RootProvider, pin: &Constraint) -> Step {
        let address = provider.address;
        if provider.requirement.is_pinned() {
            let constraints = provider.requirement.own_constraints();
            let locations = text::list(constraints.map(|written| &written.location));
            return Step::by_hand(format!("at {locations}, write version = \"{pin}\""));
        }
        Step::by_hand(match self.project.module().entry_for(address) {
            Some(entry) => format!("at {}, add version = \"{pin}\"", entry.location),
            None => format!(
                "add {} = {{ source = \"{address}\", version = \"{pin}\" }} to required_providers",
                address.name
            ),
        })
    }

    /// A trial of the module that an error lies in, for when no release of a provider helps.
    pub(super) fn module_trial(&self, error: &Diagnostic) -> Option<Action> {
        if self.lies_in_unit_source(error) && error.call_in(self.project).is_none() {
            return self.unit_source_trial();
        }
        let suspect = error.suspected_calls(self.project).into_iter().next()?;
        let module = ModuleMove::new(self, suspect.call);
        if !module.has_releases() {
            return None;
        }
        Some(module.trial())
    }

    /// The modules whose releases ask for what a provider's pin or lock entry excludes, likeliest first.
    pub(super) fn modules_that_constrain(
        &self,
        error: &Diagnostic,
        address: &ProviderAddress,
    ) -> Vec<ModuleMove<'_>> {
        let fault = ModuleFault::ConstrainsProvider(address.clone());
        let mut suspects = error.suspected_calls(self.project);
        suspects.retain(|suspect| suspect.fault == fault);
        let modules = suspects.iter().map(|it| ModuleMove::new(self, it.call));
        modules.filter(ModuleMove::has_releases).collect()
    }

    /// State commands run only if the backend is set up and every locked provider is installed.
    /// `leaving` is the provider that they take out of the state.
    pub(super) fn around_state_commands(
        &self,
        leaving: &ProviderAddress,
        state_commands: Vec<Step>,
    ) -> Vec<Step> {
        let project = self.project;
        let mut steps = Vec::new();
        if project.locked(leaving).is_some() {
            steps.push(self.unlock_step(leaving));
        }
        // An `init` that fails on a provider may leave the folder set up for the backend before.
        let was_set_up = BackendSettings::recorded_in(&project.data_dir).is_some();
        let may_switch = was_set_up && self.commands.invocation.names_a_backend();
        if project.module().backend_block().is_some() && (may_switch || !was_set_up) {
            let init = if may_switch {
                self.commands.init_reconfigure()
            } else {
                self.commands.init()
            };
            steps.push(init.with_note("this fails once more, but sets up the backend"));
        }
        let lacks_a_plugin = project
            .all_locked()
            .any(|(other, _)| other != leaving && !project.is_installed(other));
        if lacks_a_plugin {
            let lock = self.lock_name();
            let aside = format!("{lock}.aside");
            let why = "state commands refuse to run while a locked provider is not installed";
            steps.push(self.commands.rename_file(&lock, &aside).with_note(why));
            steps.extend(state_commands);
            steps.push(self.commands.rename_file(&aside, &lock));
        } else {
            steps.extend(state_commands);
        }
        steps.push(self.commands.init());
        steps
    }
}
