//! What a goal came to in one folder, as data.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::planner::{self, Ceiling, Ground, HeldBack, RootGround};
use super::{
    Cause, Choice, Decision, Dependency, Findings, Goal, Move, Note, Obstacle, Pin, Root, Stay,
    Want, kinds,
};
use crate::version::{Constraint, Release, next_breaking};

#[derive(Default)]
pub struct Outcome {
    pub dir: PathBuf,
    /// A folder moves if this passes and has moves.
    pub decision: Decision,
    pub stays: Vec<Stay>,
    pub held_back: Vec<HeldBack>,
    /// Under `--all`, the moves to later majors.
    pub waiting: Vec<Move>,
}

impl Outcome {
    pub fn new(dir: &Path, decision: Decision) -> Self {
        Self {
            dir: dir.into(),
            decision,
            ..Self::default()
        }
    }

    pub fn moves(&self) -> bool {
        self.decision.passes() && !self.decision.moves.is_empty()
    }

    pub fn is_blocked(&self) -> bool {
        !self.decision.passes() || !self.moves() && !self.held_back.is_empty()
    }

    pub fn needs_consent(&self) -> bool {
        self.moves() && !self.decision.findings.consent_for.is_empty()
    }

    /// Nothing of it is written then.
    pub fn block(&mut self, obstacles: Vec<Obstacle>) {
        self.decision.findings.obstacles.extend(obstacles);
    }

    /// Under `--all`, a move that harms is left out, and that alone is no failure.
    pub fn fails(&self, goal: &Goal) -> bool {
        let is_left_behind = |held: &HeldBack| {
            let mut moves = self.decision.moves.iter();
            !moves.any(|moved| moved.dependency == held.dependency)
        };
        if !goal.is_all() {
            return self.is_blocked() || self.held_back.iter().any(is_left_behind);
        }
        let held = self.held_back.iter().map(|held| &held.findings);
        let mut obstacles = held
            .chain([&self.decision.findings])
            .flat_map(|it| &it.obstacles);
        self.held_back.iter().any(|held| held.must_move)
            || obstacles.any(|it| it.cause.needs_the_user())
    }
}

impl Root<'_> {
    /// `None` if the folder does not use what the goal names.
    pub(super) fn pursue(&self, goal: &Goal, ceilings: &[Ceiling]) -> Result<Option<Outcome>> {
        let dependencies = kinds::dependencies(self, goal)?;
        if dependencies.is_empty() {
            return Ok(None);
        }
        let ground = RootGround {
            root: self,
            ceilings,
        };
        let mut outcome = Outcome::new(&self.dir.dir, Decision::default());
        let mut wants = Vec::new();
        let mut unfollowed = Findings::default();
        for dependency in dependencies {
            // This answer also settles most questions about the major in use.
            if goal.is_all() {
                outcome.waiting.extend(self.later_major(&dependency));
            }
            match kinds::choose(self, goal, &dependency)? {
                Choice::Moves(want) => wants.extend(below_its_ceiling(&ground, want)?),
                Choice::Stays(stay) => outcome.stays.push(stay),
                Choice::Blocked(obstacles) if !goal.is_all() => outcome.block(obstacles),
                Choice::Blocked(obstacles) => {
                    outcome.leave_out(dependency, obstacles, &mut unfollowed)
                }
            }
        }
        if outcome.decision.passes() {
            outcome.search(&ground, wants)?;
        }
        outcome.decision.findings.add(unfollowed);
        outcome
            .held_back
            .extend(ceilings.iter().map(HeldBack::from));
        Ok(Some(outcome))
    }

    /// A source that fails is told of by the search within the major.
    fn later_major(&self, dependency: &Dependency) -> Option<Move> {
        let (from, terms) = kinds::in_use(self, dependency).ok()??;
        let releases = &self.engine.releases;
        let newest = releases
            .newest_within(&self.project, dependency, &terms.allowed())
            .ok()??;
        (newest.version >= next_breaking(&from.version)).then(|| Move {
            dependency: dependency.clone(),
            from: Some(from),
            to: newest,
            pin: Pin::GivesWay,
        })
    }
}

impl Outcome {
    fn leave_out(
        &mut self,
        dependency: Dependency,
        obstacles: Vec<Obstacle>,
        notes: &mut Findings,
    ) {
        // A branch or an archive has no releases to fall behind on.
        if let [
            Obstacle {
                place: Some(place),
                cause: Cause::UnknownRelease(call, wanted),
                ..
            },
        ] = &obstacles[..]
        {
            return notes.note_at(
                place.clone(),
                Note::NotFollowed(call.clone(), wanted.clone()),
            );
        }
        self.held_back.push(HeldBack {
            dependency,
            moved: None,
            findings: Findings {
                obstacles,
                ..Findings::default()
            },
            must_move: false,
        });
    }

    fn search(&mut self, ground: &RootGround, wants: Vec<Want>) -> Result<()> {
        let stays: Vec<Stay> = wants.iter().map(stay_if_nothing_changes).collect();
        let found = planner::search(ground, wants)?;
        self.held_back.extend(found.held_back);
        self.decision = found.decision;
        if self.moves() && !self.decision.changes_files() {
            self.decision = Decision::default();
            self.stays.extend(stays);
        }
        Ok(())
    }
}

fn stay_if_nothing_changes(want: &Want) -> Stay {
    let release: Release = want.newest.to.clone();
    match want.newest.from {
        Some(_) => Stay::newest(release, want.range.clone()),
        None => Stay::AllowsAlready(release),
    }
}

/// `None` if no release is left to move to.
fn below_its_ceiling(ground: &RootGround, want: Want) -> Result<Option<Want>> {
    let limit: Constraint = ground.limit_of(want.dependency());
    if limit.is_open() {
        return Ok(Some(want));
    }
    let newest = ground.newest_within(want.dependency(), &want.range)?;
    let newest = newest.filter(|to| Some(&to.version) > want.newest.old_version());
    Ok(newest.map(|to| Want {
        newest: want.newest.instead_to(to),
        range: want.range.and(&limit),
        aim: want.aim,
    }))
}

impl From<&Ceiling> for HeldBack {
    fn from(ceiling: &Ceiling) -> Self {
        Self {
            dependency: ceiling.moved.dependency.clone(),
            moved: Some(ceiling.moved.clone()),
            findings: Findings {
                obstacles: vec![ceiling.obstacle.clone()],
                ..Findings::default()
            },
            must_move: false,
        }
    }
}
