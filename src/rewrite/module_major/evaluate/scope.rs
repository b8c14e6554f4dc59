//! One instance of a module: its variables, locals, resources and calls, each evaluated when it is first read.

use std::collections::HashMap;
use std::rc::Rc;

use super::declarations::{Body, Declarations, Variable};
use super::repetition::Repetition;
use super::types::{Field, Type};
use super::value::{Kind, Members, Value};
use super::{Context, Evaluator, Instance};
use crate::config::ModuleId;
use crate::hcl::expr::{Step, StepKind};
use crate::rewrite::module_major::address::Address;

/// The arguments of a `module` block that are no inputs.
pub const CALL_ARGUMENTS: [&str; 6] = [
    "count",
    "depends_on",
    "for_each",
    "providers",
    "source",
    "version",
];

#[derive(Default)]
pub(super) struct Scope {
    /// `None` if its code is not at hand.
    pub module: Option<ModuleId>,
    pub declarations: Rc<Declarations>,
    pub address: Address,
    pub inputs: Inputs,
    /// The unknown `count` and `for_each` of the calls that lead to it.
    pub gates: Vec<Value>,
    /// Whether it is part of a release that moves.
    pub is_moving: bool,
    pub instances: Vec<(Address, Instance)>,
    pub values: HashMap<String, Value>,
    pub calls: HashMap<String, Rc<Expanded>>,
}

#[derive(Clone, Default)]
pub(super) enum Inputs {
    /// Each stands for whatever a caller may pass.
    #[default]
    Open,
    Given(Rc<Members>),
    /// The arguments of the caller's `module` block with this name.
    Call(Context, String),
}

/// The instances of a call.
pub(super) struct Expanded {
    pub repetition: Repetition,
    pub scopes: Vec<usize>,
}

