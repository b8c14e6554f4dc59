//! Settings that are one of a few words.

use crate::text;

pub trait Word: Copy + PartialEq + 'static {
    /// From the loosest to the strictest.
    const WORDS: &[(&str, Self)];

    fn word(self) -> &'static str {
        let (word, _) = Self::WORDS
            .iter()
            .find(|(_, value)| *value == self)
            .expect("every value has a word");
        word
    }

    /// `what` names the setting in the error.
    fn parse(text: &str, what: &str) -> Result<Self, String> {
        if let Some((_, value)) = Self::WORDS.iter().find(|(word, _)| *word == text) {
            return Ok(*value);
        }
        let words = Self::WORDS.iter().map(|(word, _)| *word);
        Err(text::unknown(what, text, words))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    Off,
    Warn,
    Fix,
    Enforce,
}

impl Word for Mode {
    const WORDS: &[(&str, Self)] = &[
        ("off", Self::Off),
        ("warn", Self::Warn),
        ("fix", Self::Fix),
        ("enforce", Self::Enforce),
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Off,
    Warning,
    Error,
}

impl Word for Level {
    const WORDS: &[(&str, Self)] = &[
        ("off", Self::Off),
        ("warning", Self::Warning),
        ("error", Self::Error),
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PinStyle {
    Minor,
    Patch,
    Exact,
}

impl Word for PinStyle {
    const WORDS: &[(&str, Self)] = &[
        ("minor", Self::Minor),
        ("patch", Self::Patch),
        ("exact", Self::Exact),
    ];
}
