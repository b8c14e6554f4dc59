//! Whether a command may write a file: code, lock files, policies and units alike.

use std::path::{Path, PathBuf};

use super::{Fix, Refusal, generated};
use crate::config::is_downloaded;
use crate::git::{self, GitIgnores};
use crate::hcl::{File, read_bytes};
use crate::sys::files::is_read_only;
use crate::terragrunt::is_terragrunt_copy;

/// What the user's command lets tfguard write.
#[derive(Clone)]
pub struct WriteScope {
    /// The folders that the user named, or ran the command in.
    named: Vec<PathBuf>,
    reach: Reach,
    ignores: GitIgnores,
}

#[derive(Clone)]
enum Reach {
    /// Whatever the named folders run, wherever in their repository it lies.
    Repository,
    /// The files of these folders, which are sorted.
    Folders(Vec<PathBuf>),
    /// What no folder but the named one runs.
    Unshared,
}

impl WriteScope {
    /// For a move, which also edits the modules and shared files that the named folders run.
    pub fn for_moves(named: &[PathBuf]) -> Self {
        Self::new(named, Reach::Repository)
    }

    /// For a command that works on each of some folders by itself.
    pub fn for_folders(named: &[PathBuf], mut folders: Vec<PathBuf>) -> Self {
        folders.sort();
        folders.dedup();
        Self::new(named, Reach::Folders(folders))
    }

    /// For edits that nobody asked for. Whether those suit another root would depend on whether
    /// that one has run yet, so they reach no other.
    pub fn for_unasked_edits(dir: &Path) -> Self {
        Self::new(&[dir.into()], Reach::Unshared)
    }

    fn new(named: &[PathBuf], reach: Reach) -> Self {
        Self {
            named: named.into(),
            reach,
            ignores: GitIgnores::default(),
        }
    }

    /// The one folder whose code may change, if there is such a limit.
    pub(super) fn only_dir(&self) -> Option<&Path> {
        match self.reach {
            Reach::Unshared => self.named.first().map(PathBuf::as_path),
            Reach::Repository | Reach::Folders(_) => None,
        }
    }

    /// Why a file must not be written, whatever the edit. The file need not exist.
    pub fn refusal_of(&self, path: &Path) -> Option<Refusal> {
        let bytes = read_bytes(path).unwrap_or_default();
        self.refusal_of_file(&File::unparsed(path, bytes))
    }

    /// Why one of a fix's files must not be written.
    pub fn refusal_of_fix(&self, fix: &Fix) -> Option<Refusal> {
        let mut files: Vec<&File> = fix.edits.iter().map(|edit| &*edit.location.file).collect();
        files.dedup_by_key(|file| file.path.clone());
        files.iter().find_map(|file| self.refusal_of_file(file))
    }

    /// Like `refusal_of`, for a file that has been read, or that only Terragrunt would write.
    pub fn refusal_of_file(&self, file: &File) -> Option<Refusal> {
        if let Some(origin) = &file.generated_at {
            return Some(Refusal::GeneratedByTerragrunt(origin.file.path.clone()));
        }
        let path = &file.path;
        let refusal = self.refusal_of_place(path).or_else(|| {
            if path.is_symlink() {
                return self.refusal_of_link(path);
            }
            self.refusal_of_target(path, Kind::of(path))
        });
        if refusal.is_none() && Kind::of(path) != Kind::Lock && generated::is_marked(file) {
            return Some(Refusal::MarkedAsGenerated(path.clone()));
        }
        refusal
    }

    /// Whether the command has any business in a folder.
    pub fn holds(&self, dir: &Path) -> bool {
        match &self.reach {
            Reach::Folders(folders) => folders.binary_search(&dir.into()).is_ok(),
            Reach::Repository | Reach::Unshared => true,
        }
    }

    fn refusal_of_place(&self, path: &Path) -> Option<Refusal> {
        let dir = path.parent()?;
        self.refusal_of_others_file(path)
            .or_else(|| (!self.holds(dir)).then(|| Refusal::NotNamed(dir.into())))
    }

    /// A file that belongs to a tool or to another repository.
    fn refusal_of_others_file(&self, path: &Path) -> Option<Refusal> {
        let dir = path.parent()?;
        if is_terragrunt_copy(dir) {
            return Some(Refusal::TerragruntCopy);
        }
        if is_downloaded(dir) {
            return Some(Refusal::Downloaded(path.into()));
        }
        if let Some(top) = git::nearest_git_top(dir)
            && !git::is_repository_top(top)
            && !self.names_a_folder_in(top)
        {
            return Some(Refusal::Submodule(top.into()));
        }
        // Outside git, nothing says where a project ends.
        let may_hold_it =
            |named: &PathBuf| git::repository_top(named).is_none_or(|top| dir.starts_with(top));
        if !self.named.iter().any(may_hold_it) {
            return Some(Refusal::OutsideRepository(path.into()));
        }
        None
    }

    /// A link stays a link, and the file behind it is written.
    fn refusal_of_link(&self, link: &Path) -> Option<Refusal> {
        let kind = Kind::of(link);
        // What one folder wants in shared code need not suit the others. A move takes them along.
        if kind == Kind::Code && !matches!(self.reach, Reach::Repository) {
            return Some(Refusal::Symlink(link.into()));
        }
        let Ok(target) = link.canonicalize() else {
            return Some(Refusal::DanglingLink(link.into()));
        };
        // Only in its own repository are all the readers of a file known.
        if !git::is_in_checkout_of(link.parent()?, &target) {
            return Some(Refusal::LinkLeadsOut(link.into()));
        }
        self.refusal_of_others_file(&target)
            .or_else(|| self.refusal_of_target(&target, kind))
    }

    fn refusal_of_target(&self, path: &Path, kind: Kind) -> Option<Refusal> {
        if is_read_only(path.parent()?) {
            return Some(Refusal::ReadOnlyFolder);
        }
        if is_read_only(path) {
            return Some(Refusal::ReadOnly(path.into()));
        }
        if kind == Kind::Code && self.reaches_no_clone(path) {
            return Some(Refusal::IgnoredByGit(path.into()));
        }
        None
    }

    /// Whoever names an ignored folder knows that it is not committed.
    fn reaches_no_clone(&self, path: &Path) -> bool {
        let is_ignored = match self.ignores.ignored_folder_around(path) {
            Some(folder) => !self.names_a_folder_in(folder) || self.ignores.ignore_file(path),
            None => self.ignores.ignore_file(path),
        };
        is_ignored && !git::is_tracked(path)
    }

    fn names_a_folder_in(&self, top: &Path) -> bool {
        self.named.iter().any(|named| named.starts_with(top))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Terraform's lock file, or that of the modules.
    Lock,
    Policy,
    /// Any other file may be one that a unit includes or generates code from.
    Code,
}

impl Kind {
    pub fn of(path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        if name.ends_with(b".lock.hcl") {
            Self::Lock
        } else if name == b".tfguard.hcl" {
            Self::Policy
        } else {
            Self::Code
        }
    }
}
