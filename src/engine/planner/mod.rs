//! Searches for the moves that one root can make. It knows Terraform only through `Ground`.
//!
//! All that is wanted is tried at once. If that fails, halving finds the dependencies at fault, and
//! each of those gets the newest release that passes beside the moves that were taken.

mod ground;
mod one;
#[cfg(test)]
mod tests;
mod widen;

use anyhow::Result;
pub(super) use ground::{Ceiling, RootGround};
pub use widen::Widening;

use super::{Aim, Cause, Decision, Dependency, Findings, Move, Obstacle, Want};
use crate::version::{Constraint, Release};

/// What the search needs to know of one root.
pub trait Ground {
    fn newest_within(&self, dependency: &Dependency, range: &Constraint)
    -> Result<Option<Release>>;

    fn judge(&self, moves: &[Move]) -> Result<Decision>;

    /// The companions that may clear a decision's obstacles. The first `wanted` of its moves stay.
    fn widen(&self, decision: &Decision, wanted: usize) -> Result<Widening>;

    /// Whether the root is valid as it is.
    fn works_today(&self) -> bool;
}

/// A dependency that does not reach a release, and why.
#[derive(Clone)]
pub struct HeldBack {
    pub dependency: Dependency,
    /// `None` if it did not get as far as a release.
    pub moved: Option<Move>,
    pub findings: Findings,
    /// The release in use is ruled out, so to stay is no outcome.
    pub must_move: bool,
}

#[derive(Default)]
pub struct Found {
    /// It has no moves if none passes. It is blocked only if the user named the releases.
    pub decision: Decision,
    pub held_back: Vec<HeldBack>,
}

pub fn search(ground: &dyn Ground, mut wants: Vec<Want>) -> Result<Found> {
    let mut planner = Planner {
        ground,
        found: Found::default(),
        judged: None,
    };
    if wants.iter().any(|want| want.aim == Aim::Named) {
        planner.take_as_named(wants)?;
    } else {
        // Nothing else passes until these have moved.
        wants.sort_by_key(|want| want.aim != Aim::Other);
        planner.narrow_to_what_modules_allow(&mut wants)?;
        planner.take(&wants)?;
    }
    Ok(planner.finish())
}

struct Planner<'a> {
    ground: &'a dyn Ground,
    found: Found,
    /// A decision that has not been used yet.
    judged: Option<Decision>,
}

fn newest_moves(wants: &[Want]) -> Vec<Move> {
    wants.iter().map(|want| want.newest.clone()).collect()
}

