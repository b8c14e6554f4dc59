//! Finds the folders of a repository that hold a module, a unit or a stack.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use ignore::{DirEntry, WalkBuilder, WalkState};

use crate::config::is_configuration;
use crate::terragrunt::{COPY_MANIFEST, STACK_FILE, UNIT_FILES};

/// Folders that these list are not checked. They are still part of the graph, so no edit breaks them.
const IGNORE_FILES: [&str; 2] = [".ignore", ".tfguardignore"];

#[derive(Default)]
pub struct Found {
    pub module_dirs: BTreeSet<PathBuf>,
    pub unit_dirs: BTreeSet<PathBuf>,
    pub stack_dirs: BTreeSet<PathBuf>,
    pub ignore_files: BTreeSet<PathBuf>,
    /// Folders that could not be listed.
    pub unreadable: Vec<ignore::Error>,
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
}

enum Sighting {
    Module(PathBuf),
    Unit(PathBuf),
    Stack(PathBuf),
    IgnoreFile(PathBuf),
    /// A folder that Terraform or Terragrunt has filled with copies.
    Copies(PathBuf),
    Unreadable(ignore::Error),
}

fn sighting(entry: &DirEntry) -> Option<Sighting> {
    if entry.file_type()?.is_dir() {
        return None;
    }
    let name = entry.file_name();
    let is_one_of = |names: &[&str]| names.iter().any(|known| name == *known);
    let dir = || entry.path().parent().map(Path::to_path_buf);
    if is_configuration(name) {
        dir().map(Sighting::Module)
    } else if is_one_of(&UNIT_FILES) {
        dir().map(Sighting::Unit)
    } else if name == STACK_FILE {
        dir().map(Sighting::Stack)
    } else if is_one_of(&IGNORE_FILES) {
        Some(Sighting::IgnoreFile(entry.path().into()))
    } else if name == COPY_MANIFEST || entry.path().ends_with("modules/modules.json") {
        dir().map(Sighting::Copies)
    } else {
        None
    }
}

/// Git's, Terraform's and Terragrunt's own folders.
fn is_tools_own(name: &OsStr) -> bool {
    name == ".git" || name.as_encoded_bytes().starts_with(b".terra") && name != COPY_MANIFEST
}

/// It leaves out what git ignores and what was downloaded, and follows no link to a folder.
pub fn below(top: &Path) -> Found {
    let mut walk = WalkBuilder::new(top);
    walk.hidden(false)
        .ignore(false)
        .require_git(false)
        .git_global(false);
    walk.filter_entry(|entry| !is_tools_own(entry.file_name()));
    let (sender, receiver) = mpsc::channel();
    walk.build_parallel().run(|| {
        let sender = sender.clone();
        Box::new(move |entry| {
            let seen = match entry {
                Ok(entry) => sighting(&entry),
                // A bad line in an ignore file hides nothing. A folder that cannot be listed may.
                Err(error) if error.is_io() => Some(Sighting::Unreadable(error)),
                Err(_) => None,
            };
            if let Some(seen) = seen {
                let _ = sender.send(seen);
            }
            WalkState::Continue
        })
    });
    drop(sender);

    let mut found = Found::default();
    let mut copies = BTreeSet::new();
    for seen in receiver {
        match seen {
            Sighting::Module(dir) => _ = found.module_dirs.insert(dir),
            Sighting::Unit(dir) => _ = found.unit_dirs.insert(dir),
            Sighting::Stack(dir) => _ = found.stack_dirs.insert(dir),
            Sighting::IgnoreFile(path) => _ = found.ignore_files.insert(path),
            Sighting::Copies(dir) => _ = copies.insert(dir),
            Sighting::Unreadable(error) => found.unreadable.push(error),
        }
    }
    // A copy is walked only if it is named itself.
    copies.remove(top);
    if !copies.is_empty() {
        tracing::debug!(?copies, "skipping downloaded copies");
        for dirs in [
            &mut found.module_dirs,
            &mut found.unit_dirs,
            &mut found.stack_dirs,
        ] {
            dirs.retain(|dir| !dir.ancestors().any(|above| copies.contains(above)));
        }
    }
    found
}
