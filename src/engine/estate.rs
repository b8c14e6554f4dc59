//! Pursues a goal in every folder of a repository, side by side.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::planner::Ceiling;
use super::together::Together;
use super::{
    Cause, Decision, Engine, Goal, ModuleDir, Note, Outcome, Place, Root, Subject, Target,
    module_majors, workers,
};
use crate::repository::Role;
use crate::sys;

/// How often folders that share a file search again, for the releases that all of them can take.
const MAX_ROUNDS: usize = 4;

type Ceilings = BTreeMap<PathBuf, Vec<Ceiling>>;

impl<'a> Engine<'a> {
    /// The outcomes are sorted by folder. Nothing is written.
    pub fn pursue(&'a self, goal: &'a Goal) -> Result<(Vec<Outcome>, Together<'a>)> {
        let dirs = self.repository.dirs.iter();
        let examples = dirs.filter(|dir| self.is_example(goal, dir));
        let together = Together::new(self, goal, examples.map(|dir| dir.dir.as_path()).collect());
        let mut outcomes = self.pursue_in_each_folder(goal, &together.examples)?;
        if goal.target == Target::WithinMajor {
            self.agree_on_shared_files(goal, &together, &mut outcomes)?;
        }
        together.agree_on_rewrites(&mut outcomes)?;
        together.block_those_held_back(&mut outcomes);
        module_majors::dependents::follow(self, &mut outcomes)?;
        self.note_pipelines_behind(goal, &mut outcomes);
        Ok((outcomes, together))
    }

    /// They are of the whole repository, so the first folder that moves tells of them.
    fn note_pipelines_behind(&self, goal: &Goal, outcomes: &mut [Outcome]) {
        let first = outcomes.iter_mut().find(|outcome| outcome.moves());
        let (Subject::Terraform(target), Some(first)) = (&goal.subject, first) else {
            return;
        };
        for behind in target.pipelines_behind(self.repository) {
            let place = Place::in_file(&behind.path, behind.line);
            first
                .decision
                .findings
                .note_at(place, Note::PipelineBehind(behind.version));
        }
    }

    fn pursue_in_each_folder(
        &self,
        goal: &Goal,
        examples: &BTreeSet<&Path>,
    ) -> Result<Vec<Outcome>> {
        let dirs = self.repository.dirs.iter();
        let (first, mut called): (Vec<&ModuleDir>, Vec<&ModuleDir>) = dirs
            .filter(|dir| self.may_use(goal, dir))
            .partition(|dir| self.moves_by_itself(goal, dir));
        let mut outcomes = self.pursue_in(&first, goal, &Ceilings::new())?;

        // A module that only blocked examples call has nobody to move with.
        let is_blocked_example = |caller| {
            examples.contains(caller)
                && outcomes
                    .iter()
                    .any(|it| it.dir == caller && it.is_blocked())
        };
        called.retain(|dir| {
            self.repository
                .graph
                .callers(&dir.dir)
                .all(is_blocked_example)
        });
        outcomes.extend(self.pursue_in(&called, goal, &Ceilings::new())?);
        outcomes.sort_by(|first, second| first.dir.cmp(&second.dir));
        Ok(outcomes)
    }

    /// An error blocks its folder.
    fn pursue_in(
        &self,
        dirs: &[&ModuleDir],
        goal: &Goal,
        ceilings: &Ceilings,
    ) -> Result<Vec<Outcome>> {
        let pursue = |dir: &&ModuleDir| {
            let ceilings = ceilings.get(&dir.dir).map_or(&[][..], Vec::as_slice);
            match Root::load(self, dir).and_then(|root| root.pursue(goal, ceilings)) {
                Err(error) if sys::interruption().is_none() => Ok(Some(Outcome::new(
                    &dir.dir,
                    Decision::blocked_by(Cause::failed(&error)),
                ))),
                outcome => outcome,
            }
        };
        let outcomes = workers::side_by_side(dirs, |dir| &dir.dir, pursue)?;
        Ok(outcomes.into_iter().flatten().collect())
    }

    /// One folder's harmful move must not cost the others their harmless ones.
    fn agree_on_shared_files(
        &self,
        goal: &Goal,
        together: &Together,
        outcomes: &mut Vec<Outcome>,
    ) -> Result<()> {
        let mut ceilings = Ceilings::new();
        for _ in 0..MAX_ROUNDS {
            let lower = together.ceilings(outcomes);
            let mut dirs: Vec<&ModuleDir> = self.repository.dirs.iter().collect();
            dirs.retain(|dir| lower.contains_key(&dir.dir));
            if dirs.is_empty() {
                break;
            }
            outcomes.retain(|outcome| !lower.contains_key(&outcome.dir));
            for (dir, more) in lower {
                ceilings.entry(dir).or_default().extend(more);
            }
            outcomes.extend(self.pursue_in(&dirs, goal, &ceilings)?);
            outcomes.sort_by(|first, second| first.dir.cmp(&second.dir));
        }
        Ok(())
    }

    /// Spares the downloads of a folder whose code or lock file tells that the goal is none of its business.
    fn may_use(&self, goal: &Goal, dir: &ModuleDir) -> bool {
        let project = dir.project(&self.repository.graph.loader, Some(self.tool()));
        if dir.role() == Role::Reusable && goal.target == Target::WithinMajor {
            return !goal.requests_in(&project).is_empty();
        }
        let may_hide_providers =
            project.lock.is_none() && project.tree.is_top_known() && !project.tree.is_complete();
        goal.concerns(&project) || may_hide_providers && !matches!(goal.subject, Subject::Module(_))
    }

    /// A module that another selected folder calls moves with that one, unless it has a lock file to move.
    fn moves_by_itself(&self, goal: &Goal, dir: &ModuleDir) -> bool {
        let graph = &self.repository.graph;
        let has_a_lock = || {
            graph
                .loader
                .folder(&dir.dir)
                .is_ok_and(|it| it.lock_path().is_some())
        };
        dir.role() == Role::Root
            || !graph
                .callers(&dir.dir)
                .any(|caller| self.is_selected(caller))
            || matches!(goal.subject, Subject::Provider(_)) && has_a_lock()
    }

    pub(super) fn is_selected(&self, dir: &Path) -> bool {
        let dirs = &self.repository.dirs;
        dirs.binary_search_by(|each| each.dir.as_path().cmp(dir))
            .is_ok()
    }

    /// Whether a folder is a root module that was never applied, and whose `init` may take the new
    /// release of the provider already. A module's move leaves such a caller no worse off.
    fn is_example(&self, goal: &Goal, dir: &ModuleDir) -> bool {
        let graph = &self.repository.graph;
        let is_called = graph.callers(&dir.dir).next().is_some();
        if !matches!(goal.subject, Subject::Provider(_)) || dir.role() != Role::Root || is_called {
            return false;
        }
        let project = dir.project(&graph.loader, Some(self.tool()));
        let module = project.module();
        let may_be_applied = project.unit.is_some()
            || project.lock.is_some()
            || module.backend_block().is_some()
            || module.folder.has_state();
        let mut requirements = project.tree.requirements.iter();
        !may_be_applied
            && requirements.all(|(address, needed)| {
                !goal.names_provider(address, project.tool)
                    || goal.target.fits(&needed.own_constraint())
            })
    }
}