impl Planner<'_> {
    fn judge(&mut self, moves: &[Move]) -> Result<Decision> {
        let is_same =
            |a: &Move, b: &Move| a.dependency == b.dependency && a.to.version == b.to.version;
        let judged = self.judged.take().filter(|decision| {
            decision.moves.len() == moves.len()
                && decision.moves.iter().zip(moves).all(|(a, b)| is_same(a, b))
        });
        judged.map_or_else(|| self.ground.judge(moves), Ok)
    }

    /// The moves that were taken, and these, each in the place of an earlier one of its dependency.
    fn beside_the_taken(&self, more: Vec<Move>) -> Vec<Move> {
        let mut moves = self.found.decision.moves.clone();
        moves.retain(|taken| more.iter().all(|it| it.dependency != taken.dependency));
        moves.extend(more);
        moves
    }

    fn hold_back(&mut self, want: &Want, moved: Move, findings: Findings) {
        self.found.held_back.push(HeldBack {
            dependency: moved.dependency.clone(),
            moved: Some(moved),
            findings,
            must_move: want.aim == Aim::Other,
        });
    }

    /// Lowers a want to the newest release within a limit. Returns whether one is left to move to.
    fn lower(&self, want: &mut Want, limit: &Constraint) -> Result<bool> {
        want.range = want.range.and(limit);
        let newest = self.ground.newest_within(want.dependency(), &want.range)?;
        let floor = want
            .newest
            .old_version()
            .filter(|_| want.aim != Aim::Other && !want.newest.goes_down());
        let Some(to) = newest.filter(|to| Some(&to.version) > floor) else {
            return Ok(false);
        };
        want.newest = want.newest.instead_to(to);
        Ok(true)
    }

    /// Only a release that cannot be had is passed over.
    fn take_as_named(&mut self, mut wants: Vec<Want>) -> Result<()> {
        for _ in 0..super::search::MAX_TRIALS {
            self.found.decision = self.judge_widened(newest_moves(&wants), Aim::Named)?;
            let findings = self.found.decision.findings.clone();
            let is_unavailable = |want: &&mut Want| {
                let mut causes = findings.obstacles.iter().map(|obstacle| &obstacle.cause);
                causes.any(|it| matches!(it, Cause::Unavailable(of, ..) if of == want.dependency()))
            };
            let Some(want) = wants.iter_mut().find(is_unavailable) else {
                break;
            };
            let bad = want.newest.clone();
            if !self.lower(want, &Constraint::below(&bad.to.version))? {
                break;
            }
            self.hold_back(want, bad, findings);
        }
        Ok(())
    }

    /// A provider goes no further than the modules allow, once those are at their newest releases.
    fn narrow_to_what_modules_allow(&mut self, wants: &mut Vec<Want>) -> Result<()> {
        while !wants.is_empty() {
            let decision = self.ground.judge(&newest_moves(wants))?;
            let mut obstacles = decision.findings.obstacles.iter();
            let Some((index, limit, obstacle)) = obstacles.find_map(|it| cap_on(wants, it)) else {
                self.judged = Some(decision);
                break;
            };
            let mut findings = Findings::default();
            findings.obstacles.push(obstacle.clone());
            self.hold_back(&wants[index], wants[index].newest.clone(), findings);
            if !self.lower(&mut wants[index], limit)? {
                wants.remove(index);
            }
        }
        Ok(())
    }

    fn take(&mut self, wants: &[Want]) -> Result<()> {
        if let [] | [_] = wants {
            return wants.iter().try_for_each(|want| self.take_one(want));
        }
        let decision = self.try_beside_the_taken(wants, newest_moves(wants))?;
        if decision.passes() {
            self.found.decision = decision;
            return Ok(());
        }
        let mut causes = decision
            .findings
            .obstacles
            .iter()
            .map(|obstacle| &obstacle.cause);
        if causes.any(Cause::concerns_the_whole_root) {
            for want in wants {
                self.hold_back(want, want.newest.clone(), decision.findings.clone());
            }
            return Ok(());
        }
        let (first, second) = wants.split_at(wants.len() / 2);
        self.take(first)?;
        self.take(second)
    }

    fn try_beside_the_taken(&mut self, wants: &[Want], moves: Vec<Move>) -> Result<Decision> {
        let mut decision = self.judge_widened(self.beside_the_taken(moves), Aim::Newer)?;
        let may_be_a_cure = wants.iter().any(|want| want.aim == Aim::Other);
        if decision.is_invalid()
            && !may_be_a_cure
            && self.found.decision.moves.is_empty()
            && !self.ground.works_today()
        {
            decision.findings.block(Cause::BrokenAlready);
        }
        Ok(decision)
    }

    /// Of the releases above the one that is taken, keeps those that cannot be had, and the first that fails.
    fn finish(self) -> Found {
        let Found {
            decision,
            mut held_back,
        } = self.found;
        let version_of = |held: &HeldBack| held.moved.as_ref().map(|it| it.to.version.clone());
        held_back.retain(|held| {
            let taken = decision
                .moves
                .iter()
                .find(|it| it.dependency == held.dependency);
            version_of(held) > taken.map(|taken| taken.to.version.clone())
        });
        held_back.sort_by_key(version_of);
        let mut told = Vec::new();
        held_back.retain(|held| {
            let is_first = !told.contains(&held.dependency);
            if !held.is_unavailable() {
                told.push(held.dependency.clone());
            }
            is_first
        });
        for held in &mut held_back {
            held.must_move &= decision
                .moves
                .iter()
                .all(|it| it.dependency != held.dependency);
        }
        Found {
            decision,
            held_back,
        }
    }
}

/// The want whose newest release a module shuts out, though it allows the release in use.
fn cap_on<'a>(
    wants: &[Want],
    obstacle: &'a Obstacle,
) -> Option<(usize, &'a Constraint, &'a Obstacle)> {
    let Cause::Needs {
        provider, range, ..
    } = &obstacle.cause
    else {
        return None;
    };
    let index = wants
        .iter()
        .position(|want| want.newest.provider() == Some(provider))?;
    range
        .allows(wants[index].fallback()?)
        .then_some((index, range, obstacle))
}

impl HeldBack {
    pub fn is_unavailable(&self) -> bool {
        let mut causes = self
            .findings
            .obstacles
            .iter()
            .map(|obstacle| &obstacle.cause);
        causes.any(|cause| matches!(cause, Cause::Unavailable(of, ..) if *of == self.dependency))
    }
}
