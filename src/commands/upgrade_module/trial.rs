//! Works out one folder's move, and has Terraform try it. Nothing is written.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Mover;
use super::obstacles::Review;
use super::step::{Choice, Chooser, Step};
use crate::commands::upgrade::Attempt;
use crate::edit::{Fix, FixOutcome, PendingEdits};
use crate::engine::ModuleDir;
use crate::report::upgrade::{Group, Obstacle, Proof, Remark, Row};
use crate::repository::Project;
use crate::terraform::ModuleTrial;
use crate::text;

/// What one folder's move comes up against, and what its user should know.
#[derive(Default)]
pub(super) struct Verdict {
    pub obstacles: Vec<Obstacle>,
    pub notes: Vec<String>,
}

impl Verdict {
    pub fn block(&mut self, group: Group, reason: String) {
        self.obstacles.push(Obstacle::new(group, reason));
    }
}

impl Mover<'_> {
    pub(super) fn attempt(&self, dir: &ModuleDir) -> Result<Attempt> {
        let project = self.project(dir);
        let mut verdict = Verdict::default();
        let mut steps = Vec::new();
        let mut reasons_to_stay = BTreeSet::new();
        for choice in self.choices(dir, &project)? {
            match choice {
                Choice::Move(step) => steps.push(*step),
                Choice::Stay(why) => _ = reasons_to_stay.insert(why),
                Choice::Blocked(obstacle) => verdict.obstacles.push(obstacle),
            }
        }
        if steps.is_empty() && verdict.obstacles.is_empty() {
            let why = Vec::from_iter(reasons_to_stay).join("; ");
            tracing::debug!(dir = %dir.dir.display(), why, "stays");
            return Ok(Row::already_there(&dir.dir, why).into());
        }

        let pending = self.edits(dir, &steps, &mut verdict)?;
        if pending.changes().next().is_some() {
            self.try_out(dir, &project, &steps, &pending, &mut verdict)?;
        }
        if !verdict.obstacles.is_empty() {
            return Ok(Row::blocked(&dir.dir, verdict.obstacles).into());
        }
        let mut attempt = Attempt::from(moved_row(dir, &steps, &pending, verdict.notes));
        attempt.pending = pending;
        Ok(attempt)
    }

    fn choices<'p>(&self, dir: &ModuleDir, project: &'p Project) -> Result<Vec<Choice<'p>>> {
        let mut choices = Vec::new();
        for request in self.requests_in(project) {
            let terms = dir.policy.module(request.source, project.tool);
            // A denied source is not even asked for its releases.
            if let Some(deny) = terms.denial() {
                let reason = format!(
                    "the policy denies {} ({})",
                    request.source.name(),
                    deny.origin
                );
                choices.push(Choice::Blocked(Obstacle::new(Group::Constraints, reason)));
                continue;
            }
            let releases = self.releases(project, request.source)?;
            let chooser = Chooser {
                project,
                request,
                terms,
                target: &self.target,
                releases: &releases,
            };
            choices.push(chooser.choose()?);
        }
        Ok(choices)
    }

    fn edits(
        &self,
        dir: &ModuleDir,
        steps: &[Step],
        verdict: &mut Verdict,
    ) -> Result<PendingEdits> {
        let mut pending = PendingEdits::in_graph(&self.repository.graph);
        pending.allow_moving(&dir.dir);
        let fixes: Vec<&Fix> = steps.iter().map(|step| &step.fix).collect();
        for (step, outcome) in steps.iter().zip(pending.apply_harmless(&fixes)) {
            let name = step.request.name();
            if let FixOutcome::Declined(reason) = outcome {
                verdict.block(Group::Other, format!("{name} cannot be edited: {reason}"));
            }
            let path = step.fix.edits[0].path();
            if let Some(submodule) = path
                .parent()
                .and_then(|dir| self.repository.unnamed_submodule_of(dir))
            {
                let submodule = text::path(submodule);
                let reason = format!(
                    "{name} is in the git submodule {submodule}, which is edited only if it is named"
                );
                verdict.block(Group::Other, reason);
            }
        }
        Ok(pending)
    }

    fn try_out(
        &self,
        dir: &ModuleDir,
        project: &Project,
        steps: &[Step],
        pending: &PendingEdits,
        verdict: &mut Verdict,
    ) -> Result<()> {
        let mut edited = dir.project(&pending.loader, Some(project.tool));
        // It holds the files of a unit's new source for as long as the trial runs.
        let mut _fetched = None;
        if let Some(step) = steps.iter().find(|step| step.request.call.is_none()) {
            let Some((fetched, unit)) = self.fetch_unit(&edited, step, verdict)? else {
                return Ok(());
            };
            _fetched = Some(fetched);
            edited = unit;
        }
        let calls = steps.iter().filter_map(|step| step.request.call);
        let keys: Vec<String> = calls.map(|call| call.key()).collect();
        match self.trials.try_module(&edited, &keys, &[])? {
            ModuleTrial::Unavailable(message) => verdict.block(Group::Other, message),
            ModuleTrial::Ran {
                copy,
                errors,
                announced,
            } => {
                let review = Review {
                    before: project,
                    after: &copy.project().with_announced(&announced),
                    policy: &dir.policy,
                    pending,
                    copy: &copy,
                };
                review.add_to(verdict, &errors);
            }
        }
        Ok(())
    }
}

fn moved_row(
    dir: &ModuleDir,
    steps: &[Step],
    pending: &PendingEdits,
    mut notes: Vec<String>,
) -> Row {
    let from: BTreeSet<String> = steps.iter().map(|step| step.from.to_string()).collect();
    let to: BTreeSet<String> = steps.iter().map(|step| step.to.to_string()).collect();
    let mut row = Row::moved(&dir.dir, Some(text::list(from)), text::list(to));
    row.files = pending
        .changes()
        .map(|change| change.path().into())
        .collect();
    row.proof = Some(Proof::Validated);
    notes.extend(steps.iter().filter_map(|step| step.note.clone()));
    notes.dedup();
    row.notes
        .extend(notes.into_iter().map(|text| Remark { place: None, text }));
    row
}
