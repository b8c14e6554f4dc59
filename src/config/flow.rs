//! Where an expression's value comes from, through locals, variables and modules' outputs.

use std::collections::{HashSet, VecDeque};

use super::{InModule, ModuleId, Tree};
use crate::hcl::{Item, Value};

/// Bounds the time for one question. Real chains of references are far shorter.
const MAX_SOURCES: usize = 200;

type Source<'a> = InModule<Value<'a>>;

impl Tree {
    /// The expression and those that flow into it, nearest first.
    pub fn sources_of<'a>(&'a self, module: ModuleId, value: Value<'a>) -> Vec<Source<'a>> {
        let mut sources = Vec::new();
        // Each name is followed once, so that locals which refer to each other end the search.
        let mut followed = HashSet::new();
        let mut open = VecDeque::from([source(module, value)]);
        while sources.len() < MAX_SOURCES
            && let Some(next) = open.pop_front()
        {
            for traversal in next.traversals() {
                let names = traversal.names();
                if !followed.insert((next.module, names.clone())) {
                    continue;
                }
                match names[0] {
                    "local" => open.extend(self.local(next.module, names[1])),
                    "var" => open.extend(self.variable(next.module, names[1])),
                    "module" => open.extend(self.outputs(next.module, &names)),
                    _ => {}
                }
            }
            sources.push(next);
        }
        sources
    }

    fn local(&self, module: ModuleId, name: &str) -> Option<Source<'_>> {
        // An override file comes last, and wins.
        let blocks = self[module].module.blocks("locals");
        let value = blocks.filter_map(|locals| locals.get(name)).last()?;
        Some(source(module, value))
    }

    /// A variable's default and type, and what the module's callers give it.
    fn variable(&self, module: ModuleId, name: &str) -> Vec<Source<'_>> {
        let mut sources = Vec::new();
        let declarations = self[module].module.blocks("variable");
        for declaration in declarations.filter(|block| block.label(0) == name) {
            for argument in ["default", "type"] {
                sources.extend(declaration.get(argument).map(|it| source(module, it)));
            }
        }
        for caller in self.ids() {
            for call in &self[caller].module.calls {
                if self.callee(caller, &call.name) == Some(module) {
                    let arguments = self[caller].module.merged_items(call.item());
                    let given = arguments.into_iter().filter(|argument| argument.is(name));
                    sources.extend(given.map(|it| source(caller, it.value())));
                }
            }
        }
        sources
    }

    /// `names` starts with `module` and the call's name.
    fn outputs(&self, caller: ModuleId, names: &[&str]) -> Vec<Source<'_>> {
        let Some(callee) = self.callee(caller, names[1]) else {
            return Vec::new();
        };
        let is_read = |output: &Item| names.get(2).is_none_or(|name| output.label(0) == *name);
        let outputs = self[callee].module.blocks("output").filter(is_read);
        outputs
            .filter_map(|output| Some(source(callee, output.get("value")?)))
            .collect()
    }
}

fn source(module: ModuleId, item: Value) -> Source {
    InModule { module, item }
}
