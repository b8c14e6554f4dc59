//! Evaluates one Terragrunt file: its includes, its locals and its settings.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memchr::memmem;

use super::config::{Config, Setting};
use super::reader::Reader;
use super::unit::{Gap, GapKind};
use crate::config::normalize;
use crate::hcl::eval::{Budget, Members, Scope, Value};
use crate::hcl::{File, Item, Location, Span};

enum Local {
    /// The index of its item.
    Written(usize),
    BeingEvaluated,
    Evaluated(Value),
}

/// What the expressions of one file can see.
pub(super) struct FileScope<'r, 'a> {
    pub reader: &'r mut Reader<'a>,
    pub file: Arc<File>,
    /// What `get_terragrunt_dir()` gives. In an included file that is the unit's folder.
    pub terragrunt_dir: PathBuf,
    /// The label and the folder of each file that this one includes.
    pub include_dirs: Vec<(String, PathBuf)>,
    /// The argument that is being evaluated.
    pub current: Location,
    exposed_includes: Value,
    locals: HashMap<String, Local>,
}

impl Scope for FileScope<'_, '_> {
    fn variable(&mut self, name: &str) -> Value {
        match name {
            "values" => self.reader.values.clone(),
            "include" => self.exposed_includes.clone(),
            _ => Value::Unknown,
        }
    }

    fn local(&mut self, name: &str) -> Value {
        let index = match self.locals.get(name) {
            None => return Value::Failed,
            Some(Local::Evaluated(value)) => return value.clone(),
            Some(Local::BeingEvaluated) => {
                let cause = format!("local.{name} refers to itself, in a cycle");
                self.reader.fail(self.current.error(cause));
                return Value::Unknown;
            }
            Some(Local::Written(index)) => *index,
        };
        self.locals.insert(name.into(), Local::BeingEvaluated);
        let file = self.file.clone();
        let value = self.item(file.item(index));
        self.locals
            .insert(name.into(), Local::Evaluated(value.clone()));
        value
    }

    fn function(&mut self, name: &str, arguments: &[Value]) -> Option<Value> {
        self.path_function(name, arguments)
    }

    fn budget(&mut self) -> &mut Budget {
        &mut self.reader.budget
    }
}

impl<'r, 'a> FileScope<'r, 'a> {
    pub fn new(reader: &'r mut Reader<'a>, file: Arc<File>, terragrunt_dir: &Path) -> Self {
        let locals = file.items().blocks("locals").flat_map(Item::items);
        let locals = locals.map(|local| (local.name().into(), Local::Written(local.index)));
        Self {
            reader,
            locals: locals.collect(),
            current: file.location(Span::default()),
            file,
            terragrunt_dir: terragrunt_dir.into(),
            include_dirs: Vec::new(),
            exposed_includes: Value::Unknown,
        }
    }

    pub fn file_dir(&self) -> &Path {
        self.file.path.parent().unwrap_or(&self.file.path)
    }

    /// The value of an argument, or the arguments of a block as an object.
    pub fn item(&mut self, item: Item) -> Value {
        if item.is_block() {
            return Value::object(item.items().map(|it| (it.name().into(), self.item(it))));
        }
        let outer = std::mem::replace(&mut self.current, item.head());
        let shared = self.reader.shared;
        self.reader.budget.spend(size_of::<Setting>());
        let value = if self.file_dir() == self.reader.unit_dir {
            item.value().evaluate(self)
        } else {
            shared.expressions.evaluate(item.value(), self)
        };
        self.current = outer;
        value.unwrap_or_else(|error| {
            self.reader.fail(error);
            Value::Unknown
        })
    }

    fn setting(&mut self, item: Item) -> Setting {
        Setting {
            value: self.item(item),
            location: item.value().location(),
        }
    }

