//! Works out which resources a project declares, and with which arguments, without Terraform.
//!
//! No provider, data source or provisioner runs. What only a run could tell stays a term, so two
//! releases can be compared even where no value is known.

mod access;
mod declarations;
mod expression;
mod functions;
mod known;
mod loops;
mod operators;
mod outcome;
mod program;
mod repetition;
mod resource;
mod scope;
mod text_functions;
mod types;
mod value;
mod writing;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

pub use declarations::{Code, Declarations};
pub use known::from_json;
use outcome::{CallInstance, OutputRead};
pub use outcome::{Instance, Outcome};
pub use program::{Assignments, Program};
pub use scope::CALL_ARGUMENTS;
use scope::{Inputs, Scope};
pub use types::{Field, Type};
pub use value::{Kind, Members, Term, Value};
pub use writing::key_code;

use super::address::Key;
use crate::config::ModuleId;
use crate::hcl::{File, Span};

/// Bounds the time and memory of one evaluation.
const MAX_WORK: usize = 20_000_000;
/// Bounds the stack, across the locals and modules that refer to each other.
const MAX_DEPTH: usize = 1500;
/// The stack that this depth needs, with room to spare.
pub const STACK_BYTES: usize = 128 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Extent<'a> {
    /// The resources of the call with this key.
    Call(&'a str),
    /// Only what that call is given.
    InputsOf(&'a str),
    Whole,
}

/// Where an expression is evaluated.
#[derive(Clone)]
struct Context {
    scope: usize,
    /// What loops bind. Later names hide earlier ones.
    names: Rc<Vec<(String, Value)>>,
    file: Option<Arc<File>>,
}

impl Context {
    fn new(scope: usize) -> Self {
        Self {
            scope,
            names: Rc::default(),
            file: None,
        }
    }

    fn with(&self, name: &str, value: Value) -> Self {
        let mut inner = self.clone();
        Rc::make_mut(&mut inner.names).push((name.into(), value));
        inner
    }

    fn bound(&self, name: &str) -> Option<Value> {
        let (_, value) = self.names.iter().rfind(|(bound, _)| bound == name)?;
        Some(value.clone())
    }
}

struct Evaluator<'a> {
    program: &'a Program<'a>,
    scopes: Vec<Scope>,
    /// The outputs of each instance that code took as a whole, with the key of its call.
    module_objects: Vec<(Rc<Members>, String)>,
    outcome: Outcome,
    /// Grows with each step that may fail in a run, which `try` needs to know.
    doubts: usize,
    depth: usize,
    work: usize,
}

impl Program<'_> {
    /// The project with its own values.
    pub fn evaluate(&self, extent: Extent) -> Outcome {
        let mut evaluator = Evaluator::new(self);
        let inputs = Rc::new(evaluator.top_inputs());
        let top = evaluator.add_top(ModuleId::TOP, Inputs::Given(inputs.clone()));
        if self.moving.contains("") {
            evaluator.scopes[top].is_moving = true;
            evaluator.add_call(top, Members::clone(&inputs), extent);
        }
        let takes_all = matches!(extent, Extent::Whole | Extent::Call(""));
        evaluator.visit(top, extent, takes_all);
        evaluator.outcome.work = evaluator.work;
        evaluator.outcome
    }

    /// A module for any caller: its variables, its resources and its outputs.
    pub fn evaluate_open(&self, module: ModuleId) -> (BTreeMap<String, Field>, Outcome, Members) {
        let mut evaluator = Evaluator::new(self);
        let top = evaluator.add_top(module, Inputs::Open);
        evaluator.scopes[top].is_moving = true;
        let mut variables = BTreeMap::new();
        for (name, variable) in &self.module(module).variables {
            variables.insert(name.clone(), evaluator.declared(top, variable).clone());
        }
        evaluator.visit(top, Extent::Whole, true);
        let outputs = evaluator.outputs(top);
        (variables, evaluator.outcome, outputs)
    }

    /// What a call passes, as far as its own module tells. It need not have an instance.
    pub fn written_inputs(&self, caller: ModuleId, call: &str) -> Members {
        let mut evaluator = Evaluator::new(self);
        let top = evaluator.add_top(caller, Inputs::Open);
        match self.module(caller).calls.get(call) {
            Some(body) => evaluator.inputs_of(&Context::new(top), body),
            None => Members::new(),
        }
    }

    /// The value of an expression that reads nothing.
    pub fn constant(&self, code: &str) -> Value {
        let mut evaluator = Evaluator::new(self);
        let at = Context::new(evaluator.add_scope(Scope::default()));
        evaluator.code(&at, &Code::from_text(code))
    }
}

