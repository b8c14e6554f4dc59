//! What one release takes and gives, and what each of its inputs feeds, whoever calls it.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use super::evaluate::{Field, Members, Program, Type, Value};
use super::feeds::{Feeds, InputPath, Role, Sink};
use crate::config::{EVERY, ModuleId};

/// Each of a resource's arguments with an input that feeds it, and with no argument each block that reads it.
pub type Wiring = BTreeSet<(String, String)>;

pub struct Interface {
    /// An object with a field for each variable.
    pub inputs: Type,
    pub outputs: Members,
    pub feeds: Feeds,
    /// Whether the code of all that it calls was at hand.
    pub is_whole: bool,
    /// Its resources' blocks, and `output.NAME` for each output.
    blocks: BTreeSet<String>,
    wiring: OnceCell<BTreeMap<String, Wiring>>,
}

impl Interface {
    pub fn read(program: &Program, module: ModuleId) -> Self {
        let (variables, outcome, outputs) = program.evaluate_open(module);
        let mut feeds = Feeds::default();
        let mut blocks: BTreeSet<String> = outcome.declared.iter().map(|it| it.block()).collect();
        let sink = |block: &str, role| Sink {
            block: block.into(),
            path: Vec::new(),
            role,
        };
        for (address, instance) in &outcome.instances {
            let block = address.block();
            feeds.add(&instance.arguments, &sink(&block, Role::Value));
            for gate in &instance.gates {
                feeds.add(gate, &sink(&block, Role::Condition));
            }
        }
        for (name, value) in &outputs {
            let block = format!("output.{name}");
            feeds.add(value, &sink(&block, Role::Value));
            blocks.insert(block);
        }
        let mut interface = Self {
            inputs: Type::Object(variables),
            outputs,
            feeds,
            is_whole: outcome.unread.is_empty(),
            blocks,
            wiring: OnceCell::new(),
        };
        let fields = interface.fields().into_values();
        let defaults: Vec<Value> = fields.filter_map(|it| it.default.clone()).collect();
        for default in defaults {
            interface.feeds.add(&default, &sink("", Role::Value));
        }
        interface
    }

    /// Whether this is the code of a constant or a default of the release.
    pub fn has_constant(&self, code: &str) -> bool {
        self.feeds.constants.contains(code)
    }

    /// Every variable, and every attribute of an object type inside one.
    pub fn fields(&self) -> BTreeMap<InputPath, &Field> {
        let mut fields = BTreeMap::new();
        add_fields(&self.inputs, &[], &mut fields);
        fields
    }

    /// One of `fields`.
    pub fn field(&self, path: &[String]) -> Option<&Field> {
        let (name, parent) = path.split_last()?;
        match self.inputs.at(parent)? {
            Type::Object(fields) => fields.get(name),
            _ => None,
        }
    }

    /// The code of what the release takes for each input that is not set.
    pub fn defaults(&self) -> BTreeMap<InputPath, BTreeSet<String>> {
        let mut defaults = self.feeds.fallbacks.clone();
        for (path, field) in self.fields() {
            let Some(default) = &field.default else {
                defaults.remove(&path);
                continue;
            };
            // A null leaves the choice to a `coalesce` further on.
            if !default.is_null() || !defaults.contains_key(&path) {
                defaults.insert(path, BTreeSet::from_iter(default.code()));
            }
        }
        defaults
    }

