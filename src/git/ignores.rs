//! Which files git ignores, so that they do not reach a clone.

use std::path::Path;
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::nearest_git_top;
use crate::memo::Memo;

const MAX_FILE_BYTES: u64 = 32 << 20;

/// What git ignores on the say of one folder. Like git, it follows no link to a file of patterns.
pub fn ignore_patterns_in(dir: &Path) -> Gitignore {
    let mut patterns = GitignoreBuilder::new(dir);
    for name in [".git/info/exclude", ".gitignore"] {
        let path = dir.join(name);
        let metadata = path.symlink_metadata();
        if metadata.is_ok_and(|it| it.is_file() && it.len() <= MAX_FILE_BYTES) {
            patterns.add(path);
        }
    }
    patterns.build().unwrap_or_else(|_| Gitignore::empty())
}

/// Reads each folder's `.gitignore` once.
#[derive(Clone, Default)]
pub struct GitIgnores(Memo<std::path::PathBuf, Arc<Gitignore>>);

impl GitIgnores {
    fn patterns_in(&self, dir: &Path) -> Arc<Gitignore> {
        self.0.get(dir.into(), || Arc::new(ignore_patterns_in(dir)))
    }

    /// The outermost folder around a file that git ignores whole.
    pub fn ignored_folder_around<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let top = nearest_git_top(path)?;
        let folders = path.ancestors().skip(1).take_while(|dir| *dir != top);
        folders.filter(|dir| self.ignore(top, dir, true)).last()
    }

    /// Whether the patterns between `top` and a path list that very path. The deepest file wins.
    fn ignore(&self, top: &Path, path: &Path, is_dir: bool) -> bool {
        let above = path.ancestors().skip(1);
        for dir in above.take_while(|dir| dir.starts_with(top)) {
            let patterns = self.patterns_in(dir);
            let verdict = patterns.matched(path, is_dir);
            if !verdict.is_none() {
                return verdict.is_ignore();
            }
        }
        false
    }

    /// Whether git ignores a file by its own name. A folder that it ignores whole does not count.
    pub fn ignore_file(&self, path: &Path) -> bool {
        let Some(top) = nearest_git_top(path) else {
            return false;
        };
        for dir in path
            .ancestors()
            .skip(1)
            .take_while(|dir| dir.starts_with(top))
        {
            let patterns = self.patterns_in(dir);
            let verdict = patterns.matched(path, false);
            if !verdict.is_none() {
                // A pattern such as `build/*` is about the folder, and would match any name in it.
                return verdict.is_ignore()
                    && !patterns
                        .matched(path.with_file_name("any-name"), false)
                        .is_ignore();
            }
        }
        false
    }
}
