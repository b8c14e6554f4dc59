//! A dated exception to a rule.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;

use super::patterns::{Paths, ProviderPattern};
use crate::hcl::Location;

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
        let today = Offset::UTC.to_datetime(Timestamp::now()).date();
        today > self.until
    }
}
