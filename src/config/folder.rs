//! What a folder's listing tells, before any file is read.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::stacks::is_stack_file;
use super::{LOCK_FILE, Tool};

const ENDINGS: [&str; 4] = [".tf", ".tf.json", ".tofu", ".tofu.json"];

fn stem_and_ending(name: &OsStr) -> Option<(&[u8], &'static str)> {
    let name = name.as_encoded_bytes();
    let split = ENDINGS
        .iter()
        .find_map(|&ending| Some((name.strip_suffix(ending.as_bytes())?, ending)));
    if name.starts_with(b".") {
        return None;
    }
    split
}

pub fn is_configuration(name: &OsStr) -> bool {
    stem_and_ending(name).is_some() || is_stack_file(name)
}

pub fn is_variable_file(name: &OsStr) -> bool {
    let name = name.as_encoded_bytes();
    name.ends_with(b".tfvars") || name.ends_with(b".tfvars.json")
}

pub fn is_override(path: &Path) -> bool {
    let stem = path.file_name().and_then(stem_and_ending);
    stem.is_some_and(|(stem, _)| stem == b"override" || stem.ends_with(b"_override"))
}

#[derive(Debug, Default)]
pub struct Folder {
    pub path: PathBuf,
    /// Every entry but subfolders, in the order in which Terraform reads them.
    pub files: BTreeSet<OsString>,
    subfolders: BTreeSet<OsString>,
    /// Those of the files that are symbolic links.
    links: BTreeSet<OsString>,
}

impl Folder {
    pub fn empty(path: &Path) -> Self {
        Self {
            path: path.into(),
            ..Self::default()
        }
    }

    pub fn list(path: &Path) -> std::io::Result<Self> {
        let mut folder = Self::empty(path);
        for entry in path.read_dir()? {
            let entry = entry?;
            let kind = entry.file_type()?;
            if kind.is_dir() || kind.is_symlink() && entry.path().is_dir() {
                folder.subfolders.insert(entry.file_name());
                continue;
            }
            if kind.is_symlink() {
                folder.links.insert(entry.file_name());
            }
            folder.files.insert(entry.file_name());
        }
        Ok(folder)
    }

    pub fn links(&self) -> impl Iterator<Item = PathBuf> {
        self.links.iter().map(|name| self.path.join(name))
    }

    pub fn is_link(&self, path: &Path) -> bool {
        path.file_name()
            .is_some_and(|name| self.links.contains(name))
    }

    pub fn has(&self, name: &str) -> bool {
        self.files.contains(OsStr::new(name)) || self.subfolders.contains(OsStr::new(name))
    }

    fn files_ending_in<'a>(&'a self, endings: &'a [&str]) -> impl Iterator<Item = &'a OsString> {
        self.files.iter().filter(|name| {
            endings
                .iter()
                .any(|ending| name.as_encoded_bytes().ends_with(ending.as_bytes()))
        })
    }

    pub fn has_state(&self) -> bool {
        self.has("terraform.tfstate.d") || self.files_ending_in(&[".tfstate"]).next().is_some()
    }

    pub fn has_variable_values(&self) -> bool {
        self.variable_files().next().is_some()
    }

    pub fn variable_files(&self) -> impl Iterator<Item = PathBuf> {
        let names = self.files_ending_in(&[".tfvars", ".tfvars.json"]);
        names.map(|name| self.path.join(name))
    }

    pub fn has_stack_files(&self) -> bool {
        self.files.iter().any(|name| is_stack_file(name))
    }

    /// A folder that also holds a module is read as that module.
    pub fn is_stack(&self) -> bool {
        self.has_stack_files() && self.files.iter().all(|it| stem_and_ending(it).is_none())
    }

    pub fn has_tofu_files(&self) -> bool {
        self.files_ending_in(&[".tofu", ".tofu.json"])
            .next()
            .is_some()
    }

    pub fn lock_path(&self) -> Option<PathBuf> {
        if !self.has(LOCK_FILE) {
            return None;
        }
        Some(self.path.join(LOCK_FILE))
    }

    pub fn configuration_files(&self, tool: Tool) -> impl Iterator<Item = PathBuf> {
        let has_tofu_twin = |stem: &[u8], ending: &str| {
            self.has(
                &(String::from_utf8_lossy(stem).into_owned() + &ending.replace(".tf", ".tofu")),
            )
        };
        let is_stack = self.is_stack();
        let is_loaded = move |name: &&OsString| match (stem_and_ending(name), tool) {
            (None, _) => is_stack && is_stack_file(name),
            (Some((_, ending)), Tool::Terraform) => ending.starts_with(".tf"),
            (Some((stem, ending)), Tool::Tofu) => {
                ending.starts_with(".tofu") || !has_tofu_twin(stem, ending)
            }
        };
        self.files
            .iter()
            .filter(is_loaded)
            .map(|name| self.path.join(name))
    }

    pub fn holds_a_module(&self, tool: Tool) -> bool {
        !self.is_stack() && self.configuration_files(tool).next().is_some()
    }

    /// Under OpenTofu, `a.tofutest.hcl` hides `a.tftest.hcl`.
    fn own_test_files(&self, tool: Tool) -> Vec<&OsString> {
        let mut names: Vec<&OsString> = self
            .files_ending_in(&[".tftest.hcl", ".tftest.json"])
            .collect();
        if tool == Tool::Tofu {
            names.retain(|name| {
                !self.has(&name.to_string_lossy().replace(".tftest.", ".tofutest."))
            });
            names.extend(self.files_ending_in(&[".tofutest.hcl", ".tofutest.json"]));
        }
        names
    }

    pub fn query_files(&self) -> impl Iterator<Item = PathBuf> {
        let names = self.files_ending_in(&[".tfquery.hcl", ".tfquery.json"]);
        names.map(|name| self.path.join(name))
    }

    /// The test files here and in `test_dir`, relative to the folder.
    pub fn test_files(&self, tool: Tool, test_dir: &Path) -> Vec<PathBuf> {
        let mut files: Vec<PathBuf> = self
            .own_test_files(tool)
            .iter()
            .map(PathBuf::from)
            .collect();
        let test_dir = test_dir.strip_prefix(".").unwrap_or(test_dir);
        let first_step = test_dir.iter().next().unwrap_or_default();
        if self.subfolders.contains(first_step)
            && let Ok(tests) = Self::list(&self.path.join(test_dir))
        {
            let names = tests.own_test_files(tool);
            files.extend(names.iter().map(|name| test_dir.join(name)));
        }
        files
    }
}
