//! Reads a Terragrunt file together with the files that it includes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::unit::{Gap, GapKind};
use super::value::Value;
use crate::config::{Loader, normalize};
use crate::hcl::{File, Item, Location, ReadError, Span};
use crate::text;

/// Bounds the time and memory for one unit. It counts the bytes of every value that is made.
const MAX_WORK: usize = 256 << 20;
/// Bounds the stack, across locals and files that refer to each other.
const MAX_DEPTH: usize = 120;

/// A value with the place where it is written.
#[derive(Clone)]
pub(super) struct Setting {
    pub value: Value,
    pub location: Location,
}

/// The parts of a file that tfguard needs, with those of its includes merged in.
#[derive(Default)]
pub(super) struct Config {
    pub source: Option<Setting>,
    /// By name. Each is located at its `contents`.
    pub generate: BTreeMap<String, Setting>,
    pub remote_state: Option<Setting>,
    locals: BTreeMap<String, Value>,
    inputs: Option<Value>,
}

impl Config {
    /// What `read_terragrunt_config` and an exposed include give.
    pub fn as_value(&self) -> Value {
        let value_of = |setting: &Option<Setting>| {
            setting
                .as_ref()
                .map_or(Value::Null, |setting| setting.value.clone())
        };
        let generate = self
            .generate
            .iter()
            .map(|(name, setting)| (name.clone(), setting.value.clone()));
        let terraform = BTreeMap::from([("source".into(), value_of(&self.source))]);
        Value::Object(BTreeMap::from([
            ("locals".into(), Value::Object(self.locals.clone())),
            (
                "inputs".into(),
                self.inputs.clone().unwrap_or(Value::Unknown),
            ),
            ("generate".into(), Value::Object(generate.collect())),
            ("remote_state".into(), value_of(&self.remote_state)),
            ("terraform".into(), Value::Object(terraform)),
        ]))
    }

    fn merge(&mut self, later: Config) {
        self.source = later.source.or(self.source.take());
        self.remote_state = later.remote_state.or(self.remote_state.take());
        self.generate.extend(later.generate);
        if let Some(inputs) = later.inputs {
            self.add_inputs(inputs);
        }
    }

    fn add_inputs(&mut self, later: Value) {
        self.inputs = Some(match (self.inputs.take(), later) {
            (None, later) => later,
            (Some(Value::Object(mut members)), Value::Object(later)) => {
                members.extend(later);
                Value::Object(members)
            }
            _ => Value::Unknown,
        });
    }

    /// `None` if not all of them can be told.
    pub fn input_names(&self) -> Option<BTreeSet<String>> {
        match &self.inputs {
            None => Some(BTreeSet::new()),
            Some(Value::Object(members)) => Some(members.keys().cloned().collect()),
            Some(_) => None,
        }
    }
}

/// Reads all the files of one unit or stack.
pub(super) struct Reader<'a> {
    loader: &'a Loader,
    pub unit_dir: PathBuf,
    /// What a stack passes to the unit.
    values: Value,
    /// The files that are being read, the outermost first.
    open_files: Vec<PathBuf>,
    depth: usize,
    work: usize,
    pub read_files: BTreeSet<PathBuf>,
    pub errors: Vec<ReadError>,
    pub gaps: Vec<Gap>,
}

impl<'a> Reader<'a> {
    pub fn new(loader: &'a Loader, unit_dir: &Path, values: Value) -> Self {
        Self {
            loader,
            unit_dir: unit_dir.into(),
            values,
            open_files: Vec::new(),
            depth: 0,
            work: 0,
            read_files: BTreeSet::new(),
            errors: Vec::new(),
            gaps: Vec::new(),
        }
    }

    /// Whether one more expression may be evaluated. Past the limits, everything is unknown.
    pub fn enter(&mut self) -> bool {
        if self.depth >= MAX_DEPTH || self.work > MAX_WORK {
            return false;
        }
        self.depth += 1;
        true
    }

    pub fn leave(&mut self, result: &Value) {
        self.depth -= 1;
        self.work += result.size();
    }

    fn fail(&mut self, error: ReadError) {
        if !self.errors.contains(&error) {
            self.errors.push(error);
        }
    }

    pub fn bytes(&mut self, path: &Path) -> Option<Vec<u8>> {
        self.read_files.insert(path.into());
        self.loader.bytes(path).ok()
    }

    /// A scope for the expressions of a file. `None` if the file cannot be read.
    pub fn open(&mut self, path: &Path, terragrunt_dir: &Path) -> Option<Scope<'_, 'a>> {
        self.read_files.insert(path.into());
        let file = self
            .loader
            .shared_file(path)
            .map_err(|error| self.fail(error))
            .ok()?;
        // Files that read each other again and again must run into the limit too.
        self.work += 100 * file.bytes.len();
        Some(Scope {
            variables: vec![("values".into(), self.values.clone())],
            reader: self,
            current: file.location(Span::default()),
            file,
            terragrunt_dir: terragrunt_dir.into(),
            include_dirs: Vec::new(),
            locals: BTreeMap::new(),
        })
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
            let cycle: Vec<String> = self
                .open_files
                .iter()
                .map(|open| text::path(open))
                .collect();
            let cause = format!(
                "these files read each other in a cycle: {} -> {}",
                cycle.join(" -> "),
                text::path(path)
            );
            self.fail(location.error(cause));
            return None;
        }
        if !self.enter() {
            return None;
        }
        self.open_files.push(path.into());
        let config = self
            .open(path, terragrunt_dir)
            .map(|mut scope| scope.config());
        self.open_files.pop();
        self.leave(&Value::Null);
        config
    }
}

enum Local {
    BeingEvaluated,
    Evaluated(Value),
}

