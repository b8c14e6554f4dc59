//! The work tree with only its moves taken back, so that other edits are on both sides and cancel out.
//!
//! A version may be written in a call, a local, a `generate` block or a data file. So each changed line
//! is tried with its old text, and stays so if the folder then asks for more of what it asked for before.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::base::{Base, assume};
use super::moves::{own_constraints, own_request};
use super::terraform;
use crate::config::module_lock::ModuleLock;
use crate::edit::PendingEdits;
use crate::engine::{Dependency, Engine, ModuleDir, Move};
use crate::hcl::read_bytes;
use crate::repository::Project;

/// In a longer run of changed lines, pairing each with its old one would take too long.
const MAX_PAIRED_LINES: usize = 200;

/// One thing that the code says of the move with this index.
type Demand = (usize, String);

pub(super) struct TakeBack<'a> {
    pub engine: &'a Engine<'a>,
    pub dir: &'a ModuleDir,
    pub base: &'a Base,
    pub old: &'a Project,
    pub moves: &'a [Move],
}

/// The user's files that a folder's versions may come from.
pub(super) fn files_of(project: &Project) -> BTreeSet<PathBuf> {
    let own_nodes = project.tree.nodes.iter().filter(|node| !node.is_downloaded);
    let files = own_nodes.flat_map(|node| &node.module.files);
    // The text of a Stack's files is generated from the user's.
    let written = files.map(|file| file.generated_at.as_ref().map_or(file, |at| &at.file));
    let read = project.unit.iter().flat_map(|unit| &unit.read_files);
    let paths = written.map(|file| &file.path).chain(read).cloned();
    paths
        .chain(project.module().folder.variable_files())
        .collect()
}

impl TakeBack<'_> {
    /// `None` if the moves cannot be told from the other edits.
    pub fn edits(&self, new: &Project) -> Option<PendingEdits> {
        let mut edits = PendingEdits::in_graph(&self.engine.repository.graph);
        for lock in [new.lock_path(), ModuleLock::path_in(new.lock_dir())] {
            if let Some((path, text)) = self.base.old_text(&lock) {
                assume(&mut edits, path, text.into());
            }
        }
        let mut distance = self.distance(new);
        for file in files_of(new) {
            if let Some((path, text)) = self.base.old_text(&file).filter(|_| distance > 0) {
                distance = self.take_back_lines(&mut edits, path, text, distance);
            }
        }
        (distance == 0).then_some(edits)
    }

    fn demands(&self, project: &Project) -> BTreeSet<Demand> {
        let mut demands = BTreeSet::new();
        for (index, moved) in self.moves.iter().enumerate() {
            let mut add = |text: String| demands.insert((index, text));
            match &moved.dependency {
                Dependency::Terraform(_) => {
                    for written in terraform::own_constraints(project) {
                        let file = written.location.file.path.display();
                        add(format!("{} in {file}", written.constraint));
                    }
                }
                Dependency::Module(call) => {
                    let request = own_request(project, call);
                    add(format!(
                        "{:?}",
                        request.as_ref().map(|it| it.source.with_secrets())
                    ));
                    add(format!("{:?}", request.map(|it| it.wanted)));
                }
                Dependency::Provider(address) => {
                    // Beside a lock entry, a constraint only matters if it shuts that out.
                    let locked = self.old.locked(address).map(|locked| &locked.version);
                    let constraints = own_constraints(project, address);
                    let binding = constraints.filter(|it| locked.is_none_or(|to| !it.allows(to)));
                    let mut texts: Vec<String> = binding.map(ToString::to_string).collect();
                    texts.sort();
                    for same in texts.chunk_by(|first, second| first == second) {
                        (0..same.len()).for_each(|count| _ = add(format!("{} {count}", same[0])));
                    }
                }
            }
        }
        demands
    }

    fn distance(&self, project: &Project) -> usize {
        let (wanted, found) = (self.demands(self.old), self.demands(project));
        wanted.symmetric_difference(&found).count()
    }

    /// Returns the distance that is left.
    fn take_back_lines(
        &self,
        edits: &mut PendingEdits,
        path: &Path,
        old_text: &[u8],
        mut distance: usize,
    ) -> usize {
        let new_text = read_bytes(path).unwrap_or_default();
        let (old, new) = (lines_of(old_text), lines_of(&new_text));
        // What stands in the place of each new line.
        let mut slots: Vec<Vec<u8>> = new.iter().map(|line| line.to_vec()).collect();
        slots.push(Vec::new());
        for (place, lines) in candidates(&old, &new) {
            if distance == 0 {
                break;
            }
            let mut tried = slots.clone();
            tried[place.clone()].fill(Vec::new());
            tried[place.start].splice(..0, old[lines].concat());
            assume(edits, path, tried.concat());
            let project = self.dir.project(&edits.loader, Some(self.engine.tool()));
            let is_readable =
                edits.loader.file(path).is_ok() && project.tree.errors().next().is_none();
            if is_readable && self.distance(&project) < distance {
                distance = self.distance(&project);
                slots = tried;
            }
        }
        assume(edits, path, slots.concat());
        distance
    }
}

fn lines_of(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').collect()
}

/// Each is some new lines and the old ones to put in their place: first line by line, then run by run.
fn candidates(old: &[&[u8]], new: &[&[u8]]) -> Vec<(Range<usize>, Range<usize>)> {
    let trimmed = |lines: &[&[u8]]| -> Vec<String> {
        let texts = lines
            .iter()
            .map(|it| String::from_utf8_lossy(it.trim_ascii()));
        texts.map(String::from).collect()
    };
    let (old, new) = (trimmed(old), trimmed(new));
    let mut pairs = Vec::new();
    let mut runs = Vec::new();
    for change in capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, old_lines, new_lines) = change.as_tag_tuple();
        if tag == DiffTag::Equal {
            continue;
        }
        if old_lines.len().max(new_lines.len()) <= MAX_PAIRED_LINES {
            for line in new_lines.clone() {
                let distance = |&other: &usize| strsim::levenshtein(&old[other], &new[line]);
                let nearest = old_lines.clone().min_by_key(distance);
                pairs.push((line..line + 1, nearest.map_or(0..0, |it| it..it + 1)));
            }
        }
        runs.push((new_lines, old_lines));
    }
    pairs.extend(runs);
    pairs
}