    pub fn config(&mut self) -> Config {
        let file = self.file.clone();
        let included = self.includes();
        let mut config = Config::default();
        for local in file.items().blocks("locals").flat_map(Item::items) {
            let name = local.name();
            config.locals.insert(name.to_string(), self.local(&name));
        }
        for item in file.items() {
            match &*item.name() {
                "terraform" => self.read_terraform(item, &mut config),
                "generate" => self.read_generate(item, &mut config),
                "remote_state" => {
                    let location = item.head();
                    let value = self.item(item);
                    config.remote_state = Some(Setting { value, location });
                }
                "terraform_version_constraint" => {
                    config.version_constraint = Some(self.setting(item));
                }
                "dependency" => {
                    let path = item.items().attribute("config_path");
                    let labelled = path.map(|path| (item.label(0).into(), self.item(path)));
                    config.dependencies.extend(labelled);
                }
                "inputs" => config.inputs = Some(self.item(item)),
                _ => {}
            }
        }
        for (strategy, included) in included.into_iter().rev() {
            if strategy.text() != Some("no_merge") {
                config.inherit(included, strategy.text() == Some("deep"));
            }
        }
        config
    }

    fn read_terraform(&mut self, block: Item, config: &mut Config) {
        for item in block.items() {
            match &*item.name() {
                "source" => config.source = Some(self.setting(item)),
                "version" => config.source_version = Some(self.setting(item)),
                "exclude_from_copy" => config.exclude_from_copy.push(self.setting(item)),
                _ => {}
            }
        }
    }

    /// It is written as a block for each file, or as one argument for all.
    fn read_generate(&mut self, item: Item, config: &mut Config) {
        let value = self.item(item);
        let contents = item.get("contents");
        let location = contents.map_or(item.head(), |contents| contents.location());
        if item.is_block() {
            let name = item.label(0).into();
            config.generate.insert(name, Setting { value, location });
            return;
        }
        let Some(files) = value.members() else {
            return self.note_gap(GapKind::Generate, &location);
        };
        for (name, value) in files.clone() {
            let location = location.clone();
            config.generate.insert(name, Setting { value, location });
        }
    }

    fn note_gap(&mut self, kind: GapKind, location: &Location) {
        let location = location.clone();
        self.reader.gaps.push(Gap { kind, location });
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
                Value::Object(labelled) if !item.is_block() && !labelled.contains_key("path") => {
                    let labelled = Members::clone(&labelled).into_iter();
                    blocks.extend(labelled.map(|(label, value)| (label, setting(value))));
                }
                value => blocks.push((item.label(0).into(), setting(value))),
            }
        }
        blocks
    }

    /// Reads the included files and makes them visible as `include`. Each has its merge strategy.
    fn includes(&mut self) -> Vec<(Value, Config)> {
        let mut all = Vec::new();
        let mut exposed = Members::new();
        for (label, block) in self.include_blocks() {
            let Some(included) = self.include(&label, &block) else {
                exposed.insert(label, Value::Unknown);
                continue;
            };
            if block.value.member("expose") == Value::Bool(true) {
                exposed.insert(label, included.as_value());
            }
            all.push((block.value.member("merge_strategy"), included));
        }
        // An include without a label is `include` itself, unless there are others.
        self.exposed_includes = match exposed.get("") {
            Some(only) if all.len() <= 1 => only.clone(),
            _ => Value::object(exposed),
        };
        all
    }

    fn include(&mut self, label: &str, block: &Setting) -> Option<Config> {
        let written = block.value.member("path");
        let path = written
            .text()
            .map(|it| normalize(&self.terragrunt_dir.join(it)));
        let path = path.filter(|path| self.reader.may_read(path));
        let is_missing = written == Value::Failed || path.as_ref().is_some_and(|it| !it.is_file());
        if is_missing && !self.is_a_template() {
            let error = block.location.error("the file to include does not exist");
            self.reader.fail(error);
            return None;
        }
        let Some(path) = path.filter(|_| !is_missing) else {
            self.note_gap(GapKind::Include, &block.location);
            return None;
        };
        self.include_dirs
            .push((label.into(), path.parent()?.into()));
        let asked_at = Some(&block.location);
        self.reader.config(&path, &self.terragrunt_dir, asked_at)
    }

    /// A catalog's unit is run only where a stack of another repository puts it, with its values.
    fn is_a_template(&self) -> bool {
        self.reader.values == Value::Unknown && memmem::find(&self.file.bytes, b"values.").is_some()
    }
}