    /// Each input that is read, at or below a path, with what it feeds.
    fn feeds_below<'a>(
        &'a self,
        path: &'a [String],
    ) -> impl Iterator<Item = (&'a InputPath, &'a BTreeSet<Sink>)> {
        let of_variable = self.feeds.sinks.range(path[..1].to_vec()..);
        of_variable
            .take_while(|(fed, _)| fed[0] == path[0])
            .filter(|(fed, _)| leads_to(path, fed))
    }

    pub fn sinks_of<'a>(&'a self, path: &'a [String]) -> impl Iterator<Item = &'a Sink> {
        self.feeds_below(path).flat_map(|(_, sinks)| sinks)
    }

    /// Also those of a whole that holds the input.
    pub fn sinks_around<'a>(&'a self, path: &'a [String]) -> impl Iterator<Item = &'a Sink> {
        let holders = self.feeds_below(&path[..1]);
        let holders = holders.filter(|(fed, _)| fed.len() < path.len() && leads_to(fed, path));
        let passed_on = holders.flat_map(|(_, sinks)| sinks);
        let passed_on = passed_on.filter(|sink| sink.role != Role::Condition);
        self.sinks_of(path).chain(passed_on)
    }

    /// Whether the code names fields of an input, which is then no map with keys of the caller's choice.
    pub fn names_fields_of(&self, path: &[String]) -> bool {
        let is_a_field = |fed: &InputPath| fed.get(path.len()).is_some_and(|name| name != EVERY);
        let is_typed = matches!(self.inputs.at(path), Some(Type::Object(_)));
        is_typed || self.feeds_below(path).any(|(fed, _)| is_a_field(fed))
    }

    /// Whether a value at this path reaches the code.
    pub fn takes(&self, path: &[String]) -> bool {
        if self.inputs.at(path).is_none() {
            return false;
        }
        let parent = &path[..path.len() - 1];
        let is_declared = matches!(self.inputs.at(parent), Some(Type::Object(_)));
        is_declared || self.reads(path)
    }

    /// Whether the code reads an input, by its name or as part of a whole.
    pub fn reads(&self, path: &[String]) -> bool {
        let holds_it = |(fed, sinks): (&InputPath, &BTreeSet<Sink>)| {
            leads_to(fed, path) && sinks.iter().any(|sink| sink.role != Role::Condition)
        };
        self.sinks_of(path).next().is_some() || self.feeds_below(&path[..1]).any(holds_it)
    }

    /// A block as two releases can compare it: by its address if both have it, or else by its type.
    pub fn shared_name<'b>(&self, other: &Interface, block: &'b str) -> &'b str {
        if block.starts_with("data.") || self.blocks.contains(block) && other.blocks.contains(block)
        {
            return block;
        }
        block.rsplit('.').nth(1).unwrap_or(block)
    }

    pub fn has_one_block_of(&self, resource_type: &str) -> bool {
        let types = self.blocks.iter().map(|block| block.rsplit('.').nth(1));
        types.filter(|it| *it == Some(resource_type)).count() == 1
    }

    pub fn wiring_of(&self, block: &str) -> &Wiring {
        static NONE: Wiring = Wiring::new();
        let by_block = self.wiring.get_or_init(|| self.wiring_by_block());
        by_block.get(block).unwrap_or(&NONE)
    }

    fn wiring_by_block(&self) -> BTreeMap<String, Wiring> {
        let mut by_block: BTreeMap<String, Wiring> = BTreeMap::new();
        for (path, sinks) in &self.feeds.sinks {
            for sink in sinks.iter().filter(|sink| sink.role == Role::Value) {
                let wiring = by_block.entry(sink.block.clone()).or_default();
                wiring.extend(sink.path.first().map(|it| (it.clone(), path.join("."))));
            }
        }
        for (reader, reads) in &self.feeds.reads {
            for (block, _) in reads {
                let wiring = by_block.entry(block.clone()).or_default();
                wiring.insert((String::new(), reader.clone()));
            }
        }
        by_block
    }

    /// Makes what is known of an input hold for its new path.
    pub fn rename_input(&mut self, from: &[String], to: &[String]) {
        self.wiring.take();
        let below: Vec<InputPath> = self.feeds_below(from).map(|(it, _)| it.clone()).collect();
        for path in below.into_iter().filter(|path| path.starts_with(from)) {
            let sinks = self.feeds.sinks.remove(&path).unwrap_or_default();
            let renamed = [to, &path[from.len()..]].concat();
            self.feeds.sinks.entry(renamed).or_default().extend(sinks);
        }
    }
}

/// Whether a path is another or leads into it. An object and a list of such objects count alike.
pub fn leads_to(outer: &[String], inner: &[String]) -> bool {
    let mut inner = inner.iter().filter(|name| *name != EVERY);
    let mut outer = outer.iter().filter(|name| *name != EVERY);
    outer.all(|name| inner.next() == Some(name))
}

fn add_fields<'a>(kind: &'a Type, path: &[String], fields: &mut BTreeMap<InputPath, &'a Field>) {
    match kind {
        Type::Object(attributes) => {
            for (name, field) in attributes {
                let path = inside(path, name);
                add_fields(&field.kind, &path, fields);
                fields.insert(path, field);
            }
        }
        Type::List(element) | Type::Set(element) | Type::Map(element) => {
            add_fields(element, &inside(path, EVERY), fields);
        }
        _ => {}
    }
}

pub fn inside(path: &[String], name: &str) -> InputPath {
    [path, &[name.into()]].concat()
}

/// The path up to its last `*`.
pub fn element_of(path: &[String]) -> &[String] {
    let last = path.iter().rposition(|name| name == EVERY);
    &path[..last.map_or(0, |it| it + 1)]
}
