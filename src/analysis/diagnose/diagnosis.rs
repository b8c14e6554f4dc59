//! A cause, the steps that a person takes, and the actions that `heal` takes.

use crate::edit::Fix;
use crate::hcl::Location;
use crate::model::ProviderAddress;
use crate::text;

#[derive(Clone)]
pub struct Step {
    /// A command to paste, or else something to do by hand.
    pub is_command: bool,
    pub text: String,
    pub note: Option<String>,
}

impl Step {
    pub fn run(command: String) -> Self {
        Self {
            is_command: true,
            text: command,
            note: None,
        }
    }

    pub fn by_hand(text: impl Into<String>) -> Self {
        Self {
            is_command: false,
            text: text.into(),
            note: None,
        }
    }

    pub fn with_note(self, note: impl Into<String>) -> Self {
        let notes: Vec<String> = [note.into()].into_iter().chain(self.note).collect();
        Self {
            note: Some(notes.join("; ")),
            ..self
        }
    }
}

#[derive(Clone)]
pub enum Action {
    Edit(Fix),
    Init,
    ForgetDataSources(Vec<String>),
    ReplaceProvider {
        from: ProviderAddress,
        to: ProviderAddress,
    },
    /// Looks for a release that accepts the code. State can only call for a newer one.
    Trial {
        provider: ProviderAddress,
        only_newer: bool,
    },
}

impl Action {
    pub fn edit(&self) -> Option<&Fix> {
        if let Self::Edit(fix) = self {
            Some(fix)
        } else {
            None
        }
    }
}

#[derive(Clone, Default)]
pub struct Diagnosis {
    pub kind: &'static str,
    pub cause: String,
    pub provider: Option<ProviderAddress>,
    /// Those that the same cause and the same steps hold for.
    pub other_providers: Vec<ProviderAddress>,
    pub location: Option<Location>,
    pub notes: Vec<String>,
    pub steps: Vec<Step>,
    /// Other ways out, each complete in itself.
    pub alternatives: Vec<Vec<Step>>,
    /// Empty where a person must decide.
    pub cure: Vec<Action>,
    /// Terraform's own message is enough, so only `heal` has a use for this.
    pub is_quiet: bool,
}

impl Diagnosis {
    pub(super) fn new(kind: &'static str, cause: impl Into<String>) -> Self {
        Self {
            kind,
            cause: cause.into(),
            ..Self::default()
        }
    }

    pub(super) fn about(self, provider: &ProviderAddress) -> Self {
        Self {
            provider: Some(provider.clone()),
            ..self
        }
    }

    pub(super) fn at(self, location: &Location) -> Self {
        Self {
            location: Some(location.clone()),
            ..self
        }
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

    pub(super) fn cured_by(self, cure: impl IntoIterator<Item = Action>) -> Self {
        Self {
            cure: cure.into_iter().collect(),
            ..self
        }
    }

    pub(super) fn quiet_if(self, is_quiet: bool) -> Self {
        Self { is_quiet, ..self }
    }

    /// Names `heal` as a way out, where it saves the user more than one command.
    pub fn offering(self, heal: Step) -> Self {
        let is_refused = self
            .cure
            .iter()
            .filter_map(Action::edit)
            .any(|fix| fix.refusal().is_some());
        let reselects = self
            .steps
            .iter()
            .any(|step| step.is_command && step.text.contains(" -upgrade"));
        let names = self
            .provider
            .iter()
            .chain(&self.other_providers)
            .map(|provider| &provider.name);
        let note = reselects.then(|| format!("moves {} only", text::list(names)));
        match &self.cure[..] {
            [] | [Action::Init] => self,
            _ if is_refused => self,
            [Action::Trial { .. }] => {
                self.with_steps([heal.with_note("tries other releases in a scratch copy")])
            }
            _ => self.with_alternative([note.into_iter().fold(heal, Step::with_note)]),
        }
    }
}
