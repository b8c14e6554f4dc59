//! A cause, the steps that a person takes, and the actions that `heal` takes.

use super::{Commands, Kind, Step, UNIT_SOURCE};
use crate::config::{ProviderAddress, RemoteSource};
use crate::edit::{Fix, WriteScope};
use crate::hcl::Location;
use crate::text;
use crate::version::Constraint;

const FINDS_A_MODULE: &str = "finds the newest release of the module that fits";
const KEEPS_WHAT_EXISTS: &str = "finds a release that keeps it";
const NAMED_INSTANCES: usize = 5;

#[derive(Clone)]
pub enum Action {
    Edit(Fix),
    Init,
    /// An `init -reconfigure`, for a backend whose settings still name the same state.
    Reconfigure,
    ForgetDataSources(Vec<String>),
    ReplaceProvider {
        from: ProviderAddress,
        to: ProviderAddress,
    },
    /// Looks for a release that runs the code and reads the state.
    Trial {
        provider: ProviderAddress,
        suspicion: Suspicion,
    },
    /// Judges the release that a provider gets once it is selected afresh, under this pin if one is
    /// given. The edits and the `init` that follow it make the same move where that needs no trial.
    Reselect {
        provider: ProviderAddress,
        pin: Option<Constraint>,
    },
    /// Rewrites the code for the provider's release in use, if no other release will do.
    Rewrite(ProviderAddress),
    /// Looks for a release of a module that fits. It holds the key of the call, as does `Refetch`.
    ModuleTrial(String),
    /// Deletes a module's download, so that the next `init` fetches it again.
    Refetch(String),
}

/// What is thought to be wrong with the release in use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Suspicion {
    /// It rejects the code.
    Code,
    /// Nothing: the catalog knows that other releases reject the code too.
    Mistake,
    /// A plan on it fails or destroys something, although the code is valid.
    Plan,
    /// A newer release wrote the state.
    NewerState,
    /// It cannot read the state.
    State,
    /// It cannot bring a state up to date that a much older release wrote.
    OlderState,
}

impl Action {
    pub fn changes_state(&self) -> bool {
        matches!(
            self,
            Self::ForgetDataSources(_) | Self::ReplaceProvider { .. }
        )
    }

    pub fn is_a_trial(&self) -> bool {
        matches!(
            self,
            Self::Trial { .. } | Self::Reselect { .. } | Self::Rewrite(_) | Self::ModuleTrial(_)
        )
    }

    pub(super) fn tries_the_unit_source(&self) -> bool {
        matches!(self, Self::ModuleTrial(key) if key == UNIT_SOURCE)
    }

    pub fn edit(&self) -> Option<&Fix> {
        match self {
            Self::Edit(fix) => Some(fix),
            _ => None,
        }
    }
}

#[derive(Clone, Default)]
pub struct Diagnosis {
    /// The name of a `Kind`.
    pub kind: &'static str,
    pub cause: String,
    pub provider: Option<ProviderAddress>,
    /// Those that the same cause and the same steps hold for.
    pub other_providers: Vec<ProviderAddress>,
    pub module: Option<RemoteSource>,
    pub location: Option<Location>,
    pub notes: Vec<String>,
    /// The resource instances that the plan destroys for this cause.
    pub destroyed: Vec<String>,
    pub steps: Vec<Step>,
    /// Other ways out, each complete in itself.
    pub alternatives: Vec<Vec<Step>>,
    /// Empty where a person must decide. Trials come first, and what follows one is for when it finds nothing.
    pub cure: Vec<Action>,
    /// Terraform's own message is enough, so only `heal` has a use for this.
    pub is_quiet: bool,
}

impl Diagnosis {
    pub(super) fn new(kind: &Kind, cause: impl Into<String>) -> Self {
        Self {
            kind: kind.name,
            cause: cause.into(),
            ..Self::default()
        }
    }

    pub(super) fn about(mut self, provider: &ProviderAddress) -> Self {
        self.provider = Some(provider.clone());
        self
    }

