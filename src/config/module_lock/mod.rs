//! The module lock: which release each remote call gets, and what its package holds.

mod checkout;
mod entry;
mod listing;
mod stale;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use checkout::Checkout;
pub use entry::{LockedModule, public_source};
pub use listing::Listing;
pub use stale::{OwnCall, Staleness, own_remote_calls};

use super::Loader;
use crate::hcl::{File, Item, Location, ReadError};
use crate::text::hcl_string;

pub const MODULE_LOCK_FILE: &str = ".tfguard.lock.hcl";
/// The key of a Terragrunt unit's own source, which is the root module.
pub const UNIT_SOURCE: &str = "";

const FORMAT: &str = "1";
const HEADER: &str = "# `tfguard lock` writes this file. Commit it, and do not edit it by hand.";
/// Without it, a file that is cut between two entries would pass for a lock of fewer calls.
const LAST_LINE: &str = "# End of the module lock.";
const MERGE_MARKERS: [&str; 4] = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];

/// By Terraform's key of the call, as in `network.subnets`.
pub type Entries = BTreeMap<String, LockedModule>;

#[derive(Clone, Debug)]
pub struct ModuleLock {
    pub file: Arc<File>,
    pub entries: Entries,
    /// The index of each entry's block.
    blocks: BTreeMap<String, usize>,
}

/// As in `module.network.module.subnets`.
pub fn name_of(key: &str) -> String {
    if key == UNIT_SOURCE {
        return "the unit's source".into();
    }
    // What a test runs has no address, as in `test.tests.main.setup`.
    if key.starts_with("test.") && key.split('.').count() > 2 {
        return key.into();
    }
    format!("module.{}", key.replace('.', ".module."))
}

/// Whether a key is that of the call `outer`, or of one that it leads to.
pub fn is_within(key: &str, outer: &str) -> bool {
    let rest = key.strip_prefix(outer);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

impl ModuleLock {
    pub fn path_in(dir: &Path) -> PathBuf {
        dir.join(MODULE_LOCK_FILE)
    }

    /// `None` only if the folder has no such file.
    pub fn read_in(loader: &Loader, dir: &Path) -> Result<Option<Self>, ReadError> {
        let folder = loader.folder(dir);
        if !folder.is_ok_and(|folder| folder.has(MODULE_LOCK_FILE)) {
            return Ok(None);
        }
        let path = Self::path_in(dir);
        let bytes = loader.bytes(&path);
        let bytes = bytes.map_err(|error| ReadError::whole_file(&path, error))?;
        Self::parse(&path, bytes).map(Some)
    }

    pub fn parse(path: &Path, bytes: Vec<u8>) -> Result<Self, ReadError> {
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let error_at = |line: usize, cause: &str| ReadError {
            path: path.into(),
            line,
            cause: cause.into(),
        };
        let is_marker = |line: &str| MERGE_MARKERS.iter().any(|mark| line.starts_with(mark));
        if let Some(index) = text.lines().position(is_marker) {
            let cause =
                "the module lock has a merge conflict; keep either side, and run `tfguard lock`";
            return Err(error_at(index + 1, cause));
        }
        let file = File::parse(path, bytes);
        // A newer format may end differently, so this comes before the look at the end.
        if let Ok(file) = &file {
            refuse_other_format(file)?;
        }
        if !text.lines().any(|line| line.trim() == LAST_LINE) {
            let cause = format!(
                "the module lock is cut short, as it lacks its last line `{LAST_LINE}`; restore it from git"
            );
            return Err(error_at(text.lines().count().max(1), &cause));
        }
        Self::read(file?)
    }

    fn read(file: Arc<File>) -> Result<Self, ReadError> {
        if file.items().attribute("version").is_none() {
            let cause = format!("the module lock needs the line `version = {FORMAT}`");
            return Err(ReadError::whole_file(&file.path, cause));
        }
        let mut entries = Entries::new();
        let mut blocks = BTreeMap::new();
        for item in file.items() {
            if item.is("version") && !item.is_block() {
                continue;
            }
            let key = key_of(item)?;
            if blocks.insert(key.clone(), item.index).is_some() {
                let cause = format!("{} is locked twice; keep one entry", name_of(&key));
                return Err(item.head().error(cause));
            }
            entries.insert(key, LockedModule::read(item)?);
        }
        Ok(Self {
            file,
            entries,
            blocks,
        })
    }

    pub fn block_of(&self, key: &str) -> Option<Item<'_>> {
        Some(self.file.item(*self.blocks.get(key)?))
    }

    /// The entry's first line, or else the file's.
    pub fn location_of(&self, key: &str) -> Location {
        match self.block_of(key) {
            Some(block) => block.head(),
            None => self.file.location(self.file.line_span(1)),
        }
    }

    pub fn text_of(entries: &Entries) -> String {
        let mut text = format!("{HEADER}\n\nversion = {FORMAT}\n\n");
        for (key, entry) in entries {
            let head = match key.as_str() {
                UNIT_SOURCE => "unit".into(),
                key => format!("module {}", hcl_string(key)),
            };
            text += &format!("{head} {{\n{}}}\n\n", entry.body());
        }
        text + LAST_LINE + "\n"
    }
}

fn refuse_other_format(file: &Arc<File>) -> Result<(), ReadError> {
    let Some(version) = file.items().attribute("version") else {
        return Ok(());
    };
    let format = version.value().source();
    if format == FORMAT {
        return Ok(());
    }
    Err(version.head().error(format!(
        "the module lock has format version {format}, and this tfguard reads version {FORMAT}; install a newer tfguard"
    )))
}

/// A key names a folder among the downloads, so it must be no more than names and dots.
fn key_of(block: Item) -> Result<String, ReadError> {
    // That of a test holds the name of its file.
    let is_a_name = |name: &str| !name.is_empty() && !name.contains(['/', '\\']);
    let key = block.label(0);
    let is_unit = block.is("unit") && key == UNIT_SOURCE;
    let is_call = block.is("module") && key.split('.').all(is_a_name);
    if !block.is_block() || !(is_unit || is_call) {
        let cause =
            "a module lock holds only `version`, `module \"KEY\"` blocks and a `unit` block";
        return Err(block.head().error(cause));
    }
    Ok(key.into())
}
