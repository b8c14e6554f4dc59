//! The cures that need no search, as a diagnosis or the user has chosen the release.

use anyhow::Result;

use super::fault::Blame;
use super::tried::Tried;
use super::{BrokenRoot, Conclusion, Cure, Fault, FaultKind, PlanProof, Suspect};
use crate::analysis::pin::RootProvider;
use crate::config::ProviderAddress;
use crate::engine::{Cause, ConsentReason, Move, Pin, Rewriting, Root};
use crate::version::{Constraint, Release, Version, next_breaking};

pub fn rest_of_its_major(version: &Version) -> Constraint {
    Constraint::at_least(version).and(&Constraint::below(&next_breaking(version)))
}

impl BrokenRoot<'_> {
    /// The move of a provider that is to be selected afresh, under a new pin if one is given. It goes
    /// to what ran before, or else stays in its major, as far as the constraints allow.
    pub fn reselection(&self, suspect: &Suspect, pin: Option<&Constraint>) -> Result<Option<Move>> {
        let root = self.root;
        let in_use = &suspect.in_use.version;
        let Some(address) = suspect.provider() else {
            return Ok(None);
        };
        let range = pin.unwrap_or(&suspect.own).and(&suspect.limit);
        let later = rest_of_its_major(in_use).and(&Constraint::other_than(in_use));
        let mut preferred = Vec::from_iter(suspect.recent().map(Constraint::exactly));
        preferred.extend([later, Constraint::default()]);
        for part in preferred {
            if let Some(offer) =
                root.engine
                    .releases
                    .offer(&root.project, address, &range.and(&part))?
            {
                let pin = pin.map_or(Pin::Stays, |pin| Pin::Becomes(pin.clone()));
                return Ok(Some(Move::of_provider(
                    address,
                    Some(in_use),
                    &offer.version,
                    pin,
                )));
            }
        }
        Ok(None)
    }

    /// `None` if `init` or `validate` fails on the release, which is for the next cure to deal with.
    pub fn judge_reselection(&self, suspect: &Suspect, moved: Move) -> Result<Option<Conclusion>> {
        let mut rewriting = suspect.rewriting_for(&moved.to.version);
        let mut moves = vec![moved];
        for other in self.other_providers_behind(suspect.provider())? {
            if other.crosses_a_major() && !other.goes_down() {
                rewriting = Rewriting::Code;
            }
            moves.push(other);
        }
        let mut decision = self.judge(&moves, rewriting)?;
        let tried = Tried::without_a_plan(self, &decision, Some(suspect));
        let is_installed = decision
            .tried
            .take()
            .is_some_and(|set_up| set_up.is_ready());
        let is_rejected = |fault: &Fault| {
            fault.blame == Blame::Suspect && matches!(fault.kind, FaultKind::Invalid(_))
        };
        let mut obstacles = decision.findings.obstacles.clone();
        let strands_the_state = obstacles
            .iter()
            .any(|it| matches!(it.cause, Cause::State(..)));
        if !strands_the_state && (!is_installed || tried.faults.iter().any(is_rejected)) {
            return Ok(None);
        }
        obstacles.retain(|obstacle| !matches!(obstacle.cause, Cause::Invalid(_)));
        if !obstacles.is_empty() {
            return Ok(Some(Conclusion::Blocked(obstacles)));
        }
        Ok(Some(Conclusion::Cure(Box::new(Cure {
            decision,
            plan: PlanProof::Pending,
            evidence: Vec::new(),
            rewriting,
        }))))
    }

    /// No `init` passes until each of these has moved too.
    fn other_providers_behind(&self, besides: Option<&ProviderAddress>) -> Result<Vec<Move>> {
        let root = self.root;
        let mut moves = Vec::new();
        for provider in RootProvider::all(&root.project, &root.dir.policy) {
            let wanted = provider.requirement.constraint();
            let is_behind = provider
                .locked()
                .is_some_and(|locked| !wanted.allows(locked));
            if is_behind
                && Some(provider.address) != besides
                && let Some(suspect) = Suspect::of_provider(root, provider.address)?
            {
                let range = wanted.and(&suspect.limit);
                let offer = root
                    .engine
                    .releases
                    .offer(&root.project, provider.address, &range)?;
                let to = |offer: Release| {
                    Move::of_provider(
                        provider.address,
                        provider.locked(),
                        &offer.version,
                        Pin::Stays,
                    )
                };
                moves.extend(offer.map(to));
            }
        }
        Ok(moves)
    }

    /// Keeps the release in use, and rewrites the code for it as `upgrade` would have. `None` if
    /// there is nothing to rewrite, or the result fails a check.
    pub fn rewrite_for(&self, suspect: &Suspect) -> Result<Option<Cure>> {
        let root = self.root;
        let mut moves = suspect.moves_to(&suspect.in_use, &Pin::GivesWay);
        let earlier = self.release_below_that_ran(suspect)?;
        for moved in &mut moves {
            moved.from = earlier.clone().or(moved.from.take());
        }
        let mut decision = match earlier {
            _ if suspect.provider().is_some() => root.judge(&moves)?,
            // A module's rewrites come from both releases' code, so the move is made over again.
            Some(earlier) => {
                let pin = Pin::Becomes(Constraint::exactly(&earlier.version));
                let back = self.judge(&suspect.moves_to(&earlier, &pin), Rewriting::Versions)?;
                for moved in moves.iter_mut().filter(|_| !suspect.own.is_open()) {
                    moved.pin = Pin::Becomes(suspect.own.clone());
                }
                Root::load_with(root.engine, root.dir, back.edits)?.judge(&moves)?
            }
            None => return Ok(None),
        };
        decision.tried = None;
        let rewrites_code = decision
            .findings
            .consent_for
            .contains(&ConsentReason::RewritesCode);
        if !decision.passes() || !rewrites_code {
            return Ok(None);
        }
        Ok(Some(Cure {
            decision,
            plan: PlanProof::Pending,
            evidence: Vec::new(),
            rewriting: Rewriting::OlderCode,
        }))
    }

    fn release_below_that_ran(&self, suspect: &Suspect) -> Result<Option<Release>> {
        let root = self.root;
        let Some(earlier) = suspect
            .recent()
            .filter(|recent| **recent < suspect.in_use.version)
        else {
            return Ok(None);
        };
        let range = Constraint::exactly(earlier);
        root.engine
            .releases
            .newest_within(&root.project, suspect.dependency(), &range)
    }
}
