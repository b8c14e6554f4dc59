//! Finds the moves that cure a root which fails.
//!
//! Such a root has no plan from before. So each candidate gets the engine's other checks and a plan of
//! its own, and is compared with the release in use and with the other candidates.

mod candidate;
mod choice;
mod evidence;
mod fault;
mod pin;
mod search;
mod suspect;
mod tried;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

use anyhow::Result;
pub use choice::rest_of_its_major;
pub use fault::{Fault, FaultKind};
pub use search::{Conclusion, Reach, Search};
pub use suspect::Suspect;
use tried::Tried;

use super::real_plans::{NotPlanned, PlanOutcome};
use super::search::Found;
use super::{Checking, Decision, Dependency, ModuleCall, Move, Obstacle, Rewriting, Root};
use crate::repository::Project;
use crate::terraform::Fetched;
use crate::version::{Constraint, Release, series_start};

pub struct BrokenRoot<'a> {
    pub root: &'a Root<'a>,
    /// Set once a plan has failed for what no release changes, such as credentials.
    cannot_plan: OnceCell<NotPlanned>,
    tell: fn(Event),
}

/// What a search is doing.
pub enum Event<'a> {
    Trying(&'a Dependency, &'a Release),
    /// With its source's words.
    Unavailable(&'a Dependency, &'a Release, &'a str),
    /// With the fault that rules the release out.
    Fails(&'a Dependency, &'a Release, &'a Fault),
    Passes(&'a Dependency, &'a Release),
}

/// Moves that passed their trial, with their edits. Nothing is written yet.
pub struct Cure {
    pub decision: Decision,
    pub plan: PlanProof,
    /// What the schemas show of the break.
    pub evidence: Vec<String>,
    rewriting: Rewriting,
}

/// What a real plan has shown of a cure.
#[derive(Clone)]
pub enum PlanProof {
    /// It destroys nothing but these instances, which every release that works destroys too.
    Planned {
        users_own: Vec<String>,
    },
    NotPlanned(NotPlanned),
    /// The root does not get as far as a plan yet.
    Pending,
}

/// What the searches of one run have found, by the failure that each began with.
#[derive(Default)]
pub struct KnownCures(RefCell<HashMap<Vec<String>, Found>>);

impl<'a> BrokenRoot<'a> {
    pub fn new(root: &'a Root<'a>, tell: fn(Event)) -> Self {
        Self {
            cannot_plan: OnceCell::new(),
            root,
            tell,
        }
    }

    fn judge(&self, moves: &[Move], rewriting: Rewriting) -> Result<Decision> {
        let edits = self.root.edits.clone();
        self.root
            .judge_from(edits, moves, rewriting, Checking::WithoutPlans)
    }

    /// The plan of a root whose `init` and `validate` pass by now.
    pub fn plan_as_it_is(&self) -> Result<PlanOutcome> {
        match self.root.plans.why_not_planned()? {
            Some(reason) => Ok(PlanOutcome::NotPlanned(reason)),
            None => self.root.plans.plan(&self.root.copy_as_it_is()?),
        }
    }

    /// Puts the packages that a cure has locked where the user's own `init` finds them.
    pub fn hand_over(&self, cure: &Cure, project: &Project) -> Result<()> {
        for moved in &cure.decision.moves {
            let Some(address) = moved.provider() else {
                continue;
            };
            let store = &self.root.engine.releases.store;
            if let Fetched::Package(package) =
                store.package(project, address, &moved.to.version, None)?
            {
                package.hand_over_to(project);
            }
        }
        Ok(())
    }

    /// The release that a state may have to go through on its way to the major in use.
    pub fn newest_of_the_major_before(&self, suspect: &Suspect) -> Result<Option<Release>> {
        let before = Constraint::below(&series_start(&suspect.in_use.version));
        let root = self.root;
        root.engine
            .releases
            .newest_within(&root.project, suspect.dependency(), &before)
    }

    /// Whether it is valid as it is, and no plan shows that it fails or destroys something.
    pub fn works(&self) -> Result<bool> {
        if !self.root.is_valid() {
            return Ok(false);
        }
        Ok(match self.plan_as_it_is()? {
            PlanOutcome::Planned { plan, .. } => plan.destroyed().is_empty(),
            PlanOutcome::Failed(failure) => tried::is_about_the_surroundings(&failure),
            PlanOutcome::NotPlanned(_) => true,
        })
    }

    /// Whether it uses something that another root's cure moves.
    pub fn shares(&self, cure: &Cure) -> bool {
        cure.decision
            .moves
            .iter()
            .any(|moved| !self.like(moved).is_empty())
    }

    /// The edits with which this root goes along with the cure of another that shares a file with it.
    pub fn follow(&self, cure: &Cure) -> Result<Result<Decision, Box<Fault>>> {
        let moves: Vec<Move> = cure
            .decision
            .moves
            .iter()
            .flat_map(|it| self.like(it))
            .collect();
        let mut decision = self.judge(&moves, cure.rewriting)?;
        let tried = Tried::with_its_plan(self, &decision, None)?;
        decision.tried = None;
        Ok(match tried.faults.into_iter().next() {
            Some(fault) => Err(fault.into()),
            None => Ok(decision),
        })
    }

    /// Another root's move, for each dependency of this one that it stands for.
    fn like(&self, moved: &Move) -> Vec<Move> {
        let project = &self.root.project;
        if let Some(address) = moved.provider() {
            let from = project.locked(address).map(|locked| &locked.version);
            let own = Move::of_provider(address, from, &moved.to.version, moved.pin.clone());
            return Vec::from_iter(
                project
                    .tree
                    .requirements
                    .contains_key(address)
                    .then_some(own),
            );
        }
        let Some(call) = moved.module() else {
            return Vec::new();
        };
        let mut requests = project.module_requests();
        requests.retain(|request| request.is_own() && *request.source == call.source);
        let own_move = |request| Move {
            dependency: Dependency::Module(ModuleCall::of(request)),
            ..moved.clone()
        };
        requests.iter().map(own_move).collect()
    }
}

impl Cure {
    /// Whether it only rewrites the code, for the releases in use.
    pub fn keeps_the_releases(&self) -> bool {
        self.rewriting == Rewriting::OlderCode
    }

    /// What keeps its edits from being made or written.
    fn obstacles_to_writing(&self) -> Vec<Obstacle> {
        let obstacles = self.decision.findings.obstacles.iter();
        obstacles
            .filter(|it| fault::is_about_writing(&it.cause))
            .cloned()
            .collect()
    }
}