    pub(super) fn about_module(mut self, source: &RemoteSource) -> Self {
        self.module = Some(source.clone());
        self
    }

    pub(super) fn at(mut self, location: &Location) -> Self {
        self.location = Some(location.clone());
        self
    }

    pub(super) fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub(super) fn with_notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
        self
    }

    pub(super) fn with_steps(mut self, steps: impl IntoIterator<Item = Step>) -> Self {
        self.steps.extend(steps);
        self
    }

    pub(super) fn with_alternative(mut self, steps: impl IntoIterator<Item = Step>) -> Self {
        self.alternatives.push(steps.into_iter().collect());
        self
    }

    pub(super) fn cured_by(mut self, cure: impl IntoIterator<Item = Action>) -> Self {
        self.cure = cure.into_iter().collect();
        self
    }

    pub(super) fn quiet_if(mut self, is_quiet: bool) -> Self {
        self.is_quiet = is_quiet;
        self
    }

    /// One cure serves all errors of one kind about one provider or module. Otherwise only a
    /// repeat is the same.
    pub(super) fn has_same_cause(&self, other: &Self) -> bool {
        if self.kind != other.kind || self.provider != other.provider || self.module != other.module
        {
            return false;
        }
        self.provider.is_some() || self.module.is_some() || self.cause == other.cause
    }

    pub(super) fn naming_the_destroyed(mut self) -> Self {
        if self.destroyed.is_empty() {
            return self;
        }
        let mut names: Vec<String> = self
            .destroyed
            .iter()
            .take(NAMED_INSTANCES)
            .cloned()
            .collect();
        if self.destroyed.len() > NAMED_INSTANCES {
            names.push("more".into());
        }
        let note = format!("it would delete or replace {}", text::list(names));
        self.notes.insert(0, note);
        self
    }

    pub fn changes_state(&self) -> bool {
        self.cure.iter().any(Action::changes_state)
    }

    /// Names `heal` as a way out, where it can apply the cure.
    pub(super) fn offer_heal(self, commands: &Commands) -> Self {
        if commands.invocation.unit.is_some() && self.changes_state() {
            tracing::debug!(
                kind = self.kind,
                "heal is not offered: it changes no unit's state"
            );
            return self;
        }
        let invocation = commands.invocation;
        let dir = invocation.unit.clone().or(invocation.dir().ok());
        let scope = WriteScope::for_moves(dir.as_slice());
        let mut fixes = self.cure.iter().filter_map(Action::edit);
        if fixes.any(|fix| scope.refusal_of_fix(fix).is_some()) {
            tracing::debug!(
                kind = self.kind,
                "heal is not offered: it may not make the edit"
            );
            return self;
        }
        self.with_heal(commands.heal())
    }

    /// It is worth a line where it saves the user more than one command.
    fn with_heal(self, heal: Step) -> Self {
        match &self.cure[..] {
            [] | [Action::Init | Action::Reconfigure | Action::Rewrite(_)] => self,
            _ if !self.destroyed.is_empty() => self.with_steps([heal.with_note(KEEPS_WHAT_EXISTS)]),
            [Action::ModuleTrial(_), ..] if self.steps.is_empty() => {
                self.with_steps([heal.with_note(FINDS_A_MODULE)])
            }
            [Action::Trial { .. }, ..] if self.steps.is_empty() => {
                self.with_steps([heal.with_note("tries other releases in a scratch copy")])
            }
            [Action::ModuleTrial(_), ..] => self.with_alternative([heal.with_note(FINDS_A_MODULE)]),
            _ if self.steps.iter().any(Step::upgrades_providers) => {
                let providers = self.provider.iter().chain(&self.other_providers);
                let names = text::list(providers.map(|provider| &provider.name));
                self.with_alternative([heal.with_note(format!("moves {names} only"))])
            }
            _ => self.with_alternative([heal]),
        }
    }
}
