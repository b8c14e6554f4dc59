//! What an expression in a Terragrunt file comes to, as far as can be told without running it.

use std::collections::BTreeMap;

/// Stands for a part of a text that is unknown. It is a private-use character, so no real text has
/// it, and HCL reads it as a name, so code that holds one can still be scanned.
pub const HOLE: char = '\u{e000}';

/// With more possibilities than this, a value counts as unknown.
const MAX_ALTERNATIVES: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Only a run could tell.
    Unknown,
    /// Terragrunt would fail here, unless `try` catches it.
    Failed,
    Null,
    Bool(bool),
    Number(f64),
    /// It may hold holes.
    Text(String),
    List(Vec<Value>),
    Object(BTreeMap<String, Value>),
    /// One of these, by a condition that is unknown. None of them is an `Either` itself.
    Either(Vec<Value>),
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<&std::path::Path> for Value {
    fn from(path: &std::path::Path) -> Self {
        if path.as_os_str().is_empty() {
            return ".".into();
        }
        Self::Text(path.to_string_lossy().into())
    }
}

impl From<serde_json::Value> for Value {
    fn from(json: serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Null,
            Json::Bool(value) => Self::Bool(value),
            Json::Number(number) => number.as_f64().map_or(Self::Unknown, Self::Number),
            Json::String(text) => Self::Text(text),
            Json::Array(elements) => Self::List(elements.into_iter().map(Self::from).collect()),
            Json::Object(members) => Self::Object(
                members
                    .into_iter()
                    .map(|(key, value)| (key, value.into()))
                    .collect(),
            ),
        }
    }
}

impl Value {
    pub fn either(possibilities: impl IntoIterator<Item = Value>) -> Self {
        let mut distinct: Vec<Value> = Vec::new();
        for possibility in possibilities {
            for alternative in possibility.alternatives() {
                if !distinct.contains(alternative) {
                    distinct.push(alternative.clone());
                }
            }
        }
        match distinct.len() {
            1 => distinct.remove(0),
            2..=MAX_ALTERNATIVES => Self::Either(distinct),
            _ => Self::Unknown,
        }
    }

    pub fn alternatives(&self) -> &[Value] {
        match self {
            Self::Either(alternatives) => alternatives,
            single => std::slice::from_ref(single),
        }
    }

    /// Applies a function to each way in which the arguments can turn out.
    pub fn for_each_case(arguments: &[Value], mut function: impl FnMut(&[Value]) -> Value) -> Self {
        let mut cases: Vec<Vec<Value>> = vec![Vec::new()];
        for argument in arguments {
            let alternatives = argument.alternatives();
            if cases.len() * alternatives.len() > MAX_ALTERNATIVES {
                return Self::Unknown;
            }
            let mut longer = Vec::new();
            for case in &cases {
                for alternative in alternatives {
                    longer.push([case.as_slice(), std::slice::from_ref(alternative)].concat());
                }
            }
            cases = longer;
        }
        Self::either(cases.iter().map(|case| function(case)))
    }

    /// The text that it adds to a template, with a hole for what is unknown.
    pub fn in_template(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Bool(value) => value.to_string(),
            Self::Number(number) => number.to_string(),
            _ => HOLE.into(),
        }
    }

    /// The text, if all of it is known.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) if !text.contains(HOLE) => Some(text),
            _ => None,
        }
    }

    pub fn is_known(&self) -> bool {
        match self {
            Self::Unknown | Self::Failed | Self::Either(_) => false,
            Self::Text(text) => !text.contains(HOLE),
            Self::List(elements) => elements.iter().all(Self::is_known),
            Self::Object(members) => members.values().all(Self::is_known),
            Self::Null | Self::Bool(_) | Self::Number(_) => true,
        }
    }

    /// About how many bytes it takes.
    pub fn size(&self) -> usize {
        let inside = match self {
            Self::Text(text) => text.len(),
            Self::List(values) | Self::Either(values) => values.iter().map(Self::size).sum(),
            Self::Object(members) => members.values().map(Self::size).sum(),
            _ => 0,
        };
        size_of::<Self>() + inside
    }

    /// `value.name`
    pub fn member(&self, name: &str) -> Value {
        self.index(&name.into())
    }

    /// `value[key]`
    pub fn index(&self, key: &Value) -> Value {
        let found = match (self, key) {
            (Self::Either(collections), _) => {
                return Self::either(collections.iter().map(|each| each.index(key)));
            }
            (_, Self::Either(keys)) => {
                return Self::either(keys.iter().map(|each| self.index(each)));
            }
            (Self::Failed, _) | (_, Self::Failed) => None,
            (Self::Unknown, _) => return Self::Unknown,
            _ if !key.is_known() => return Self::Unknown,
            (Self::Object(members), _) => members.get(&key.in_template()),
            (Self::List(elements), Self::Number(index)) if *index >= 0.0 => {
                elements.get(*index as usize)
            }
            _ => None,
        };
        found.cloned().unwrap_or(Self::Failed)
    }
}
