//! What the names in a module's expressions stand for.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use super::Follower;
use super::known::{Known, Object};
use crate::config::{Loader, Module, ModuleSource, reference_to};
use crate::hcl::expr::{ScopedArgument, Step};
use crate::hcl::{Item, Value};
use crate::rewrite::migration::Migration;
use crate::schema::key_of;

/// How many local values and module calls may lie between a resource and a reference to it.
const MAX_HOPS: usize = 24;

/// The names that `for`, `dynamic`, `each` and `self` bind. A later one hides an earlier one.
#[derive(Clone, Default)]
pub(super) struct Bindings<'m>(Vec<(String, Known<'m>)>);

impl<'m> Bindings<'m> {
    pub fn get(&self, name: &str) -> Option<Known<'m>> {
        let (_, known) = self.0.iter().rfind(|(bound, _)| bound == name)?;
        Some(known.clone())
    }

    pub fn set(&mut self, name: &str, known: Known<'m>) {
        self.0.push((name.into(), known));
    }

    /// `each` and the iterator of a `dynamic` block have a `key` and a `value`.
    fn set_iterator(&mut self, name: &str, collection: &Known<'m>) {
        self.set(
            name,
            Known::record([(Some("value".into()), collection.element())]),
        );
    }
}

pub(super) struct Resolver<'a, 'm> {
    pub migration: &'m Migration,
    loader: &'a Loader,
    module: &'a Module,
    /// The provider's blocks, by how expressions refer to them.
    resources: HashMap<String, Item<'a>>,
    /// Local values and module calls, by how expressions refer to them.
    resolved: RefCell<HashMap<String, Known<'m>>>,
    hops: Cell<usize>,
}

impl<'a, 'm> Resolver<'a, 'm> {
    pub fn new(
        migration: &'m Migration,
        loader: &'a Loader,
        module: &'a Module,
        hops: usize,
    ) -> Self {
        let mut resources = HashMap::new();
        for block in migration.blocks_in(module) {
            resources.entry(reference_to(block)).or_insert(block);
        }
        Self {
            migration,
            loader,
            module,
            resources,
            resolved: RefCell::default(),
            hops: Cell::new(hops),
        }
    }

    /// One instance of a top-level block.
    pub fn instance_of(&self, block: Item) -> Known<'m> {
        let key = key_of(block);
        if !self.resources.contains_key(&reference_to(block)) {
            return Known::Nothing;
        }
        let Some(new) = self.migration.new.fields_of(&key) else {
            return Known::Nothing;
        };
        let old = self
            .migration
            .old
            .as_ref()
            .and_then(|old| old.fields_of(&key));
        let recipes = &self.migration.recipes;
        Known::Object(Rc::new(Object {
            key,
            old,
            new,
            recipes,
        }))
    }

    pub fn bindings(&self, top: Item, argument: &ScopedArgument) -> Bindings<'m> {
        let mut bindings = Bindings::default();
        bindings.set("self", self.instance_of(top));
        if let Some(collection) = top.get("for_each") {
            bindings.set_iterator("each", &self.evaluate(collection, Bindings::default()));
        }
        for iterator in &argument.iterators {
            let collection = self.evaluate(iterator.collection, bindings.clone());
            bindings.set_iterator(&iterator.name, &collection);
        }
        bindings
    }

    /// What the first names of a reference stand for, and the steps that follow them.
    pub fn resolve<'s>(&self, root: &str, steps: &'s [Step]) -> (Known<'m>, &'s [Step]) {
        let name_count = if matches!(root, "data" | "ephemeral") {
            2
        } else {
            1
        };
        let Some((names, rest)) = steps.split_at_checked(name_count) else {
            return (Known::Nothing, &[]);
        };
        let names: Vec<&str> = names.iter().filter_map(Step::name).collect();
        let name = names.join(".");
        let address = format!("{root}.{name}");
        let known = match root {
            "local" => self.once(address, || self.local(&name)),
            "module" => self.once(address, || self.outputs(&name)),
            _ => self
                .resources
                .get(&address)
                .map(|&block| instances(block, self.instance_of(block))),
        };
        (known.unwrap_or_default(), rest)
    }

    fn once(&self, address: String, find: impl FnOnce() -> Option<Known<'m>>) -> Option<Known<'m>> {
        if let Some(known) = self.resolved.borrow().get(&address) {
            return Some(known.clone());
        }
        let hops = self.hops.get();
        if hops == MAX_HOPS {
            tracing::debug!(address, "not following a reference this far");
            return None;
        }
        // This entry ends a cycle.
        self.resolved
            .borrow_mut()
            .insert(address.clone(), Known::Nothing);
        self.hops.set(hops + 1);
        let known = find().unwrap_or_default();
        self.hops.set(hops);
        self.resolved.borrow_mut().insert(address, known.clone());
        Some(known)
    }

    fn local(&self, name: &str) -> Option<Known<'m>> {
        let definitions = self.module.blocks("locals").filter_map(|all| all.get(name));
        Some(self.evaluate(definitions.last()?, Bindings::default()))
    }

    fn outputs(&self, call_name: &str) -> Option<Known<'m>> {
        let call = self
            .module
            .calls
            .iter()
            .find(|call| call.name == call_name)?;
        let ModuleSource::Local(relative) = &call.source else {
            return None;
        };
        let callee = self
            .loader
            .module(&self.module.dir().join(relative), self.migration.tool);
        let resolver = Resolver::new(self.migration, self.loader, &callee, self.hops.get());
        let outputs = callee.blocks("output").filter_map(|output| {
            let known = resolver.evaluate(output.get("value")?, Bindings::default());
            Some((Some(output.label(0).into()), known))
        });
        Some(instances(call.item(), Known::record(outputs)))
    }

    /// Without changing the value.
    fn evaluate(&self, value: Value, bindings: Bindings<'m>) -> Known<'m> {
        match value.parse() {
            Ok(expression) => Follower::new(self, value, bindings).evaluate(&expression),
            Err(_) => Known::Nothing,
        }
    }
}

fn instances<'m>(block: Item, one: Known<'m>) -> Known<'m> {
    if block.get("count").is_some() || block.get("for_each").is_some() {
        return one.many();
    }
    one
}