impl<'a> Evaluator<'a> {
    fn new(program: &'a Program<'a>) -> Self {
        Self {
            program,
            scopes: Vec::new(),
            module_objects: Vec::new(),
            outcome: Outcome::default(),
            doubts: 0,
            depth: 0,
            work: 0,
        }
    }

    fn add_top(&mut self, module: ModuleId, inputs: Inputs) -> usize {
        self.add_scope(Scope {
            module: Some(module),
            declarations: self.program.module(module),
            inputs,
            ..Scope::default()
        })
    }

    /// Whether the limits allow one more level. The caller takes it off `depth` again.
    fn enter(&mut self) -> bool {
        if self.depth >= MAX_DEPTH || self.work > MAX_WORK {
            return false;
        }
        self.depth += 1;
        self.work += 1;
        true
    }

    /// Goes down the calls, and takes the resources of those that are asked for.
    fn visit(&mut self, scope: usize, extent: Extent, takes_all: bool) {
        let declarations = self.declarations(scope);
        let address = self.scopes[scope].address.clone();
        if self.scopes[scope].module.is_none() || !self.enter() {
            if self.scopes[scope].is_moving {
                self.outcome.unread.insert(address);
            }
            return;
        }
        // A module that calls itself would otherwise take the square of the depth.
        self.work += 100 * address.0.len();
        let moved = declarations.moved.iter();
        self.outcome
            .moved
            .extend(moved.map(|it| it.within(&address)));
        if takes_all {
            self.take_resources(scope);
        }
        // What a caller does with a module may show only in its outputs.
        if extent == Extent::Whole {
            self.outputs(scope);
        }
        for (name, body) in &declarations.calls {
            let key = self.key_of(scope, name);
            let is_wanted =
                takes_all || [Extent::Call(&key), Extent::InputsOf(&key)].contains(&extent);
            if !is_wanted && !self.calls_own_code(scope, name) {
                continue;
            }
            let Some(call) = self.expand_call(scope, name) else {
                continue;
            };
            for (&child, (_, at)) in call.scopes.iter().zip(&call.repetition.instances) {
                if is_wanted && self.program.moving.contains(&key) {
                    let inputs = self.inputs_of(at, body);
                    self.add_call(child, inputs, extent);
                }
                if extent != Extent::InputsOf(&key) {
                    self.visit(child, extent, is_wanted);
                }
            }
        }
        self.depth -= 1;
    }

    fn calls_own_code(&self, scope: usize, call: &str) -> bool {
        let tree = self.program.tree;
        let callee = self.scopes[scope]
            .module
            .and_then(|id| tree.callee(id, call));
        callee.is_some_and(|id| !tree[id].is_downloaded)
    }

    fn take_resources(&mut self, scope: usize) {
        let declarations = self.declarations(scope);
        for name in declarations.resources.keys() {
            self.resource(scope, name);
            let address = self.scopes[scope].address.child(name, Key::None);
            self.outcome.declared.insert(address);
        }

        let instances = std::mem::take(&mut self.scopes[scope].instances);
        self.outcome.instances.extend(instances);
    }

    fn add_call(&mut self, scope: usize, inputs: Members, extent: Extent) {
        let call = CallInstance {
            address: self.scopes[scope].address.clone(),
            inputs,
            outputs: match extent {
                Extent::InputsOf(_) => Members::new(),
                _ => self.outputs(scope),
            },
        };
        self.outcome.calls.push(call);
    }

    /// Notes a step into a value, if that holds the outputs of a module.
    fn note_read(&mut self, at: &Context, value: &Value, output: &str, span: Span) {
        let mut objects = self.module_objects.iter();
        let found = objects.find(|(object, _)| may_be(value, object, 0));
        if let (Some((_, key)), Some(file)) = (found, &at.file) {
            self.outcome.indirect_reads.push(OutputRead {
                call_key: key.clone(),
                output: output.into(),
                location: file.location(span),
            });
        }
    }
}

fn may_be(value: &Value, object: &Rc<Members>, depth: usize) -> bool {
    let choices = match value {
        Value::Object(members) => return Rc::ptr_eq(members, object),
        Value::Unknown(term) if depth < 3 => match (&term.kind, term.function()) {
            (Kind::Choice, _) | (_, Some("any" | "try")) => &term.operands[..],
            _ => &[],
        },
        _ => &[],
    };
    choices.iter().any(|it| may_be(it, object, depth + 1))
}
