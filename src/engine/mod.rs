//! Proposes moves, tries them and judges them. Every command that moves a version states its goal here.
//!
//! A `Root` is one folder as it is. The `planner` searches for moves, `kinds` turn those into a
//! `Proposal` with its edits, and `checks` judge that. The outcome is data, and nothing is written.

mod checks;
pub mod core_version;
pub mod cure;
mod dependency;
mod estate;
mod findings;
mod goal;
mod judge;
mod kinds;
pub mod module_lock;
pub mod module_majors;
mod outcome;
mod place;
mod planner;
pub mod platforms;
pub mod progress;
mod proposal;
pub mod real_plans;
mod releases;
mod repository;
pub mod resolve;
pub mod review;
mod root;
pub mod search;
mod set_up;
pub mod state;
mod together;
pub mod workers;

use anyhow::Result;
pub use checks::mocks::{Inputs, MockObstacle, NotCompared};
pub use dependency::{Dependency, ModuleCall, Move, Pin};
pub use findings::{
    Breach, Cause, Companion, ConsentReason, Destination, Findings, InUse, Note, Obstacle, Proof,
    Rule, Standing, StateObstacle,
};
pub use goal::{Aim, Choice, Goal, Stay, Subject, Target, Want};
pub use judge::{Checking, Decision, Rewriting};
pub use outcome::Outcome;
pub use place::Place;
pub use planner::HeldBack;
pub use proposal::Proposal;
pub use releases::Releases;
pub use repository::{ModuleDir, Repository};
pub use root::Root;
pub use set_up::SetUp;
pub use together::Together;

use self::module_lock::ModuleStore;
use self::real_plans::{PlanOptions, RealPlans};
use crate::config::Tool;
use crate::edit::WriteScope;
use crate::terraform::{Packages, Store};

/// What the folders of one run share.
pub struct Engine<'a> {
    pub repository: &'a Repository,
    pub releases: &'a Releases,
    /// For the copies in which Terraform itself has moved.
    pub new_terraform: Option<Store>,
    pub plans: RealPlans,
    pub scope: WriteScope,
    /// The checksums of other platforms.
    platforms: Packages,
    locked_modules: ModuleStore,
}

impl<'a> Engine<'a> {
    pub fn new(
        repository: &'a Repository,
        releases: &'a Releases,
        plans: PlanOptions,
    ) -> Result<Self> {
        Ok(Self {
            repository,
            releases,
            new_terraform: None,
            plans: RealPlans::new(&releases.store.binary, plans)?,
            scope: repository.scope_for_moves(),
            platforms: Packages::new()?,
            locked_modules: ModuleStore::default(),
        })
    }

    fn store_for(&self, moves: &[Move]) -> &Store {
        let has_moved = moves.iter().any(|moved| moved.terraform().is_some());
        let new = self.new_terraform.as_ref().filter(|_| has_moved);
        new.unwrap_or(&self.releases.store)
    }

    pub fn tool(&self) -> Tool {
        self.releases.store.binary.tool
    }
}
