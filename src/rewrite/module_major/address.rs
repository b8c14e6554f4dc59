//! The addresses of resource instances, and what `moved` blocks do to them.

use std::fmt;

use super::evaluate::Code;
use crate::hcl::expr::{Expr, ExprKind, StepKind};
use crate::text::hcl_string;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    None,
    Index(usize),
    Name(String),
    /// One instance stands for all those of a `count` or `for_each` that only a run can tell.
    Unknown,
}

/// `module.NAME` or `TYPE.NAME`, with its key.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Part {
    pub name: String,
    pub key: Key,
}

/// The root module's address is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(pub Vec<Part>);

impl Address {
    /// `None` for anything but the address of a module or a managed resource.
    pub fn parse(text: &str) -> Option<Self> {
        Self::read(Code::from_text(text).expr()?)
    }

    pub fn read(expression: &Expr) -> Option<Self> {
        let reference = expression.as_reference()?;
        let mut parts: Vec<Part> = Vec::new();
        let mut first_word = Some(reference.root);
        for step in reference.steps {
            match (&step.kind, first_word.take()) {
                (StepKind::Attribute(word), None) => first_word = Some(word),
                (StepKind::Attribute(word), Some(first)) => parts.push(Part {
                    name: format!("{first}.{word}"),
                    key: Key::None,
                }),
                (StepKind::Index(key), None) => {
                    parts.last_mut()?.key = match &key.kind {
                        ExprKind::Number(digits) => Key::Index(digits.parse().ok()?),
                        _ => Key::Name(key.constant()?),
                    };
                }
                _ => return None,
            }
        }
        first_word.is_none().then_some(Self(parts))
    }

    pub fn child(&self, name: &str, key: Key) -> Self {
        let name = name.into();
        self.join(&Self(vec![Part { name, key }]))
    }

    pub fn join(&self, inner: &Self) -> Self {
        Self([self.0.as_slice(), &inner.0].concat())
    }

    pub fn is_within(&self, module: &Self) -> bool {
        self.0.starts_with(&module.0)
    }

    /// The first parts, and the rest.
    pub fn split_at(&self, count: usize) -> (Self, Self) {
        let (outer, inner) = self.0.split_at(count.min(self.0.len()));
        (Self(outer.into()), Self(inner.into()))
    }

    pub fn key(&self) -> &Key {
        self.0.last().map_or(&Key::None, |part| &part.key)
    }

    pub fn with_key(&self, key: Key) -> Self {
        let mut address = self.clone();
        if let Some(last) = address.0.last_mut() {
            last.key = key;
        }
        address
    }

    /// `TYPE.NAME`
    pub fn resource(&self) -> &str {
        self.0.last().map_or("", |part| &part.name)
    }

    pub fn resource_type(&self) -> &str {
        self.resource().split('.').next().unwrap_or_default()
    }

    /// The block that declares it: the address without any key.
    pub fn block(&self) -> String {
        let names: Vec<&str> = self.0.iter().map(|part| part.name.as_str()).collect();
        names.join(".")
    }

    pub fn has_unknown_key(&self) -> bool {
        self.0.iter().any(|part| part.key == Key::Unknown)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (position, part) in self.0.iter().enumerate() {
            let dot = if position == 0 { "" } else { "." };
            write!(f, "{dot}{}", part.name)?;
            match &part.key {
                Key::None => {}
                Key::Index(index) => write!(f, "[{index}]")?,
                Key::Name(name) => write!(f, "[{}]", hcl_string(name))?,
                Key::Unknown => f.write_str("[*]")?,
            }
        }
        Ok(())
    }
}

/// A `moved` block.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moved {
    pub from: Address,
    pub to: Address,
}

impl Moved {
    /// The block as the root sees it, if it stands in this module.
    pub fn within(&self, module: &Address) -> Self {
        Self {
            from: module.join(&self.from),
            to: module.join(&self.to),
        }
    }

    pub fn reversed(&self) -> Self {
        Self {
            from: self.to.clone(),
            to: self.from.clone(),
        }
    }

    /// `None` if the block is about something else.
    pub fn apply(&self, address: &Address) -> Option<Address> {
        let (moving, inside) = address.split_at(self.from.0.len());
        let moves_every_instance = *self.from.key() == Key::None && *self.to.key() == Key::None;
        if moves_every_instance && moving.with_key(Key::None) == self.from {
            return Some(self.to.with_key(moving.key().clone()).join(&inside));
        }
        (moving == self.from).then(|| self.to.join(&inside))
    }
}

/// Where a chain of blocks takes an address. Each block counts once, so a cycle ends.
pub fn follow(blocks: &[Moved], address: &Address) -> Address {
    let mut address = address.clone();
    let mut unused: Vec<&Moved> = blocks.iter().collect();
    loop {
        let mut candidates = unused.iter().enumerate();
        let next = candidates.find_map(|(index, block)| Some((index, block.apply(&address)?)));
        let Some((index, moved)) = next else {
            return address;
        };
        unused.remove(index);
        address = moved;
    }
}
