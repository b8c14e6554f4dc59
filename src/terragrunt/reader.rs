//! Reads the files of one unit or stack, and none that its repository does not hold.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::config::Config;
use super::scope::FileScope;
use super::unit::Gap;
use crate::config::Loader;
use crate::hcl::eval::{Budget, Remembered, Text, Value};
use crate::hcl::{File, Location, ReadError};
use crate::memo::Memo;
use crate::text;

/// Where Terragrunt puts what a stack passes to a unit or to another stack.
const VALUES_FILE: &str = "terragrunt.values.hcl";
/// Files that read each other again and again must use up the budget too.
const WORK_OF_A_FILE: usize = 20_000;

/// A file that `file()` or `templatefile()` reads.
#[derive(Clone)]
pub(super) struct DataFile {
    pub file: Arc<File>,
    /// `None` unless it is UTF-8.
    pub text: Option<Text>,
}

impl DataFile {
    fn new(path: &Path, bytes: Vec<u8>) -> Self {
        let file = Arc::new(File::unparsed(path, bytes));
        let text = Text::of_file(&file);
        Self { file, text }
    }
}

/// What the units of one repository need to work out only once.
#[derive(Default)]
pub struct SharedReading {
    pub(super) expressions: Remembered,
    on_disk: Memo<PathBuf, Option<DataFile>>,
    /// The last edit of each file that was asked for.
    edited: Mutex<HashMap<PathBuf, DataFile>>,
}

impl SharedReading {
    fn data_file(&self, loader: &Loader, path: &Path) -> Option<DataFile> {
        if !loader.is_edited(path) {
            let read = || Some(DataFile::new(path, loader.bytes(path).ok()?));
            return self.on_disk.get(path.into(), read);
        }
        let bytes = loader.bytes(path).ok()?;
        let mut edited = self.edited.lock().expect("no thread panicked");
        if edited.get(path).is_none_or(|last| last.file.bytes != bytes) {
            edited.insert(path.into(), DataFile::new(path, bytes));
        }
        edited.get(path).cloned()
    }
}

impl fmt::Debug for SharedReading {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("SharedReading")
    }
}

pub(super) struct Reader<'a> {
    pub loader: &'a Loader,
    pub shared: &'a SharedReading,
    pub unit_dir: PathBuf,
    /// What a stack passes to the unit.
    pub values: Value,
    /// The unit's or the stack's own file, on whose say all others are read.
    first_file: Option<PathBuf>,
    /// The files that are being read, the outermost first.
    open_files: Vec<PathBuf>,
    pub budget: Budget,
    pub read_files: BTreeSet<PathBuf>,
    pub errors: Vec<ReadError>,
    pub gaps: Vec<Gap>,
}

impl<'a> Reader<'a> {
    /// Without `values`, the folder's own file of values tells them, if it has one.
    pub fn new(
        loader: &'a Loader,
        shared: &'a SharedReading,
        unit_dir: &Path,
        values: Option<Value>,
    ) -> Self {
        let mut reader = Self {
            loader,
            shared,
            unit_dir: unit_dir.into(),
            values: Value::Unknown,
            first_file: None,
            open_files: Vec::new(),
            budget: Budget::default(),
            read_files: BTreeSet::new(),
            errors: Vec::new(),
            gaps: Vec::new(),
        };
        let folder = loader.folder(unit_dir);
        if let Some(values) = values {
            reader.values = values;
        } else if folder.is_ok_and(|folder| folder.has(VALUES_FILE)) {
            reader.values = reader.arguments_in(&unit_dir.join(VALUES_FILE));
            reader.first_file = None;
        }
        reader
    }

    pub fn fail(&mut self, error: ReadError) {
        if !self.errors.contains(&error) {
            self.errors.push(error);
        }
    }

    /// What lies outside the repository is unknown, and so is whether it exists.
    pub fn may_read(&self, path: &Path) -> bool {
        let is_withheld = |asker: &PathBuf| self.loader.is_withheld_from(asker, path);
        self.loader.may_read_for(&self.unit_dir, path)
            && !self.first_file.as_ref().is_some_and(is_withheld)
    }

    /// The error is what a function that reads the file comes to.
    pub fn data_file(&mut self, path: &Path) -> Result<DataFile, Value> {
        if !self.may_read(path) {
            return Err(Value::Unknown);
        }
        self.note_read(path);
        match self.shared.data_file(self.loader, path) {
            Some(file) => Ok(file),
            None if path.exists() => Err(Value::Unknown),
            None => Err(Value::Failed),
        }
    }

    /// An edit to the file behind a link reaches the unit too.
    fn note_read(&mut self, path: &Path) {
        if self.read_files.insert(path.into()) {
            self.read_files.extend(self.loader.real_path(path.into()));
        }
    }

    /// A scope for the expressions of a file. `None` if the file cannot be read.
    pub fn open(&mut self, path: &Path, terragrunt_dir: &Path) -> Option<FileScope<'_, 'a>> {
        self.first_file.get_or_insert_with(|| path.into());
        self.note_read(path);
        self.budget.spend(WORK_OF_A_FILE);
        let file = self.loader.shared_file(path);
        let file = file.map_err(|error| self.fail(error)).ok()?;
        Some(FileScope::new(self, file, terragrunt_dir))
    }

    /// A file that holds only arguments, as an object.
    pub fn arguments_in(&mut self, path: &Path) -> Value {
        let dir = self.unit_dir.clone();
        if !self.may_read(path) || !self.budget.enter() {
            return Value::Unknown;
        }
        let arguments = self.open(path, &dir).map(|mut scope| {
            let file = scope.file.clone();
            Value::object(file.items().map(|it| (it.name().into(), scope.item(it))))
        });
        self.budget.leave();
        arguments.unwrap_or(Value::Unknown)
    }

    /// `asked_at` is the expression in another file that leads to this one.
    pub fn config(
        &mut self,
        path: &Path,
        terragrunt_dir: &Path,
        asked_at: Option<&Location>,
    ) -> Option<Config> {
        if let Some(location) = asked_at
            && self.open_files.iter().any(|open| open == path)
        {
            let cycle: Vec<String> = self.open_files.iter().map(|it| text::path(it)).collect();
            let cause = format!(
                "these files read each other in a cycle: {} -> {}",
                cycle.join(" -> "),
                text::path(path)
            );
            self.fail(location.error(cause));
            return None;
        }
        if !self.budget.enter() {
            return None;
        }
        self.open_files.push(path.into());
        let scope = self.open(path, terragrunt_dir);
        let config = scope.map(|mut scope| scope.config());
        self.open_files.pop();
        self.budget.leave();
        config
    }
}
