//! Reads each folder and module once, from disk or from edits that are not written yet.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::{Folder, Module, Tool};
use crate::git::GitIgnores;
use crate::hcl::{File, ReadError, read_bytes};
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
}

fn dir_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

impl Loader {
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

    pub fn is_edited(&self, path: &Path) -> bool {
        self.edited_file(path).is_some()
    }

    pub fn edited_files_in(&self, dir: &Path) -> impl Iterator<Item = &Arc<File>> {
        self.edited.get(dir).into_iter().flat_map(BTreeMap::values)
    }

    pub fn file(&self, path: &Path) -> Result<Arc<File>, ReadError> {
        match self.edited_file(path) {
            Some(file) => Ok(file.clone()),
            None => File::read(path),
        }
    }

    /// Like `file`, for one that is asked for again and again.
    pub fn shared_file(&self, path: &Path) -> Result<Arc<File>, ReadError> {
        match self.edited_file(path) {
            Some(file) => Ok(file.clone()),
            None => self.shared_files.get(path.into(), || File::read(path)),
        }
    }

    /// The contents of a file that need not be HCL.
    pub fn bytes(&self, path: &Path) -> std::io::Result<Vec<u8>> {
        match self.edited_file(path) {
            Some(file) => Ok(file.bytes.clone()),
            None => read_bytes(path),
        }
    }

    /// A link shows the edits to the file that it leads to.
    fn linked_file(&self, link: &Path) -> Result<Arc<File>, ReadError> {
        let Some(target) = self.real_path(link.into()) else {
            return File::read(link);
        };
        let mut linking_dirs = self.linking_dirs.lock().expect("no thread panicked");
        linking_dirs
            .entry(target.clone())
            .or_default()
            .insert(dir_of(link).into());
        drop(linking_dirs);
        match self.edited_file(&target) {
            Some(file) => File::parse(link, file.bytes.clone()),
            None => self.file(link),
        }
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
            } else if folder.is_link(&path) {
                files.push(self.linked_file(&path));
            } else {
                files.push(self.file(&path));
            }
        }
        Module::new(folder, files, tool)
    }
}
