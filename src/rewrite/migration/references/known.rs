//! What is known of a value without running Terraform.

use std::rc::Rc;

use crate::schema::{Fields, Nesting, Operation, Recipe};

#[derive(Clone, Default)]
pub(super) enum Known<'m> {
    /// It holds nothing of the provider's.
    #[default]
    Nothing,
    Object(Rc<Object<'m>>),
    /// A list, set or map of like things.
    Many(Rc<Known<'m>>),
    /// An object written in the code. A key that is computed is `None`.
    Record(Rc<Vec<(Option<String>, Known<'m>)>>),
}

/// A resource, or an object nested in one.
pub(super) struct Object<'m> {
    /// Under the old names, as in `resource.helm_release.metadata`.
    pub key: String,
    pub old: Option<Fields<'m>>,
    pub new: Fields<'m>,
    pub recipes: &'m [Recipe],
}

impl<'m> Known<'m> {
    fn is_nothing(&self) -> bool {
        matches!(self, Self::Nothing)
    }

    /// Of values that stand in for each other, any that is known tells of all.
    pub fn any(values: impl IntoIterator<Item = Self>) -> Self {
        let found = values.into_iter().find(|value| !value.is_nothing());
        found.unwrap_or_default()
    }

    pub fn record(members: impl IntoIterator<Item = (Option<String>, Self)>) -> Self {
        let mut members = Vec::from_iter(members);
        members.retain(|(_, value)| !value.is_nothing());
        if members.is_empty() {
            return Self::Nothing;
        }
        Self::Record(Rc::new(members))
    }

    pub fn many(self) -> Self {
        if self.is_nothing() {
            return self;
        }
        Self::Many(Rc::new(self))
    }

    pub fn nested(self, nesting: Nesting) -> Self {
        if nesting == Nesting::Single {
            return self;
        }
        self.many()
    }

    /// What a key leads to. `None` is a key that is computed.
    pub fn member(&self, name: Option<&str>) -> Self {
        match self {
            Self::Nothing | Self::Object(_) => Self::Nothing,
            Self::Many(element) => (**element).clone(),
            Self::Record(members) => {
                let may_match = |key: &Option<String>| {
                    key.is_none() || name.is_none() || key.as_deref() == name
                };
                let found = members.iter().filter(|(key, _)| may_match(key));
                Self::any(found.map(|(_, value)| value.clone()))
            }
        }
    }

    pub fn element(&self) -> Self {
        self.member(None)
    }

    /// A splat takes a single object for a list of one.
    pub fn splatted(&self) -> Self {
        match self {
            Self::Many(_) => self.element(),
            _ => self.clone(),
        }
    }

    pub fn innermost(&self) -> Self {
        match self {
            Self::Many(element) => element.innermost(),
            _ => self.clone(),
        }
    }

    /// The key of an object in this value, and the attributes that its readers would find changed.
    pub fn changed_names(&self) -> Option<(String, Vec<String>)> {
        match self {
            Self::Nothing => None,
            Self::Many(element) => element.changed_names(),
            Self::Record(members) => members.iter().find_map(|(_, value)| value.changed_names()),
            Self::Object(object) => {
                let mut names: Vec<String> = object.old?.names().into_iter().cloned().collect();
                names.retain(|name| object.changes(name));
                if names.is_empty() {
                    return None;
                }
                Some((object.key.clone(), names))
            }
        }
    }
}

impl Object<'_> {
    /// Whether an attribute is gone, means something else, or has changed between a list and one object.
    pub fn changes(&self, name: &str) -> bool {
        let gives_other_value = |recipe: &Recipe| {
            matches!(
                recipe.operation,
                Operation::Read { .. } | Operation::Rename { .. }
            ) && recipe.key() == format!("{}.{name}", self.key)
        };
        if self.recipes.iter().any(gives_other_value) {
            return true;
        }
        let Some(old) = self.old.and_then(|old| old.get(name)) else {
            return false;
        };
        let new = self.new.get(name);
        new.is_none_or(|new| new.is_sequence() != old.is_sequence())
    }
}
