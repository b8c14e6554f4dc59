//! Works out a call's source and version where they are built from locals and variables.

use std::collections::HashMap;
use std::sync::Arc;

use crate::config::{Call, Loader, Module};
use crate::hcl::eval::{Budget, Members, Scope, Value};
use crate::hcl::{self, Item};

/// The module with those of its calls evaluated that can be. `inputs` gives what its caller sets.
pub(super) fn with_evaluated_calls(
    module: Arc<Module>,
    inputs: impl FnOnce() -> Value,
) -> Arc<Module> {
    if !module.calls.iter().any(Call::is_computed) {
        return module;
    }
    let mut evaluated = Module::clone(&module);
    let mut scope = ModuleScope::new(&module, inputs());
    for call in evaluated.calls.iter_mut().filter(|call| call.is_computed()) {
        call.evaluate(|written| scope.evaluate(written));
    }
    Arc::new(evaluated)
}

/// What a call sets, where the caller's own variables are set by `inputs`.
pub(super) fn arguments_of(call: &Call, caller: &Module, inputs: Value) -> Value {
    let mut scope = ModuleScope::new(caller, inputs);
    let arguments = call.item().items().filter(|item| !item.is_block());
    Value::object(arguments.map(|it| (it.name().into(), scope.evaluate(it.value()))))
}

/// What a root's tfvars files set over `inputs`. A file that takes a flag may or may not be used.
pub(super) fn with_variable_files(loader: &Loader, root: &Module, inputs: &Value) -> Value {
    let Some(mut values) = inputs.members().cloned() else {
        return Value::Unknown;
    };
    let mut files: Vec<_> = root.folder.variable_files().collect();
    files.sort_by_key(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_first = name.starts_with("terraform.tfvars");
        (!is_first, !is_first && !name.contains(".auto.tfvars"))
    });
    let mut scope = ModuleScope::new(root, Value::Unknown);
    for path in files {
        let Ok(file) = loader.shared_file(&path) else {
            return Value::Unknown;
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_automatic = name.starts_with("terraform.tfvars") || name.contains(".auto.tfvars");
        // A job may have written its secrets there.
        let is_known = is_automatic && !loader.is_withheld_from(root.dir(), &path);
        for item in file.items() {
            let value = is_known.then(|| scope.evaluate(item.value()));
            values.insert(item.name().into(), value.unwrap_or(Value::Unknown));
        }
    }
    Value::object(values)
}

struct ModuleScope<'a> {
    module: &'a Module,
    inputs: Value,
    variables: Option<Value>,
    /// A local that is being evaluated is unknown to itself.
    locals: HashMap<String, Value>,
    budget: Budget,
}

impl<'a> ModuleScope<'a> {
    fn new(module: &'a Module, inputs: Value) -> Self {
        Self {
            module,
            inputs,
            variables: None,
            locals: HashMap::new(),
            budget: Budget::default(),
        }
    }

    fn evaluate(&mut self, written: hcl::Value) -> Value {
        written.evaluate(self).unwrap_or(Value::Unknown)
    }

    fn read_variables(&mut self) -> Value {
        let Some(inputs) = self.inputs.members().cloned() else {
            return Value::Unknown;
        };
        let mut variables = Members::new();
        let mut secrets = Vec::new();
        for block in self.module.blocks("variable") {
            let name = block.label(0).into_owned();
            let given = inputs.get(&name).filter(|value| **value != Value::Null);
            let default = || block.get("default").map(|it| self.evaluate(it));
            match given.cloned().or_else(default) {
                Some(value) => _ = variables.insert(name.clone(), value),
                None => _ = variables.entry(name.clone()).or_insert(Value::Unknown),
            }
            if block.get("sensitive").is_some() {
                secrets.push((name, Value::Unknown));
            }
        }
        Value::object(variables.into_iter().chain(secrets))
    }
}

impl Scope for ModuleScope<'_> {
    fn variable(&mut self, name: &str) -> Value {
        if name != "var" {
            return Value::Unknown;
        }
        if self.variables.is_none() {
            self.variables = Some(Value::Unknown);
            self.variables = Some(self.read_variables());
        }
        self.variables.clone().unwrap_or(Value::Unknown)
    }

    fn local(&mut self, name: &str) -> Value {
        if let Some(value) = self.locals.get(name) {
            return value.clone();
        }
        self.locals.insert(name.into(), Value::Unknown);
        // Override files come last.
        let all = self.module.blocks("locals").flat_map(Item::items);
        let written = all.filter(|local| local.is(name)).last();
        let value = written.map_or(Value::Unknown, |local| self.evaluate(local.value()));
        self.locals.insert(name.into(), value.clone());
        value
    }

    fn function(&mut self, _: &str, _: &[Value]) -> Option<Value> {
        None
    }

    fn budget(&mut self) -> &mut Budget {
        &mut self.budget
    }
}
