//! A shared file changes only if every folder that runs it moves, and needs the same change.

use std::collections::BTreeSet;
use std::path::Path;

use super::attempt::Attempt;
use crate::config::{LOCK_FILE, Tool};
use crate::edit::{Change, PendingEdits};
use crate::engine::Repository;
use crate::hcl::File;
use crate::report::upgrade::{Group, Obstacle, Outcome, Row};
use crate::repository::{Project, Role};
use crate::text;

pub struct Together<'a> {
    pub repository: &'a Repository,
    pub tool: Tool,
    /// Whether a project uses what moves.
    pub concerns: &'a dyn Fn(&Project) -> bool,
    /// Callers that hold no module back when they are blocked.
    pub examples: BTreeSet<&'a Path>,
}

/// The edits of the folders that share files, as one.
pub(super) struct Move {
    pub pending: PendingEdits,
    /// Indexes of the attempts.
    pub members: BTreeSet<usize>,
}

impl Together<'_> {
    /// Blocks each move that would leave another folder behind. That may leave more behind.
    pub(super) fn block_those_held_back(&self, attempts: &mut [Attempt]) {
        loop {
            let obstacles_of = |attempt: &Attempt| -> Vec<Obstacle> {
                let changes = attempt.pending.changes();
                changes
                    .flat_map(|change| self.held_back_by(attempts, change))
                    .collect()
            };
            // All of a round see the same attempts, so each names the first cause, not an effect.
            let all: Vec<Vec<Obstacle>> = attempts.iter().map(obstacles_of).collect();
            if all.iter().all(Vec::is_empty) {
                return;
            }
            for (attempt, obstacles) in attempts.iter_mut().zip(all) {
                if !obstacles.is_empty() {
                    *attempt = Row::blocked(&attempt.row.dir, obstacles).into();
                }
            }
        }
    }

    fn held_back_by(&self, attempts: &[Attempt], change: &Change) -> Vec<Obstacle> {
        let path = change.path();
        if path.ends_with(LOCK_FILE) {
            return Vec::new();
        }
        let shared = text::folder(path.parent().unwrap_or(path));
        let mut obstacles = Vec::new();
        for dir in self.repository.graph.affected_by(path) {
            let attempt = attempts.iter().find(|attempt| attempt.row.dir == dir);
            let (state, step) = match attempt.map(|attempt| (&attempt.row.outcome, attempt)) {
                Some((Outcome::Blocked(_), _)) if self.examples.contains(dir) => continue,
                Some((Outcome::Blocked(_), _)) => ("is blocked", "clear its obstacles first"),
                Some((_, other)) if other.pending.changes().any(|it| is_same(it, change)) => {
                    continue;
                }
                Some((Outcome::AlreadyThere(_), _)) => {
                    ("is already there", "change it by hand, to suit both")
                }
                Some(_) => (
                    "needs another change there",
                    "bring both to the same major first",
                ),
                None if self.stays_behind(dir) => ("is not among the paths", "name it too"),
                None => continue,
            };
            let other = text::folder(dir);
            let reason =
                format!("code in {shared} must change, and {other}, which also runs it, {state}");
            obstacles.push(Obstacle::new(Group::Other, reason).with_step(step));
        }
        obstacles
    }

    /// For a folder that made no attempt: whether somebody runs it with what moves.
    fn stays_behind(&self, dir: &Path) -> bool {
        let graph = &self.repository.graph;
        if self
            .repository
            .dirs
            .iter()
            .any(|selected| selected.dir == dir)
        {
            return false;
        }
        let is_run =
            graph.callers(dir).next().is_none() || graph.role_reason(dir).role() == Role::Root;
        is_run && (self.concerns)(&graph.project(&graph.loader, dir, self.tool))
    }

    pub(super) fn moves(&self, attempts: &[Attempt]) -> Vec<Move> {
        let merge = |members: BTreeSet<usize>| {
            let mut pending = PendingEdits::in_graph(&self.repository.graph);
            for dir in &self.examples {
                pending.allow_moving(dir);
            }
            for &index in &members {
                pending.allow_moving(&attempts[index].row.dir);
                for change in attempts[index].pending.changes() {
                    let before = change.before.clone().unwrap_or_default();
                    let before = File::unparsed(change.path(), before);
                    pending.replace_file(&before, change.after.clone());
                    // The links to a file show its new text too.
                    let loader = &attempts[index].pending.loader;
                    for dir in self.repository.graph.affected_by(change.path()) {
                        for link in loader
                            .edited_files_in(dir)
                            .filter(|it| it.path.is_symlink())
                        {
                            pending.loader.assume(link.clone());
                        }
                    }
                }
            }
            Move { pending, members }
        };
        sharing_files(attempts).into_iter().map(merge).collect()
    }
}

fn is_same(first: &Change, second: &Change) -> bool {
    first.path() == second.path() && first.after.bytes == second.after.bytes
}

/// The indexes of the attempts that change anything, in groups that have no file in common.
fn sharing_files(attempts: &[Attempt]) -> Vec<BTreeSet<usize>> {
    let mut groups: Vec<(BTreeSet<&Path>, BTreeSet<usize>)> = Vec::new();
    for (index, attempt) in attempts.iter().enumerate() {
        let own_paths: BTreeSet<&Path> = attempt.pending.changes().map(Change::path).collect();
        if own_paths.is_empty() {
            continue;
        }
        let mut paths = own_paths.clone();
        let mut members = BTreeSet::from([index]);
        for (more_paths, more) in groups.extract_if(.., |(known, _)| !known.is_disjoint(&own_paths))
        {
            paths.extend(more_paths);
            members.extend(more);
        }
        groups.push((paths, members));
    }
    groups.into_iter().map(|(_, members)| members).collect()
}
