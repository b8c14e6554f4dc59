//! A stack file, from which Terragrunt generates units out of templates.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::UNIT_FILES;
use super::config::Setting;
use super::reader::{Reader, SharedReading};
use super::source::{SourceKind, UnitSource};
use super::unit::{Gap, GapKind, Unit, config_in};
use crate::config::{Loader, normalize};
use crate::hcl::eval::Value;
use crate::hcl::{Item, ReadError, may_read};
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
    /// `None` for the outermost stack.
    values: Option<Value>,
    /// Otherwise Terragrunt copies the template, whatever it holds.
    is_validated: bool,
}

/// One reading of a stack.
struct Reading<'a> {
    loader: &'a Loader,
    shared: &'a Arc<SharedReading>,
    /// The one unit that is wanted, if not all are.
    only_unit: Option<&'a Path>,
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

    pub fn read(loader: &Loader, shared: &Arc<SharedReading>, dir: &Path) -> Self {
        let reading = Reading {
            loader,
            shared,
            only_unit: None,
        };
        Self::read_as(&reading, dir)
    }

    pub(super) fn one_unit(
        loader: &Loader,
        shared: &Arc<SharedReading>,
        dir: &Path,
        unit_dir: &Path,
    ) -> Option<Unit> {
        let reading = Reading {
            loader,
            shared,
            only_unit: Some(unit_dir),
        };
        Self::read_as(&reading, dir).units.pop()
    }

    fn read_as(reading: &Reading, dir: &Path) -> Self {
        let mut stack = Self::default();
        let top = Instance {
            template_dir: dir.into(),
            dir: dir.into(),
            values: None,
            is_validated: true,
        };
        stack.add(reading, &top, &[]);
        for unit in &mut stack.units {
            unit.stack_dir = Some(dir.into());
            unit.read_files.extend(stack.read_files.iter().cloned());
        }
        stack
    }

    /// `outer` are the templates of the stacks that lead to this one.
    fn add(&mut self, reading: &Reading, stack: &Instance, outer: &[&Path]) {
        let chain = [outer, &[&stack.template_dir]].concat();
        let mut reader = Reader::new(
            reading.loader,
            reading.shared,
            &stack.dir,
            stack.values.clone(),
        );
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
                        if !instance.is_validated {
                            continue;
                        }
                        let template = text::path(&instance.template_dir);
                        let cause = format!("{template} holds no Terragrunt {}", block.name());
                        self.errors.push(block.head().error(cause));
                    } else if block.is("unit") {
                        self.add_unit(reading, instance, block);
                    } else if chain.contains(&instance.template_dir.as_path()) {
                        self.errors
                            .push(block.head().error("this stack holds itself, in a cycle"));
                    } else {
                        self.add(reading, &instance, &chain);
                    }
                }
            }
        }
        self.errors.extend(reader.errors);
        self.read_files.extend(reader.read_files);
    }

    fn add_unit(&mut self, reading: &Reading, unit: Instance, block: Item) {
        let Reading { loader, shared, .. } = reading;
        let is_wanted = reading.only_unit.is_none_or(|dir| dir == unit.dir);
        let Some(config_path) = config_in(loader, &unit.template_dir).filter(|_| is_wanted) else {
            return;
        };
        let mut unit = Unit::read(loader, shared, &unit.dir, &config_path, unit.values);
        // It becomes one more included file, which only Terragrunt puts together.
        for added in block.items().blocks("autoinclude") {
            unit.input_names = None;
            unit.inputs = Value::Unknown;
            let changes_code = |item: &Item| item.is("terraform") || item.is("generate");
            unit.gaps
                .extend(added.items().find(changes_code).map(|item| Gap {
                    kind: GapKind::Include,
                    location: item.head(),
                }));
        }
        self.units.push(unit);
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
            let is_off = |name| matches!(settings.member(name), Value::Bool(false) | Value::Failed);
            let parent = match settings.member("no_dot_terragrunt_stack") {
                Value::Bool(true) => stack.dir.clone(),
                _ => stack.dir.join(GENERATED_DIR),
            };
            let template_dirs = templates.iter().filter_map(UnitSource::local_dir);
            instances.extend(
                template_dirs
                    .filter(|dir| may_read(dir))
                    .map(|template_dir| Instance {
                        template_dir: template_dir.into(),
                        dir: normalize(&parent.join(path)),
                        values: Some(settings.member("values")),
                        is_validated: is_off("no_validation") && is_off("no_dot_terragrunt_stack"),
                    }),
            );
        }
        self.templates.extend(templates);
        instances
    }
}