impl Evaluator<'_> {
    pub(super) fn add_scope(&mut self, scope: Scope) -> usize {
        self.scopes.push(scope);
        self.scopes.len() - 1
    }

    pub(super) fn declarations(&self, scope: usize) -> Rc<Declarations> {
        self.scopes[scope].declarations.clone()
    }

    /// A value that refers to itself finds the placeholder.
    pub(super) fn once(
        &mut self,
        scope: usize,
        name: String,
        compute: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        if let Some(known) = self.scopes[scope].values.get(&name) {
            return known.clone();
        }
        let placeholder = Value::name(&name);
        self.scopes[scope].values.insert(name.clone(), placeholder);
        // A `try` around a reference does not catch what fails in the thing referred to.
        let doubts = self.doubts;
        let value = compute(self);
        self.doubts = doubts;
        self.scopes[scope].values.insert(name, value.clone());
        value
    }

    /// What a name from the module's scope comes to, and how many steps that took.
    pub(super) fn reference(&mut self, at: &Context, root: &str, steps: &[Step]) -> (Value, usize) {
        let name_at = |position: usize| steps.get(position).and_then(Step::name);
        let Some(name) = name_at(0) else {
            return (Value::name(root), 0);
        };
        let scope = at.scope;
        let value = match (root, name_at(1)) {
            ("var", _) => self.variable(scope, name),
            ("local", _) => self.local(scope, name),
            ("module", _) => return self.module_reference(at, name, steps),
            ("data" | "ephemeral", Some(label)) => {
                return (self.resource(scope, &format!("{root}.{name}.{label}")), 2);
            }
            // The files of two releases may differ, and are not read.
            ("path", _) if name == "module" && self.scopes[scope].is_moving => {
                Value::name(format!("the folder of {}", self.program.label))
            }
            _ => self.resource(scope, &format!("{root}.{name}")),
        };
        (value, 1)
    }

    fn local(&mut self, scope: usize, name: &str) -> Value {
        self.once(scope, format!("local.{name}"), |this| {
            match this.declarations(scope).locals.arguments.get(name) {
                Some(code) => this.code(&Context::new(scope), code),
                None => Value::Failed,
            }
        })
    }

    pub(super) fn declared<'v>(&mut self, scope: usize, variable: &'v Variable) -> &'v Field {
        if let Some(declared) = variable.declared.get() {
            return declared;
        }
        let at = Context::new(scope);
        let arguments = &variable.body.arguments;
        let kind = match arguments.get("type") {
            Some(written) if written.location.file.is_json => {
                let code = super::Code::from_text(&written.value().key());
                self.read_type(&at, &code)
            }
            Some(written) => self.read_type(&at, written),
            None => Type::Any,
        };
        let default = arguments.get("default").map(|code| self.code(&at, code));
        variable.declared.get_or_init(|| Field { kind, default })
    }

    fn read_type(&mut self, at: &Context, code: &super::Code) -> Type {
        match code.expr() {
            Some(written) => Type::read(written, &mut |default| self.evaluate(at, default)),
            None => Type::Any,
        }
    }

    fn variable(&mut self, scope: usize, name: &str) -> Value {
        self.once(scope, format!("var.{name}"), |this| {
            let declarations = this.declarations(scope);
            let Some(variable) = declarations.variables.get(name) else {
                return Value::Failed;
            };
            let given = match this.scopes[scope].inputs.clone() {
                Inputs::Open => return Value::term(Kind::Input(vec![name.into()]), Vec::new()),
                Inputs::Given(values) => values.get(name).cloned(),
                Inputs::Call(at, call) => {
                    let caller = this.declarations(at.scope);
                    let code = caller.calls[&call].arguments.get(name);
                    code.map(|code| this.code(&at, code))
                }
            };
            let nullable = variable.body.arguments.get("nullable");
            let takes_null = nullable.is_none_or(|code| code.value().boolean() != Some(false));
            let given = given.filter(|value| takes_null || !value.is_null());
            let declared = this.declared(scope, variable);
            match given.or(declared.default.clone()) {
                Some(value) => declared.kind.convert(&value),
                None => Value::name(format!("var.{name}")),
            }
        })
    }

    /// What a `module` block passes.
    pub(super) fn inputs_of(&mut self, at: &Context, call: &Body) -> Members {
        let mut inputs = Members::new();
        for (name, code) in &call.arguments {
            if !CALL_ARGUMENTS.contains(&name.as_str()) {
                inputs.insert(name.clone(), self.code(at, code));
            }
        }
        inputs
    }

    /// The key of a call in the tree, which is the same before and after a move.
    pub(super) fn key_of(&self, scope: usize, call: &str) -> String {
        match self.scopes[scope].module {
            Some(id) if id != ModuleId::TOP => format!("{}.{call}", self.program.tree[id].key),
            _ => call.into(),
        }
    }

    pub(super) fn expand_call(&mut self, scope: usize, name: &str) -> Option<Rc<Expanded>> {
        if let Some(known) = self.scopes[scope].calls.get(name) {
            return Some(known.clone());
        }
        let declarations = self.declarations(scope);
        let call = declarations.calls.get(name)?;
        let repetition = self.repetition(scope, call);
        let caller = self.scopes[scope].module;
        let module = caller.and_then(|caller| self.program.tree.callee(caller, name));
        let is_moving = self.program.moving.contains(&self.key_of(scope, name));
        let mut scopes = Vec::new();
        for (key, at) in &repetition.instances {
            let parent = &self.scopes[scope];
            let child = Scope {
                module,
                declarations: module.map(|id| self.program.module(id)).unwrap_or_default(),
                address: parent.address.child(&format!("module.{name}"), key.clone()),
                inputs: Inputs::Call(at.clone(), name.into()),
                gates: parent
                    .gates
                    .iter()
                    .chain(&repetition.gate)
                    .cloned()
                    .collect(),
                is_moving: parent.is_moving || is_moving,
                ..Scope::default()
            };
            scopes.push(self.add_scope(child));
        }
        let expanded = Rc::new(Expanded { repetition, scopes });
        let calls = &mut self.scopes[scope].calls;
        calls.insert(name.into(), expanded.clone());
        Some(expanded)
    }

    /// Two modules may read each other's outputs, so one that is named is evaluated alone.
    fn module_reference(&mut self, at: &Context, name: &str, steps: &[Step]) -> (Value, usize) {
        let Some(call) = self.expand_call(at.scope, name) else {
            return (Value::Failed, 1);
        };
        let (position, used) = match steps.get(1).map(|step| &step.kind) {
            _ if call.repetition.is_single() => (Some(0), 1),
            Some(StepKind::Index(key)) => (call.repetition.position(&self.evaluate(at, key)), 2),
            _ => (None, 1),
        };
        if let Some(position) = position
            && let Some(output) = steps.get(used).and_then(Step::name)
        {
            return (self.output(call.scopes[position], output), used + 1);
        }
        let whole = self.once(at.scope, format!("module.{name}"), |this| {
            let key = this.key_of(at.scope, name);
            let mut instances = Vec::new();
            for &scope in &call.scopes {
                let outputs = Rc::new(this.outputs(scope));
                this.module_objects.push((outputs.clone(), key.clone()));
                instances.push(Value::Object(outputs));
            }
            call.repetition.collect(instances)
        });
        (whole, 1)
    }

    pub(super) fn outputs(&mut self, scope: usize) -> Members {
        let declarations = self.declarations(scope);
        let names = declarations.outputs.keys();
        let outputs = names.map(|name| (name.clone(), self.output(scope, name)));
        outputs.collect()
    }

    fn output(&mut self, scope: usize, name: &str) -> Value {
        if self.scopes[scope].module.is_none() {
            return Value::name(format!("{}.{name}", self.scopes[scope].address));
        }
        self.once(scope, format!("output.{name}"), |this| {
            let declarations = this.declarations(scope);
            let output = declarations.outputs.get(name);
            match output.and_then(|output| output.arguments.get("value")) {
                Some(code) => this.code(&Context::new(scope), code),
                None => Value::Failed,
            }
        })
    }
}
