//! Judges one folder's moves as they are written, and as `upgrade` would have finished them.

use anyhow::{Result, bail};

use super::moves::own_constraints;
use super::take_back::TakeBack;
use super::terraform::Demands;
use super::{Addendum, Base, Purpose, Reached};
use crate::config::module_lock::{Staleness, UNIT_SOURCE};
use crate::edit::PendingEdits;
use crate::engine::module_lock::{Fault, Problem};
use crate::engine::{
    Cause, Checking, ConsentReason, Decision, Dependency, Engine, InUse, Move, Obstacle, Pin,
    Proof, Rewriting, Root,
};
use crate::repository::ModuleRequest;
use crate::version::{Constraint, next_breaking};

pub(super) struct Judge<'a> {
    pub engine: &'a Engine<'a>,
    pub base: &'a Base,
    pub reached: &'a Reached<'a>,
}

fn lacks_the_plan_from_before(decision: &Decision) -> bool {
    let plan = decision.findings.plan.as_ref();
    let comparison = plan.and_then(|verdict| verdict.comparison());
    comparison.is_some_and(|it| it.lacks_before && !it.difference.changes.is_empty())
}

impl Judge<'_> {
    /// `None` if what changed comes to no move.
    pub fn review(&self, purpose: Purpose) -> Result<Option<(Decision, Addendum)>> {
        let Reached { dir, old, new, .. } = self.reached;
        if let Some(fault) = self.reached.new_fault() {
            bail!(fault);
        }
        let mut moves = Vec::from_iter(self.reached.move_of_terraform().cloned());
        for dependency in &self.reached.changed {
            moves.extend(
                self.reached
                    .sides()
                    .move_of(dependency, self.engine.releases)?,
            );
        }
        if moves.is_empty() {
            return Ok(None);
        }
        let (engine, base) = (self.engine, self.base);
        let take_back = TakeBack {
            engine,
            dir,
            base,
            old,
            moves: &moves,
        };
        if let Some(edits) = take_back.edits(new) {
            let judged = self.judge_against(edits, &moves, purpose)?;
            if !lacks_the_plan_from_before(&judged.0) {
                return Ok(Some(judged));
            }
            tracing::debug!(
                "the code does not plan on the old releases, so it was changed for the new"
            );
        }
        let (decision, mut addendum) = self.judge_against(base.edits.clone(), &moves, purpose)?;
        addendum.counts_other_edits = !decision.findings.changes().is_empty();
        Ok(Some((decision, addendum)))
    }

    /// `before` makes the work tree into the code from before the moves.
    fn judge_against(
        &self,
        before: PendingEdits,
        moves: &[Move],
        purpose: Purpose,
    ) -> Result<(Decision, Addendum)> {
        let root = Root::load_with(self.engine, self.reached.dir, before)?;
        let mut written = self.judge(&root, moves, Rewriting::Nothing)?;
        let is_proved = written.passes() && written.findings.proof == Some(Proof::SamePlan);
        // Without a real plan, only the rewriters can tell of a changed default or a new address.
        let may_need_more = |moved: &Move| moved.provider().is_none() || moved.crosses_a_major();
        let needs_code = !is_proved && moves.iter().any(may_need_more);
        let stale_locks = self.stale_locks(moves);
        let mut addendum = Addendum::default();
        if !needs_code && stale_locks.is_empty() || lacks_the_plan_from_before(&written) {
            written.findings.obstacles.extend(stale_locks);
            return Ok((written, addendum));
        }

        let rewriting = if needs_code {
            Rewriting::Code
        } else {
            Rewriting::Versions
        };
        let fixed = self.judge_with_companions(&root, moves, rewriting)?;
        if purpose == Purpose::Fix {
            return Ok((fixed, addendum));
        }
        written.findings.obstacles.extend(stale_locks);
        let consent_for = &fixed.findings.consent_for;
        let lacks_code = consent_for.contains(&ConsentReason::RewritesCode);
        if fixed.passes() && (lacks_code || !written.passes()) {
            addendum.files_to_fix = fixed.changed_files();
        }
        if written.passes() {
            // What the rewriters have found holds for the code as it is, too.
            written.findings.obstacles = fixed.findings.obstacles;
            if !lacks_code {
                written.findings.remarks = fixed.findings.remarks;
            }
        }
        Ok((written, addendum))
    }

    fn judge(&self, root: &Root, moves: &[Move], rewriting: Rewriting) -> Result<Decision> {
        let work_tree = PendingEdits::in_graph(&self.engine.repository.graph);
        let mut decision = root.judge_from(work_tree, moves, rewriting, Checking::All)?;
        decision.tried = None;
        // What is written already needs no consent.
        if !decision.changes_files() {
            decision.findings.consent_for.clear();
        }
        Ok(decision)
    }

    /// A bot moves a module, and leaves the provider that its new release needs.
    fn judge_with_companions(
        &self,
        root: &Root,
        moves: &[Move],
        rewriting: Rewriting,
    ) -> Result<Decision> {
        let alone = self.judge(root, moves, rewriting)?;
        let mut companions: Vec<Move> = Vec::new();
        for obstacle in &alone.findings.obstacles {
            let companion = self.companion_for(obstacle)?;
            let is_new = |it: &Move| {
                companions
                    .iter()
                    .all(|known| known.dependency != it.dependency)
            };
            companions.extend(companion.filter(is_new));
        }
        if companions.is_empty() {
            return Ok(alone);
        }
        let mut together = self.judge(root, &[moves, &companions].concat(), Rewriting::Code)?;
        if companions.iter().any(Move::crosses_a_major) {
            let reason = ConsentReason::TakesACompanionAcrossAMajor;
            together.findings.ask_consent(reason);
        }
        Ok(together)
    }

    /// To the newest release of the first major that will do.
    fn companion_for(&self, obstacle: &Obstacle) -> Result<Option<Move>> {
        let Cause::Needs {
            provider,
            range,
            in_use: Some(InUse::Locked(locked)),
            ..
        } = &obstacle.cause
        else {
            return Ok(None);
        };
        let Some(lowest) = range.lowest().filter(|lowest| lowest > locked) else {
            return Ok(None);
        };
        let project = &self.reached.new;
        let allowed = self
            .reached
            .dir
            .policy
            .provider(provider, project.tool)
            .allowed();
        let mut range = range
            .and(&Constraint::below(&next_breaking(&lowest)))
            .and(&allowed);
        let own = Constraint::all_of(own_constraints(project, provider));
        if own.overlaps(&range) {
            range = range.and(&own);
        }
        let offer = self.engine.releases.offer(project, provider, &range)?;
        Ok(offer.map(|it| Move::of_provider(provider, Some(locked), &it.version, Pin::GivesWay)))
    }

    /// The lock entries and version files that the branch has left behind. The trial runs on the new releases all the same.
    fn stale_locks(&self, moves: &[Move]) -> Vec<Obstacle> {
        let project = &self.reached.new;
        let mut causes = Vec::new();
        for moved in moves {
            let Dependency::Provider(address) = &moved.dependency else {
                continue;
            };
            let locked = project.locked(address).map(|locked| &locked.version);
            if let Some(locked) = locked.filter(|locked| **locked != moved.to.version) {
                causes.push(Cause::Needs {
                    provider: address.clone(),
                    range: Constraint::all_of(own_constraints(project, address)),
                    asked_by: "the code".into(),
                    in_use: Some(InUse::Locked(locked.clone())),
                });
            }
        }
        for key in self.unlocked_calls() {
            let lock = project.readable_module_lock();
            let locked = lock.and_then(|lock| lock.entries.get(&key)).cloned();
            let fault = Fault::Unlocked { locked };
            let problem = Box::new(Problem { key, fault });
            causes.push(Cause::ModuleLock(project.dir().into(), problem));
        }
        let mut obstacles: Vec<Obstacle> = causes.into_iter().map(Obstacle::from).collect();
        if let Some(target) = self.reached.new_terraform() {
            let demands = Demands::of(&self.engine.repository.graph.loader, project);
            obstacles.extend(demands.left_behind(target));
        }
        obstacles
    }

    fn unlocked_calls(&self) -> Vec<String> {
        let project = &self.reached.new;
        let Some(lock) = project.readable_module_lock() else {
            return Vec::new();
        };
        let mut keys = Vec::new();
        let of_the_unit = project
            .unit
            .as_deref()
            .and_then(ModuleRequest::of_only_source);
        if of_the_unit.is_some_and(|request| project.locked_module(&request).is_none()) {
            keys.push(UNIT_SOURCE.into());
        }
        for staleness in lock.staleness(&project.tree) {
            if let Staleness::Unlocked(own) = staleness {
                keys.push(own.key);
            }
        }
        keys
    }
}
