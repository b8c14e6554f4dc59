//! Reads each folder and module once, from disk or from edits that are not written yet.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use super::{Folder, Module, Tool};
use crate::hcl::{File, ReadError};

/// Computes each value once, even when threads ask for it at the same time.
struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Clone, V> Clone for Memo<K, V> {
    fn clone(&self) -> Self {
        Self(Mutex::new(
            self.0.lock().expect("no thread panicked").clone(),
        ))
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        let cell = self
            .0
            .lock()
            .expect("no thread panicked")
            .entry(key)
            .or_default()
            .clone();
        cell.get_or_init(compute).clone()
    }
}

#[derive(Clone, Default)]
pub struct Loader {
    unwritten: BTreeMap<PathBuf, Arc<File>>,
    folders: Memo<PathBuf, Result<Arc<Folder>, ReadError>>,
    modules: Memo<(PathBuf, Tool), Arc<Module>>,
    real_paths: Memo<PathBuf, Option<PathBuf>>,
}

impl Loader {
    /// From now on, this text stands for the file on disk.
    pub fn assume(&mut self, file: Arc<File>) {
        let dir = file.path.parent().unwrap_or(&file.path).to_path_buf();
        let modules = self.modules.0.get_mut().expect("no thread panicked");
        for tool in [Tool::Terraform, Tool::Tofu] {
            modules.remove(&(dir.clone(), tool));
        }
        self.folders
            .0
            .get_mut()
            .expect("no thread panicked")
            .remove(&dir);
        self.unwritten.insert(file.path.clone(), file);
    }

    pub fn file(&self, path: &Path) -> Result<Arc<File>, ReadError> {
        self.unwritten
            .get(path)
            .map_or_else(|| File::read(path), |file| Ok(file.clone()))
    }

    pub(super) fn real_path(&self, path: PathBuf) -> Option<PathBuf> {
        self.real_paths
            .get(path.clone(), || path.canonicalize().ok())
    }

    pub fn folder(&self, dir: &Path) -> Result<Arc<Folder>, ReadError> {
        self.folders.get(dir.into(), || {
            let mut folder =
                Folder::list(dir).map_err(|error| ReadError::whole_file(dir, error))?;
            let below = self
                .unwritten
                .range(dir.to_path_buf()..)
                .map(|(path, _)| path)
                .take_while(|path| path.starts_with(dir));
            folder.files.extend(
                below
                    .filter(|path| path.parent() == Some(dir))
                    .filter_map(|path| Some(path.file_name()?.into())),
            );
            Ok(Arc::new(folder))
        })
    }

    pub fn module(&self, dir: &Path, tool: Tool) -> Arc<Module> {
        self.modules.get((dir.into(), tool), || {
            Arc::new(match self.folder(dir) {
                Ok(folder) => {
                    let files = folder
                        .configuration_files(tool)
                        .map(|path| self.file(&path))
                        .collect();
                    Module::new(folder, files, tool)
                }
                Err(error) => {
                    let mut empty = Folder::default();
                    empty.path = dir.into();
                    Module::new(Arc::new(empty), vec![Err(error)], tool)
                }
            })
        })
    }
}
