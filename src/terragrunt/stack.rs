//! A stack file, from which Terragrunt generates units out of templates.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::UNIT_FILES;
use super::config::{Reader, Setting};
use super::source::{SourceKind, UnitSource};
use super::unit::{Gap, GapKind, Unit, config_in};
use super::value::Value;
use crate::config::{Loader, normalize};
use crate::hcl::{Item, ReadError};
use crate::text;

pub const STACK_FILE: &str = "terragrunt.stack.hcl";
const GENERATED_DIR: &str = ".terragrunt-stack";
/// Stacks that hold stacks multiply.
const MAX_BLOCKS: usize = 10_000;

/// A stack, with the stacks in it.
#[derive(Debug, Default)]
pub struct Stack {
    /// Each lies where Terragrunt generates it, which need not exist.
    pub units: Vec<Unit>,
    /// The source of every `unit` and `stack` block.
    pub templates: Vec<UnitSource>,
    pub gaps: Vec<Gap>,
    pub errors: Vec<ReadError>,
    pub read_files: BTreeSet<PathBuf>,
}

/// A `unit` or `stack` block whose template is a folder on disk.
struct Instance {
    template_dir: PathBuf,
    dir: PathBuf,
    values: Value,
}

impl Instance {
    fn has_template_for(&self, block: Item) -> bool {
        let names: &[&str] = if block.is("unit") {
            &UNIT_FILES
        } else {
            &[STACK_FILE]
        };
        names
            .iter()
            .any(|name| self.template_dir.join(name).is_file())
    }
}

impl Stack {
    /// The templates that only Terragrunt can fetch.
    pub fn remote_templates(&self) -> impl Iterator<Item = &UnitSource> {
        self.templates
            .iter()
            .filter(|template| matches!(template.kind, SourceKind::Remote(_)))
    }

    pub fn read(loader: &Loader, dir: &Path) -> Self {
        let mut stack = Self::default();
        let top = Instance {
            template_dir: dir.into(),
            dir: dir.into(),
            values: Value::Unknown,
        };
        stack.add(loader, &top, &[]);
        stack
    }

    /// `outer` are the templates of the stacks that lead to this one.
    fn add(&mut self, loader: &Loader, stack: &Instance, outer: &[&Path]) {
        let chain = [outer, &[&stack.template_dir]].concat();
        let mut reader = Reader::new(loader, &stack.dir, stack.values.clone());
        if let Some(mut scope) = reader.open(&stack.template_dir.join(STACK_FILE), &stack.dir) {
            let file = scope.file.clone();
            for block in file
                .items()
                .filter(|item| item.is("unit") || item.is("stack"))
            {
                if self.templates.len() >= MAX_BLOCKS {
                    let cause = format!("this stack has more than the limit of {MAX_BLOCKS} units");
                    self.errors.push(block.head().error(cause));
                    break;
                }
                for instance in self.instances(block, &scope.item(block), stack) {
                    if !instance.has_template_for(block) {
                        let template = text::path(&instance.template_dir);
                        let cause = format!("{template} holds no Terragrunt {}", block.name());
                        self.errors.push(block.head().error(cause));
                    } else if block.is("unit") {
                        self.add_unit(loader, instance);
                    } else if chain.contains(&instance.template_dir.as_path()) {
                        self.errors
                            .push(block.head().error("this stack holds itself, in a cycle"));
                    } else {
                        self.add(loader, &instance, &chain);
                    }
                }
            }
        }
        self.errors.extend(reader.errors);
        self.read_files.extend(reader.read_files);
    }

    fn add_unit(&mut self, loader: &Loader, unit: Instance) {
        if let Some(config_path) = config_in(loader, &unit.template_dir) {
            self.units
                .push(Unit::read(loader, &unit.dir, &config_path, unit.values));
        }
    }

    fn instances(&mut self, block: Item, settings: &Value, stack: &Instance) -> Vec<Instance> {
        let location = block
            .get("source")
            .map_or(block.head(), |source| source.location());
        let source = Setting {
            value: settings.member("source"),
            location: location.clone(),
        };
        let templates = UnitSource::possibilities(&source, &stack.template_dir);
        let path = settings.member("path");
        let is_unknown = |template: &UnitSource| matches!(template.kind, SourceKind::Unknown(_));
        if path.text().is_none() || templates.iter().any(is_unknown) {
            self.gaps.push(Gap {
                kind: GapKind::Source,
                location,
            });
        }

        let mut instances = Vec::new();
        if let Some(path) = path.text() {
            let parent = match settings.member("no_dot_terragrunt_stack") {
                Value::Bool(true) => stack.dir.clone(),
                _ => stack.dir.join(GENERATED_DIR),
            };
            instances.extend(templates.iter().filter_map(UnitSource::local_dir).map(
                |template_dir| Instance {
                    template_dir: template_dir.into(),
                    dir: normalize(&parent.join(path)),
                    values: settings.member("values"),
                },
            ));
        }
        self.templates.extend(templates);
        instances
    }
}
