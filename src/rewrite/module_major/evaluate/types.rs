//! A variable's type, and what it does to the value that a caller passes.

use std::collections::BTreeMap;

use super::value::{Members, Value};
use crate::config::EVERY;
use crate::hcl::expr::{Expr, ExprKind};

#[derive(Clone, Debug, Default)]
pub enum Type {
    #[default]
    Any,
    Text,
    Number,
    Bool,
    List(Box<Type>),
    Set(Box<Type>),
    Map(Box<Type>),
    Object(BTreeMap<String, Field>),
}

/// A variable, or an attribute of an object type.
#[derive(Clone, Debug)]
pub struct Field {
    pub kind: Type,
    /// `None` if it is required.
    pub default: Option<Value>,
}

impl Type {
    /// `constant` evaluates the defaults in `optional()`.
    pub fn read(written: &Expr, constant: &mut dyn FnMut(&Expr) -> Value) -> Self {
        let (name, argument) = match &written.unwrapped().kind {
            ExprKind::Call(call) => (call.name.clone(), call.arguments.first()),
            ExprKind::Variable(name) => (name.clone(), None),
            _ => (written.constant().unwrap_or_default(), None),
        };
        let mut inner = || Box::new(argument.map_or(Self::Any, |it| Self::read(it, constant)));
        match (name.as_str(), argument.map(|argument| &argument.kind)) {
            ("string", _) => Self::Text,
            ("number", _) => Self::Number,
            ("bool", _) => Self::Bool,
            ("list", _) => Self::List(inner()),
            ("set", _) => Self::Set(inner()),
            ("map", _) => Self::Map(inner()),
            ("object", Some(ExprKind::Object(members))) => {
                let mut fields = BTreeMap::new();
                for member in members {
                    let name = member.key.constant().unwrap_or_default();
                    fields.insert(name, Field::read(&member.value, constant));
                }
                Self::Object(fields)
            }
            _ => Self::Any,
        }
    }

    /// The type of what lies at a path inside it. `None` if it has no place for that.
    pub fn at(&self, path: &[String]) -> Option<&Type> {
        let Some((name, rest)) = path.split_first() else {
            return Some(self);
        };
        match self {
            Self::Any => Some(self),
            Self::Map(element) => element.at(rest),
            Self::List(element) | Self::Set(element) if name == EVERY => element.at(rest),
            Self::Object(fields) => fields.get(name)?.kind.at(rest),
            _ => None,
        }
    }

    /// Fails as Terraform does, and like it drops the keys that an object type lacks.
    pub fn convert(&self, value: &Value) -> Value {
        self.converted(value).unwrap_or(Value::Failed)
    }

    fn converted(&self, value: &Value) -> Option<Value> {
        let all = |element: &Type| -> Option<Vec<Value>> {
            let elements = value.elements()?.iter();
            elements.map(|each| element.converted(each)).collect()
        };
        Some(match (self, value) {
            (_, Value::Failed) => return None,
            (Self::Set(_), Value::Unknown(_)) if value.arguments_of("toset").is_none() => {
                Value::call("toset", vec![value.clone()])
            }
            (Self::Any, _) | (_, Value::Null | Value::Unknown(_)) => value.clone(),
            (Self::Text, _) => Value::text(&value.as_text()?),
            (Self::Number, _) => Value::Number(value.as_number()?),
            (Self::Bool, _) => Value::Bool(value.as_bool()?),
            (Self::List(element), _) => Value::list(all(element)?),
            (Self::Set(element), _) => Value::set(all(element)?),
            (Self::Map(element), _) => {
                let mut members = Members::new();
                for (name, member) in value.members()? {
                    members.insert(name.clone(), element.converted(member)?);
                }
                Value::object(members)
            }
            (Self::Object(fields), _) => {
                let given = value.members()?;
                let mut members = Members::new();
                for (name, field) in fields {
                    let member = match given.get(name) {
                        None => field.default.as_ref()?,
                        Some(Value::Null) => field.default.as_ref().unwrap_or(&Value::Null),
                        Some(member) => member,
                    };
                    members.insert(name.clone(), field.kind.converted(member)?);
                }
                Value::object(members)
            }
        })
    }
}

impl Field {
    fn read(written: &Expr, constant: &mut dyn FnMut(&Expr) -> Value) -> Self {
        match written.arguments_of("optional") {
            Some([kind, default @ ..]) => Self {
                kind: Type::read(kind, constant),
                default: Some(default.first().map_or(Value::Null, constant)),
            },
            _ => Self {
                kind: Type::read(written, constant),
                default: None,
            },
        }
    }
}
