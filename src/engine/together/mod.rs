//! Folders that share a file move together: after all edits, each must run the very code that its trial ran.

mod merge;
mod rewrites;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

pub(super) use self::merge::merged;
use super::planner::Ceiling;
use super::{Cause, Engine, Goal, Move, Obstacle, Outcome, Standing, Subject};
use crate::edit::{Change, PendingEdits};
use crate::repository::Role;
use crate::version::Constraint;

pub struct Together<'a> {
    engine: &'a Engine<'a>,
    goal: &'a Goal,
    /// Callers that hold no module back when they are blocked.
    pub(super) examples: BTreeSet<&'a Path>,
}

/// The edits of the folders that share files, as one.
pub struct Group {
    pub edits: PendingEdits,
    /// Indexes of the outcomes.
    pub members: BTreeSet<usize>,
}

/// One new text of a file, and the outcomes that want it.
struct Variant<'a> {
    change: &'a Change,
    members: Vec<usize>,
}

/// An outcome changes a file, and another folder that runs the file does not go along.
struct Conflict {
    member: usize,
    file: PathBuf,
    other: PathBuf,
    standing: Standing,
}

impl Conflict {
    fn obstacle(&self) -> Obstacle {
        let (file, other) = (self.file.clone(), self.other.clone());
        Cause::Shared {
            file,
            other,
            standing: self.standing,
        }
        .into()
    }
}

/// By the file that is written.
fn variants(outcomes: &[Outcome]) -> BTreeMap<&Path, Vec<Variant<'_>>> {
    let mut by_file: BTreeMap<&Path, Vec<Variant>> = BTreeMap::new();
    for (index, outcome) in outcomes.iter().enumerate().filter(|(_, it)| it.moves()) {
        for change in outcome.decision.edits.changes() {
            let known = by_file.entry(&change.target).or_default();
            match known
                .iter_mut()
                .find(|it| it.change.after.bytes == change.after.bytes)
            {
                Some(variant) => variant.members.push(index),
                None => known.push(Variant {
                    change,
                    members: vec![index],
                }),
            }
        }
    }
    by_file
}

fn outcome_of<'o>(outcomes: &'o [Outcome], dir: &Path) -> Option<&'o Outcome> {
    let index = outcomes.binary_search_by(|it| it.dir.as_path().cmp(dir));
    Some(&outcomes[index.ok()?])
}

impl<'a> Together<'a> {
    pub fn new(engine: &'a Engine<'a>, goal: &'a Goal, examples: BTreeSet<&'a Path>) -> Self {
        Self {
            engine,
            goal,
            examples,
        }
    }

    /// Blocks each move that would leave another folder behind. That may leave more behind.
    pub fn block_those_held_back(&self, outcomes: &mut [Outcome]) {
        // All of a round see the same outcomes, so each names the first cause, not an effect.
        loop {
            let conflicts = self.conflicts(outcomes);
            if conflicts.is_empty() && !self.block_on_version_files(outcomes) {
                return;
            }
            for conflict in conflicts {
                outcomes[conflict.member].block(vec![conflict.obstacle()]);
            }
        }
    }

    /// A version manager's file reaches folders that the graph knows nothing of.
    fn block_on_version_files(&self, outcomes: &mut [Outcome]) -> bool {
        let Subject::Terraform(target) = &self.goal.subject else {
            return false;
        };
        let has_blocked = target.block_those_held_back(self.engine.repository, outcomes);
        has_blocked.unwrap_or_else(|error| {
            for outcome in outcomes.iter_mut().filter(|outcome| outcome.moves()) {
                outcome.block(vec![Cause::failed(&error).into()]);
            }
            false
        })
    }

    /// For each folder that goes further in a shared file than another, how far that other one goes.
    pub(super) fn ceilings(&self, outcomes: &[Outcome]) -> BTreeMap<PathBuf, Vec<Ceiling>> {
        let mut ceilings: BTreeMap<PathBuf, Vec<Ceiling>> = BTreeMap::new();
        for conflict in self.conflicts(outcomes) {
            let outcome = &outcomes[conflict.member];
            let other = outcome_of(outcomes, &conflict.other).filter(|other| other.moves());
            let others_moves = other.map_or(&[][..], |other| &other.decision.moves);
            for moved in outcome.decision.moves_that_edit(&conflict.file) {
                let Some(limit) = limit_by(others_moves, moved) else {
                    continue;
                };
                let known = ceilings.entry(outcome.dir.clone()).or_default();
                if !known
                    .iter()
                    .any(|it| it.moved.dependency == moved.dependency && it.limit == limit)
                {
                    known.push(Ceiling {
                        moved: moved.clone(),
                        limit,
                        obstacle: conflict.obstacle(),
                    });
                }
            }
        }
        ceilings
    }

