//! What an expression comes to without a run: a value, or the term that would give it.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::rewrite::module_major::address::Address;

pub type Members = BTreeMap<String, Value>;

/// Functions that may give null.
const NULLABLE: [&str; 5] = ["any", "element", "jsondecode", "one", "try"];

#[derive(Clone, Debug)]
pub enum Value {
    Null,
    Bool(bool),
    Number(f64),
    Text(Rc<str>),
    List(Rc<Vec<Value>>),
    /// In Terraform's order, and wholly known.
    Set(Rc<Vec<Value>>),
    Object(Rc<Members>),
    Unknown(Rc<Term>),
    /// Terraform would stop here, unless `try` catches it.
    Failed,
}

/// Two equal terms have the same value in any run.
#[derive(Debug)]
pub struct Term {
    pub kind: Kind,
    pub operands: Vec<Value>,
    /// How many values it chooses among, at any depth.
    pub(super) branches: usize,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// An input of a module that is evaluated for any caller, or a part of one.
    Input(Vec<String>),
    /// Something from outside, such as a variable without a value.
    Name(String),
    /// Its one operand holds its arguments, and is no part of its identity.
    Resource(Address),
    /// A value, and a key into it.
    Member,
    /// A condition, and the two results.
    Choice,
    /// A collection, and each round's key, value and condition. The key of a list is null.
    Loop,
    /// A function, an operator or a data source.
    Call(String),
}

impl Value {
    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub fn list(elements: Vec<Value>) -> Self {
        Self::List(elements.into())
    }

    pub fn object(members: Members) -> Self {
        Self::Object(members.into())
    }

    pub fn set(mut elements: Vec<Value>) -> Self {
        if !elements.iter().all(Self::is_known) {
            return Self::call("toset", vec![Self::list(elements)]);
        }
        elements.sort_by_cached_key(|element| element.as_text().or_else(|| element.code()));
        elements.dedup_by(|a, b| a.equals(b) == Some(true));
        Self::Set(elements.into())
    }

    pub fn term(kind: Kind, operands: Vec<Value>) -> Self {
        let choices = match kind {
            Kind::Choice => &operands[1..],
            Kind::Call(_) => &operands[..],
            _ => &[],
        };
        let branches = choices.iter().map(|choice| match choice {
            Self::Unknown(term) => term.branches,
            _ => 1,
        });
        let branches = branches.fold(1, usize::saturating_add);
        Self::Unknown(Rc::new(Term {
            kind,
            operands,
            branches,
        }))
    }

    pub fn name(name: impl Into<String>) -> Self {
        Self::term(Kind::Name(name.into()), Vec::new())
    }

    pub fn call(function: &str, arguments: Vec<Value>) -> Self {
        Self::term(Kind::Call(function.into()), arguments)
    }

    pub fn choice(condition: Value, then: Value, otherwise: Value) -> Self {
        if then.is_failed() && otherwise.is_failed() {
            return Self::Failed;
        }
        Self::term(Kind::Choice, vec![condition, then, otherwise])
    }

    /// One of the values that do not fail, as a function such as `try` picks it.
    pub fn one_of(function: &str, values: impl IntoIterator<Item = Value>) -> Self {
        let mut values: Vec<Value> = values.into_iter().collect();
        values.retain(|value| !value.is_failed());
        match values.len() {
            0 => Self::Failed,
            1 => values.remove(0),
            _ => Self::call(function, values),
        }
    }

    /// A list with a value for each element of a collection that is unknown.
    pub fn for_each_of(collection: Value, value: Value) -> Self {
        let operands = vec![collection, Self::Null, value, Self::Bool(true)];
        Self::term(Kind::Loop, operands)
    }

