//! What one policy file says.

use std::collections::BTreeMap;
use std::fmt;

use super::patterns::{Exactness, Names, Paths, ProviderPattern};
use super::{Level, Mode, ModulePattern, PinStyle, Waiver};
use crate::config::{ModuleRecipe, Tool};
use crate::hcl::Location;
use crate::schema::Recipe;
use crate::text;
use crate::version::{Constraint, Version};

/// Where a value was set.
#[derive(Clone)]
pub enum Origin {
    File(Location),
    Variable(&'static str),
}

impl Origin {
    pub fn location(&self) -> Option<&Location> {
        match self {
            Self::File(location) => Some(location),
            Self::Variable(_) => None,
        }
    }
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

/// What a block of limits is about.
pub enum Label {
    Provider(ProviderPattern),
    Module(ModulePattern),
    Core(Tool),
}

impl Label {
    pub fn exactness(&self) -> Exactness {
        match self {
            Self::Provider(pattern) => Exactness::new(&pattern.written),
            Self::Module(pattern) => Exactness::new(&pattern.path),
            Self::Core(_) => Exactness::new(""),
        }
    }
}

/// As the block starts.
impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Provider(pattern) => write!(f, "provider {}", text::hcl_string(&pattern.written)),
            Self::Module(pattern) => write!(f, "module {}", text::hcl_string(&pattern.written)),
            Self::Core(Tool::Terraform) => f.write_str("terraform"),
            Self::Core(Tool::Tofu) => f.write_str("opentofu"),
        }
    }
}

/// A `provider`, `module`, `terraform` or `opentofu` block.
pub struct Limits {
    pub label: Label,
    pub pin: Option<Setting<Constraint>>,
    pub allow: Option<Setting<Constraint>>,
    pub deny: Option<Setting<bool>>,
    pub reason: Option<Setting<String>>,
    /// A team's own rewrites for a provider, by the major that they lead to.
    pub recipes: BTreeMap<u64, Vec<Recipe>>,
    /// The same for a module, by the first release of the major.
    pub module_recipes: BTreeMap<Version, Vec<ModuleRecipe>>,
}

/// An entry of `extends`.
pub struct Extended {
    pub name: String,
    pub location: Location,
}

#[derive(Default)]
pub struct Layer {
    pub name: String,
    pub is_final: bool,
    pub extends: Vec<Extended>,
    pub mode: Option<Setting<Mode>>,
    pub pin_style: Option<Setting<PinStyle>>,
    pub roots: Option<Setting<Paths>>,
    pub reusable: Option<Setting<Paths>>,
    pub allowed_namespaces: Option<Setting<Names>>,
    pub allowed_hosts: Option<Setting<Names>>,
    pub platforms: Option<Setting<Vec<String>>>,
    pub lock_modules: Option<Setting<bool>>,
    /// The most exact patterns come last.
    pub limits: Vec<Limits>,
    pub levels: BTreeMap<&'static str, Setting<Level>>,
    pub waivers: Vec<Waiver>,
}