    fn conflicts(&self, outcomes: &[Outcome]) -> Vec<Conflict> {
        let mut conflicts = Vec::new();
        for (file, variants) in variants(outcomes) {
            let mut readers = self.engine.repository.graph.affected_by(file);
            let editors = variants.iter().flat_map(|variant| &variant.members);
            readers.extend(editors.map(|index| outcomes[*index].dir.as_path()));
            for other in readers {
                let outcome = outcome_of(outcomes, other);
                let Some(standing) = self.standing_of(other, outcome) else {
                    continue;
                };
                let own_edits = outcome.filter(|it| it.moves()).map(|it| &it.decision.edits);
                for variant in variants
                    .iter()
                    .filter(|it| self.disturbs(it.change, other, own_edits))
                {
                    conflicts.extend(variant.members.iter().map(|&member| Conflict {
                        member,
                        file: file.into(),
                        other: other.into(),
                        standing,
                    }));
                }
            }
        }
        conflicts
    }

    /// `None` if the folder holds no other back.
    fn standing_of(&self, dir: &Path, outcome: Option<&Outcome>) -> Option<Standing> {
        match outcome {
            Some(outcome) if outcome.is_blocked() => {
                (!self.examples.contains(dir)).then_some(Standing::Blocked)
            }
            Some(outcome) if outcome.moves() => Some(Standing::NeedsAnotherChange),
            Some(_) => Some(Standing::AlreadyThere),
            None => self.stays_behind(dir).then_some(Standing::NotNamed),
        }
    }

    /// For a folder that has no outcome: whether somebody runs it with what moves.
    fn stays_behind(&self, dir: &Path) -> bool {
        let graph = &self.engine.repository.graph;
        if self.engine.is_selected(dir) {
            return false;
        }
        let is_run =
            graph.callers(dir).next().is_none() || graph.role_reason(dir).role() == Role::Root;
        is_run
            && self
                .goal
                .concerns(&graph.project(&graph.loader, dir, self.engine.tool()))
    }

    /// Whether a folder would run other code with a change than with its own edits alone. Many units
    /// can read one file of versions, and each only its own line.
    fn disturbs(&self, change: &Change, dir: &Path, own_edits: Option<&PendingEdits>) -> bool {
        let own_change = own_edits.and_then(|edits| edits.change_of(&change.target));
        if own_change.is_some_and(|own| own.after.bytes == change.after.bytes) {
            return false;
        }
        let Some(both) = merged(own_change.into_iter().chain([change])) else {
            return true;
        };
        let graph = &self.engine.repository.graph;
        let own = own_edits
            .cloned()
            .unwrap_or_else(|| PendingEdits::in_graph(graph));
        let mut with_change = own.clone();
        with_change.replace_file(&both.before, both.after);
        self.code_of(dir, &own) != self.code_of(dir, &with_change)
    }

    /// All that decides what Terraform runs in a folder.
    fn code_of(&self, dir: &Path, edits: &PendingEdits) -> Vec<Vec<u8>> {
        let project = self
            .engine
            .repository
            .graph
            .project(&edits.loader, dir, self.engine.tool());
        let nodes = project.tree.nodes.iter().filter(|node| !node.is_downloaded);
        let files = nodes.flat_map(|node| &node.module.files);
        let files = files.chain(project.lock.iter().map(|lock| &lock.file));
        let mut code: Vec<Vec<u8>> = files.map(|file| file.bytes.clone()).collect();
        let requests = project.module_requests();
        code.extend(
            requests
                .iter()
                .map(|request| request.source.with_secrets().into()),
        );
        code
    }

    /// The outcomes that move, in groups that have no file in common.
    pub fn groups(&self, outcomes: &[Outcome]) -> Vec<Group> {
        let mut groups: Vec<(BTreeSet<usize>, Vec<Vec<&Change>>)> = Vec::new();
        for variants in variants(outcomes).into_values() {
            let editors: BTreeSet<usize> =
                variants.iter().flat_map(|it| it.members.clone()).collect();
            let mut members = editors.clone();
            let mut files = vec![variants.iter().map(|variant| variant.change).collect()];
            for (more_members, more_files) in
                groups.extract_if(.., |(known, _)| !known.is_disjoint(&editors))
            {
                members.extend(more_members);
                files.extend(more_files);
            }
            groups.push((members, files));
        }
        groups.sort_by(|first, second| first.0.cmp(&second.0));

        let group = |(members, files): (BTreeSet<usize>, Vec<Vec<&Change>>)| {
            let mut edits = PendingEdits::in_graph(&self.engine.repository.graph);
            let dirs = members.iter().map(|index| outcomes[*index].dir.as_path());
            for dir in dirs.chain(self.examples.iter().copied()) {
                edits.allow_moving(dir);
            }
            for changes in files {
                let all = merged(changes).expect("folders whose changes clash are blocked");
                edits.replace_file(&all.before, all.after);
            }
            Group { edits, members }
        };
        groups.into_iter().map(group).collect()
    }
}

/// How far a move may go if it is to go no further than another folder's. `None` if that goes as far.
fn limit_by(others_moves: &[Move], moved: &Move) -> Option<Constraint> {
    let from = moved.old_version()?;
    let is_alike = |other: &&Move| other.dependency.name() == moved.dependency.name();
    let furthest = others_moves
        .iter()
        .filter(is_alike)
        .map(|other| &other.to.version)
        .min();
    let limit = furthest.unwrap_or(from);
    (*limit < moved.to.version).then(|| Constraint::at_most(limit))
}
