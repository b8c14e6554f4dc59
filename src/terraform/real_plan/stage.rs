//! What a copy needs only for as long as it is planned. Dropping the stage leaves the copy as it was.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::Value;
use similar::{DiffTag, TextDiff};

use super::Root;
use super::unit::GeneratedFile;
use crate::config::{DEFAULT_WORKSPACE, Loader, is_configuration};
use crate::hcl::File;
use crate::sys::{self, MemoryFile};
use crate::terraform::ScratchCopy;
use crate::terragrunt::{UNIT_FILES, Unit};

pub struct Stage<'a> {
    copy: &'a ScratchCopy,
    /// Each place that was touched, and what it held.
    undo: HashMap<PathBuf, Option<Vec<u8>>>,
    secrets: Vec<MemoryFile>,
}

impl<'a> Stage<'a> {
    pub fn new(copy: &'a ScratchCopy) -> Self {
        Self {
            copy,
            undo: HashMap::new(),
            secrets: Vec::new(),
        }
    }

    /// Empties a place, which is absolute or starts at the copy's top module.
    fn clear(&mut self, place: &Path) -> Result<PathBuf> {
        let place = self.copy.dir.join(place);
        self.remember(&place);
        fs::create_dir_all(place.parent().unwrap_or(&self.copy.dir))?;
        let _ = fs::remove_file(&place);
        Ok(place)
    }

    pub fn link(&mut self, place: &Path, target: &Path) -> Result<()> {
        Ok(sys::link_dir(target, &self.clear(place)?)?)
    }

    pub fn put(&mut self, place: &Path, bytes: &[u8]) -> Result<()> {
        Ok(fs::write(self.clear(place)?, bytes)?)
    }

    /// The bytes reach no disk.
    pub fn put_secret(&mut self, place: &Path, bytes: &[u8]) -> Result<()> {
        let file = MemoryFile::holding(bytes)?;
        self.link(place, file.path())?;
        self.secrets.push(file);
        Ok(())
    }

    /// Where a root without a backend has the state of a workspace.
    pub fn put_state(&mut self, workspace: &str, bytes: &[u8]) -> Result<()> {
        let mut place = PathBuf::new();
        if workspace != DEFAULT_WORKSPACE {
            place = Path::new("terraform.tfstate.d").join(workspace);
        }
        self.put_secret(&place.join("terraform.tfstate"), bytes)
    }

    /// Only the first time, as later the place may lead to a secret.
    fn remember(&mut self, place: &Path) {
        self.undo
            .entry(place.into())
            .or_insert_with(|| fs::read(place).ok());
    }

    /// Takes every `backend` and `cloud` block out of the top module. Each line keeps its number.
    pub fn remove_backend(&mut self) -> Result<()> {
        for entry in self.copy.dir.read_dir()?.flatten() {
            if !is_configuration(&entry.file_name()) {
                continue;
            }
            // Terraform refuses a file that tfguard cannot read, or else finds its backend not set up.
            if let Ok(file) = File::read(&entry.path())
                && let Some(bytes) = without_backend(&file)
            {
                self.put_secret(&entry.path(), &bytes)?;
            }
        }
        Ok(())
    }

    /// Terragrunt copies the files of a unit's folder over those of its source.
    pub fn add_files_of_unit(&mut self, unit_dir: &Path) -> Result<()> {
        let is_own = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let is_another_unit = UNIT_FILES
                .iter()
                .any(|file| entry.path().join(file).exists());
            entry.depth() == 0
                || !(name.starts_with('.') || name.contains(".tfstate") || is_another_unit)
        };
        let entries = walkdir::WalkDir::new(unit_dir)
            .into_iter()
            .filter_entry(is_own);
        for entry in entries.flatten() {
            if entry.path().is_file() && !is_configuration(entry.file_name()) {
                let place = self.clear(entry.path().strip_prefix(unit_dir)?)?;
                fs::copy(entry.path(), place)?;
            }
        }
        Ok(())
    }

    /// The copy holds what tfguard made of a `generate` block without running anything, with the
    /// move's edits. This puts the real text in its place, with the same edits.
    pub(super) fn add_generated(&mut self, root: &Root, generated: &GeneratedFile) -> Result<()> {
        let in_copy = fs::read_to_string(self.copy.dir.join(&generated.path)).ok();
        let guess = guess_at(root, &generated.path);
        let contents = match (guess, in_copy) {
            (Some(guess), Some(edited)) => {
                let guess = String::from_utf8_lossy(&guess.bytes);
                with_same_edits(&generated.contents, &guess, &edited).with_context(|| {
                    let name = generated.path.display();
                    format!("the move edits lines of {name} that only Terragrunt can work out")
                })?
            }
            (None, Some(_)) if !generated.overwrites => return Ok(()),
            _ => generated.contents.clone(),
        };
        self.put_secret(&generated.path, contents.as_bytes())
    }
}

