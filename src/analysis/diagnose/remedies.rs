//! The steps and the actions that several causes share.

use super::{Action, FailureContext, Step};
use crate::analysis::pin::RootProvider;
use crate::edit::Fix;
use crate::model::{Backend, ProviderAddress};
use crate::rewrite::lock;
use crate::text;
use crate::version::Constraint;

impl FailureContext<'_> {
    /// `init -upgrade`, with the other providers that it may move.
    pub(super) fn reselect(&self, address: &ProviderAddress) -> Step {
        if self.project.locked(address).is_some() {
            self.reselect_all(&[address])
        } else {
            self.commands.init()
        }
    }

    pub(super) fn reselect_all(&self, addresses: &[&ProviderAddress]) -> Step {
        let may_move = |other: &ProviderAddress, version| {
            !addresses.contains(&other)
                && self
                    .project
                    .tree
                    .requirements
                    .get(other)
                    .is_none_or(|requirement| {
                        requirement.constraint().highest().as_ref() != Some(version)
                    })
        };
        let others = self
            .project
            .all_locked()
            .filter(|(other, locked)| may_move(other, &locked.version));
        let others: Vec<&str> = others.map(|(other, _)| other.name.as_str()).collect();
        let step = self.commands.init_upgrade();
        if others.is_empty() {
            step
        } else {
            step.with_note(format!("this may also move {}", text::list(others)))
        }
    }

    pub(super) fn unlocking(&self, address: &ProviderAddress) -> Option<Action> {
        let edits = vec![lock::drop_entry(self.project.locked(address)?)];
        Some(Action::Edit(Fix::safe(
            format!("dropped {address} from {}", self.lock_name()),
            edits,
        )))
    }

    pub(super) fn unlock_step(&self, address: &ProviderAddress) -> Step {
        Step::by_hand(format!(
            "delete the block of {} from {}",
            address.in_full(self.project.tool),
            self.lock_name()
        ))
    }

    /// Selects one provider afresh, under a new pin if one is given.
    pub fn reselection(&self, provider: &RootProvider, pin: Option<&Constraint>) -> Vec<Action> {
        let (wanted, allowed) = (provider.requirement.constraint(), provider.allowed());
        let kept_allowed = (!wanted.is_within(&allowed)).then(|| wanted.narrowed_to(&allowed));
        let replace_pin = match pin.or(kept_allowed.as_ref()) {
            Some(pin) => match provider
                .replace_pin(pin)
                .filter(|_| pin.is_satisfiable() && self.is_root())
            {
                None => return Vec::new(),
                fix => fix,
            },
            None => None,
        };
        replace_pin
            .map(Action::Edit)
            .into_iter()
            .chain(self.unlocking(provider.address))
            .chain([Action::Init])
            .collect()
    }

    pub(super) fn pin_step(&self, provider: &RootProvider, pin: &Constraint) -> Step {
        let locations: Vec<String> = provider
            .requirement
            .own_constraints()
            .map(|site| site.location.to_string())
            .collect();
        let address = provider.address;
        Step::by_hand(match self.project.module().entry_for(address) {
            _ if !locations.is_empty() => {
                format!("at {}, write version = \"{pin}\"", text::list(locations))
            }
            Some(entry) => format!("at {}, add version = \"{pin}\"", entry.location),
            None => format!(
                "add {} = {{ source = \"{address}\", version = \"{pin}\" }} to required_providers",
                address.name
            ),
        })
    }

    /// State commands run only if the backend is set up and every locked provider is installed.
    /// `leaving` is the provider that they take out of the state.
    pub(super) fn around_state_commands(
        &self,
        leaving: &ProviderAddress,
        commands: Vec<Step>,
    ) -> Vec<Step> {
        let mut steps = Vec::new();
        let lock = self.lock_name();
        steps.extend(
            self.project
                .locked(leaving)
                .map(|_| self.unlock_step(leaving)),
        );
        if self.project.module().backend_block().is_some()
            && Backend::initialised(&self.project.data_dir).is_none()
        {
            steps.push(
                self.commands
                    .init()
                    .with_note("this fails once more, but sets up the backend"),
            );
        }
        let aside = format!("{lock}.aside");
        let moving = |from: &str, to: &str| Step::run(text::shell_command(["mv", "--", from, to]));
        if self
            .project
            .all_locked()
            .any(|(other, _)| other != leaving && !self.is_installed(other))
        {
            steps.push(moving(&lock, &aside).with_note(
                "state commands refuse to run while a locked provider is not installed",
            ));
            steps.extend(commands.into_iter().chain([moving(&aside, &lock)]));
        } else {
            steps.extend(commands);
        }
        steps.push(self.commands.init());
        steps
    }
}