/// What the expressions of one file can see.
pub(super) struct Scope<'r, 'a> {
    pub reader: &'r mut Reader<'a>,
    pub file: Arc<File>,
    /// What `get_terragrunt_dir()` gives. In an included file that is the unit's folder.
    pub terragrunt_dir: PathBuf,
    /// The label and the folder of each file that this one includes.
    pub include_dirs: Vec<(String, PathBuf)>,
    /// Later ones hide earlier ones.
    pub variables: Vec<(String, Value)>,
    /// The argument that is being evaluated.
    pub current: Location,
    locals: BTreeMap<String, Local>,
}

impl Scope<'_, '_> {
    pub fn file_dir(&self) -> &Path {
        self.file.path.parent().unwrap_or(&self.file.path)
    }

    /// The value of an argument, or the arguments of a block as an object.
    pub fn item(&mut self, item: Item) -> Value {
        if item.is_block() {
            let members = item
                .items()
                .map(|inner| (inner.name().into(), self.item(inner)));
            return Value::Object(members.collect());
        }
        let outer = std::mem::replace(&mut self.current, item.head());
        let value = match item.value().parse() {
            Ok(expression) => self.evaluate(&expression),
            Err(error) => {
                self.reader.fail(error);
                Value::Unknown
            }
        };
        self.current = outer;
        value
    }

    pub fn local(&mut self, name: &str) -> Value {
        match self.locals.get(name) {
            Some(Local::Evaluated(value)) => return value.clone(),
            Some(Local::BeingEvaluated) => {
                let error = self
                    .current
                    .error(format!("local.{name} refers to itself, in a cycle"));
                self.reader.fail(error);
                return Value::Unknown;
            }
            None => {}
        }
        let file = self.file.clone();
        let Some(item) = file
            .items()
            .blocks("locals")
            .find_map(|block| block.items().attribute(name))
        else {
            return Value::Failed;
        };
        self.locals.insert(name.into(), Local::BeingEvaluated);
        let value = self.item(item);
        self.locals
            .insert(name.into(), Local::Evaluated(value.clone()));
        value
    }

    fn config(&mut self) -> Config {
        let file = self.file.clone();
        let mut config = self.includes();
        for local in file.items().blocks("locals").flat_map(Item::items) {
            config
                .locals
                .insert(local.name().into(), self.local(&local.name()));
        }
        for item in file.items() {
            match &*item.name() {
                "terraform" => {
                    if let Some(source) = item.items().attribute("source") {
                        let value = self.item(source);
                        config.source = Some(Setting {
                            value,
                            location: source.value().location(),
                        });
                    }
                }
                "generate" => self.read_generate(item, &mut config),
                "remote_state" => {
                    config.remote_state = Some(Setting {
                        value: self.item(item),
                        location: item.head(),
                    })
                }
                "inputs" => config.add_inputs(self.item(item)),
                _ => {}
            }
        }
        config
    }

    /// It is written as a block for each file, or as one argument for all.
    fn read_generate(&mut self, item: Item, config: &mut Config) {
        let value = self.item(item);
        if item.is_block() {
            let location = item
                .get("contents")
                .map_or(item.head(), |contents| contents.location());
            config
                .generate
                .insert(item.label(0).into(), Setting { value, location });
            return;
        }
        let Value::Object(files) = value else {
            self.reader.gaps.push(Gap {
                kind: GapKind::Generate,
                location: item.head(),
            });
            return;
        };
        for (name, value) in files {
            config.generate.insert(
                name,
                Setting {
                    value,
                    location: item.head(),
                },
            );
        }
    }

    /// The settings of each `include`, by its label. JSON writes the labels as keys.
    fn include_blocks(&mut self) -> Vec<(String, Setting)> {
        let file = self.file.clone();
        let mut blocks = Vec::new();
        for item in file.items().filter(|item| item.is("include")) {
            let setting = |value| Setting {
                value,
                location: item.head(),
            };
            match self.item(item) {
                Value::Object(labelled) if !labelled.contains_key("path") => {
                    blocks.extend(
                        labelled
                            .into_iter()
                            .map(|(label, value)| (label, setting(value))),
                    );
                }
                value => blocks.push((item.label(0).into(), setting(value))),
            }
        }
        blocks
    }

    /// Reads the included files, makes them visible as `include`, and returns them merged.
    fn includes(&mut self) -> Config {
        let mut merged = Config::default();
        let mut exposed = BTreeMap::new();
        for (label, block) in self.include_blocks() {
            let Some(included) = self.include(&label, &block) else {
                exposed.insert(label, Value::Unknown);
                continue;
            };
            if block.value.member("expose") == Value::Bool(true) {
                exposed.insert(label, included.as_value());
            }
            if block.value.member("merge_strategy") != "no_merge".into() {
                merged.merge(included);
            }
        }
        // An include without a label is `include` itself.
        let include = exposed.remove("").unwrap_or(Value::Object(exposed));
        self.variables.push(("include".into(), include));
        merged
    }

    fn include(&mut self, label: &str, block: &Setting) -> Option<Config> {
        let written = block.value.member("path");
        let path = written
            .text()
            .map(|path| normalize(&self.terragrunt_dir.join(path)));
        if written == Value::Failed || path.as_ref().is_some_and(|path| !path.is_file()) {
            self.reader
                .fail(block.location.error("the file to include does not exist"));
            return None;
        }
        let Some(path) = path else {
            self.reader.gaps.push(Gap {
                kind: GapKind::Include,
                location: block.location.clone(),
            });
            return None;
        };
        self.include_dirs
            .push((label.into(), path.parent()?.into()));

        self.reader
            .config(&path, &self.terragrunt_dir, Some(&block.location))
    }
}
