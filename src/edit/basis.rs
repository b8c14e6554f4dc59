//! The files from which edits were worked out and proven. If one changes, the proof is void.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use rayon::prelude::*;
use walkdir::WalkDir;

use super::PendingEdits;
use super::scope::Kind;
use crate::config::{
    Folder, is_configuration, is_terraforms_own, is_variable_file, may_hold_data, normalize,
};
use crate::hcl::{File, read_bytes};
use crate::repository::{Graph, Project};

/// A string that only happens to name a large folder must not cost much.
const MAX_DATA_FILES: usize = 5000;

#[derive(Clone, Default)]
pub(super) struct Basis {
    /// Code, lock files and what units include, as they were read.
    files: BTreeMap<PathBuf, Arc<File>>,
    /// The folders of that code, as they were listed.
    folders: BTreeMap<PathBuf, Arc<Folder>>,
    /// Variables' values, policies, templates and data. Their text is not kept, so their times tell.
    others: BTreeSet<PathBuf>,
    read_at: Option<SystemTime>,
}

/// The names in a folder that decide what Terraform loads there.
fn loaded_names(folder: &Folder) -> impl Iterator<Item = &OsString> {
    let names = folder.files.iter();
    names.filter(|name| is_configuration(name) || is_variable_file(name))
}

/// The templates and data that the code names, and so a plan may have read.
fn data_files_of(project: &Project) -> Vec<PathBuf> {
    let nodes = &project.tree.nodes;
    if !nodes.iter().any(|node| node.module.may_read_files()) {
        return Vec::new();
    }
    let mut named = BTreeSet::new();
    for node in nodes.iter().filter(|node| !node.is_downloaded) {
        for relative in node.module.possible_paths() {
            let starts = [node.module.dir(), project.module().dir(), project.dir()];
            let paths = starts.map(|start| normalize(&start.join(&relative)));
            // A string such as ".." names no file, and all that lies around the module.
            named.extend(paths.into_iter().filter(|_| relative.file_name().is_some()));
        }
    }
    let is_data = |entry: &walkdir::DirEntry| match entry.path().is_dir() {
        true => may_hold_data(entry.path()),
        false => !is_terraforms_own(entry.file_name()),
    };
    let walks = named.iter().map(|path| WalkDir::new(path).into_iter());
    let entries = walks.flat_map(|walk| walk.filter_entry(is_data).take(MAX_DATA_FILES));
    let paths = entries.flatten().map(walkdir::DirEntry::into_path);
    paths
        .filter(|path| path.is_file() && Kind::of(path) != Kind::Lock)
        .collect()
}

impl Basis {
    /// The whole tree of each root and unit that moves, or that runs an edited file.
    pub fn of(edits: &PendingEdits) -> Self {
        let Some(graph) = edits.graph() else {
            return Self::default();
        };
        let mut dirs: BTreeSet<&Path> = edits.moving().collect();
        for change in edits.changes() {
            dirs.extend(graph.affected_by(&change.target));
        }
        let as_read = |dir| graph.project(&graph.loader, dir, graph.guess_tool(dir));
        let projects: Vec<Project> = dirs.into_par_iter().map(as_read).collect();
        let mut basis = Self {
            read_at: Some(graph.loader.started_at()),
            ..Self::default()
        };
        for project in &projects {
            basis.add(graph, project);
        }
        basis
    }

    fn add(&mut self, graph: &Graph, project: &Project) {
        for node in project.tree.nodes.iter().filter(|node| !node.is_downloaded) {
            self.add_folder(graph, node.module.dir());
            let on_disk = node.module.files.iter();
            for file in on_disk.filter(|file| file.generated_at.is_none()) {
                self.files.insert(file.path.clone(), file.clone());
            }
        }
        if let Some(lock) = &project.lock {
            self.files.insert(lock.file.path.clone(), lock.file.clone());
        }
        if let Some(lock) = project.readable_module_lock() {
            self.files.insert(lock.file.path.clone(), lock.file.clone());
        }
        self.others.extend(data_files_of(project));
        if let Some(unit) = &project.unit {
            self.add_folder(graph, unit.files_dir());
            self.others.extend(unit.read_files.iter().cloned());
        }
        let policies = project.dir().ancestors();
        self.others
            .extend(policies.map(|dir| dir.join(".tfguard.hcl")));
    }

    fn add_folder(&mut self, graph: &Graph, dir: &Path) {
        if let Ok(folder) = graph.loader.folder(dir) {
            let values = folder.files.iter().filter(|name| is_variable_file(name));
            self.others.extend(values.map(|name| dir.join(name)));
            self.folders.insert(dir.into(), folder);
        }
    }

    /// A file that has been saved, added or deleted since it was read.
    pub fn changed_file(&self) -> Option<PathBuf> {
        let has_other_text =
            |file: &&Arc<File>| read_bytes(&file.path).ok().as_ref() != Some(&file.bytes);
        if let Some(file) = self.files.values().find(has_other_text) {
            return Some(file.path.clone());
        }
        let saved = self.others.iter().find(|path| self.was_saved_since(path));
        saved
            .cloned()
            .or_else(|| self.folders.values().find_map(|it| added_or_deleted(it)))
    }

    /// A time in the future is that of a file server whose clock runs ahead.
    fn was_saved_since(&self, path: &Path) -> bool {
        let Ok(saved_at) = path.metadata().and_then(|metadata| metadata.modified()) else {
            return false;
        };
        self.read_at
            .is_some_and(|read_at| read_at < saved_at && saved_at <= SystemTime::now())
    }
}

fn added_or_deleted(listed: &Folder) -> Option<PathBuf> {
    let now = Folder::list(&listed.path).unwrap_or_default();
    let before: BTreeSet<&OsString> = loaded_names(listed).collect();
    let after: BTreeSet<&OsString> = loaded_names(&now).collect();
    let name = before.symmetric_difference(&after).next()?;
    Some(listed.path.join(name))
}
