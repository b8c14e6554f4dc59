//! Copies a user's files into a private folder, where each keeps its absolute path.
//! So every relative path leads where it does in the original, and none leads out.

use std::collections::{HashSet, VecDeque};
use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use fs_err as fs;

use crate::config::{Module, is_terraforms_own, may_hold_data};
use crate::hcl::may_read;
use crate::sys;

/// A root at the top of a repository may lie beside a whole application. These bound the files that
/// are copied only because the code might read them.
const MAX_DATA_FILES: usize = 5000;
const MAX_DATA_BYTES: u64 = 256 << 20;

/// Copies all that a folder holds but git's own data. A link becomes a copy of what it leads to.
pub(super) fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    let walk = ignore::WalkBuilder::new(from)
        .standard_filters(false)
        .follow_links(true)
        .filter_entry(|entry| entry.file_name() != ".git")
        .build();
    // A link that leads nowhere, or in a circle, has nothing to copy.
    for entry in walk.flatten() {
        let copy = to.join(entry.path().strip_prefix(from)?);
        if entry.path().is_dir() {
            fs::create_dir_all(copy)?;
        } else if entry.path().is_file() {
            fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}

pub(super) struct Copier {
    top: PathBuf,
    visited: HashSet<PathBuf>,
    files_left: usize,
    bytes_left: u64,
}

impl Copier {
    pub fn new(top: &Path) -> Self {
        Self {
            top: top.into(),
            visited: HashSet::new(),
            files_left: MAX_DATA_FILES,
            bytes_left: MAX_DATA_BYTES,
        }
    }

    /// Where the copy of an absolute path lies.
    pub fn place_of(&self, original: &Path) -> PathBuf {
        let mut place = self.top.clone();
        for component in original.components() {
            match component {
                Component::Normal(name) => place.push(name),
                Component::ParentDir if place != self.top => {
                    place.pop();
                }
                _ => {}
            }
        }
        place
    }

    /// Makes the folders that hold the copy of a file, and returns its place.
    pub fn make_room_for(&self, original: &Path) -> Result<PathBuf> {
        let place = self.place_of(original);
        fs::create_dir_all(place.parent().unwrap_or(&self.top))?;
        Ok(place)
    }

    pub fn write(&self, original: &Path, bytes: &[u8]) -> Result<()> {
        let place = self.make_room_for(original)?;
        // An earlier copy may have brought a read-only mode along.
        let _ = fs::remove_file(&place);
        Ok(fs::write(place, bytes)?)
    }

    /// A file that cannot be read is left out, as Terraform could not read the original either.
    pub fn copy_file(&self, original: &Path) -> Result<()> {
        let place = self.make_room_for(original)?;
        let is_readable = || may_read(original) && fs::File::open(original).is_ok();
        if place.exists() || !original.is_file() || !is_readable() {
            return Ok(());
        }
        fs::copy(original, place)?;
        Ok(())
    }

    /// Lets a relative path be followed in the copy: a linked folder on the way becomes a link to
    /// that folder's copy. Returns where the path leads in the original, if it leads anywhere.
    pub fn pave(&self, start: &Path, relative: &Path) -> Result<Option<PathBuf>> {
        if !start.join(relative).exists() {
            return Ok(None);
        }
        let mut reached = start.to_path_buf();
        for component in relative.components() {
            let next = reached.join(component);
            if !next.is_dir() {
                return Ok(Some(next));
            }
            reached = next.canonicalize()?;
            fs::create_dir_all(self.place_of(&reached))?;
            if next.is_symlink() && !self.place_of(&next).exists() {
                sys::link_dir(&self.place_of(&reached), &self.make_room_for(&next)?)?;
            }
        }
        Ok(Some(reached))
    }

    /// Copies what a module may read with functions like `file`: the paths that its strings name,
    /// and then what lies in its folder. Paths start at the module or at the root module.
    pub fn copy_data_of(&mut self, module: &Module, root_dir: &Path) -> Result<()> {
        let mut folders = VecDeque::new();
        for relative in module.possible_paths() {
            for start in [module.dir(), root_dir] {
                let Some(found) = self.pave(start, &relative)? else {
                    continue;
                };
                if !found.is_dir() {
                    self.copy_data_file(&found)?;
                } else if relative.file_name().is_some() {
                    folders.push_back(found);
                }
            }
        }
        folders.push_front(module.dir().into());
        while let Some(folder) = folders.pop_front() {
            if self.files_left == 0 {
                tracing::debug!("too many files lie beside the code, so some are left out");
                break;
            }
            if self.visited.insert(folder.clone()) {
                folders.extend(self.copy_data_in(&folder)?);
            }
        }
        Ok(())
    }

    /// Returns the subfolders that may hold data too.
    fn copy_data_in(&mut self, folder: &Path) -> Result<Vec<PathBuf>> {
        let mut subfolders = Vec::new();
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let path = entry.path();
            if !path.is_dir() {
                self.copy_data_file(&path)?;
                continue;
            }
            if may_hold_data(&path) {
                subfolders.extend(self.pave(folder, entry.file_name().as_ref())?);
            }
        }
        Ok(subfolders)
    }

    fn copy_data_file(&mut self, path: &Path) -> Result<()> {
        let name = path.file_name().unwrap_or_default();
        let size = path.metadata().map_or(0, |metadata| metadata.len());
        if is_terraforms_own(name) || self.files_left == 0 || size > self.bytes_left {
            return Ok(());
        }
        if self.visited.insert(path.into()) {
            self.files_left -= 1;
            self.bytes_left -= size;
            self.copy_file(path)?;
        }
        Ok(())
    }
}
