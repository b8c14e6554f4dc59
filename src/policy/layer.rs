//! What one policy file says.

use std::collections::HashMap;
use std::fmt;

use jiff::civil::Date;

use super::patterns::{Names, Paths, ProviderPattern};
use crate::hcl::Location;
use crate::text;
use crate::version::Constraint;

/// A setting that is one of a few words, listed from the loosest to the strictest.
pub trait Word: Copy + PartialEq + 'static {
    const WORDS: &[(&str, Self)];

    fn word(self) -> &'static str {
        Self::WORDS
            .iter()
            .find(|(_, value)| *value == self)
            .map_or("", |(word, _)| word)
    }

    fn parse(text: &str, what: &str) -> Result<Self, String> {
        let known = Self::WORDS
            .iter()
            .find(|(word, _)| *word == text)
            .map(|(_, value)| *value);
        known.ok_or_else(|| unknown(what, text, Self::WORDS.iter().map(|(word, _)| *word)))
    }
}

pub(super) fn unknown<'a>(
    what: &str,
    word: &str,
    valid: impl IntoIterator<Item = &'a str>,
) -> String {
    let hint = text::nearest(word, valid).map(|nearest| format!("; did you mean {nearest:?}?"));
    format!("unknown {what} {word:?}{}", hint.unwrap_or_default())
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

#[derive(Clone)]
pub enum Origin {
    File(Location),
    Variable(&'static str),
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::File(location) => location.fmt(f),
            Self::Variable(name) => f.write_str(name),
        }
    }
}

pub struct Setting<T> {
    pub value: T,
    pub origin: Origin,
    /// The `reason` of the block that it stands in.
    pub reason: Option<String>,
}

pub struct ProviderPolicy {
    pub pattern: ProviderPattern,
    pub pin: Option<Setting<Constraint>>,
    pub allow: Option<Setting<Constraint>>,
    pub deny: Option<Setting<bool>>,
    pub reason: Option<Setting<String>>,
}

pub struct Waiver {
    pub rule: &'static str,
    pub paths: Option<Paths>,
    pub providers: Option<Vec<ProviderPattern>>,
    pub until: Date,
    pub reason: String,
    pub location: Location,
}

impl Waiver {
    /// It holds through the whole of its last day, in UTC.
    pub fn has_expired(&self) -> bool {
        jiff::tz::Offset::UTC
            .to_datetime(jiff::Timestamp::now())
            .date()
            > self.until
    }
}

#[derive(Default)]
pub struct Layer {
    pub name: String,
    pub is_final: bool,
    pub extends: Vec<(String, Location)>,
    pub mode: Option<Setting<Mode>>,
    pub pin_style: Option<Setting<PinStyle>>,
    pub roots: Option<Setting<Paths>>,
    pub reusable: Option<Setting<Paths>>,
    pub allowed_namespaces: Option<Setting<Names>>,
    pub allowed_hosts: Option<Setting<Names>>,
    /// The most exact patterns come last.
    pub providers: Vec<ProviderPolicy>,
    pub levels: HashMap<&'static str, Setting<Level>>,
    pub waivers: Vec<Waiver>,
}
