//! Evaluates the arguments and blocks of resources and data sources.

use super::declarations::{Block, Body};
use super::value::{Kind, Members, Value};
use super::{Context, Evaluator, Instance};

/// These say how Terraform treats a resource, and not what the resource is.
const META_ARGUMENTS: [&str; 8] = [
    "connection",
    "count",
    "depends_on",
    "for_each",
    "lifecycle",
    "provider",
    "provisioner",
    "timeouts",
];

impl Evaluator<'_> {
    /// A name that is no resource, such as `terraform.workspace`, is unknown.
    pub(super) fn resource(&mut self, scope: usize, name: &str) -> Value {
        let declarations = self.declarations(scope);
        let Some(body) = declarations.resources.get(name) else {
            return Value::name(name);
        };
        self.once(scope, name.into(), |this| {
            let repetition = this.repetition(scope, body);
            let mut values = Vec::new();
            for (key, at) in &repetition.instances {
                let arguments = Value::object(this.body(at, body, &META_ARGUMENTS));
                let scope = &mut this.scopes[scope];
                // The same question gets the same answer, whatever the block is called.
                if let Some((mode_and_type, _)) = name.rsplit_once('.')
                    && mode_and_type.contains('.')
                {
                    values.push(Value::call(mode_and_type, vec![arguments]));
                    continue;
                }
                let address = scope.address.child(name, key.clone());
                let instance = Instance {
                    arguments: arguments.clone(),
                    gates: scope
                        .gates
                        .iter()
                        .chain(&repetition.gate)
                        .cloned()
                        .collect(),
                    ignored: body.ignored_arguments(),
                };
                scope.instances.push((address.clone(), instance));
                values.push(Value::term(Kind::Resource(address), vec![arguments]));
            }
            repetition.collect(values)
        })
    }

    /// The blocks of one kind become a list, as they do in a plan.
    fn body(&mut self, at: &Context, body: &Body, left_out: &[&str]) -> Members {
        let mut members = Members::new();
        for (name, code) in &body.arguments {
            if !left_out.contains(&name.as_str()) {
                members.insert(name.clone(), self.code(at, code));
            }
        }
        for block in &body.blocks {
            if left_out.contains(&block.kind.as_str()) {
                continue;
            }
            let blocks = match block.is_dynamic {
                true => self.dynamic_blocks(at, block).unwrap_or(Value::Failed),
                false => Value::list(vec![Value::object(self.body(at, &block.body, &[]))]),
            };
            let all = match members.remove(&block.kind) {
                Some(earlier) => super::functions::call("concat", vec![earlier, blocks]),
                None => blocks,
            };
            members.insert(block.kind.clone(), all);
        }
        members
    }

    fn dynamic_blocks(&mut self, at: &Context, block: &Block) -> Option<Value> {
        let arguments = &block.body.arguments;
        let content = block.body.block("content")?;
        let collection = self.code(at, arguments.get("for_each")?);
        let iterator = match arguments.get("iterator") {
            Some(name) => name.value().key().into_owned(),
            None => block.kind.clone(),
        };
        let mut block_for = |(key, value): (Value, Value)| {
            let round = Members::from([("key".into(), key), ("value".into(), value)]);
            let at = at.with(&iterator, Value::object(round));
            Value::object(self.body(&at, content, &[]))
        };
        if collection.is_unknown() {
            let each = block_for(collection.any_round());
            return Some(Value::for_each_of(collection, each));
        }
        let rounds = collection.rounds()?;
        Some(Value::list(rounds.into_iter().map(block_for).collect()))
    }
}
