//! Reads each folder and module once, from disk or from edits that are not written yet.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use super::{Folder, Module, Tool};
use crate::git::{self, GitIgnores};
use crate::hcl::{File, ReadError, is_reading_confined, read_bytes};
use crate::memo::Memo;

#[derive(Clone, Default)]
pub struct Loader {
    /// By folder, and then by path.
    edited: BTreeMap<PathBuf, BTreeMap<PathBuf, Arc<File>>>,
    folders: Memo<PathBuf, Result<Arc<Folder>, ReadError>>,
    modules: Memo<(PathBuf, Tool), Arc<Module>>,
    shared_files: Memo<PathBuf, Result<Arc<File>, ReadError>>,
    real_paths: Memo<PathBuf, Option<PathBuf>>,
    /// For each file, the folders of the modules that were read through a link to it.
    linking_dirs: Arc<Mutex<HashMap<PathBuf, BTreeSet<PathBuf>>>>,
    git_ignores: GitIgnores,
    start: Start,
}

#[derive(Clone)]
struct Start(SystemTime);

impl Default for Start {
    fn default() -> Self {
        Self(SystemTime::now())
    }
}

fn dir_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

impl Loader {
    /// Whatever it has read, it has read since.
    pub fn started_at(&self) -> SystemTime {
        self.start.0
    }

    /// From now on, this text stands for the file on disk.
    pub fn assume(&mut self, file: Arc<File>) {
        self.forget_readers_of(&file.path);
        let in_dir = self.edited.entry(dir_of(&file.path).into()).or_default();
        in_dir.insert(file.path.clone(), file);
    }

    /// Goes back to the file on disk.
    pub fn stop_assuming(&mut self, path: &Path) {
        self.forget_readers_of(path);
        if let Some(in_dir) = self.edited.get_mut(dir_of(path)) {
            in_dir.remove(path);
        }
    }

    fn forget_readers_of(&mut self, path: &Path) {
        let linking_dirs = self.linking_dirs.lock().expect("no thread panicked");
        let linking_dirs = linking_dirs
            .get(path)
            .into_iter()
            .flatten()
            .map(PathBuf::as_path);
        for dir in linking_dirs.chain([dir_of(path)]) {
            self.modules.forget(&(dir.into(), Tool::Terraform));
            self.modules.forget(&(dir.into(), Tool::Tofu));
        }
        self.folders.forget(&dir_of(path).into());
    }

    fn edited_file(&self, path: &Path) -> Option<&Arc<File>> {
        self.edited.get(dir_of(path))?.get(path)
    }

    /// A link shows the edits to the file that it leads to.
    fn edited_target(&self, path: &Path) -> Option<&Arc<File>> {
        if self.edited.is_empty() {
            return None;
        }
        self.edited_file(path).or_else(|| {
            let link = Some(path).filter(|path| path.is_symlink())?;
            self.edited_file(&self.real_path(link.into())?)
        })
    }

    fn as_edited(&self, path: &Path) -> Option<Result<Arc<File>, ReadError>> {
        let file = self.edited_target(path)?;
        if file.path == path {
            return Some(Ok(file.clone()));
        }
        Some(File::parse(path, file.bytes.clone()))
    }

    pub fn is_edited(&self, path: &Path) -> bool {
        self.edited_target(path).is_some()
    }

    pub fn edited_files_in(&self, dir: &Path) -> impl Iterator<Item = &Arc<File>> {
        self.edited.get(dir).into_iter().flat_map(BTreeMap::values)
    }

    pub fn file(&self, path: &Path) -> Result<Arc<File>, ReadError> {
        self.as_edited(path).unwrap_or_else(|| File::read(path))
    }

    /// Like `file`, for one that is asked for again and again.
    pub fn shared_file(&self, path: &Path) -> Result<Arc<File>, ReadError> {
        let on_disk = || self.shared_files.get(path.into(), || File::read(path));
        self.as_edited(path).unwrap_or_else(on_disk)
    }

    /// The contents of a file that need not be HCL.
    pub fn bytes(&self, path: &Path) -> std::io::Result<Vec<u8>> {
        match self.edited_target(path) {
            Some(file) => Ok(file.bytes.clone()),
            None => read_bytes(path),
        }
    }

    /// Whether the code in `dir` may have tfguard look at a path, which need not exist. That code may
    /// be a stranger's, and whatever is read for it may end up in a report.
    pub fn may_read_for(&self, dir: &Path, path: &Path) -> bool {
        let real = path.ancestors().find_map(|it| self.real_path(it.into()));
        real.is_some_and(|real| git::is_in_checkout_of(dir, &real))
    }

    /// Whether a stranger's code may have put `asker` there to get at a file which is not committed.
    pub fn is_withheld_from(&self, asker: &Path, path: &Path) -> bool {
        let is_withheld = |real: PathBuf| git::is_withheld_from(asker, &real);
        is_reading_confined() && self.real_path(path.into()).is_some_and(is_withheld)
    }

    /// Like `bytes`, for a file that the code in `dir` names.
    pub fn bytes_for(&self, dir: &Path, path: &Path) -> std::io::Result<Vec<u8>> {
        if !self.may_read_for(dir, path) {
            return Err(std::io::Error::other("this lies outside the repository"));
        }
        self.bytes(path)
    }

    /// Notes that a module reads a file through a link, so that an edit to the file reaches it.
    fn note_link(&self, link: &Path) {
        let Some(target) = self.real_path(link.into()) else {
            return;
        };
        let mut linking_dirs = self.linking_dirs.lock().expect("no thread panicked");
        let dirs = linking_dirs.entry(target).or_default();
        dirs.insert(dir_of(link).into());
    }

    pub fn real_path(&self, path: PathBuf) -> Option<PathBuf> {
        self.real_paths
            .get(path.clone(), || path.canonicalize().ok())
    }

    /// Whether git ignores a file, so that it reaches no clone.
    pub fn is_ignored_by_git(&self, path: &Path) -> bool {
        self.git_ignores.ignore_file(path)
    }

    pub fn folder(&self, dir: &Path) -> Result<Arc<Folder>, ReadError> {
        self.folders.get(dir.into(), || {
            let mut folder =
                Folder::list(dir).map_err(|error| ReadError::whole_file(dir, error))?;
            for file in self.edited_files_in(dir) {
                folder.files.extend(file.path.file_name().map(Into::into));
            }
            Ok(Arc::new(folder))
        })
    }

    pub fn module(&self, dir: &Path, tool: Tool) -> Arc<Module> {
        self.modules
            .get((dir.into(), tool), || Arc::new(self.read_module(dir, tool)))
    }

    fn read_module(&self, dir: &Path, tool: Tool) -> Module {
        let folder = match self.folder(dir) {
            Ok(folder) => folder,
            Err(error) => return Module::new(Arc::new(Folder::empty(dir)), vec![Err(error)], tool),
        };
        // The two tools load mostly the same files.
        let under_other_tool = self.modules.peek(&(dir.into(), tool.other()));
        let mut files = Vec::new();
        for path in folder.configuration_files(tool) {
            let mut already_read = under_other_tool.iter().flat_map(|module| &module.files);
            if let Some(file) = already_read.find(|file| file.path.as_os_str() == path.as_os_str())
            {
                files.push(Ok(file.clone()));
                continue;
            }
            if folder.is_link(&path) {
                self.note_link(&path);
            }
            files.push(self.file(&path));
        }
        Module::new(folder, files, tool)
    }
}
