//! The folders that a checkout asks tfguard to leave out.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::config::Tool;
use crate::git::{self, Index};
use crate::hcl::read_bytes;
use crate::repository::Graph;
use crate::repository::graph::walk::OWN_IGNORE_FILE;

/// A folder that is part of the repository, but is not checked.
pub struct Skipped {
    pub dir: PathBuf,
    /// `None` for a hidden folder.
    pub ignore_file: Option<PathBuf>,
}

pub(super) struct Filter<'a> {
    graph: &'a Graph,
    /// The deepest and, within a folder, tfguard's own come first, as they win.
    ignore_files: Vec<(&'a Path, Gitignore)>,
    index: Index,
}

/// A file that cannot be read excludes nothing.
fn patterns_of(ignore_file: &Path) -> Gitignore {
    let mut patterns = GitignoreBuilder::new(ignore_file.parent().unwrap_or(ignore_file));
    let bytes = read_bytes(ignore_file).unwrap_or_default();
    for line in encoding_rs::UTF_8.decode(&bytes).0.lines() {
        let _ = patterns.add_line(None, line);
    }
    patterns.build().unwrap_or_else(|_| Gitignore::empty())
}

fn is_hidden(dir: &Path) -> bool {
    let name = dir.file_name().unwrap_or_default().as_encoded_bytes();
    name.starts_with(b".") && name != b".terragrunt-stack"
}

impl<'a> Filter<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let mut paths: Vec<&Path> = graph.found.ignore_files.iter().map(|it| &**it).collect();
        paths.sort_by_key(|path| std::cmp::Reverse((path.components().count(), *path)));
        Self {
            graph,
            ignore_files: paths.into_iter().map(|it| (it, patterns_of(it))).collect(),
            index: Index::default(),
        }
    }

    /// Of committed code, only what tfguard's own file lists is left out.
    pub fn reason_to_skip(&self, dir: &Path, named: &Path) -> Option<Skipped> {
        let reason = self.first_reason(dir, named, false)?;
        if !self.may_be_tracked(dir) {
            return Some(reason);
        }
        self.first_reason(dir, named, true)
    }

    fn may_be_tracked(&self, dir: &Path) -> bool {
        // A stack's unit has no files of its own, so the folder of its stack counts.
        let stack = dir.ancestors().find(|it| it.ends_with(".terragrunt-stack"));
        let dir = stack.and_then(Path::parent).unwrap_or(dir);
        let tracks = |top| top == dir || self.index.tracks(top, dir).unwrap_or(true);
        git::nearest_git_top(dir).is_some_and(tracks)
    }

    /// What lies above the named folder skips nothing, as the user asked for that folder.
    fn first_reason(&self, dir: &Path, named: &Path, is_tracked: bool) -> Option<Skipped> {
        let skipped = |ignore_file: Option<&Path>| {
            Some(Skipped {
                dir: dir.into(),
                ignore_file: ignore_file.map(Path::to_path_buf),
            })
        };
        for above in dir.ancestors().take_while(|it| !named.starts_with(it)) {
            if is_hidden(above) && !is_tracked {
                return skipped(None);
            }
            if let Some(ignore_file) = self.ignoring(above, true, is_tracked) {
                return skipped(Some(ignore_file));
            }
        }
        if self.ignore_files.is_empty() || dir == named {
            return None;
        }
        let folder = self.graph.loader.folder(dir).ok()?;
        let files = folder.configuration_files(Tool::Tofu);
        let ignoring: Option<Vec<&Path>> = files
            .map(|path| self.ignoring(&path, false, is_tracked))
            .collect();
        skipped(Some(ignoring?.first()?))
    }

    /// The ignore file that lists a path.
    fn ignoring(&self, path: &Path, is_dir: bool, is_tracked: bool) -> Option<&'a Path> {
        for (ignore_file, patterns) in &self.ignore_files {
            let has_a_say = !is_tracked || ignore_file.ends_with(OWN_IGNORE_FILE);
            if !has_a_say || !path.parent()?.starts_with(patterns.path()) {
                continue;
            }
            match patterns.matched(path, is_dir) {
                ignore::Match::Ignore(_) => return Some(ignore_file),
                ignore::Match::Whitelist(_) => return None,
                ignore::Match::None => {}
            }
        }
        None
    }
}
