//! A dated exception to a rule.

use std::collections::BTreeSet;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;

use super::patterns::{Paths, ProviderPattern};
use super::{Layer, ModulePattern, Policy};
use crate::hcl::Location;
use crate::version::Constraint;

/// Each list that it has narrows it.
pub struct Waiver {
    pub rule: &'static str,
    pub paths: Option<Paths>,
    /// The roots, units and modules whose check it holds for. Unlike `paths`, it covers no caller.
    pub folders: Option<Paths>,
    pub providers: Option<Vec<ProviderPattern>>,
    pub modules: Option<Vec<ModulePattern>>,
    /// Top-level blocks by their kind and labels, such as `module.vpc`.
    pub blocks: Option<BTreeSet<String>>,
    /// For a finding about versions, those that it may be about.
    pub versions: Option<Constraint>,
    pub until: Date,
    pub reason: String,
    pub location: Location,
}

/// A waiver holds through the whole of its last day, in UTC.
pub fn is_past(last_day: Date) -> bool {
    let today = Offset::UTC.to_datetime(Timestamp::now()).date();
    today > last_day
}

impl Waiver {
    pub fn has_expired(&self) -> bool {
        is_past(self.until)
    }
}

impl Policy {
    /// The layer after which waivers are ignored.
    pub fn first_final_layer(&self) -> Option<&Layer> {
        let layer = self.layers.iter().find(|layer| layer.is_final)?;
        Some(layer)
    }

    pub fn ignored_waivers(&self) -> impl Iterator<Item = &Waiver> {
        let later_layers = &self.layers[self.loosening_layers().len()..];
        later_layers.iter().flat_map(|layer| &layer.waivers)
    }
}
