//! One thing that a person does on the way out of a failure.

#[derive(Clone)]
pub struct Step {
    pub instruction: Instruction,
    pub note: Option<String>,
}

#[derive(Clone)]
pub enum Instruction {
    /// A command to paste. Only `Commands` words one.
    Run {
        command: String,
        /// It selects every provider afresh, where `heal` would select only those at fault.
        upgrades_providers: bool,
    },
    ByHand(String),
}

impl Step {
    pub fn by_hand(text: impl Into<String>) -> Self {
        Self {
            instruction: Instruction::ByHand(text.into()),
            note: None,
        }
    }

    /// The newest note comes first.
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        let note = note.into();
        self.note = Some(match self.note {
            Some(earlier) => format!("{note}; {earlier}"),
            None => note,
        });
        self
    }

    pub fn is_command(&self) -> bool {
        matches!(self.instruction, Instruction::Run { .. })
    }

    pub fn text(&self) -> &str {
        match &self.instruction {
            Instruction::Run { command, .. } => command,
            Instruction::ByHand(text) => text,
        }
    }

    pub(super) fn upgrades_providers(&self) -> bool {
        match self.instruction {
            Instruction::Run {
                upgrades_providers, ..
            } => upgrades_providers,
            Instruction::ByHand(_) => false,
        }
    }
}
