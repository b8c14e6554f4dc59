//! The code to evaluate: a project's modules, some with edits, and what its top module is given.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use super::declarations::{Code, Declarations};
use super::scope::Scope;
use super::value::{Members, Value};
use super::{Context, Evaluator};
use crate::config::{ModuleId, Tree, is_configuration, is_override};
use crate::hcl::{File, Location};
use crate::repository::Project;

/// Where each of the top module's variables gets its value. `None` if only a run can tell.
pub type Assignments = BTreeMap<String, Option<Location>>;

#[derive(Clone)]
pub struct Program<'a> {
    pub tree: &'a Tree,
    /// Tells the two releases apart.
    pub label: &'static str,
    /// The keys of the calls that move. That of a unit's source is empty.
    pub moving: BTreeSet<String>,
    /// The files of a unit that have `inputs`, its own last.
    pub unit_files: Vec<Rc<Declarations>>,
    pub assignments: Rc<Assignments>,
    project: &'a Project,
    modules: HashMap<ModuleId, Rc<Declarations>>,
}

impl<'a> Program<'a> {
    pub fn new(
        project: &'a Project,
        label: &'static str,
        moving: &BTreeSet<String>,
        assignments: &Assignments,
        unit_files: &[Arc<File>],
    ) -> Self {
        let tree = &project.tree;
        let read = |files| Rc::new(Declarations::read(files));
        let modules = tree
            .ids()
            .map(|id| (id, read(tree[id].module.files.clone())));
        Self {
            tree,
            label,
            moving: moving.clone(),
            unit_files: unit_files.iter().map(|it| read(vec![it.clone()])).collect(),
            project,
            assignments: Rc::new(assignments.clone()),
            modules: modules.collect(),
        }
    }

    pub fn module(&self, id: ModuleId) -> Rc<Declarations> {
        self.modules[&id].clone()
    }

    /// A Stack's files have no `moved` blocks.
    pub fn takes_moved_blocks(&self, id: ModuleId) -> bool {
        id != ModuleId::TOP || !self.project.is_stack()
    }

    /// What the top module's variables are given.
    pub fn top_inputs(&self) -> Members {
        Evaluator::new(self).top_inputs()
    }

    /// The folder in which a new file of a module belongs.
    pub fn dir_of(&self, id: ModuleId) -> &'a Path {
        match &self.project.unit {
            Some(unit) if id == ModuleId::TOP && unit.code_dir().is_none() => unit.files_dir(),
            _ => self.tree[id].module.dir(),
        }
    }

    /// From now on this text stands for its file, which may be new.
    pub fn assume(&mut self, file: &Arc<File>) {
        let is_code = file.path.file_name().is_some_and(is_configuration);
        let has_it = |module: &Declarations| module.files.iter().any(|it| it.path == file.path);
        for id in self.tree.ids() {
            let belongs = is_code && file.path.parent() == Some(self.dir_of(id));
            if belongs || has_it(&self.modules[&id]) {
                self.modules.insert(id, with_file(&self.modules[&id], file));
            }
        }
        for unit_file in self.unit_files.iter_mut().filter(|it| has_it(it)) {
            *unit_file = with_file(unit_file, file);
        }
    }
}

fn with_file(module: &Declarations, file: &Arc<File>) -> Rc<Declarations> {
    let mut files = module.files.clone();
    match files.iter_mut().find(|known| known.path == file.path) {
        Some(known) => *known = file.clone(),
        None => files.push(file.clone()),
    }
    files.sort_by_key(|file| is_override(&file.path));
    Rc::new(Declarations::read(files))
}

impl Evaluator<'_> {
    /// The values of the top module's variables. A unit's `inputs` lose to a file of values.
    pub(super) fn top_inputs(&mut self) -> Members {
        let program = self.program;
        let mut values = Members::new();
        for file in &program.unit_files {
            let scope = self.add_scope(Scope {
                declarations: file.clone(),
                ..Scope::default()
            });
            if let Some(code) = &file.inputs {
                let inputs = self.code(&Context::new(scope), code);
                add_inputs(&mut values, &inputs);
            }
        }
        // Terragrunt passes JSON in the environment, which only a variable with a type decodes.
        for (name, variable) in &program.module(ModuleId::TOP).variables {
            if let Some(value @ (Value::List(_) | Value::Set(_) | Value::Object(_))) =
                values.get_mut(name)
                && !variable.body.arguments.contains_key("type")
            {
                *value = Value::call("jsonencode", vec![value.clone()]);
            }
        }
        let at = Context::new(self.add_scope(Scope::default()));
        for (name, location) in program.assignments.iter() {
            match location {
                Some(location) => {
                    let value = self.code(&at, &Code::at(location.clone()));
                    values.insert(name.clone(), value);
                }
                None if values.contains_key(name) => {}
                None => _ = values.insert(name.clone(), Value::name(format!("var.{name}"))),
            }
        }
        values
    }
}

/// Of a merge with maps that only Terragrunt can read, the keys that are written out count.
fn add_inputs(values: &mut Members, inputs: &Value) {
    values.extend(inputs.members().cloned().unwrap_or_default());
    for part in inputs.arguments_of("merge").unwrap_or_default() {
        add_inputs(values, part);
    }
}
