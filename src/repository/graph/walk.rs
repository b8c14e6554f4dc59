//! Finds the folders of a repository that hold a module, a unit or a stack.
//!
//! Whatever git tracks is found, whatever its name and whatever lies beside it.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::DirEntry;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::Gitignore;
use rayon::prelude::*;

use crate::config::{is_configuration, is_downloaded};
use crate::git::{self, Index};
use crate::terragrunt::{COPY_MANIFEST, STACK_FILE, UNIT_FILES};

/// The one ignore file that can keep committed code from being checked.
pub const OWN_IGNORE_FILE: &str = ".tfguardignore";
const GIT_IGNORE_FILE: &str = ".gitignore";

#[derive(Default)]
pub struct Found {
    pub module_dirs: BTreeSet<PathBuf>,
    pub unit_dirs: BTreeSet<PathBuf>,
    pub stack_dirs: BTreeSet<PathBuf>,
    /// Folders that these list may go unchecked. They are still in the graph, so no edit breaks them.
    pub ignore_files: BTreeSet<PathBuf>,
    /// Folders that could not be listed.
    pub unreadable: Vec<(PathBuf, std::io::Error)>,
}

impl Found {
    pub fn extend(&mut self, more: Found) {
        self.module_dirs.extend(more.module_dirs);
        self.unit_dirs.extend(more.unit_dirs);
        self.stack_dirs.extend(more.stack_dirs);
        self.ignore_files.extend(more.ignore_files);
        self.unreadable.extend(more.unreadable);
    }

    pub fn dirs(&self) -> impl Iterator<Item = &PathBuf> {
        self.module_dirs
            .iter()
            .chain(&self.unit_dirs)
            .chain(&self.stack_dirs)
    }

    /// The folders that have a file of this name, if it is code.
    fn dirs_with(&mut self, name: &OsStr) -> Option<&mut BTreeSet<PathBuf>> {
        if is_configuration(name) {
            Some(&mut self.module_dirs)
        } else if UNIT_FILES.iter().any(|unit_file| name == *unit_file) {
            Some(&mut self.unit_dirs)
        } else if name == STACK_FILE {
            Some(&mut self.stack_dirs)
        } else {
            None
        }
    }
}

/// The folders that Terraform and Terragrunt fill.
fn is_tools_own(name: &OsStr) -> bool {
    [".terraform", ".terragrunt-cache", ".terragrunt-stack"]
        .iter()
        .any(|own| name == *own)
}

/// What holds for the entries of one folder.
#[derive(Clone)]
struct Walk<'a> {
    index: &'a Index,
    /// The top of the repository or submodule. `None` outside git.
    top: Option<&'a Path>,
    /// Git's patterns, from the top down.
    ignores: Vec<Arc<Gitignore>>,
    /// The folder is ignored or holds copies, so only what git tracks counts.
    is_left_out: bool,
}

/// It leaves out untracked files that are ignored or downloaded, and follows no link to a folder.
pub fn below(dir: &Path) -> Found {
    let top = git::nearest_git_top(dir);
    let mut above: Vec<&Path> = dir.ancestors().skip(1).collect();
    above.retain(|above| top.is_some_and(|top| above.starts_with(top)));
    let patterns = above.into_iter().rev().map(git::ignore_patterns_in);
    let walk = Walk {
        index: &Index::default(),
        top,
        ignores: patterns.map(Arc::new).collect(),
        is_left_out: false,
    };
    // A copy is walked if it is named itself.
    walk.enter(dir, true)
}

impl<'a> Walk<'a> {
    fn enter(mut self, dir: &'a Path, is_named: bool) -> Found {
        let listed: std::io::Result<Vec<DirEntry>> = dir.read_dir().and_then(Iterator::collect);
        let entries = match listed {
            Ok(entries) => entries,
            // Another run may just have removed the folder of its transaction.
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Found::default(),
            Err(error) => {
                return Found {
                    unreadable: vec![(dir.into(), error)],
                    ..Found::default()
                };
            }
        };
        let has = |name: &str| entries.iter().any(|entry| entry.file_name() == name);
        if has(".git") {
            self.top = Some(dir);
            self.ignores.clear();
        }
        if self.top.is_some() && (has(GIT_IGNORE_FILE) || has(".git")) {
            self.ignores.push(Arc::new(git::ignore_patterns_in(dir)));
        }
        let holds_downloads = has("modules.json") && is_downloaded(dir);
        if !is_named && (has(COPY_MANIFEST) || holds_downloads) {
            tracing::debug!(dir = %dir.display(), "holds downloaded copies");
            self.is_left_out = true;
        }
        self.look_at(dir, &entries)
    }

    fn look_at(&self, dir: &Path, entries: &[DirEntry]) -> Found {
        let mut found = Found::default();
        let mut subfolders = Vec::new();
        for entry in entries {
            let name = entry.file_name();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                subfolders.extend((name != ".git").then(|| entry.path()));
            } else if self.is_ignore_file(&name) {
                found.ignore_files.insert(entry.path());
            } else if let Some(dirs) = found.dirs_with(&name)
                && dirs.is_empty()
                && self.counts(&entry.path())
            {
                dirs.insert(dir.into());
            }
        }
        let below = subfolders.par_iter().filter_map(|it| self.descend_into(it));
        for more in below.collect::<Vec<Found>>() {
            found.extend(more);
        }
        found
    }

    /// Outside git, nothing tells which of the files that `.gitignore` lists were committed.
    fn is_ignore_file(&self, name: &OsStr) -> bool {
        name == OWN_IGNORE_FILE
            || name == ".ignore"
            || name == GIT_IGNORE_FILE && self.top.is_none()
    }

    fn is_ignored(&self, path: &Path, is_dir: bool) -> bool {
        let mut verdicts = self.ignores.iter().rev().map(|it| it.matched(path, is_dir));
        let deepest = verdicts.find(|verdict| !verdict.is_none());
        deepest.is_some_and(|verdict| verdict.is_ignore())
    }

    /// Where git cannot say, ignored code may be committed, and copies are taken not to be.
    fn may_be_tracked(&self, path: &Path, is_copy: bool) -> bool {
        self.top
            .is_some_and(|top| self.index.tracks(top, path).unwrap_or(!is_copy))
    }

    fn counts(&self, file: &Path) -> bool {
        let is_left_out = self.is_left_out || self.is_ignored(file, false);
        !is_left_out || self.may_be_tracked(file, self.is_left_out)
    }

    fn descend_into(&self, dir: &Path) -> Option<Found> {
        let is_copy = self.is_left_out || dir.file_name().is_some_and(is_tools_own);
        let mut walk = self.clone();
        if is_copy || self.is_ignored(dir, true) {
            if !self.may_be_tracked(dir, is_copy) {
                return None;
            }
            walk.is_left_out = self.index.tracks(self.top?, dir).is_some();
        }
        Some(walk.enter(dir, false))
    }
}
