//! One thing that a plan does, told without a value.

use super::AddressPattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    Create,
    Update,
    Replace,
    Delete,
    Forget,
    Import,
    Move,
}

impl Action {
    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::Update => "update",
            Self::Replace => "replace",
            Self::Delete => "delete",
            Self::Forget => "forget",
            Self::Import => "import",
            Self::Move => "move",
        }
    }
}

/// How much a change matters, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Weight {
    /// A new address, an import, or a value for an attribute that had none.
    Harmless,
    /// A new object, or another value for an output.
    NeedsConsent,
    /// Something that exists is changed or lost.
    Harm,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Change {
    /// A resource instance, or `output.NAME`.
    pub address: String,
    pub action: Action,
    /// The attributes that change, or that force a replacement, as in `subject.organization`.
    pub paths: Vec<String>,
    /// The address that the state has, if that is another.
    pub previous_address: Option<String>,
    pub weight: Weight,
    /// Whether the user has accepted it by name.
    pub is_accepted: bool,
    /// `None` for the selected workspace.
    pub workspace: Option<String>,
}

impl Change {
    /// Whether it changes or loses something that exists, accepted or not.
    pub fn is_harm(&self) -> bool {
        self.weight == Weight::Harm
    }

    pub fn blocks(&self) -> bool {
        self.is_harm() && !self.is_accepted
    }

    pub fn needs_consent(&self) -> bool {
        self.weight == Weight::NeedsConsent && !self.is_accepted
    }

    /// Marks it as accepted if a pattern matches its new or its old address.
    pub fn accept(&mut self, patterns: &[AddressPattern]) {
        let is_matched = |address: &String| patterns.iter().any(|it| it.matches(address));
        self.is_accepted =
            is_matched(&self.address) || self.previous_address.iter().any(is_matched);
    }
}