    pub fn is_failed(&self) -> bool {
        matches!(self, Self::Failed)
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown(_))
    }

    /// Providers take an empty collection for one that is not set.
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Null => true,
            Self::List(elements) | Self::Set(elements) => elements.is_empty(),
            Self::Object(members) => members.is_empty(),
            _ => false,
        }
    }

    /// The elements or members directly inside it.
    pub fn parts(&self) -> impl Iterator<Item = &Value> {
        let members = self.members().into_iter().flat_map(Members::values);
        self.elements().unwrap_or_default().iter().chain(members)
    }

    pub fn is_known(&self) -> bool {
        !self.is_unknown() && !self.is_failed() && self.parts().all(Self::is_known)
    }

    pub fn holds_a_failure(&self) -> bool {
        self.is_failed() || self.parts().any(Self::holds_a_failure)
    }

    /// About how much memory it takes, in small values.
    pub fn size(&self) -> usize {
        match self {
            Self::Text(text) => 1 + text.len() / 32,
            Self::Unknown(term) => 1 + term.operands.len(),
            _ => 1 + self.parts().map(Self::size).sum::<usize>(),
        }
    }

    pub fn elements(&self) -> Option<&[Value]> {
        match self {
            Self::List(elements) | Self::Set(elements) => Some(elements),
            _ => None,
        }
    }

    pub fn members(&self) -> Option<&Members> {
        match self {
            Self::Object(members) => Some(members),
            _ => None,
        }
    }

    pub fn as_term(&self) -> Option<&Term> {
        match self {
            Self::Unknown(term) => Some(term),
            _ => None,
        }
    }

    /// The arguments, if this is an unknown result of that function.
    pub fn arguments_of(&self, function: &str) -> Option<&[Value]> {
        let term = self.as_term()?;
        (term.function() == Some(function)).then_some(&term.operands)
    }

    /// A number or a bool counts, as Terraform converts it.
    pub fn as_text(&self) -> Option<String> {
        match self {
            Self::Bool(value) => Some(value.to_string()),
            Self::Number(number) => Some(number.to_string()),
            Self::Text(text) => Some(text.to_string()),
            _ => None,
        }
    }

    pub fn as_number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.parse().ok(),
            _ => None,
        }
    }

    pub fn as_index(&self) -> Option<usize> {
        self.as_text()?.parse().ok()
    }

    pub fn as_bool(&self) -> Option<bool> {
        self.as_text()?.parse().ok()
    }

    /// Whether it is a resource or a data source, or is read from one.
    pub fn is_from_a_provider(&self) -> bool {
        self.as_term().is_some_and(|term| match &term.kind {
            Kind::Resource(_) => true,
            Kind::Call(name) => name.starts_with("data.") && name != "data.terraform_remote_state",
            Kind::Member => term.operands[0].is_from_a_provider(),
            _ => false,
        })
    }

    /// An attribute that code passes on, such as an ID, is taken to have a value.
    pub fn is_filled_in(&self) -> bool {
        let function = self.as_term().and_then(Term::function);
        self.is_from_a_provider() || matches!(function, Some("template" | "jsonencode"))
    }

    pub fn may_be_null(&self) -> bool {
        let Some(term) = self.as_term() else {
            return self.is_null();
        };
        match &term.kind {
            Kind::Loop => false,
            Kind::Call(function) => NULLABLE.contains(&function.as_str()),
            _ => !self.is_filled_in(),
        }
    }

    /// What `==` gives. `None` if only a run can tell.
    pub fn equals(&self, other: &Value) -> Option<bool> {
        match (self, other) {
            (Self::Null, Self::Null) => Some(true),
            (Self::Null, value) | (value, Self::Null) => (!value.may_be_null()).then_some(false),
            (Self::Text(text), value) | (value, Self::Text(text))
                if text.is_empty() && value.is_filled_in() =>
            {
                Some(false)
            }
            (Self::Bool(a), Self::Bool(b)) => Some(a == b),
            (Self::Number(a), Self::Number(b)) => Some(a == b),
            (Self::Text(a), Self::Text(b)) => Some(a == b),
            (Self::Unknown(_), _) | (_, Self::Unknown(_)) => None,
            _ if self.parts().count() != other.parts().count() => Some(false),
            _ => Some(self.code()? == other.code()?),
        }
    }
}

impl Term {
    pub fn function(&self) -> Option<&str> {
        match &self.kind {
            Kind::Call(name) => Some(name),
            _ => None,
        }
    }
}
