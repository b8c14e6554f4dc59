//! What the rewriters and the checks find, as data. Only `report` puts it into words.

mod obstacle;
mod remark;

pub use obstacle::{
    Breach, Cause, Companion, Destination, InUse, Obstacle, Rule, Standing, StateObstacle,
};
pub use remark::{Note, Remark};

use super::Place;
use super::checks::mocks::{Inputs, NotCompared};
use super::real_plans::PlanVerdict;
use crate::plan;
use crate::rewrite::module_major::Rehearsal;

#[derive(Clone, Default)]
pub struct Findings {
    pub obstacles: Vec<Obstacle>,
    pub remarks: Vec<Remark>,
    /// `None` until a check has passed. One that did not run proves nothing.
    pub proof: Option<Proof>,
    pub consent_for: Vec<ConsentReason>,
    /// What the real plans say. `None` if the proposal did not get that far.
    pub plan: Option<PlanVerdict>,
    /// What the code of a module's releases says, where no real plan was made.
    pub rehearsal: Option<Rehearsal>,
    /// The changes of the rehearsal, if there is something for them to change.
    pub rehearsed: Vec<plan::Change>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Proof {
    /// `validate` passes, and no code was rewritten.
    Validated,
    /// Besides, the rewritten code has all of the old.
    NothingLost(NotCompared),
    /// Besides, mock providers plan the provider's resources with the same values.
    EqualPlans {
        resource_count: usize,
        inputs: Inputs,
    },
    /// The plan against the real state is what it was, but for what is listed.
    SamePlan,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ConsentReason {
    RewritesCode,
    /// The constraints of a module that others call change.
    MovesACalledModule,
    ChangesADownloadsDefault,
    TakesACompanionAcrossAMajor,
    /// The plan creates something, or changes an output.
    ChangesThePlan,
}

impl Findings {
    pub fn block(&mut self, cause: Cause) {
        self.obstacles.push(cause.into());
    }

    pub fn block_at(&mut self, place: Place, cause: Cause) {
        self.obstacles.push(cause.at(place));
    }

    pub fn note(&mut self, note: Note) {
        self.remarks.push(Remark { place: None, note });
    }

    pub fn note_at(&mut self, place: Place, note: Note) {
        let place = Some(place);
        self.remarks.push(Remark { place, note });
    }

    pub fn ask_consent(&mut self, reason: ConsentReason) {
        if !self.consent_for.contains(&reason) {
            self.consent_for.push(reason);
        }
    }

    pub fn add(&mut self, more: Findings) {
        self.obstacles.extend(more.obstacles);
        self.remarks.extend(more.remarks);
        more.consent_for
            .into_iter()
            .for_each(|it| self.ask_consent(it));
    }

    /// What the move does to the plan, harmless or not.
    pub fn changes(&self) -> &[plan::Change] {
        if !self.rehearsed.is_empty() {
            return &self.rehearsed;
        }
        self.plan.as_ref().map_or(&[], PlanVerdict::changes)
    }

    pub fn is_blocked(&self) -> bool {
        !self.obstacles.is_empty()
    }
}
