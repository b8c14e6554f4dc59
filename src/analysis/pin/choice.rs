//! The pin for a root that does not constrain a provider. `docs/versions.md` gives the order.

use super::RootProvider;
use crate::policy::Setting;
use crate::schema;
use crate::version::{Constraint, Version};

#[derive(Debug)]
pub struct Pin {
    pub constraint: Constraint,
    pub why: String,
}

#[derive(Debug)]
pub enum Choice {
    Pin(Pin),
    /// No pin is right, and a person must decide.
    Blocked(String),
    /// Only Terraform's selection can tell.
    Unknown,
}

impl RootProvider<'_> {
    pub fn choose(&self) -> Choice {
        let choice = self.first_step_that_applies();
        match &choice {
            Choice::Pin(pin) => {
                tracing::debug!(provider = %self.address, pin = %pin.constraint, "because {}", pin.why)
            }
            Choice::Blocked(why) => {
                tracing::debug!(provider = %self.address, "no pin, because {why}")
            }
            Choice::Unknown => tracing::debug!(provider = %self.address, "nothing tells a pin yet"),
        }
        choice
    }

    fn first_step_that_applies(&self) -> Choice {
        let wanted = self.requirement.constraint();
        let allowed = self.allowed();
        if self.terms().is_denied()
            || schema::archived(self.address).is_some()
            || !wanted.overlaps(&allowed)
        {
            return Choice::Unknown;
        }
        if let Some(pin) = self.terms().pin() {
            return self.choose_by_policy(pin);
        }
        if let Some(why) = self.project.rejected.get(self.address) {
            return Choice::Blocked(why.clone());
        }
        if let Some(version) = self.working() {
            return self.choose_by_selection(version);
        }
        let limit = wanted.and(&allowed);
        let by_catalog = self.choose_by_catalog(&limit);
        // Left alone, Terraform could select a version that is not allowed.
        let needs_limit = limit.highest() != wanted.highest() && self.selected().is_none();
        if matches!(by_catalog, Choice::Unknown) && needs_limit {
            return Choice::Pin(Pin {
                constraint: allowed,
                why: "the policy allows nothing else".into(),
            });
        }
        by_catalog
    }

    fn choose_by_policy(&self, pin: &Setting<Constraint>) -> Choice {
        let constraint = self.terms().narrow(pin.value.clone());
        if let Some(obstacle) = self.obstacle_to_policy(&constraint) {
            let origin = &pin.origin;
            return Choice::Blocked(format!(
                "the policy's pin \"{constraint}\" ({origin}) does not fit: {obstacle}"
            ));
        }
        let mut why = format!("the policy says so ({})", pin.origin);
        if let Some(reason) = self.terms().reason(pin) {
            why += &format!(": {reason}");
        }
        Choice::Pin(Pin { constraint, why })
    }

    fn obstacle_to_policy(&self, pin: &Constraint) -> Option<String> {
        let wanted = self.requirement.constraint();
        if !pin.overlaps(&wanted) {
            return Some(format!("the called modules ask for \"{wanted}\""));
        }
        if let Some(obstacle) = self.code_obstacle(&pin.and(&wanted)) {
            return Some(obstacle);
        }
        if self.locked().is_some()
            && let Some(working) = self.working()
            && !pin.allows(working)
        {
            return Some(format!("the lock file holds {working}, which works"));
        }
        self.state_obstacle(pin)
    }

    fn choose_by_selection(&self, version: &Version) -> Choice {
        let allowed = self.allowed();
        if !allowed.is_open() && !allowed.allows(version) {
            return Choice::Unknown;
        }
        let why = match self.locked() {
            Some(_) => format!("the lock file holds {version}"),
            None => format!("Terraform offers {version}, and validate passes on it"),
        };
        self.unless_state_objects(self.pin_around(version), why)
    }

    /// The newest major within a limit that runs the code, where the newest of all does not.
    pub fn choose_by_catalog(&self, limit: &Constraint) -> Choice {
        let Some(compatibility) = &self.compatibility else {
            return Choice::Unknown;
        };
        let Some(in_newest) = self.code_obstacle(&Constraint::default()) else {
            return Choice::Unknown;
        };
        let Some(major) = compatibility.newest_runnable_major(limit) else {
            let obstacles = self.deadlock(limit);
            if obstacles.is_empty() {
                return Choice::Unknown;
            }
            return Choice::Blocked(format!("no major fits: {}", obstacles.join(", while ")));
        };
        let why = self
            .code_obstacle(&Constraint::major(major + 1))
            .unwrap_or(in_newest);
        match self.unless_state_objects(self.pin_for(major), why) {
            Choice::Pin(pin) if !pin.constraint.overlaps(limit) => Choice::Unknown,
            choice => choice,
        }
    }

    fn unless_state_objects(&self, constraint: Constraint, why: String) -> Choice {
        match self.state_obstacle(&constraint) {
            Some(obstacle) => Choice::Blocked(format!("{why}, but {obstacle}")),
            None => Choice::Pin(Pin { constraint, why }),
        }
    }
}
