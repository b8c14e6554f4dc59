//! What an expression comes to, as far as can be told without running anything.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;

use super::{HOLE, Text};

/// With more possibilities than this, a value counts as unknown. So it does if it is larger or
/// deeper than these, as values share their parts and could double at no cost.
const MAX_ALTERNATIVES: usize = 32;
pub(super) const MAX_BYTES: usize = 64 << 20;
const MAX_NESTING: usize = 200;
/// HCL's numbers have more digits than an `f64`.
const MAX_EXACT_NUMBER: f64 = 9e15;

pub type Members = BTreeMap<String, Value>;

/// It is cheap to clone.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Only a run could tell.
    Unknown,
    /// A run would fail here, unless `try` catches it.
    Failed,
    Null,
    Bool(bool),
    Number(f64),
    /// It may hold holes.
    Text(Text),
    List(Collection<Vec<Value>>),
    Object(Collection<Members>),
    /// One of these, by a condition that is unknown. None of them is an `Either` itself.
    Either(Vec<Value>),
}

#[derive(Clone, Debug)]
pub struct Collection<T> {
    items: Arc<T>,
    measure: Measure,
}

/// What would take a walk through all of a value to tell.
#[derive(Clone, Copy, Debug)]
struct Measure {
    bytes: usize,
    nesting: usize,
    is_known: bool,
}

impl Measure {
    fn around<'a>(values: impl IntoIterator<Item = &'a Value>) -> Self {
        let mut total = Self {
            bytes: size_of::<Value>(),
            nesting: 1,
            is_known: true,
        };
        for inner in values.into_iter().map(Value::measure) {
            total.bytes += inner.bytes;
            total.nesting = total.nesting.max(inner.nesting + 1);
            total.is_known &= inner.is_known;
        }
        total
    }

    fn is_too_much(self) -> bool {
        self.bytes > MAX_BYTES || self.nesting > MAX_NESTING
    }
}

impl<T> Deref for Collection<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.items
    }
}

impl<T: PartialEq> PartialEq for Collection<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.items, &other.items) || self.items == other.items
    }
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
        path.to_string_lossy().as_ref().into()
    }
}

impl Value {
    pub fn list(elements: impl IntoIterator<Item = Value>) -> Self {
        let items = Arc::new(Vec::from_iter(elements));
        let measure = Measure::around(items.iter());
        if measure.is_too_much() {
            return Self::Unknown;
        }
        Self::List(Collection { items, measure })
    }

    /// Of members with the same name, the last counts.
    pub fn object(members: impl IntoIterator<Item = (String, Value)>) -> Self {
        let items = Arc::new(Members::from_iter(members));
        let mut measure = Measure::around(items.values());
        measure.bytes += items.keys().map(String::len).sum::<usize>();
        if measure.is_too_much() {
            return Self::Unknown;
        }
        Self::Object(Collection { items, measure })
    }

    pub(super) fn number(number: f64) -> Self {
        if number.abs() < MAX_EXACT_NUMBER {
            return Self::Number(number);
        }
        Self::Unknown
    }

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
            let earlier_count = cases.len();
            for _ in 1..alternatives.len() {
                cases.extend_from_within(..earlier_count);
            }
            for (index, case) in cases.iter_mut().enumerate() {
                case.push(alternatives[index / earlier_count].clone());
            }
        }
        Self::either(cases.iter().map(|case| function(case)))
    }

    /// The text that it adds to a template, with a hole for what is unknown.
    pub fn in_template(&self) -> Text {
        match self {
            Self::Text(text) => text.clone(),
            Self::Bool(value) => value.to_string().as_str().into(),
            Self::Number(number) => number.to_string().as_str().into(),
            _ => HOLE.to_string().as_str().into(),
        }
    }

    /// The text, if all of it is known.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) if !text.has_holes() => Some(text),
            _ => None,
        }
    }

    pub fn members(&self) -> Option<&Members> {
        match self {
            Self::Object(members) => Some(members),
            _ => None,
        }
    }

    pub fn elements(&self) -> Option<&[Value]> {
        match self {
            Self::List(elements) => Some(elements),
            _ => None,
        }
    }

    fn measure(&self) -> Measure {
        let single = |bytes: usize, is_known| Measure {
            bytes: size_of::<Self>() + bytes,
            nesting: 0,
            is_known,
        };
        match self {
            Self::Unknown | Self::Failed => single(0, false),
            Self::Null | Self::Bool(_) | Self::Number(_) => single(0, true),
            Self::Text(text) => single(text.size(), !text.has_holes()),
            Self::List(elements) => elements.measure,
            Self::Object(members) => members.measure,
            Self::Either(alternatives) => Measure {
                is_known: false,
                ..Measure::around(alternatives)
            },
        }
    }

    pub fn is_known(&self) -> bool {
        self.measure().is_known
    }

    /// About how many bytes it takes with all that it holds.
    pub(super) fn size(&self) -> usize {
        self.measure().bytes
    }

    /// Whether both are equal, and all their texts are written in the same places.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        fn all_same<'a>(
            first: impl ExactSizeIterator<Item = &'a Value>,
            second: impl ExactSizeIterator<Item = &'a Value>,
        ) -> bool {
            first.len() == second.len() && first.zip(second).all(|(a, b)| a.is_same(b))
        }
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => a.is_same(b),
            (Self::List(a), Self::List(b)) => {
                Arc::ptr_eq(&a.items, &b.items) || all_same(a.iter(), b.iter())
            }
            (Self::Object(a), Self::Object(b)) => {
                Arc::ptr_eq(&a.items, &b.items)
                    || a.keys().eq(b.keys()) && all_same(a.values(), b.values())
            }
            (Self::Either(a), Self::Either(b)) => all_same(a.iter(), b.iter()),
            _ => self == other,
        }
    }

    /// `value.name`
    pub fn member(&self, name: &str) -> Value {
        match self {
            Self::Object(members) => members.get(name).cloned().unwrap_or(Self::Failed),
            _ => self.index(&name.into()),
        }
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
            (Self::Object(members), _) => members.get(&*key.in_template()),
            (Self::List(elements), _) => {
                let index = key.in_template().parse::<usize>();
                index.ok().and_then(|index| elements.get(index))
            }
            _ => None,
        };
        found.cloned().unwrap_or(Self::Failed)
    }

    /// What `jsonencode` makes of it.
    pub fn json_text(&self) -> Option<Value> {
        super::functions::call("jsonencode", std::slice::from_ref(self))
    }
}
