//! Adds companions to some moves until they can hold: a module brings the provider that it needs, and the reverse.

use anyhow::Result;

use super::Planner;
use crate::engine::{Aim, Companion, ConsentReason, Decision, Move};

/// Each round may take a module one major further.
const MAX_ROUNDS: usize = 8;

pub enum Widening {
    /// Each is new, or takes the place of an earlier companion. With none, no companion can help.
    Add(Vec<Move>),
    /// A module stands in the way, and so does each later release of it.
    DeadEnd(Companion),
}

impl Planner<'_> {
    pub(super) fn judge_widened(&mut self, mut moves: Vec<Move>, aim: Aim) -> Result<Decision> {
        let wanted = moves.len();
        let first = self.judge(&moves)?;
        let mut widened: Option<Decision> = None;
        for _ in 0..MAX_ROUNDS {
            let decision = widened.as_ref().unwrap_or(&first);
            if decision.passes() {
                break;
            }
            let companions = match self.ground.widen(decision, wanted)? {
                Widening::Add(companions) if companions.is_empty() => break,
                Widening::Add(companions) => companions,
                Widening::DeadEnd(companion) => return Ok(with_companion(first, companion)),
            };
            let across = companions
                .iter()
                .find(|companion| companion.crosses_a_major());
            if let Some(across) = across.filter(|_| aim != Aim::Named) {
                return Ok(with_companion(
                    first,
                    Companion::OutOfReach(across.clone().into()),
                ));
            }
            moves.retain(|known| {
                companions
                    .iter()
                    .all(|it| it.dependency != known.dependency)
            });
            moves.extend(companions);
            widened = Some(self.judge(&moves)?);
        }
        let mut decision = widened.unwrap_or(first);
        if moves[wanted..].iter().any(Move::crosses_a_major) {
            decision
                .findings
                .ask_consent(ConsentReason::TakesACompanionAcrossAMajor);
        }
        Ok(decision)
    }
}

/// Gives the first obstacle that a companion was sought for what became of that search.
fn with_companion(mut decision: Decision, companion: Companion) -> Decision {
    let call = match &companion {
        Companion::NoneFits(call, _) => Some(call.name()),
        Companion::OutOfReach(moved) => moved.module().map(|call| call.name()),
    };
    let obstacles = &mut decision.findings.obstacles;
    obstacles.sort_by(|first, second| first.place.cmp(&second.place));
    let is_inside =
        |place: &crate::engine::Place| call.as_ref().is_none_or(|call| place.is_inside(call));
    let index = obstacles
        .iter()
        .position(|it| it.place.as_ref().is_some_and(is_inside));
    obstacles[index.unwrap_or(0)].companion = Some(companion);
    decision
}
