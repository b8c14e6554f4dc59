//! What one policy file says.

use std::collections::BTreeMap;
use std::fmt;

use super::patterns::{Names, Paths, ProviderPattern};
use super::{Level, Mode, PinStyle, Waiver};
use crate::hcl::Location;
use crate::version::Constraint;

/// Where a value was set.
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

/// A `provider` block.
pub struct ProviderPolicy {
    pub pattern: ProviderPattern,
    pub pin: Option<Setting<Constraint>>,
    pub allow: Option<Setting<Constraint>>,
    pub deny: Option<Setting<bool>>,
    pub reason: Option<Setting<String>>,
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
    /// The most exact patterns come last.
    pub providers: Vec<ProviderPolicy>,
    pub levels: BTreeMap<&'static str, Setting<Level>>,
    pub waivers: Vec<Waiver>,
}