impl Drop for Stage<'_> {
    fn drop(&mut self) {
        for (place, bytes) in self.undo.drain() {
            let _ = fs::remove_file(&place);
            if let Some(bytes) = bytes {
                let _ = fs::write(place, bytes);
            }
        }
    }
}

/// What tfguard makes of a generated file from the files on disk, which are those that Terragrunt
/// has read. In a review, the root as it was has other ones.
fn guess_at(root: &Root, generated: &Path) -> Option<Arc<File>> {
    let loader = Loader::default();
    let unit = Unit::in_dir(&loader, &root.dir)?;
    let module = unit.module(&loader, unit.files_dir(), root.tool());
    let mut files = module.files.into_iter();
    files.find(|file| file.generated_at.is_some() && file.path.ends_with(generated))
}

/// Makes the changes from `old` to `new` in a text that has the changed lines too.
fn with_same_edits(text: &str, old: &str, new: &str) -> Option<String> {
    let old_lines: Vec<&str> = old.split_inclusive('\n').collect();
    let new_lines: Vec<&str> = new.split_inclusive('\n').collect();
    let mut edited = String::new();
    let mut rest = text;
    for step in TextDiff::from_lines(old, new).ops() {
        if step.tag() == DiffTag::Equal {
            for line in &old_lines[step.old_range()] {
                // A line with a part that was not known is passed over with the next one.
                if let Some(start) = rest.find(line) {
                    let (passed, later) = rest.split_at(start + line.len());
                    edited += passed;
                    rest = later;
                }
            }
            continue;
        }
        let (passed, later) = rest.split_once(&old_lines[step.old_range()].concat())?;
        edited += passed;
        edited += &new_lines[step.new_range()].concat();
        rest = later;
    }
    Some(edited + rest)
}

/// `None` if the file has no backend.
fn without_backend(file: &Arc<File>) -> Option<Vec<u8>> {
    let settings = file
        .items()
        .blocks("terraform")
        .flat_map(|block| block.items());
    let blocks: Vec<_> = settings
        .filter(|it| it.is("backend") || it.is("cloud"))
        .collect();
    if blocks.is_empty() {
        return None;
    }
    if file.is_json {
        let mut json = serde_json::from_str(&encoding_rs::UTF_8.decode(&file.bytes).0).ok()?;
        remove_from_json(&mut json, true);
        return Some(format!("{json:#}").into());
    }
    let mut bytes = file.bytes.clone();
    for block in blocks {
        let text = &mut bytes[block.whole().span.range()];
        for byte in text.iter_mut().filter(|byte| **byte != b'\n') {
            *byte = b' ';
        }
    }
    Some(bytes)
}

/// In JSON, a block's body is an object or a list of objects.
fn remove_from_json(body: &mut Value, is_top: bool) {
    match body {
        Value::Array(bodies) => {
            for body in bodies {
                remove_from_json(body, is_top);
            }
        }
        Value::Object(top) if is_top => {
            if let Some(settings) = top.get_mut("terraform") {
                remove_from_json(settings, false);
            }
        }
        Value::Object(settings) => settings.retain(|name, _| name != "backend" && name != "cloud"),
        _ => {}
    }
}
